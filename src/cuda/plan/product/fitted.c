/* Plans for kernels/product/fitted.cu and fitted_half.cu. */
#include "cuda/plan/product/fitted_layout.h"

FITTED_KERNELS(DECLARE_KERNEL)
FITTED_HALF_KERNELS(DECLARE_KERNEL)

enum { FIRST_CAPABILITY = 80 };

static const fitted_recipe recipes[] = {{32, 16, 4, 14, 3, 0},  {64, 64, 8, 14, 3, 1},
                                        {128, 64, 8, 14, 3, 1}, {1024, 16, 4, 14, 3, 1},
                                        {256, 32, 4, 14, 3, 1}, {32, 32, 4, 14, 4, 1},
                                        {16, 16, 2, 7, 2, 1},   {128, 128, 16, 14, 2, 1}};

static bool is_half(const product_op *op) { return op->a.type == F16 || op->a.type == BF16; }

/* Runs that follow one another in memory, and do not overlap. */
static bool runs_forward(const matrix *m) {
    return (m->row_stride == 1 && (m->cols == 1 || m->col_stride >= m->rows)) ||
           (m->col_stride == 1 && (m->rows == 1 || m->row_stride >= m->cols));
}

static bool suits(const gpu *gpu, const product_op *op) {
    bool half = is_half(op) && op->compute == F32 && op->precision != NATIVE_PRECISION;
    bool wide = has_plain_inputs(op) && gpu->fp64_ratio <= 2;
    const matrix *c = &op->c;
    return gpu->capability >= FIRST_CAPABILITY && (half || wide) && op->a.cols > 0 &&
           op->b.type == op->a.type && (c->type == op->compute || c->type == op->a.type) &&
           is_dense(&op->a) && is_dense(&op->b) && !c->row_growth && !c->col_growth &&
           runs_forward(&op->a) && runs_forward(&op->b) && runs_forward(c);
}

static product_op upright(const product_op *op) {
    return op->c.cols > op->c.rows ? transposed_product(op) : *op;
}

static double layout_seconds(const gpu *gpu, const product_op *op, const fitted_layout *l) {
    const fitted_params *p = &l->params;
    double size = (double)element_size(op->a.type),
           depth = (double)divide_up(op->a.cols, l->how.parts);
    double steps = ceil(depth / (double)l->how.depth_unit), stages = ceil(depth / p->depth);
    double loads = (4 * p->down + 2 * p->across) * (size == 2                 ? 2
                                                    : is_complex(op->compute) ? 0.7
                                                                              : 1);
    double tensor = size == 2 ? 2 : is_complex(op->compute) ? 16 : 8;
    double chunks = stages * (p->a.bytes + p->b.bytes) / 512;
    double issue = l->warps * (400 + 150 * stages) +
                   p->patches * (100 + 3 * steps * loads + 12 * p->down * p->across) + 12 * chunks +
                   p->sums.bytes / 512. * 30;
    double busy =
        fmax(fmax(issue / 2.5, p->patches * steps * tensor * p->down * p->across), chunks * 16);
    double latency = 2000 + stages * 1000 / larger(1, p->stages - 1) + issue / l->warps * 4;
    double blocks = (double)divide_up(l->tiles * l->how.parts, gpu->sms);
    double elements = (double)op->a.cols * (double)(op->c.rows + op->c.cols) +
                      (double)op->c.rows * (double)op->c.cols;
    return hypot(fmax(blocks * busy, ceil(blocks / l->resident) * latency) / gpu->clock_hz,
                 memory_seconds(gpu, elements * size * (double)op->batch)) +
           sum_parts_seconds(gpu, op, l->how);
}

static double recipe_seconds(const planner *planner, const product_op *op, int recipe) {
    fitted_layout l;
    return fit_layout(planner, op, recipes[recipe], &l) ? layout_seconds(planner->gpu, op, &l)
                                                        : INFINITY;
}

static int best_recipe(const planner *planner, const product_op *op) {
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < (int)COUNT_OF(recipes); i++) {
        double seconds = recipe_seconds(planner, op, i);
        if (seconds < least) least = seconds, best = i;
    }
    return best;
}

static double fitted_seconds(const planner *planner, const product_op *any) {
    if (!suits(planner->gpu, any)) return INFINITY;
    product_op op = upright(any);
    return recipe_seconds(planner, &op, remembered_choice(planner, &op, best_recipe));
}

static const kernel *kernel_for(const product_op *op, const fitted_layout *l) {
    if (op->a.type == F16) return l->light ? &fitted_light_f16 : &fitted_f16;
    if (op->a.type == BF16) return l->light ? &fitted_light_bf16 : &fitted_bf16;
    return l->light ? &fitted_light : &fitted;
}

static void emit_fitted(planner *planner, const shared_sum *sum, const void *layout) {
    const fitted_layout *l = layout;
    const product_op *op = &sum->op;
    fitted_params p = fitted_round(l, sum);
    emit(planner, &(step){.kernel = kernel_for(op, l),
                          .type = op->compute,
                          .params = &p,
                          .items = l->items,
                          .cost = fitted_cost(op, &p, sum->depth),
                          .shared_bytes = l->shared_bytes,
                          .threads = l->warps * WARP});
}

static void plan_fitted(planner *planner, const product_op *any) {
    product_op op = upright(any);
    fitted_layout l;
    if (fit_layout(planner, &op, recipes[remembered_choice(planner, &op, best_recipe)], &l))
        plan_shared_sum(planner, &op, l.how, emit_fitted, &l);
}

const product_method fitted_method = {fitted_seconds, plan_fitted, NULL};
