/* What the ballast command asks the operating system about itself. */
#pragma once

#include "core/os/os.h"

typedef struct {
    double seconds; /* NaN if the system does not say */
    char description[64];
    const char *remedy;
} os_watchdog;

os_watchdog os_display_watchdog(void);

/* Gives the folder in which the driver keeps what it compiles, and whether it can be written. */
bool os_can_use_jit_cache(char folder[OS_LONGEST_PATH]);

/* Those that a file's path leads through. Opening the file tells whether it worked. */
void os_make_folders_for(const char *file);
/* In one step. */
bool os_replace_file(const char *new_file, const char *file);

double os_memory_bytes(void);
/* Of this process. */
double os_resident_bytes(void);

/* The file that holds a loaded function. Empty if that is not known. */
void os_file_of(const void *function, char file[OS_LONGEST_PATH]);
