/* Plans for kernels/gemm/small_mn/narrow.cu. */
#include "gemm/small_mn/narrow.h"
#include "cuda/plan/gemm/common/split_k.h"

NARROW_KERNELS(DECLARE_KERNEL)
#define LOAD_LATENCY_S 0.5e-6
static inline double multiply_add_seconds(const gpu *gpu, element_type t) {
    return multiply_add_flops(t) / sm_flops_per_s(gpu, unit_for(t));
}
#define reduce_splits_seconds(gpu, op, how) 0

enum {
    /* Terms for each thread: few enough for accuracy, and enough to pay for the block's total. */
    FEWEST_TERMS = 16,
    USUAL_TERMS = 64,
    MOST_WAVES = 16
};

static bool is_column(const product_op *op) { return op->c.cols == 1 && op->c.rows > 2; }

static int64_t width_of(const product_op *op) {
    return round_up(larger(op->c.rows, op->c.cols), is_column(op) ? 8 : 2);
}

static int64_t sums_of(const product_op *op) {
    return width_of(op) * (is_column(op) ? 1 : width_of(op));
}

/* A row is the transpose of a column. */
static product_op row_as_column(const product_op *op) {
    return op->c.rows == 1 ? transposed_product(op) : *op;
}

static const kernel *kernel_for(const product_op *op) {
    static const kernel *const by_width[] = {&narrow_2, &narrow_4, &narrow_6, &narrow_8};
    if (is_column(op)) return width_of(op) == NARROW_LONGEST_COLUMN ? &column_16 : &column_8;
    return by_width[width_of(op) / 2 - 1];
}

static item_cost split_cost(const product_op *op, matrix_structure structure, int64_t k_size) {
    double k = (double)k_size, entries = (double)sums_of(op);
    double b_bytes = structure == GENERAL ? (double)op->b.cols * bytes_per_load(&op->b) : 0;
    return (item_cost){
        .flops = entries * (k + 5 * NARROW_THREADS) * multiply_add_flops(op->compute),
        .unit = unit_for(op->compute),
        .bytes = k * ((double)op->a.rows * bytes_per_load(&op->a) + b_bytes) + 2 * entries * 32,
        .waits = k / NARROW_THREADS + 2};
}

static split_k split_k_for(const planner *planner, const product_op *op) {
    const gpu *gpu = planner->gpu;
    split_k how = {.structure = half_to_sum(planner, op), .k_unit = NARROW_THREADS};
    int64_t terms = divide_up(op->a.cols, NARROW_THREADS);
    int64_t wave = divide_up((int64_t)gpu->sms * kernel_for(op)->blocks_per_sm, op->batch);
    int64_t waves = clamp(divide_up(terms, wave * USUAL_TERMS), 1, MOST_WAVES);
    how.splits = splits_that_fit(planner, op, smaller(wave * waves, terms / FEWEST_TERMS));
    int64_t most_terms = most_stages(gpu, split_cost(op, how.structure, 0),
                                     split_cost(op, how.structure, NARROW_THREADS));
    how.most_k = NARROW_THREADS * smaller(most_terms, LONGEST_CHAIN);
    return how;
}

static double narrow_seconds(const planner *planner, const product_op *any) {
    const product_op flipped_view = row_as_column(any), *op = &flipped_view;
    if (!has_plain_inputs(op) || op->c.type != op->compute || op->a.cols < NARROW_THREADS ||
        width_of(op) >
            (is_column(op) ? NARROW_LONGEST_COLUMN : NARROW_MOST_WIDTH(element_size(op->compute))))
        return INFINITY;
    const gpu *gpu = planner->gpu;
    split_k how = split_k_for(planner, op);
    item_cost cost = split_cost(op, how.structure, divide_up(op->a.cols, how.splits));
    double busy =
        fmax(cost.flops / sm_flops_per_s(gpu, cost.unit), cost.bytes / sm_bytes_per_s(gpu));
    double items_per_sm = (double)divide_up(how.splits * op->batch, gpu->sms);
    return fmax(items_per_sm * busy, cost.waits / 4 * LOAD_LATENCY_S) +
           reduce_splits_seconds(gpu, op, how);
}

static void emit_narrow(planner *planner, const split_product *sum, const void *layout) {
    const split_k *how = layout;
    const product_op *op = &sum->op;
    int64_t warp_sums = sums_of(op) * NARROW_THREADS / WARP;
    emit(planner, &(step){.kernel = kernel_for(op),
                          .type = op->compute,
                          .params = sum,
                          .items = sum->splits * op->batch,
                          .cost = split_cost(op, how->structure, sum->k_size),
                          .shared_bytes = (int)(warp_sums * element_size(op->compute))});
}

static void offer_narrow(chooser *chooser, const planner *planner, const gemm *g) {
    double seconds = narrow_seconds(planner, &g->op);
    if (isinf(seconds)) return;
    product_op op = row_as_column(&g->op);
    counts c = {CLASS_NARROW,
                .of = {[INSTRUCTIONS] = seconds / planner->gpu->seconds_per[INSTRUCTIONS],
                       [READ_BYTES] = input_bytes(&op)}};
    offer_split_k(chooser, planner, &op, split_k_for(planner, &op), &c, 0);
}

static void plan_narrow(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *any = &g->op;
    product_op op = row_as_column(any);
    split_k how = split_k_for(planner, &op);
    plan_split_k(planner, &(gemm){.op = op}, how, emit_narrow, &how);
}

const gemm_family narrow_family = {"narrow", offer_narrow, plan_narrow, .fuses = false};
