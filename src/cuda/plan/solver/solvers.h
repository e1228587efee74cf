/* What the solvers' planners share. */
#pragma once

#include "cuda/plan/operations.h"

bool plan_lu(planner *planner, const factor_op *op);
/* For all the columns of a square matrix. Declines large ones. */
bool plan_whole_lu(planner *planner, const factor_op *op);
/* The same for the inverse from its factors. */
bool plan_whole_inverse(planner *planner, const invert_op *op);
bool plan_qr(planner *planner, const factor_op *op);
/* These decline all but small matrices. */
bool plan_small_qr(planner *planner, const factor_op *op);
/* It also declines if it would take more than `most_cycles`. */
bool plan_small_solve(planner *planner, const solve_op *op, double most_cycles);
/* An empty `inverse` asks for the factors. Declines matrices that are not small. */
bool plan_small_lu(planner *planner, const invert_op *op);

/* For a system that leaf_cycles() can estimate. */
void plan_leaf(planner *planner, const solve_op *op);

/* An estimate from the instructions that it issues; infinite if it cannot solve for this B. */
double leaf_cycles(const gpu *gpu, const matrix *b, int64_t batch);

enum { SCHEDULERS = 4 };

/* That a scheduler spends on a warp's multiply-add, with a share of the loads that feed it. */
static inline double issue_cycles(const gpu *gpu, element_type type) {
    return multiply_add_flops(type) / 2 * WARP * SCHEDULERS / gpu->lanes[unit_for(type)] +
           (double)element_size(type) / 16;
}

/* A block issues for `cycles` in all, of which a chain of `serial` follow one another. An SM holds
 * `resident` blocks. */
static inline double launch_cycles(const gpu *gpu, int64_t blocks, int64_t resident, double cycles,
                                   double serial) {
    enum { LATENCY = 4 };
    int64_t own = divide_up(blocks, gpu->sms);
    return fmax((double)own * cycles / SCHEDULERS,
                (double)divide_up(own, resident) * LATENCY * serial);
}

static inline item_cost solver_cost(element_type type, int64_t multiply_adds, int64_t bytes,
                                    int64_t waits) {
    return (item_cost){.flops = (double)multiply_adds * multiply_add_flops(type),
                       .unit = unit_for(type),
                       .bytes = (double)bytes,
                       .waits = (double)waits};
}

static inline bool fits_one_item(const planner *planner, item_cost cost) {
    return item_seconds(planner->gpu, cost) <= LONGEST_ITEM_S;
}

/* Whole warps with at least `wanted` threads, as far as the kernel allows. */
static inline int threads_for(const kernel *kernel, int64_t wanted) {
    return (int)clamp(round_up(wanted, WARP), WARP, kernel->threads);
}

/* The same for a group within a warp, which is a power of two. */
static inline int lanes_for(int64_t wanted) {
    int lanes = 1;
    while (lanes < WARP && lanes < wanted) lanes *= 2;
    return lanes;
}
