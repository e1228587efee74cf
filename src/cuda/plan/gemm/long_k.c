/* Plans for kernels/gemm/long_k/long_k.cu. */
#include "gemm/long_k/long_k.h"
#include "cuda/plan/gemm/common/split_k.h"

LONG_K_KERNELS(DECLARE_KERNEL)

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
    long_k_params params;
    split_k how;
} long_k_layout;

static int64_t stage_k(const product_op *op, const long_k_params *p) {
    return (int64_t)p->vectors * LONG_K_VECTOR_BYTES / element_size(op->compute);
}

/* Sizes the stages, and with them the lanes. False if not even one vector fits. */
static bool fit_stages(const gpu *gpu, int subtile, int64_t most_vectors, long_k_params *p) {
    int stage_bytes = (int)smaller(gpu->shared_per_block / LONG_K_STAGES, MOST_STAGE_BYTES);
    int fit = stage_bytes / LONG_K_VECTOR_BYTES / ((p->strips_a + p->strips_b) * subtile);
    int room = (int)smaller(fit - 1, most_vectors);
    if (room < 1) return false;

    /* Stages of few turns would lose much of their size to rounding down; they lose lanes instead.
     */
    int lanes = LONG_K_THREADS / p->subtiles_per_group;
    int turns = room >= 3 * lanes ? room / lanes : (int)divide_up(room, lanes);
    p->lanes = (int)smaller(lanes, room / turns);
    p->vectors = turns * p->lanes;
    /* Warps with no subtile take the copying off the others, if there are enough of them. */
    int spare = (int)round_down(LONG_K_THREADS - p->lanes * p->subtiles_per_group, WARP);
    p->copiers = spare >= 2 * WARP && p->subtiles_per_group >= WARP ? spare : LONG_K_THREADS;
    /* An odd pitch puts neighbouring strips in different banks; a spare vector or two more also
     * parts them from neighbouring lanes. */
    p->pitch = p->vectors | 1;
    if (p->pitch % 8 == 1 && p->pitch + 2 <= fit) p->pitch += 2;
    return true;
}

static item_cost split_cost(const product_op *op, const long_k_layout *l, int64_t k_size) {
    const long_k_params *p = &l->params;
    double k = (double)round_up(k_size, stage_k(op, p));
    double entries = (double)p->subtiles_per_group * l->subtile * l->subtile;
    double b_bytes = p->strips_b ? (double)op->b.cols * bytes_per_load(&op->b) : 0;
    return (item_cost){.flops = entries * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = k * ((double)op->a.rows * bytes_per_load(&op->a) + b_bytes) +
                                2 * entries * 32,
                       .waits = k / (double)stage_k(op, p) + 2 * l->subtile};
}

static counts counts_of(const gpu *gpu, const product_op *op, const long_k_layout *l) {
    enum { PER_COPY = 8, PER_STAGE = 100 };
    const long_k_params *p = &l->params;
    double warps =
        (double)round_up(divide_up((int64_t)p->subtiles_per_group * p->lanes, WARP), SCHEDULERS);
    double lines = (double)(op->a.rows + (p->strips_b ? op->b.cols : 0));
    double size = (double)element_size(op->compute), rounds = (double)rounds_of(op, l->how);
    double blocks = (double)(op->batch * p->groups * l->how.splits);
    double waves = rounds * share_of(gpu, blocks, 1).waves;
    double k = waves * (double)split_length(op, l->how), stages = k / (double)stage_k(op, p);
    double steps = k * warps / p->lanes;
    bool has_vectors = op->a.col_stride == 1 && (!p->strips_b || op->b.row_stride == 1);
    double copies = k * lines * (has_vectors ? size / LONG_K_VECTOR_BYTES : 1) / WARP;
    return (counts){
        CLASS_LONG_K, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = steps * WARP * l->subtile * l->subtile * real_terms(op),
               [INSTRUCTIONS] = PER_COPY * copies + stages * PER_STAGE * LONG_K_THREADS / WARP,
               [SHARED_BYTES] = steps * WARP * l->subtile * size,
               [LOADED_BYTES] = k * lines * size,
               [READ_BYTES] = input_bytes(op),
               [REQUESTS] = copies,
               [ROUND_TRIPS] = stages / (LONG_K_STAGES - 1),
               [RESULTS] = waves * LONG_K_THREADS * l->subtile * l->subtile,
               [SERIAL_INSTRUCTIONS] = waves * p->lanes * l->subtile,
               [WAVES] = waves}};
}

