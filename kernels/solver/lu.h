#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum {
    LU_THREADS = 512,
    LU_WARPS = LU_THREADS / WARP,
    PANEL_BYTES_PER_THREAD = 256, /* half of a thread's registers */
    STREAMED_PANEL_WIDTH = 8,
    UPDATE_COLS = 4,
    DIVIDED_ROWS = 4096,
    CANDIDATE_BYTES = 20 /* of shared memory for each warp, beside its row */
};

#define PANEL_WIDTH(rows_per_thread, element_bytes) \
    (PANEL_BYTES_PER_THREAD / (rows_per_thread) / (element_bytes))

/* The panel is columns `first` to `first + width`. It eliminates in the columns up to `end`. */
typedef struct {
    matrix a, pivots;
    int32_t *info;
    int first, width, end;
    const int32_t *largest; /* lu_take_pivot: its place in the column, from 1 */
} lu_params;

/* lu_update gives a block to each few columns that the panel eliminates in, and a warp to each few
 * of those to the left and to the right of them, where rows only move. */
typedef struct {
    int64_t eliminating_blocks, left_warps, blocks;
} update_layout;

SHARED_INLINE update_layout layout_of_update(const lu_params *p, int warps) {
    int64_t eliminating = divide_up(p->end - p->first - p->width, UPDATE_COLS);
    int64_t left = divide_up(p->first, UPDATE_COLS);
    int64_t moving = p->pivots.address ? left + divide_up(p->a.cols - p->end, UPDATE_COLS) : 0;
    update_layout layout = {eliminating, left, eliminating + divide_up(moving, warps)};
    return layout;
}

#define LU_KERNELS(KERNEL)                                  \
    KERNEL(lu, lu_panel_2, lu_params, LU_THREADS, 1)        \
    KERNEL(lu, lu_panel_4, lu_params, LU_THREADS, 1)        \
    KERNEL(lu, lu_panel_8, lu_params, LU_THREADS, 1)        \
    KERNEL(lu, lu_panel_16, lu_params, LU_THREADS, 1)       \
    KERNEL(lu, lu_panel_streamed, lu_params, LU_THREADS, 1) \
    KERNEL(lu, lu_take_pivot, lu_params, WARP, 1)           \
    KERNEL(lu, lu_divide, lu_params, LU_THREADS, 1)         \
    KERNEL(lu, lu_update, lu_params, LU_THREADS, 1)
