#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { SUBSTITUTE_THREADS = 256 };

#define SUBSTITUTE_SIDE(element_bytes) ((element_bytes) == 16 ? 32 : 64)

/* `mail` starts as zeros. Its first word counts the blocks that have started; each later one gets
 * 32 bits of the solution, with a mark that they have come. */
typedef struct {
    solve_op op;
    uint64_t *mail;
} substitute_params;

/* The diagonal block, two blocks of the solution, and a sum for each thread. */
SHARED_INLINE int substitute_shared_elements(int side) {
    return side * (side + 1) + 2 * side + SUBSTITUTE_THREADS + 1;
}

#define SUBSTITUTE_KERNELS(KERNEL) \
    KERNEL(substitute, substitute, substitute_params, SUBSTITUTE_THREADS, 2)
