#pragma once

#include "params.h"

enum { TRIANGLE_THREADS = 256 };

/* A thread copies so many neighbours in one row, which in a mirror image fill its sectors. */
#define TRIANGLE_COLS(element_bytes) ((element_bytes) == 16 ? 4 : 8)

/* A view whose coordinates and strides have 32 bits. */
typedef struct {
    void *first;
    int32_t row_stride, col_stride, col_growth;
    int32_t lowest, highest; /* values of row - col: the last that is stored, and the first */
} stored_band;

typedef struct {
    stored_band from, to;
    fast_divisor row_blocks;
    int32_t rows, cols;
    int32_t diagonal;  /* row - col on the main diagonal of `from` */
    uint8_t structure; /* its matrix_structure */
    bool conjugated, unit_diagonal;
} copy_triangle_params;

#define COPY_TRIANGLE_KERNELS(KERNEL) \
    KERNEL(copy_triangle, copy_triangle, copy_triangle_params, TRIANGLE_THREADS, 5)
