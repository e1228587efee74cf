/* Plans for kernels/gemm/small_mnk/direct.cu. */
#include "gemm/small_mnk/direct.h"
#include "cuda/plan/gemm/common/split_k.h"

DIRECT_KERNELS(DECLARE_KERNEL)

enum { THREADS_TO_FILL_SM = 1024, MOST_TERMS_PER_THREAD = 64 };

static int64_t entries_of(const product_op *op) { return op->c.rows * op->c.cols * op->batch; }

static int64_t summed_cols(const product_op *op) { return SUMMED_COLS(element_size(op->compute)); }

/* Spare threads shorten each entry's sum. */
static int lanes_for(const gpu *gpu, const product_op *op, int64_t terms) {
    int64_t spare = (int64_t)gpu->sms * THREADS_TO_FILL_SM / entries_of(op);
    int lanes = 1;
    while (lanes < WARP && lanes < spare && (int64_t)lanes * DIRECT_TERMS_IN_FLIGHT < terms)
        lanes *= 2;
    return lanes;
}

static void emit_direct(planner *planner, const kernel *kernel, const direct_params *params,
                        int64_t terms) {
    const product_op *op = &params->sum.op;
    int lanes = params->lanes;
    int64_t cols = kernel == &reduce_split_columns ? summed_cols(op) : 1;
    double per_thread = (double)((divide_up(terms, lanes) + 1) * cols);
    int64_t items =
        divide_up(op->c.rows * divide_up(op->c.cols, cols) * op->batch, DIRECT_THREADS / lanes);
    double term_bytes = 2 * SECTOR_BYTES;
    if (kernel == &direct_product) term_bytes += bytes_per_load(&op->a) + bytes_per_load(&op->b);
    element_type widest = kernel != &direct_product && op->compute != I32 ? F64 : op->compute;
    emit(
        planner,
        &(step){.kernel = kernel,
                .type = op->compute,
                .params = params,
                .items = items,
                .cost = {.flops = DIRECT_THREADS * per_thread * multiply_add_flops(op->compute),
                         .unit = unit_for(widest),
                         .bytes = DIRECT_THREADS * (per_thread * term_bytes +
                                                    2 * (double)cols * bytes_per_load(&op->c)),
                         .waits = per_thread},
                .shared_bytes = lanes > WARP ? DIRECT_THREADS / WARP * (int)element_size(C64) : 0});
}

static bool sums_by_columns(const gpu *gpu, const product_op *op, int64_t splits,
                            matrix_structure structure) {
    return structure == GENERAL && is_plain(&op->c, op->compute) && op->c.cols >= summed_cols(op) &&
           splits <= MOST_TERMS_PER_THREAD &&
           entries_of(op) > (int64_t)2 * gpu->sms * THREADS_TO_FILL_SM;
}

void emit_reduce_splits(planner *planner, const split_product *sum) {
    const gpu *gpu = planner->gpu;
    bool by_columns = sums_by_columns(gpu, &sum->op, sum->splits, sum->partials.structure);
    int lanes = by_columns                     ? 1
                : sum->splits > DIRECT_THREADS ? DIRECT_THREADS
                                               : lanes_for(gpu, &sum->op, sum->splits);
    emit_direct(planner, by_columns ? &reduce_split_columns : &reduce_splits,
                &(direct_params){*sum, lanes}, sum->splits);
}

