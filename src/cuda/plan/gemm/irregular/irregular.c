/* Plans for kernels/gemm/irregular/irregular.cu and irregular_half.cu. */
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/last_split.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/gemm/irregular/layout.h"

IRREGULAR_KERNELS(DECLARE_KERNEL)
IRREGULAR_HALF_KERNELS(DECLARE_KERNEL)

/* Out of some thousands, these few together served random shapes best. */
static const irregular_recipe recipes[] = {
    {16, 16, 8, 2, 0},   {16, 16, 8, 2, 3},   {16, 32, 4, 2, 1},    {32, 16, 8, 2, 0},
    {32, 32, 16, 2, 1},  {64, 16, 8, 2, 0},   {64, 32, 16, 2, 1},   {64, 64, 16, 2, 1},
    {64, 128, 8, 2, 2},  {64, 128, 16, 2, 1}, {128, 16, 8, 3, 1},   {128, 32, 8, 2, 0},
    {128, 64, 8, 2, 1},  {128, 64, 16, 2, 3}, {128, 128, 8, 2, 3},  {128, 128, 16, 2, 1},
    {256, 32, 4, 3, 0},  {256, 64, 1, 2, 0},  {256, 64, 4, 3, 3},   {256, 64, 16, 2, 1},
    {256, 128, 8, 2, 2}, {512, 32, 4, 3, 2},  {512, 128, 16, 2, 1}, {1024, 64, 2, 2, 0},
    {32, 48, 12, 2, 0},  {32, 32, 8, 3, 0},   {192, 32, 6, 2, 0}};

static bool suits(const gpu *gpu, const product_op *op) {
    const matrix *c = &op->c;
    return has_subtiles(gpu, op) && has_chunked_inputs(op) &&
           (c->type == op->compute || c->type == op->a.type) && !c->row_growth && !c->col_growth &&
           runs_forward(c);
}

/* More entries than threads leave the partials to a second launch. */
static split_group group_of(const product_op *op, const irregular_layout *l) {
    bool is_one_tile =
        op->c.rows <= l->params.rows && op->c.cols <= l->params.cols && l->how.structure == GENERAL;
    return (split_group){is_one_tile ? op->c.rows * op->c.cols : INT32_MAX, l->warps * WARP};
}

static void offer_irregular(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (!suits(gpu, &g->op)) return;
    product_op op = upright(&g->op);
    double flops = (double)op.c.rows * (double)op.c.cols * (double)op.a.cols * (double)op.batch *
                   multiply_add_flops(op.compute);
    if (is_hopeless(chooser, flops / 2 / gpu->sms /
                                 sm_flops_per_s(gpu, is_half(&op) ? UNIT_MMA_F16 : UNIT_MMA_F64)))
        return;
    /* A small product is below the limits of many recipes, which then agree. */
    int64_t offered[COUNT_OF(recipes)];
    for (int recipe = 0, count = 0; recipe < (int)COUNT_OF(recipes); recipe++) {
        irregular_layout l;
        if (!fit_layout(planner, &op, recipes[recipe], &l)) continue;
        const irregular_params *p = &l.params;
        int64_t traits = (((l.how.splits << 11 | p->rows) << 8 | p->cols) << 16 | p->k_size) << 8 |
                         l.warps << 3 | p->stages;
        int same = 0;
        while (same < count && offered[same] != traits) same++;
        if (same < count) continue;
        offered[count++] = traits;
        counts c = irregular_counts(gpu, &op, &l);
        offer_grouped_splits(chooser, planner, &op, l.how, group_of(&op, &l), &c, recipe);
    }
}

static const kernel *kernel_for(const product_op *op, const irregular_layout *l) {
    if (op->a.type == F16) return l->light ? &irregular_light_f16 : &irregular_f16;
    if (op->a.type == BF16) return l->light ? &irregular_light_bf16 : &irregular_bf16;
    return l->light ? &irregular_light : &irregular;
}

static void emit_irregular(planner *planner, const split_product *sum, const void *layout) {
    const irregular_layout *l = layout;
    const product_op *op = &sum->op;
    irregular_params p = irregular_round(l, sum);
    step launch = {.kernel = kernel_for(op, l),
                   .type = op->compute,
                   .params = &p,
                   .items = l->items,
                   .cost = irregular_cost(op, &p, sum->k_size),
                   .shared_bytes = l->shared_bytes,
                   .threads = l->warps * WARP};
    if (2 * l->items > planner->gpu->sms) limit_to_share(planner->gpu, &launch, l->resident);
    emit(planner, &launch);
}

static void plan_irregular(planner *planner, const gemm *g, int variant) {
    product_op op = upright(&g->op);
    irregular_layout l;
    if (fit_layout(planner, &op, recipes[variant], &l))
        plan_grouped_splits(planner, &op, l.how, group_of(&op, &l), emit_irregular, &l,
                            &l.params.counted);
}

const gemm_family irregular_family = {"irregular", offer_irregular, plan_irregular, .fuses = false};
