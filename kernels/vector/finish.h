#pragma once

#include "core/ops/finish.h"
#include "product/tiled.h"

enum { FINISH_THREADS = 256, FINISH_OWN = 8 };

/* A block's threads form a rectangle, which is repeated FINISH_OWN times across the matrix. */
typedef struct {
    finish_op op;
    int thread_rows;              /* a power of two from 8, so that a mask's byte is in one warp */
    int64_t tile_rows, tile_cols; /* how many tiles there are */
    tile_flags only; /* if there are flags, for squares, the other entries are skipped */
} finish_params;

#define FINISH_KERNELS(KERNEL) KERNEL(finish, finish_entries, finish_params, FINISH_THREADS, 4)
