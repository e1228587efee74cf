#include "cli/doctor/elf/search.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `by` gives $ORIGIN and the machine. Without it, any file will do. */
static bool search(const char *folders, const char *name, const loaded_file *by, text *found) {
    char *list = strdup(folders ? folders : ""), *own = by ? realpath(by->path, NULL) : NULL, *rest;
    const char *origin = own ? dirname(own) : ".";
    for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest)) {
        size_t skipped = strncmp(folder, "$ORIGIN", 7) == 0     ? 7
                         : strncmp(folder, "${ORIGIN}", 9) == 0 ? 9
                                                                : 0;
        text_add(found, "%s%s/%s", skipped ? origin : "", folder + skipped, name);
        if (by ? is_of_same_machine(text_of(found), by->file) : access(text_of(found), X_OK) == 0)
            break;
        text_free(found);
    }
    free(list);
    free(own);
    return found->length > 0;
}

text find_program(const char *name) {
    text found = {0};
    if (strchr(name, '/') || access(name, F_OK) == 0 || !search(getenv("PATH"), name, NULL, &found))
        text_add(&found, "%s", name);
    return found;
}

/* The folders that the loader's cache is made from. */
static text system_folders(void) {
    text folders = {0};
    glob_t files = {0};
    glob("/etc/ld.so.conf{,.d/*.conf}", GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r");
        for (char line[1024]; file && fgets(line, sizeof line, file);)
            if (line[0] == '/') text_add(&folders, "%.*s:", (int)strcspn(line, "#\r\n"), line);
        if (file) fclose(file);
    }
    globfree(&files);
    text_add(&folders, "/lib64:/usr/lib64:/lib:/usr/lib");
    return folders;
}

text find_library(const char *name, const loaded_file *by) {
    text found = {0};
    if (strchr(name, '/')) {
        if (is_of_same_machine(name, by->file)) text_add(&found, "%s", name);
        return found;
    }
    const char *runpath = by->file->runpath;
    for (const loaded_file *f = runpath ? NULL : by; f; f = f->needed_by)
        if (!f->file->runpath && search(f->file->rpath, name, f, &found)) return found;
    text system = system_folders();
    (void)(search(getenv("LD_LIBRARY_PATH"), name, by, &found) ||
           search(runpath, name, by, &found) || search(text_of(&system), name, by, &found));
    text_free(&system);
    return found;
}
