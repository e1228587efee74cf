/* Plans for kernels/solver/whole.cu and inverse.cu. */
#include "solver/whole.h"
#include "cuda/plan/solver/solvers.h"

WHOLE_KERNELS(DECLARE_KERNEL, sizeof(double))
INVERSE_KERNELS(DECLARE_KERNEL, 1)

bool plan_whole_lu(planner *planner, const factor_op *op) {
    int64_t n = op->a.rows, size = element_size(op->a.type),
            order = clamp(round_up(n, WARP), WHOLE_ORDER / 2, WHOLE_ORDER);
    item_cost cost = solver_cost(op->a.type, n * order * order, 2 * n * n * size, 2 * n);
    int64_t kept = larger(n - WHOLE_WIDTH(order, size), 0);
    int64_t shared_bytes = order * (size + 1) + (kept + 2) * WHOLE_STEP_BYTES(order, size);
    if (n > order || shared_bytes > planner->gpu->shared_per_block || !fits_one_item(planner, cost))
        return false;
    emit(planner, &(step){.kernel = order == 128  ? &whole_lu_128
                                    : order == 96 ? &whole_lu_96
                                                  : &whole_lu_64,
                          .type = op->a.type,
                          .params = op,
                          .items = op->batch,
                          .cost = cost,
                          .needs_even_spread = true,
                          .shared_bytes = (int)shared_bytes,
                          .threads = (int)WHOLE_WARPS(order, size) * WARP});
    return true;
}

bool plan_whole_inverse(planner *planner, const invert_op *op) {
    int64_t n = op->a.rows, size = element_size(op->a.type),
            order = n <= WHOLE_ORDER / 2 ? WHOLE_ORDER / 2 : WHOLE_ORDER;
    /* Most of the waits are for a badly scaled matrix, whose columns are done again in turn. */
    item_cost cost = solver_cost(op->a.type, 2 * n * order * order, 2 * n * n * size, n * n / 8);
    if (!op->factored || n > order || !WHOLE_FITS(order, size) || !fits_one_item(planner, cost) ||
        INVERSE_SHARED_BYTES(order, size) > planner->gpu->shared_per_block)
        return false;
    emit(planner, &(step){.kernel = order == WHOLE_ORDER ? &inverse_128 : &inverse_64,
                          .type = op->a.type,
                          .params = op,
                          .items = op->batch,
                          .cost = cost,
                          .needs_even_spread = true,
                          .shared_bytes = (int)INVERSE_SHARED_BYTES(order, size),
                          .threads = (int)WHOLE_WARPS(order, size) * WARP});
    return true;
}
