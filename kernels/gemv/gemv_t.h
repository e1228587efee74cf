#pragma once

#include "gemm/common/last_split.h"

enum { GEMV_T_THREADS = 128, GEMV_T_WARPS = GEMV_T_THREADS / WARP };

/* In a turn, a lane reads 128 bytes: this many entries of each of a group of columns. */
#define GEMV_T_COLS(element_bytes) ((element_bytes) == 4 ? 4 : 2)
#define GEMV_T_OWN(element_bytes) (128 / (element_bytes) / GEMV_T_COLS(element_bytes))

typedef struct {
    split_product sum;
    int warp_cols;       /* whole groups, up to WARP columns */
    bool shares_columns; /* a block's warps have the same ones, and take turns along k */
    int64_t blocks;      /* for each part */
    arrivals counted;
} gemv_t_params;

#define GEMV_T_KERNELS(KERNEL) KERNEL(gemv_t, gemv_t, gemv_t_params, GEMV_T_THREADS, 5)
