/* Plans for kernels/product/long_sum.cu. */
#include "product/long_sum.h"
#include "cuda/plan/product/staged.h"

LONG_SUM_KERNELS(DECLARE_KERNEL)

enum {
    LONGEST_SIDE = 16,
    FEWEST_WARPS = 8,
    MOST_WAVES = 16,
    STAGE_BYTES = 32 * KIB,
    MOST_TERMS = 1024 /* for a lane, which keeps a typical error within 8 units of roundoff */
};

typedef struct {
    long_sum_params params;
    sharing how;
    int patches, warps, shared_bytes;
} long_sum_layout;

/* The patch that covers C with the least loading and multiplying. */
static void cut_patches(const product_op *op, long_sum_layout *l) {
#define SIDES(rows, cols) {rows, cols},
    static const struct {
        int64_t rows, cols;
    } sides[] = {LONG_SUM_PATCHES(SIDES)};
#undef SIDES
    long_sum_params *p = &l->params;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        int64_t rows = sides[i].rows, cols = sides[i].cols, down = divide_up(op->c.rows, rows);
        int64_t patches = down * divide_up(op->c.cols, cols);
        int64_t work = patches * (rows * cols + 3 * (rows + cols) + 1);
        if (work >= least || rows * cols * element_size(op->compute) > LONG_SUM_PATCH_BYTES)
            continue;
        least = work, l->patches = (int)patches;
        p->rows = (int)rows, p->cols = (int)cols, p->patches_down.value = (uint32_t)down;
    }
    p->slices.value = (uint32_t)divide_up(FEWEST_WARPS, larger(l->patches, 1));
    l->warps = l->patches * (int)p->slices.value;
}

/* Returns the bytes of a stage. */
static int place_stage(const product_op *op, int64_t depth, long_sum_params *p) {
    matrix b = transposed(op->b);
    p->depth = (int)depth;
    p->a = placed_for_lanes(&op->a, op->a.rows, depth);
    p->b = placed_for_lanes(&b, b.rows, depth);
    if (b_mirrors_a(op)) p->b = p->a, p->b.bytes = 0;
    return p->a.bytes + p->b.bytes;
}

static item_cost part_cost(const product_op *op, const long_sum_layout *l, int64_t depth) {
    const long_sum_params *p = &l->params;
    double stages = (double)divide_up(depth, p->depth), entries = l->patches * p->rows * p->cols;
    return (item_cost){.flops = entries * (stages + 1) * p->depth * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = stages * (p->a.bytes + p->b.bytes) + 2 * entries * SECTOR_BYTES,
                       .waits = stages + LONG_SUM_STAGES};
}

static long_sum_layout layout_for(const planner *planner, const product_op *op) {
    const gpu *gpu = planner->gpu;
    long_sum_layout l = {0};
    long_sum_params *p = &l.params;
    cut_patches(op, &l);
    int64_t k = op->a.cols, turn = (int64_t)p->slices.value * WARP;
    int64_t turns = larger(smaller(STAGE_BYTES, gpu->shared_per_block / LONG_SUM_STAGES) /
                               place_stage(op, turn, p),
                           1);
    int64_t stage_bytes = place_stage(op, turns * turn, p);
    int64_t sums_bytes = op->c.rows * op->c.cols * p->slices.value * element_size(op->compute);
    l.shared_bytes = (int)larger(LONG_SUM_STAGES * stage_bytes, sums_bytes);

    int64_t resident = clamp(gpu->shared_per_sm / (l.shared_bytes + RESERVED_SHARED), 1,
                             larger(2 * LONG_SUM_MOST_THREADS / WARP / l.warps, 1));
    int64_t stages = most_stages(gpu, part_cost(op, &l, 0), part_cost(op, &l, p->depth));
    l.how =
        (sharing){.most_depth = smaller(stages * p->depth, MOST_TERMS * turn), .depth_unit = turn};
    int64_t wave = divide_up(gpu->sms * resident, op->batch);
    int64_t waves = smaller(divide_up(k, wave * l.how.most_depth), MOST_WAVES);
    /* A short sum gains less from more blocks than it loses to a second launch. */
    int64_t most_parts = k <= 2L * p->depth ? 1 : divide_up(2 * k, p->depth);
    l.how.parts = parts_that_fit(planner, op, smaller(wave * waves, most_parts));
    return l;
}

