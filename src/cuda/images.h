/* The embedded modules: one fatbin for each kernel family and element type. */
#pragma once

#include "cuda/driver.h"

typedef struct {
    const char *name;        /* <family>_<type> */
    const char *start, *end; /* the same, in a build without nvcc */
    cu_library library;      /* once loaded; it serves every context */
} module_image;

/* NULL if there is no such module. */
module_image *image_named(const char *name);
