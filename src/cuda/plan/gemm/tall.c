/* Plans for kernels/gemm/small_nk/tall.cu. */
#include "gemm/small_nk/tall.h"
#include "cuda/plan/gemm/common/split_k.h"

TALL_KERNELS(DECLARE_KERNEL)
#define LOAD_LATENCY_S 0.5e-6
static inline double multiply_add_seconds(const gpu *gpu, element_type t) {
    return multiply_add_flops(t) / sm_flops_per_s(gpu, unit_for(t));
}
#define reduce_splits_seconds(gpu, op, how) 0

enum { MOST_K = 64, LONGEST_CACHED_ROW = 64 };

static int64_t width_for(const product_op *op) {
    return op->c.cols == 1 ? 1 : op->c.cols <= TALL_NARROW ? TALL_NARROW : TALL_WIDE;
}

static int64_t rows_per_block(const product_op *op) {
    return (int64_t)TALL_THREADS * TALL_ROWS(width_for(op), element_size(op->compute));
}

static double tall_seconds(const planner *planner, const product_op *any) {
    if (any->compute == I32 || any->a.cols > MOST_K ||
        smaller(any->c.rows, any->c.cols) > TALL_WIDE)
        return INFINITY;
    product_op op = upright(any);
    if (!is_plain(&op.a, op.compute)) return INFINITY;
    const gpu *gpu = planner->gpu;
    double k = (double)op.a.cols, rows = (double)rows_per_block(&op);
    double blocks =
        (double)divide_up(divide_up(op.c.rows, rows_per_block(&op)) * op.batch, gpu->sms);
    double arithmetic = 2 * k * (double)width_for(&op) * multiply_add_seconds(gpu, op.compute);
    /* Where rows of C are contiguous, each of a warp's stores is spread over all of them. */
    double cols = (double)op.c.cols,
           writes = op.c.row_stride == 1 ? cols : fmax(cols, 0.75 * cols * cols);
    double memory = (k + writes) * (double)element_size(op.compute) / sm_bytes_per_s(gpu);
    /* A thread walks its own rows, and long contiguous ones push each other out of the cache. */
    if (op.a.row_stride != 1 && op.a.cols * element_size(op.compute) > LONGEST_CACHED_ROW)
        memory *= 4;
    return blocks * rows * fmax(arithmetic, memory) + (2 + k / 4) * LOAD_LATENCY_S;
}

static void offer_tall(chooser *chooser, const planner *planner, const gemm *g) {
    double seconds = tall_seconds(planner, &g->op);
    if (isinf(seconds)) return;
    product_op op = g->op;
    counts c = {CLASS_TALL,
                .of = {[INSTRUCTIONS] = seconds / planner->gpu->seconds_per[INSTRUCTIONS],
                       [READ_BYTES] = input_bytes(&op)}};
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_tall(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *any = &g->op;
    tall_params params = {.op = upright(any)};
    const product_op *op = &params.op;
    int64_t width = width_for(op);
    params.row_blocks = divide_up(op->c.rows, rows_per_block(op));
    double k = (double)op->a.cols, rows = (double)rows_per_block(op);
    /* The compiler may read all of the last turn's rows of B before it tests for the end. */
    int64_t size = element_size(op->compute),
            staged = round_up(op->a.cols, TALL_AHEAD(width, size));
    emit(planner,
         &(step){.kernel = width == 1             ? &tall_column
                           : width == TALL_NARROW ? &tall_narrow
                                                  : &tall_wide,
                 .type = op->compute,
                 .params = &params,
                 .items = params.row_blocks * op->batch,
                 .cost = {.flops = rows * (k + 2) * (double)width * multiply_add_flops(op->compute),
                          .unit = unit_for(op->compute),
                          .bytes = rows * (k * bytes_per_load(&op->a) +
                                           2 * (double)op->c.cols * bytes_per_load(&op->c)) +
                                   k * (double)width * 32,
                          .waits = k + 2},
                 .shared_bytes = (int)(staged * width * size)});
}

const gemm_family tall_family = {"tall", offer_tall, plan_tall, .fuses = false};
