/* Plans for kernels/gemm/quantised/quantised.cu. */
#include "gemm/quantised/quantised.h"
#include "cuda/plan/operations.h"

QUANTISED_KERNELS(DECLARE_KERNEL)

bool plan_quantised(planner *planner, const quantised_op *op) {
    enum { SIDE = QUANTISED_SIDE, FEW_STAGES = 16 };
    quantised_params p = {*op, divide_up(op->c.rows, SIDE)};
    p.op.b = transposed(op->b);
    int64_t tiles = p.tiles_down * divide_up(op->c.cols, SIDE),
            stages = divide_up(op->a.cols, SIDE);
    item_cost stage = {.flops = 2.0 * SIDE * SIDE * SIDE,
                       .unit = unit_for(I32),
                       .bytes = 2 * SIDE * 2 * LINE_BYTES,
                       .waits = 3};
    /* It does not split sums. The general product does, which a few long ones need. */
    int64_t most_stages = smaller(repeats_per_item(planner->gpu, stage) - 2,
                                  FEW_STAGES * (1 + 8 * tiles / planner->gpu->sms));
    if (planner->gpu->instructions < VOLTA || stages > most_stages) return false;
    emit(planner, &(step){.kernel = &quantised,
                          .type = I32,
                          .params = &p,
                          .items = tiles,
                          .cost = repeated(stage, stages + 2),
                          .shared_bytes = 2 * QUANTISED_STAGE_WORDS * (int)sizeof(uint32_t)});
    return true;
}
