/* Plans for kernels/gemm/small_mn/inner.cu. */
#include "gemm/small_mn/inner.h"
#include "cuda/plan/gemm/common/split_k.h"

INNER_KERNELS(DECLARE_KERNEL)
#define LOAD_LATENCY_S 0.5e-6
static inline double multiply_add_seconds(const gpu *gpu, element_type t) {
    return multiply_add_flops(t) / sm_flops_per_s(gpu, unit_for(t));
}
#define reduce_splits_seconds(gpu, op, how) 0

enum {
    MOST_LINES = 640,
    SHORTEST_SPLIT = 256,
    /* Three stages in flight then cover the memory's latency, and some L1 is left for the copies.
     */
    MOST_STAGE_BYTES = 36 * KIB,
    SCHEDULERS = 4
};

typedef struct {
    int subtile;
    inner_params params;
    split_k how;
    double seconds;
} inner_layout;

static int64_t stage_k(const product_op *op, const inner_params *p) {
    return (int64_t)p->vectors * INNER_VECTOR_BYTES / element_size(op->compute);
}

/* Sizes the stages, and with them the lanes. False if not even one vector fits. */
static bool fit_stages(const gpu *gpu, int subtile, int64_t most_vectors, inner_params *p) {
    int stage_bytes = (int)smaller(gpu->shared_per_block / INNER_STAGES, MOST_STAGE_BYTES);
    int fit = stage_bytes / INNER_VECTOR_BYTES / ((p->strips_a + p->strips_b) * subtile);
    int room = (int)smaller(fit - 1, most_vectors);
    if (room < 1) return false;

    /* Stages of few turns would lose much of their size to rounding down; they lose lanes instead.
     */
    int lanes = INNER_THREADS / p->subtiles_per_group;
    int turns = room >= 3 * lanes ? room / lanes : (int)divide_up(room, lanes);
    p->lanes = (int)smaller(lanes, room / turns);
    p->vectors = turns * p->lanes;
    /* Warps with no subtile take the copying off the others, if there are enough of them. */
    int spare = (int)round_down(INNER_THREADS - p->lanes * p->subtiles_per_group, WARP);
    p->copiers = spare >= 2 * WARP && p->subtiles_per_group >= WARP ? spare : INNER_THREADS;
    /* An odd pitch puts neighbouring strips in different banks; a spare vector or two more also
     * parts them from neighbouring lanes. */
    p->pitch = p->vectors | 1;
    if (p->pitch % 8 == 1 && p->pitch + 2 <= fit) p->pitch += 2;
    return true;
}

static item_cost split_cost(const product_op *op, const inner_layout *l, int64_t k_size) {
    const inner_params *p = &l->params;
    double k = (double)round_up(k_size, stage_k(op, p));
    double entries = (double)p->subtiles_per_group * l->subtile * l->subtile;
    double b_bytes = p->strips_b ? (double)op->b.cols * bytes_per_load(&op->b) : 0;
    return (item_cost){.flops = entries * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = k * ((double)op->a.rows * bytes_per_load(&op->a) + b_bytes) +
                                2 * entries * 32,
                       .waits = k / (double)stage_k(op, p) + 2 * l->subtile};
}

static double layout_seconds(const gpu *gpu, const product_op *op, const inner_layout *l) {
    const inner_params *p = &l->params;
    const double share_of_peak = 0.7, slots_per_copy = 8, slots_per_stage = 100 * INNER_THREADS;
    double busy_threads =
        (double)round_up((int64_t)p->subtiles_per_group * p->lanes, (int64_t)SCHEDULERS * WARP);
    double lines = (double)(op->a.rows + (p->strips_b ? op->b.cols : 0));
    double acc =
        busy_threads / p->lanes * l->subtile * l->subtile * multiply_add_seconds(gpu, op->compute);
    double copies = (lines * slots_per_copy + slots_per_stage / (double)stage_k(op, p)) *
                    multiply_add_seconds(gpu, F32);
    double issue = (acc + copies) / share_of_peak;
    double memory = lines * (double)element_size(op->compute) / sm_bytes_per_s(gpu);
    double waves = (double)divide_up(op->batch * p->groups * l->how.splits, gpu->sms);
    double k_size = (double)round_up(divide_up(op->a.cols, l->how.splits), stage_k(op, p));
    return waves * (k_size * fmax(issue, memory) + (4 + l->subtile) * LOAD_LATENCY_S) +
           reduce_splits_seconds(gpu, op, l->how);
}

