#pragma once

#include "gemm/common/epilogue.h"

enum {
    PASS_THREADS = 256,
    PASS_RUNS = 4,
    PASS_TILE_ENTRIES = PASS_THREADS * PASS_RUNS * 4,
    PASS_FEWEST_ROWS = 8, /* a mask's byte */
    PASS_MOST_ROWS = 512,
    PASS_LINES = PASS_FEWEST_ROWS + PASS_MOST_ROWS
};

typedef struct {
    epilogue_params epilogue;
    int tile_height;              /* a power of two */
    int splits;                   /* X has this many partial sums for each entry of the batch */
    int64_t tile_rows, tile_cols; /* how many tiles there are */
} epilogue_pass_params;

#define EPILOGUE_PASS_KERNELS(KERNEL) \
    KERNEL(epilogue_pass, epilogue_pass, epilogue_pass_params, PASS_THREADS, 2)