counts reduce_splits_counts(const gpu *gpu, const product_op *op, split_k how) {
    bool by_columns = sums_by_columns(gpu, op, how.splits, how.structure);
    double entries = (double)entries_of(op), splits = (double)how.splits;
    double lanes = by_columns                    ? 1
                   : how.splits > DIRECT_THREADS ? DIRECT_THREADS
                                                 : lanes_for(gpu, op, how.splits);
    double threads = entries * lanes / (by_columns ? (double)summed_cols(op) : 1);
    sm_share own = share_of(gpu, threads / DIRECT_THREADS, reduce_splits.blocks_per_sm);
    double loads = entries * splits / gpu->sms, size = (double)element_size(op->compute);
    return (counts){CLASS_REDUCE, .plain_unit = UNIT_FP64,
                    .of = {[PLAIN_OPERATIONS] = loads,
                           [READ_BYTES] = entries * splits * size,
                           [WRITTEN_BYTES] = bytes_in(&op->c, op->batch),
                           [REQUESTS] = loads * fmax(lanes / WARP, size / LINE_BYTES),
                           [ROUND_TRIPS] = own.waves * ceil(splits / lanes / (by_columns ? 2 : 8)),
                           [RESULTS] = entries / gpu->sms * (1 + 2 * conversions_per_result(op)),
                           [WARPS] = own.blocks * DIRECT_THREADS / WARP,
                           [LAUNCHES] = 1}};
}

/* The kernel reads a structured operand quickly, and skips its zeros, only as A. */
static bool is_turned(const product_op *op) { return is_dense(&op->a) && !is_dense(&op->b); }

static bool walks_storage(const product_op *op) {
    return !is_dense(&op->a) && op->a.type == op->compute && is_plain(&op->b, op->compute);
}

static int64_t terms_of(const product_op *op) {
    int64_t sides = smaller(op->a.below + op->a.above, op->a.cols);
    return walks_storage(op) ? smaller(op->a.cols, (op->a.structure ? 2 : 1) * sides + 1)
                             : op->a.cols;
}

static void offer_direct(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    const product_op *op = is_turned(&g->op) ? (product_op[]){transposed_product(&g->op)} : &g->op;
    int lanes = lanes_for(gpu, op, terms_of(op));
    int64_t terms = divide_up(terms_of(op), lanes);
    if (terms > MOST_TERMS_PER_THREAD || op->a.cols > INT32_MAX / 2) return;
    sm_share own = share_of(gpu, (double)entries_of(op) * lanes / DIRECT_THREADS,
                            direct_product.blocks_per_sm);
    double warps = own.blocks * DIRECT_THREADS / WARP, steps = warps * (double)terms;
    bool is_quick = is_plain(&op->a, op->compute) && is_plain(&op->b, op->compute);
    /* The cache lines that a warp's loads touch, for each term. */
    double rows = fmin((double)op->c.rows, (double)WARP / lanes), cols = WARP / rows / lanes;
    double lines = (op->a.row_stride == 1 ? lanes : rows) + (op->b.row_stride == 1 ? cols : lanes);
    double instructions = is_quick ? 12 : walks_storage(op) ? 50 : 100;
    counts c = {
        CLASS_DIRECT, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = steps * WARP * real_terms(op),
               [INSTRUCTIONS] = steps * instructions,
               [LOADED_BYTES] = steps * (rows + cols) * lanes * (double)element_size(op->a.type),
               [READ_BYTES] =
                   input_bytes(op) * (double)terms_of(op) / (double)larger(1, op->a.cols),
               [REQUESTS] = steps * lines,
               [SERIAL_INSTRUCTIONS] = own.waves * (double)terms * instructions,
               [ROUND_TRIPS] = own.waves * (double)(is_quick || walks_storage(op)
                                                        ? divide_up(terms, DIRECT_TERMS_IN_FLIGHT)
                                                        : 2 * terms),
               [WARPS] = warps,
               [WAVES] = own.waves}};
    offer_split_k(chooser, planner, op, whole_sum(op), &c, 0);
}

static void plan_direct(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *op = is_turned(&g->op) ? (product_op[]){transposed_product(&g->op)} : &g->op;
    /* unsplit(), but built in place: its copies show in the time of a small call. */
    direct_params params = {.sum = {.op = *op, .splits = 1, .k_size = op->a.cols},
                            .lanes = lanes_for(planner->gpu, op, terms_of(op))};
    emit_direct(planner, &direct_product, &params, terms_of(op));
}

const gemm_family direct_family = {"direct", offer_direct, plan_direct, .fuses = false};
