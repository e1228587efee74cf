/* Plans for kernels/solver/whole.cu. */
#include "solver/whole.h"
#include "cuda/plan/solver/solvers.h"

WHOLE_KERNELS(DECLARE_KERNEL)

bool plan_whole_lu(planner *planner, const factor_op *op) {
    int64_t n = op->a.rows, size = element_size(op->a.type);
    int64_t order = n <= WHOLE_ORDER / 2 ? WHOLE_ORDER / 2 : WHOLE_ORDER;
    item_cost cost = solver_cost(op->a.type, n * order * order, 2 * n * n * size, 2 * n);
    if (n > order || !WHOLE_FITS(order, size) || !fits_one_item(planner, cost)) return false;
    emit(planner, &(step){.kernel = order == WHOLE_ORDER ? &whole_lu_128 : &whole_lu_64,
                          .type = op->a.type,
                          .params = op,
                          .items = op->batch,
                          .cost = cost,
                          .shared_bytes = (int)WHOLE_SHARED_BYTES(order, size),
                          .threads = (int)WHOLE_WARPS(order, size) * WARP});
    return true;
}
