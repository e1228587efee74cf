#pragma once

#include "gemm/common/last_split.h"

enum {
    SHORT_COLUMNS_THREADS = 256,
    SHORT_COLUMNS_OWN_ROWS = 4,
    SHORT_COLUMNS_MOST_ROWS = WARP * SHORT_COLUMNS_OWN_ROWS,
    SHORT_COLUMNS_DOT_TURNS = 4
};

/* The lanes that share a column, and the columns that they read in one turn. */
SHARED_INLINE int short_columns_lanes(int rows) {
    return rows <= 8 * SHORT_COLUMNS_OWN_ROWS ? 8 : rows <= 16 * SHORT_COLUMNS_OWN_ROWS ? 16 : WARP;
}
#define SHORT_COLUMNS_AHEAD(element_bytes) (32 / (element_bytes))

/* `stored` is the matrix, turned so that its columns are contiguous. */
typedef struct {
    split_product sum;
    matrix stored;
    int64_t blocks; /* for each entry of the batch */
    arrivals counted;
} short_columns_params;

#define SHORT_COLUMNS_KERNELS(KERNEL)                                                      \
    KERNEL(short_columns, short_columns_n, short_columns_params, SHORT_COLUMNS_THREADS, 3) \
    KERNEL(short_columns, short_columns_t, short_columns_params, SHORT_COLUMNS_THREADS, 4)
