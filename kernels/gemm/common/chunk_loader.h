#pragma once

#include "gemm/common/dense_matrix.h"

enum { CHUNK_BYTES = 16 };

/* A matrix, and how a block of it lies in shared memory. The block keeps the "runs" that are
 * contiguous in global memory, and each run keeps its distance from an aligned chunk. So any matrix
 * moves in whole chunks, and yet its entries are at two pitches from the first. Counts are bytes.
 */
typedef struct {
    dense_matrix global;
    int64_t stride, turn_stride; /* to the next run; to a thread's next */
    int row_pitch, col_pitch, pitch, turn_pitch;
    int bytes;
    fast_divisor lanes; /* the threads that share a run */
    int runs_at_once;   /* runs this far apart lie alike in their chunks */
    bool by_rows;       /* the runs are rows */
    bool joined;        /* the runs have no gaps, here or there, and move as one */
} shared_tile;
