/* What one face says that it is. Each soname has its own, from version.c.in. */
#pragma once

typedef struct {
    int major, minor, patch;
    int number;  /* cublasGetVersion's: the formula changed with cuBLAS 11 */
    int runtime; /* the CUDA release that it belongs to */
} face_version;

extern const face_version this_face;
