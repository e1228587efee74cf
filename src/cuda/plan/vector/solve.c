/* Plans for kernels/vector/substitute.cu. */
#include "cuda/plan/solver/solvers.h"
#include "vector/substitute.h"

SUBSTITUTE_KERNELS(DECLARE_KERNEL)

bool plan_vector_solve(planner *planner, const solve_op *op) {
    enum { WAITS_PER_LINK = 6, SHORT_BYTES = 640 };
    element_type type = op->b.type;
    int64_t n = op->b.rows, size = element_size(type), side = SUBSTITUTE_SIDE(size);
    int64_t blocks = divide_up(n, side), mail_bytes = 8 + 2 * blocks * side * size;
    int64_t reach = smaller(n, op->a.below + op->a.above + 2 * side);
    /* The blocks of a wave finish one after another. */
    item_cost cost = solver_cost(type, side * (reach + 16 * side), (side + 2) * reach * size,
                                 reach / side + (int64_t)WAITS_PER_LINK * planner->gpu->sms);
    /* A short chain does not repay the launch that clears the mail. */
    if (op->batch > 1 || (blocks <= 2 && n * size <= SHORT_BYTES) ||
        mail_bytes > scratch_left(planner->scratch) || !fits_one_item(planner, cost))
        return false;

    matrix mail = scratch_matrix(planner->scratch, F64, mail_bytes / 8, 1, 1);
    plan_map(planner, &(map_op){.kind = MAP_FILL, .z = mail, .batch = 1, .compute = F64});
    emit(planner, &(step){.kernel = &substitute,
                          .type = type,
                          .params = &(substitute_params){*op, mail.address},
                          .items = blocks,
                          .cost = cost,
                          .shared_bytes = substitute_shared_elements((int)side) * (int)size});
    return true;
}
