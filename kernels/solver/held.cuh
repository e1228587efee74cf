// A square matrix, or a panel of one, in a block's registers. Warps hold the columns in turn, and
// lanes the rows.
#pragma once

#include "kernel.cuh"
#include "solver/whole.h"

template <class T, int ORDER> struct held_matrix {
    static constexpr int WARPS = WHOLE_WARPS(ORDER, sizeof(T));
    static constexpr int WIDTH = WHOLE_WIDTH(ORDER, sizeof(T));
    static constexpr int ROWS = ORDER / WARP, COLS = WIDTH / WARPS;
    T at[COLS][ROWS];

    static DEVICE int home(int r) { return r * WARP + threadIdx.x % WARP; }
    static DEVICE int column(int c) { return c * WARPS + threadIdx.x / WARP; }
};
