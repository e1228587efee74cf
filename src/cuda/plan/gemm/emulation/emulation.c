#include "cuda/plan/gemm/emulation/emulation.h"

#include "cuda/plan/gemm/large/mma_sync.h"
#include "cuda/plan/gemm/large/simt.h"

bool can_be_emulated(const product_op *op, element_type real) {
    enum { SHORTEST_K = 32 };
    return op->precision != NATIVE_PRECISION && real_type(op->compute) == real &&
           op->a.type == op->compute && op->b.type == op->compute && op->c.type == op->compute &&
           op->a.cols >= SHORTEST_K && !op->c.row_growth && !op->c.col_growth;
}

bool is_hopeless_emulation(const chooser *chooser, const planner *planner, const product_op *op,
                           arithmetic_unit unit, double products) {
    const gpu *gpu = planner->gpu;
    double terms = (double)op->c.rows * (double)op->c.cols * (double)op->a.cols *
                   (double)op->batch * real_terms(op) / (is_dense(&op->c) ? 1 : 2);
    double least_s = 2 * products * terms / gpu->sms /
                     sm_flops_per_s(gpu, has_unit(gpu, UNIT_WGMMA) ? UNIT_WGMMA : unit);
    return !planner->emulation.is_eager &&
           is_hopeless(chooser, least_s + 2 * gpu->seconds_per[LAUNCHES]);
}

int64_t refused_tiles_k(const gpu *gpu, const gemm *g) {
    return suits_double_mma(gpu, g) ? larger(1, g->op.a.cols) : flagged_tiles_k(gpu, g);
}

void emit_refused_tiles(planner *planner, const product_op *op, tile_flags flags) {
    gemm g = plain_gemm(*op);
    if (suits_double_mma(planner->gpu, &g)) {
        plan_flagged_double_mma(planner, &g, flags);
        return;
    }
    int64_t k = flagged_tiles_k(planner->gpu, &g);
    for (int64_t first = 0; first < op->a.cols && !planner->stopped; first += k) {
        split_product sum = unsplit(k_range(op, first, k));
        emit_flagged_tiles(planner, &g, &sum, flags);
    }
}
