/* Plans for kernels/solver/small.cu. */
#include "solver/small.h"
#include "cuda/plan/solver/solvers.h"

SMALL_KERNELS(DECLARE_KERNEL)

bool plan_small_lu(planner *planner, const invert_op *op) {
    int64_t n = op->a.rows, size = element_size(op->a.type);
    if (n > SMALL_ORDER) return false;
    small_params params = {*op, lanes_for(larger(n, FEWEST_LANES)),
                           !is_empty(&op->inverse) || op->pivots.address};
    int64_t bytes_per_warp = small_elements(&params) * size * (WARP / params.lanes);
    int64_t warps = clamp(32 * KIB / bytes_per_warp, 1, SMALL_THREADS / WARP);
    int64_t threads = warps * WARP;
    emit(planner, &(step){.kernel = n <= TINY_ORDER ? &tiny_lu : &small_lu,
                          .type = op->a.type,
                          .params = &params,
                          .items = divide_up(op->batch, threads / params.lanes),
                          .cost = solver_cost(op->a.type, 4 * threads * n * (n + 4),
                                              2 * threads * n * SECTOR_BYTES, 4 * n),
                          .shared_bytes = (int)(warps * bytes_per_warp),
                          .threads = (int)threads});
    return true;
}
