/* syr2k as one whole product W, which has the arithmetic of its two halves, and then a triangle of
 * W plus its mirror image. An emulation packs its operands once, and no tile is half used. */
#include "core/ops/solvers.h"
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/operations.h"

static gemm whole_product(scratch *scratch, const product_op *op) {
    gemm whole = {*op, .is_part = true};
    whole.op.beta = constant(0);
    whole.op.c = scratch_matrix(scratch, op->compute, op->c.rows, op->c.cols, 1);
    return whole;
}

static void offer_mirrored(chooser *chooser, const planner *planner, const gemm *g) {
    const product_op *op = &g->op;
    /* An alpha that turns out to be 0 must leave even a Hermitian diagonal as it is. */
    if (g->one_pass != ADDS_MIRROR_IMAGE || op->batch > 1 || op->a.cols == 1 ||
        op->c.type != op->compute || (op->alpha.address && op->c.structure == HERMITIAN) ||
        bytes_in(&op->c, 1) > (double)scratch_left(planner->scratch) / 2)
        return;
    scratch rest = *planner->scratch;
    struct planner idle = {planner->gpu, planner->emulation, &rest, .stopped = true};
    gemm whole = whole_product(&rest, op);
    counts pass = copy_counts(planner->gpu, &whole.op.c, &whole.op.c, 1);
    pass.class = CLASS_PASS;
    pass.of[ROUND_TRIPS] = 3;
    add_product(chooser, &idle, &whole);
    add_launch(chooser, &pass);
    if (!known_to_be(op->beta, 0)) add_launch(chooser, &pass);
    offer(chooser, 0);
}

static void plan_sum(planner *planner, matrix x, scalar beta, matrix y, matrix z) {
    plan_map(planner, &(map_op){.kind = MAP_COMBINE,
                                .alpha = constant(1),
                                .x = x,
                                .beta = beta,
                                .y = y,
                                .z = z,
                                .batch = 1,
                                .compute = z.type});
}

static void plan_mirrored(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *op = &g->op;
    int64_t held = planner->scratch->used;
    gemm whole = whole_product(planner->scratch, op);
    matrix w = whole.op.c, half = triangle(w, is_lower(&op->c) ? LOWER : UPPER);
    bool adds = !known_to_be(op->beta, 0);
    plan_gemm(planner, &whole);
    plan_sum(planner, w, constant(1), mirror_image(w, op->c.structure), adds ? half : op->c);
    if (adds) plan_sum(planner, half, op->beta, op->c, op->c);
    planner->scratch->used = held;
}

const gemm_family mirrored_family = {"mirrored", offer_mirrored, plan_mirrored,
                                     .one_pass_kinds = ADDS_MIRROR_IMAGE};
