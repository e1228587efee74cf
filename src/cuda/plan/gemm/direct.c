/* Plans for kernels/gemm/small_mnk/direct.cu. */
#include "gemm/small_mnk/direct.h"
#include "cuda/plan/gemm/direct.h"

DIRECT_KERNELS(DECLARE_KERNEL)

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

/* Behind a long sum, adding its splits early costs more than it saves. */
static bool is_long_sum(const gpu *gpu, const product_op *op) {
    enum { LAUNCHES_REPAID = 4 };
    return reading_in_launches(gpu, op) > LAUNCHES_REPAID;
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
    if (kernel == &direct_any) term_bytes += bytes_per_load(&op->a) + bytes_per_load(&op->b);
    element_type widest = kernel != &direct_any && op->compute != I32 ? F64 : op->compute;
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
                .needs_even_spread = kernel != &direct_any && is_long_sum(planner->gpu, op),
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
                           [INSTRUCTIONS] = 12 * loads / WARP,
                           [READ_BYTES] = entries * splits * size,
                           [WRITTEN_BYTES] = bytes_in(&op->c, op->batch),
                           [REQUESTS] = loads * fmax(lanes / WARP, size / LINE_BYTES),
                           [ROUND_TRIPS] = own.waves * ceil(splits / lanes / (by_columns ? 2 : 8)),
                           [RESULTS] = entries / gpu->sms * (1 + 2 * conversions_per_result(op)),
                           [WARPS] = own.blocks * DIRECT_THREADS / WARP,
                           [LAUNCHES] = 1}};
}

static bool walks_storage(const product_op *op) {
    return op->a.type == op->compute && is_plain(&op->b, op->compute);
}

static int64_t terms_of(const product_op *op) {
    int64_t sides = smaller(op->a.below + op->a.above, op->a.cols);
    return walks_storage(op) ? smaller(op->a.cols, (op->a.structure ? 2 : 1) * sides + 1)
                             : op->a.cols;
}

/* The kernel reads a structured operand quickly, and skips its zeros, only as A. */
static direct_params params_for(const gpu *gpu, const gemm *g) {
    direct_params p = {.sum = {with_structure_in_a(&g->op), .splits = 1, .k_size = g->op.a.cols}};
    p.lanes = lanes_for(gpu, &p.sum.op, terms_of(&p.sum.op));
    while (g->one_pass && p.lanes > 1 && p.lanes * p.sum.op.c.rows > IN_PLACE_THREADS) p.lanes /= 2;
    return p;
}

static void offer_direct(chooser *chooser, const planner *planner, const gemm *g) {
    if (g->one_pass != OVERWRITES_B && suits_direct_dense(&g->op)) {
        offer_direct_dense(chooser, planner, g);
        return;
    }
    const gpu *gpu = planner->gpu;
    direct_params p = params_for(gpu, g);
    const product_op *op = &p.sum.op;
    int lanes = p.lanes;
    int64_t terms = divide_up(terms_of(op), lanes);
    int64_t threads = g->one_pass ? round_up(lanes * op->c.rows, WARP) : DIRECT_THREADS;
    if (terms > MOST_TERMS_PER_THREAD || op->a.cols > INT32_MAX / 2 || threads > IN_PLACE_THREADS ||
        g->one_pass == ADDS_MIRROR_IMAGE)
        return;
    sm_share own = share_of(
        gpu, g->one_pass ? (double)op->c.cols : (double)entries_of(op) * lanes / DIRECT_THREADS,
        THREADS_TO_FILL_SM / threads);
    double warps = own.blocks * (double)threads / WARP, steps = warps * (double)terms;
    /* The cache lines that a warp's loads touch, for each term. */
    double rows = fmin((double)op->c.rows, (double)WARP / lanes), cols = WARP / rows / lanes;
    double lines = (op->a.row_stride == 1 ? lanes : rows) + (op->b.row_stride == 1 ? cols : lanes);
    double instructions = walks_storage(op) ? 50 : 100;
    double stored = input_bytes(op) * (double)smaller(op->a.cols, op->a.below + op->a.above + 1) /
                    (double)larger(1, op->a.cols);
    /* Threads come back to a line for several terms, if L1 still has it. */
    double dropped = dropped_from_l1(gpu, stored / gpu->sms / own.waves);
    counts c = {
        CLASS_DIRECT, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = steps * WARP * real_terms(op),
               [INSTRUCTIONS] = steps * instructions,
               [LOADED_BYTES] = steps * (rows + cols) * lanes * (double)element_size(op->a.type),
               [L2_BYTES] = dropped * stored,
               [READ_BYTES] = stored,
               [REQUESTS] = steps * lines,
               [SERIAL_INSTRUCTIONS] = own.waves * (double)terms * instructions,
               [ROUND_TRIPS] =
                   own.waves * (double)(walks_storage(op) ? divide_up(terms, DIRECT_TERMS_IN_FLIGHT)
                                                          : 2 * terms),
               [WARPS] = warps,
               [WAVES] = own.waves}};
    offer_split_k(chooser, planner, op, whole_sum(op), &c, 0);
}

static void emit_in_place(planner *planner, const direct_params *p) {
    const product_op *op = &p->sum.op;
    double terms = (double)(op->c.rows * terms_of(op));
    emit(planner, &(step){.kernel = &direct_in_place,
                          .type = op->compute,
                          .params = p,
                          .items = op->c.cols,
                          .cost = {terms * multiply_add_flops(op->compute), unit_for(op->compute),
                                   2 * terms * SECTOR_BYTES, .waits = MOST_TERMS_PER_THREAD},
                          .threads = (int)round_up(p->lanes * op->c.rows, WARP)});
}

static void plan_direct(planner *planner, const gemm *g, int variant) {
    if (g->one_pass != OVERWRITES_B && suits_direct_dense(&g->op)) {
        plan_direct_dense(planner, g, variant);
        return;
    }
    direct_params p = params_for(planner->gpu, g);
    g->one_pass ? emit_in_place(planner, &p)
                : emit_direct(planner, &direct_any, &p, terms_of(&p.sum.op));
}

const gemm_family direct_family = {"direct", offer_direct, plan_direct, .skips_zeros = true,
                                   .one_pass_kinds = ADDS_MIRROR_IMAGE | OVERWRITES_B};
