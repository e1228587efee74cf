/* Plans for kernels/gemm/small_mnk/direct.cu. */
#include "gemm/small_mnk/direct.h"
#include "cuda/plan/gemm/methods.h"

DIRECT_KERNELS(DECLARE_KERNEL)

enum { THREADS_TO_FILL_SM = 1024, TERMS_IN_FLIGHT = 4, MOST_TERMS_PER_THREAD = 64 };

static int64_t entries_of(const product_op *op) { return op->c.rows * op->c.cols * op->batch; }

static int64_t summed_cols(const product_op *op) { return SUMMED_COLS(element_size(op->compute)); }

/* Spare threads shorten each entry's sum. */
static int lanes_for(const gpu *gpu, const product_op *op, int64_t terms) {
    int64_t spare = (int64_t)gpu->sms * THREADS_TO_FILL_SM / entries_of(op);
    int lanes = 1;
    while (lanes < WARP && lanes < spare && (int64_t)lanes * TERMS_IN_FLIGHT < terms) lanes *= 2;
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
    element_type widest = kernel != &direct_product && op->compute != I32 ? F64 : op->compute;
    emit(
        planner,
        &(step){.kernel = kernel,
                .type = op->compute,
                .params = params,
                .items = items,
                .cost = {.flops = DIRECT_THREADS * per_thread * multiply_add_flops(op->compute),
                         .unit = unit_for(widest),
                         .bytes = DIRECT_THREADS * per_thread * 2 * 32,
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

double reduce_splits_seconds(const gpu *gpu, const product_op *op, split_k how) {
    if (!needs_partials(op, how)) return 0;
    double entries = (double)entries_of(op);
    double threads = sums_by_columns(gpu, op, how.splits, how.structure)
                         ? entries / (double)summed_cols(op)
                         : entries;
    return LAUNCH_S + threads / gpu->sms / THREADS_TO_FILL_SM * 4 * LOAD_LATENCY_S +
           memory_seconds(gpu, entries * (double)(how.splits * element_size(op->compute)));
}

static double direct_seconds(const planner *planner, const product_op *op) {
    /* Two loads for each multiply-add leave the arithmetic mostly idle. */
    const double issue_slots_per_term = 12, slots_per_thread = 150;
    const gpu *gpu = planner->gpu;
    int lanes = lanes_for(gpu, op, op->a.cols);
    int64_t terms = divide_up(op->a.cols, lanes);
    if (terms > MOST_TERMS_PER_THREAD) return INFINITY;
    double slot = multiply_add_seconds(gpu, F32);
    double per_term = fmax(issue_slots_per_term * slot * (double)element_size(op->compute) / 4,
                           multiply_add_seconds(gpu, op->compute));
    /* Threads then walk rows of A that lie apart. */
    if (op->a.row_stride != 1 && lanes == 1 && op->c.rows >= WARP) per_term *= 4;
    double threads_per_sm = (double)entries_of(op) * lanes / gpu->sms;
    double elements = (double)op->a.cols * (double)(op->c.rows + op->c.cols) * (double)op->batch +
                      (double)entries_of(op);
    return memory_seconds(gpu, elements * (double)element_size(op->compute)) +
           conversion_slowdown(op) *
               (threads_per_sm * ((double)terms * per_term + slots_per_thread * slot) +
                (double)divide_up(terms, TERMS_IN_FLIGHT) * LOAD_LATENCY_S);
}

static void plan_direct(planner *planner, const product_op *op) {
    /* unsplit(), but built in place: its copies show in the time of a small call. */
    direct_params params = {.sum = {.op = *op, .splits = 1, .k_size = op->a.cols},
                            .lanes = lanes_for(planner->gpu, op, op->a.cols)};
    emit_direct(planner, &direct_product, &params, op->a.cols);
}

const product_method direct_method = {direct_seconds, plan_direct, NULL};
