#pragma once

#include "params.h"

enum { REPACK_THREADS = 256, REPACK_CHUNK = 16, REPACK_OWN = 4 };

/* Both matrices have unit row strides. The columns of `to` start on a chunk, and have room for
 * whole ones. A thread moves one chunk from each of some columns of `from`. */
typedef struct {
    matrix from, to;
    int64_t down, across; /* how many blocks there are */
    int thread_rows;      /* a power of two */
} repack_params;

#define REPACK_KERNELS(KERNEL)                                         \
    KERNEL(repack, realign, repack_params, REPACK_THREADS, 3)          \
    KERNEL(repack, transpose_bytes, repack_params, REPACK_THREADS, 2)  \
    KERNEL(repack, transpose_halves, repack_params, REPACK_THREADS, 2) \
    KERNEL(repack, transpose_words, repack_params, REPACK_THREADS, 3)