static inner_layout layout_with(const planner *planner, const product_op *op, int extra_groups) {
    int subtile = INNER_SUBTILE(element_size(op->compute));
    const gpu *gpu = planner->gpu;
    inner_layout l = {.subtile = subtile, .seconds = INFINITY};
    inner_params *p = &l.params;
    l.how.structure = half_to_sum(planner, op);
    p->strips_a = (int)divide_up(op->c.rows, subtile);
    p->strips_b = l.how.structure == GENERAL ? (int)divide_up(op->c.cols, subtile) : 0;
    int subtiles = p->strips_b ? p->strips_a * p->strips_b : p->strips_a * (p->strips_a + 1) / 2;
    p->subtiles_per_group =
        (int)divide_up(subtiles, divide_up(subtiles, INNER_THREADS) + extra_groups);
    p->groups = (int)divide_up(subtiles, p->subtiles_per_group);

    int64_t k = op->a.cols, vector = INNER_VECTOR_BYTES / element_size(op->compute);
    int64_t wanted = smaller(gpu->sms / (op->batch * p->groups), k / SHORTEST_SPLIT);
    l.how.splits = splits_that_fit(planner, op, wanted);
    if (!fit_stages(gpu, subtile, divide_up(k, l.how.splits * vector), p)) return l;

    int64_t unit = stage_k(op, p);
    int64_t stages = most_stages(gpu, split_cost(op, &l, 0), split_cost(op, &l, unit));
    l.how.k_unit = unit;
    l.how.most_k = clamp((int64_t)LONGEST_CHAIN * p->lanes, unit, stages * unit);
    l.seconds = layout_seconds(gpu, op, &l);
    return l;
}

static inner_layout best_layout(const planner *planner, const product_op *op) {
    inner_layout best = {.seconds = INFINITY};
    if (!has_plain_inputs(op) || op->c.type != op->compute || op->a.cols < SHORTEST_SPLIT ||
        op->c.rows + op->c.cols > MOST_LINES)
        return best;
    /* More groups than necessary can fill the threads better. */
    for (int extra_groups = 0; extra_groups < 3; extra_groups++) {
        inner_layout l = layout_with(planner, op, extra_groups);
        if (l.seconds < best.seconds) best = l;
    }
    return best;
}

static void emit_inner(planner *planner, const split_product *sum, const void *layout) {
    const inner_layout *l = layout;
    inner_params params = l->params;
    params.sum = *sum;
    int64_t stage = (int64_t)(params.strips_a + params.strips_b) * l->subtile * params.pitch;
    int64_t column = (int64_t)INNER_THREADS * l->subtile * element_size(sum->op.compute);
    emit(planner,
         &(step){.kernel = &inner,
                 .type = sum->op.compute,
                 .params = &params,
                 .items = params.groups * sum->splits * sum->op.batch,
                 .cost = split_cost(&sum->op, l, sum->k_size),
                 .shared_bytes = (int)larger(INNER_STAGES * stage * INNER_VECTOR_BYTES, column)});
}

static double inner_seconds(const planner *planner, const product_op *op) {
    return best_layout(planner, op).seconds;
}

static void offer_inner(chooser *chooser, const planner *planner, const gemm *g) {
    double seconds = inner_seconds(planner, &g->op);
    if (isinf(seconds)) return;
    product_op op = g->op;
    counts c = {CLASS_INNER,
                .of = {[INSTRUCTIONS] = seconds / planner->gpu->seconds_per[INSTRUCTIONS],
                       [READ_BYTES] = input_bytes(&op)}};
    offer_split_k(chooser, planner, &op, best_layout(planner, &op).how, &c, 0);
}

static void plan_inner(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *op = &g->op;
    inner_layout l = best_layout(planner, op);
    plan_split_k(planner, g, l.how, emit_inner, &l);
}

const gemm_family inner_family = {"inner", offer_inner, plan_inner, .fuses = false};
