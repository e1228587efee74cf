#pragma once

#include "gemm/common/dense_matrix.h"

enum { SYSTEM_THREADS = 128, SYSTEM_OPERANDS = 3, TINY_ROWS = 8, HIGHEST_SYSTEM_ORDER = 2 * WARP };

/* A batch of small matrices, and the place of each in its system's shared memory. Threads follow
 * the side that is contiguous, which is called its rows here. Places count elements. */
typedef struct {
    dense_matrix global;
    fast_divisor rows;
    int elements;       /* of a matrix; 0 for an operand that is absent */
    fast_divisor lanes; /* the threads that share a matrix */
    int at_once;        /* matrices that the block moves */
    int place, row_step, col_step;
    int skipped_side; /* the sign of row - col in a half that stays where it is; or 0 */
} staged_batch;

typedef enum { NO_TRIANGLE, UNIT_TRIANGLE, WHOLE_TRIANGLE } triangle_use;

/* A block takes `systems` of the batch. Each has A and then B, as columns `pitch` apart, and a
 * team of threads: one for each column that changes, or one for all. */
typedef struct {
    int64_t batch;
    int systems, system_elements;
    int rows, order, cols, pitch; /* A has `order` of the columns */
    fast_divisor team;
    triangle_use lower, upper; /* solved with in that order */
    bool undoes_pivots;        /* last; or else they are applied first */
    staged_batch a, b, vector; /* the pivots, or tau */
    int divisors_place;        /* of a complex diagonal that divides; else 0 */
    scalar alpha;
    int32_t *info; /* of least squares */
} system_params;

/* Shared memory starts with the operands' addresses. */
SHARED_INLINE int address_bytes(int systems) {
    return (int)round_up((int64_t)SYSTEM_OPERANDS * systems * (int64_t)sizeof(void *), 16);
}

#define SYSTEM_BLOCKS(size) ((size) == 4 ? 10 : (size) == 8 ? 8 : 6)
#define SYSTEM_KERNELS(KERNEL, size)                                                        \
    KERNEL(systems, small_solve, system_params, SYSTEM_THREADS, SYSTEM_BLOCKS(size))        \
    KERNEL(systems, warp_solve, system_params, SYSTEM_THREADS, SYSTEM_BLOCKS(size))         \
    KERNEL(systems, half_warp_solve, system_params, SYSTEM_THREADS, SYSTEM_BLOCKS(size))    \
    KERNEL(systems, quarter_warp_solve, system_params, SYSTEM_THREADS, SYSTEM_BLOCKS(size)) \
    KERNEL(systems, small_qr, system_params, SYSTEM_THREADS, (size) < 16 ? 8 : 6)           \
    KERNEL(systems, tiny_qr, system_params, SYSTEM_THREADS, 4)