static bool has_short_runs(const staged_matrix *s) { return !s->by_rows && !s->joined; }

/* The counts follow the kernel. Their prices, in cycles of an SM, were fitted to an H100's times.
 */
static double layout_seconds(const gpu *gpu, const product_op *op, const long_sum_layout *l) {
    const long_sum_params *p = &l->params;
    int64_t depth = divide_up(op->a.cols, l->how.parts), size = element_size(op->a.type);
    double stages = (double)divide_up(depth, p->depth),
           steps = (double)(l->patches * divide_up(depth, WARP));
    double term = WARP * multiply_add_seconds(gpu, op->compute) * gpu->clock_hz;
    double words = p->rows * p->cols * (double)element_size(op->compute) / 4;
    double issue = l->warps * (16 + 85 * stages + 6.8 * words) +
                   steps * (0.54 * (p->rows + p->cols) + 3.1 * p->rows * p->cols * term);
    double banks =
        0.6 * steps *
        (p->rows * bank_cycles(p->a.col_pitch, size) + p->cols * bank_cycles(p->b.col_pitch, size));
    double blocks = (double)divide_up(l->how.parts * op->batch, gpu->sms);
    double bytes = bytes_in(&op->a, op->batch) + (p->b.bytes ? bytes_in(&op->b, op->batch) : 0);
    /* Copying falls behind memory with many short runs, and with FP64 in several patches. That
     * factor rests on only three shapes. */
    bool is_fp64 = unit_for(op->compute) == UNIT_FP64;
    double slowdown =
        has_short_runs(&p->a) || has_short_runs(&p->b) || (is_fp64 && l->patches > 1) ? 1.5 : 1.15;
    double rounds = (double)divide_up(depth, l->how.most_depth);
    return 3.6 * rounds * LOAD_LATENCY_S + sum_parts_seconds(gpu, op, l->how) +
           bound_by(blocks * hypot(issue, banks) / gpu->clock_hz,
                    slowdown * memory_seconds(gpu, bytes));
}

static double long_sum_seconds(const planner *planner, const product_op *any) {
    const gpu *gpu = planner->gpu;
    if (larger(any->c.rows, any->c.cols) > LONGEST_SIDE || any->batch > INT32_MAX ||
        !has_staged_inputs(gpu, any))
        return INFINITY;
    product_op op = upright(any);
    long_sum_layout l = layout_for(planner, &op);
    if (l.warps * WARP > LONG_SUM_MOST_THREADS || l.shared_bytes > gpu->shared_per_block ||
        (needs_partials(&op, l.how) && parts_that_fit(planner, &op, 2) < 2))
        return INFINITY;
    return layout_seconds(gpu, &op, &l);
}

static void emit_long_sum(planner *planner, const shared_sum *sum, const void *layout) {
    const long_sum_layout *l = layout;
    const product_op *op = &sum->op;
    long_sum_params p = l->params;
    matrix b = transposed(op->b);
    p.sum = *sum;
    p.patches_down = divisor_of(p.patches_down.value), p.slices = divisor_of(p.slices.value);
    locate_along_runs(&p.a, &op->a, l->warps * WARP), locate_along_runs(&p.b, &b, l->warps * WARP);
    emit(planner, &(step){.kernel = &long_sum,
                          .type = op->compute,
                          .params = &p,
                          .items = sum->parts * op->batch,
                          .cost = part_cost(op, l, sum->depth),
                          .shared_bytes = l->shared_bytes,
                          .threads = l->warps * WARP});
}

static void plan_long_sum(planner *planner, const product_op *any) {
    product_op op = upright(any);
    long_sum_layout l = layout_for(planner, &op);
    plan_shared_sum(planner, &op, l.how, emit_long_sum, &l);
}

const product_method long_sum_method = {long_sum_seconds, plan_long_sum, NULL};
