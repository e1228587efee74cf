#include "core/os/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

os_watchdog os_display_watchdog(void) {
    return (os_watchdog){NAN, "of a few seconds",
                         "If one is, run on a GPU with no display, or set Option \"Interactive\" "
                         "\"0\" in xorg.conf."};
}

bool os_can_use_jit_cache(char folder[OS_LONGEST_PATH]) {
    const char *stated = getenv("CUDA_CACHE_PATH"), *home = getenv("HOME");
    if (stated && *stated)
        snprintf(folder, OS_LONGEST_PATH, "%s", stated);
    else
        snprintf(folder, OS_LONGEST_PATH, "%s/.nv/ComputeCache", home ? home : "");
    /* The driver makes the folders that are missing. */
    char copy[OS_LONGEST_PATH], *nearest = memcpy(copy, folder, sizeof copy);
    while (access(nearest, F_OK) != 0 && errno == ENOENT && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    return access(nearest, W_OK | X_OK) == 0;
}

double os_memory_bytes(void) {
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

double os_resident_bytes(void) {
    char line[128] = "", *second_field;
    FILE *statm = fopen("/proc/self/statm", "r");
    bool read = statm && fgets(line, sizeof line, statm);
    if (statm) fclose(statm);
    (void)strtod(line, &second_field);
    return read ? strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

void os_file_of(const void *function, char file[OS_LONGEST_PATH]) {
    Dl_info found;
    if (!dladdr(function, &found) || !realpath(found.dli_fname, file)) file[0] = '\0';
}

void os_make_folders_for(const char *file) {
    char folder[OS_LONGEST_PATH];
    for (const char *end = file; (end = strchr(end + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - file), file);
        mkdir(folder, 0777);
    }
}

bool os_replace_file(const char *new_file, const char *file) { return rename(new_file, file) == 0; }
