/* A plain product, and then its epilogue as a pass. The routines layer plans that, if this wins. */
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/families.h"

static void offer_unfused(chooser *chooser, const planner *planner, const gemm *g) {
    if (!g->fused || is_float8(g->fused->a_format) || g->is_part) return;
    gemm plain = plain_gemm(g->op);
    scratch nowhere = measuring_scratch(0);
    if (!d_can_hold_sums(&g->fused->epilogue, g->op.compute))
        plain.op.c =
            scratch_matrix(&nowhere, g->op.compute, g->op.c.rows, g->op.c.cols, g->op.batch);
    counts pass = pass_counts(planner->gpu, g, 1);
    add_product(chooser, planner, &plain);
    add_launch(chooser, &pass);
    offer(chooser, 0);
}

const gemm_family unfused_family = {"unfused", offer_unfused, NULL, .fuses = true,
                                    .is_invariant = true};
