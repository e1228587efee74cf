#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/common/tile_scheduler.h"

enum { GER_THREADS = 256, GER_WARPS = GER_THREADS / WARP, GER_TILE = 128 };

/* Columns that a warp updates at a time: 64 bytes for each thread. */
#define GER_COLS(element_bytes) (16 / (element_bytes))

/* C = beta C + the sum of one or two terms, each a column times a scalar times a row. The
 * schedule's splits are strips of a tile's columns. */
typedef struct {
    tile_schedule schedule;
    int strip_cols, terms;
    bool conjugates_second_alpha;
    matrix c; /* its columns are contiguous */
    scalar alpha, beta;
    struct {
        dense_matrix column, row;
    } term[2];
} ger_params;

#define GER_KERNELS(KERNEL) KERNEL(ger, ger, ger_params, GER_THREADS, 3)