/* Its `how` has no `k_unit` if it does not fit. */
static long_k_layout layout_with(const planner *planner, const product_op *op, int extra_groups) {
    int subtile = LONG_K_SUBTILE(element_size(op->compute));
    const gpu *gpu = planner->gpu;
    long_k_layout l = {.subtile = subtile};
    long_k_params *p = &l.params;
    l.how.structure = half_to_sum(planner, op);
    p->strips_a = (int)divide_up(op->c.rows, subtile);
    p->strips_b = l.how.structure == GENERAL ? (int)divide_up(op->c.cols, subtile) : 0;
    int subtiles = p->strips_b ? p->strips_a * p->strips_b : p->strips_a * (p->strips_a + 1) / 2;
    p->subtiles_per_group =
        (int)divide_up(subtiles, divide_up(subtiles, LONG_K_THREADS) + extra_groups);
    p->groups = (int)divide_up(subtiles, p->subtiles_per_group);

    int64_t k = op->a.cols, vector = LONG_K_VECTOR_BYTES / element_size(op->compute);
    int64_t wanted = smaller(gpu->sms / (op->batch * p->groups), k / SHORTEST_SPLIT);
    l.how.splits = splits_that_fit(planner, op, wanted);
    if (!fit_stages(gpu, subtile, divide_up(k, l.how.splits * vector), p)) return l;

    int64_t unit = stage_k(op, p);
    int64_t stages = most_stages(gpu, split_cost(op, &l, 0), split_cost(op, &l, unit));
    l.how.k_unit = unit;
    l.how.most_k = clamp((int64_t)LONGEST_CHAIN * p->lanes, unit, stages * unit);

    return l;
}

static void emit_long_k(planner *planner, const split_product *sum, const void *layout) {
    const long_k_layout *l = layout;
    long_k_params params = l->params;
    params.sum = *sum;
    int64_t stage = (int64_t)(params.strips_a + params.strips_b) * l->subtile * params.pitch;
    int64_t column = (int64_t)LONG_K_THREADS * l->subtile * element_size(sum->op.compute);
    emit(planner,
         &(step){.kernel = &long_k,
                 .type = sum->op.compute,
                 .params = &params,
                 .items = params.groups * sum->splits * sum->op.batch,
                 .cost = split_cost(&sum->op, l, sum->k_size),
                 .shared_bytes = (int)larger(LONG_K_STAGES * stage * LONG_K_VECTOR_BYTES, column)});
}

/* A variant is the groups beyond the fewest, which can fill the threads better. */
static void offer_long_k(chooser *chooser, const planner *planner, const gemm *g) {
    enum { VARIANTS = 3, FEWEST_LINES = 16 };
    const product_op *op = &g->op;
    int64_t lines = op->c.rows + op->c.cols;
    if (!has_plain_inputs(op) || op->c.type != op->compute || op->a.cols < SHORTEST_SPLIT ||
        lines < FEWEST_LINES || lines > MOST_LINES)
        return;
    for (int variant = 0; variant < VARIANTS; variant++) {
        long_k_layout l = layout_with(planner, op, variant);
        if (!l.how.k_unit) continue;
        counts c = counts_of(planner->gpu, op, &l);
        offer_split_k(chooser, planner, op, l.how, &c, variant);
    }
}

static void plan_long_k(planner *planner, const gemm *g, int variant) {
    long_k_layout l = layout_with(planner, &g->op, variant);
    plan_split_k(planner, g, l.how, emit_long_k, &l);
}

const gemm_family long_k_family = {"long_k", offer_long_k, plan_long_k, .fuses = false};
