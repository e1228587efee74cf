/* Which face stands in for a library that a program asks for. */
#pragma once

#include <stdbool.h>

typedef struct {
    char text[48]; /* empty if the file is neither cuBLAS nor cuBLASLt */
    bool is_renamed;
} soname;

/* Takes a name or a path, with a full version or none, or renamed as Python's wheels do:
 * "lib/libcublasLt-6f2a.so.12.9.1.4" gives "libcublasLt.so.12". */
soname soname_for(const char *file);
