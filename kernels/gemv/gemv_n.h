#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/common/last_split.h"

enum {
    GEMV_N_THREADS = 512,
    GEMV_N_WARPS = GEMV_N_THREADS / WARP,
    GEMV_N_OWN = 4 /* rows of a lane */
};

/* The columns that a lane reads in a turn: as many as its registers hold. */
#define GEMV_N_COLS(element_bytes) (96 / (element_bytes) / GEMV_N_OWN)

/* The last block adds the partial sums. So many threads share a row's, each with so many loads on
 * their way. Shorter code matters more here than the trips that add_splits() would save. */
#define GEMV_N_ADDING_LANES(lanes_log2) (GEMV_N_THREADS / GEMV_N_OWN >> (lanes_log2))
#define GEMV_N_SPLITS_IN_FLIGHT(element_bytes) (SPLITS_IN_FLIGHT(element_bytes) / 2)

/* Shared memory has what the end needs of the parameters, and then the warps' sums. */
enum { GEMV_N_ENDING_BYTES = 48 };

typedef struct {
    fast_divisor blocks /* for each split */, splits;
    int lanes_log2; /* of the threads that share a column */
    int32_t rows, k, k_size;
    dense_matrix a, x, y;
    void *partials; /* for each entry of the batch and each split, a column like y */
    arrivals counted;
    scalar alpha, beta;
} gemv_n_params;

#define GEMV_N_KERNELS(KERNEL) KERNEL(gemv_n, gemv_n, gemv_n_params, GEMV_N_THREADS, 2)
