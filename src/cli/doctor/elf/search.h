/* Finds files where the shell and the loader would, and runs neither. */
#pragma once

#include "cli/doctor/elf/elf_file.h"
#include "core/text.h"

/* A name without a slash is looked for in the current folder, and then in PATH. */
text find_program(const char *name);

/* A file, and the one that needed it. */
typedef struct loaded_file {
    const char *path;
    const elf_file *file;
    const struct loaded_file *needed_by;
} loaded_file;

/* Empty if it is nowhere. */
text find_library(const char *name, const loaded_file *needed_by);
