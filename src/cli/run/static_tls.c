#include "cli/run/static_tls.h"

#include "cli/doctor/elf/search.h"

#include <stdlib.h>
#include <string.h>

static size_t tls_of_library(const char *name, const loaded_file *program) {
    text path = find_library(name, program);
    elf_file library;
    read_elf_needs(text_of(&path), &library);
    free_elf_file(&library);
    text_free(&path);
    return library.tls_bytes;
}

static size_t tls_of_libraries(const char *path) {
    elf_file file;
    /* For a script, the shell tells the machine. */
    if (read_elf_needs(path, &file)) {
        free_elf_file(&file);
        read_elf_needs("/bin/sh", &file);
    }
    const loaded_file program = {path, &file, NULL};
    size_t bytes = 0;
    for (size_t i = 0; i < json_array_size(file.needed); i++)
        bytes += tls_of_library(json_string_value(json_array_get(file.needed, i)), &program);
    const char *preloads = getenv("LD_PRELOAD");
    char *list = strdup(preloads ? preloads : ""), *rest;
    for (char *name = strtok_r(list, ": ", &rest); name; name = strtok_r(NULL, ": ", &rest))
        bytes += tls_of_library(name, &program);
    free(list);
    free_elf_file(&file);
    return bytes;
}

void reserve_static_tls(const char *program) {
    /* The room comes out of every thread's stack, so children get only enough for an allocator. */
    enum { SPARE_BYTES = 4096 };
    static const char tunable[] = "glibc.rtld.optional_static_tls=";
    const char *before = getenv("GLIBC_TUNABLES");
    const char *stated = before ? strstr(before, tunable) : NULL;
    text path = find_program(program), tunables = {0};
    size_t bytes = SPARE_BYTES + tls_of_libraries(text_of(&path));
    if (!stated || strtoull(stated + strlen(tunable), NULL, 0) < bytes) {
        if (before && *before) text_add(&tunables, "%s:", before);
        text_add(&tunables, "%s%zu", tunable, bytes);
        setenv("GLIBC_TUNABLES", text_of(&tunables), 1);
    }
    text_free(&path);
    text_free(&tunables);
}
