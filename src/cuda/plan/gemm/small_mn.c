/* Plans for kernels/gemm/small_mn/small_mn.cu. */
#include "gemm/small_mn/small_mn.h"
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/last_split.h"

SMALL_MN_KERNELS(DECLARE_KERNEL)

enum {
    LONGEST_SIDE = 16,
    FEWEST_WARPS = 8,
    MOST_WAVES = 16,
    STAGE_BYTES = 32 * KIB,
    MOST_TERMS = 1024 /* for a lane, which keeps a typical error within 8 units of roundoff */
};

/* A variant's bits. Short stages let more blocks fit, and each start sooner. */
enum { SHORT_STAGES = 1, ROOMY = 2, VARIANTS = 4 };

typedef struct {
    const kernel *kernel;
    small_mn_params params;
    split_k how;
    int subtiles, warps, shared_bytes;
} small_mn_layout;

/* The subtile that covers C with the least loading and multiplying. */
static void cut_subtiles(const product_op *op, bool may_be_roomy, small_mn_layout *l) {
#define SIDES(rows, cols) {rows, cols},
    static const struct {
        int64_t rows, cols;
    } sides[] = {SMALL_MN_SUBTILES(SIDES)};
#undef SIDES
    small_mn_params *p = &l->params;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        int64_t rows = sides[i].rows, cols = sides[i].cols, down = divide_up(op->c.rows, rows);
        int64_t subtiles = down * divide_up(op->c.cols, cols);
        int64_t work = subtiles * (rows * cols + 3 * (rows + cols) + 1);
        bool is_roomy = rows * cols * element_size(op->compute) > SMALL_MN_SUBTILE_BYTES;
        if (work >= least || (is_roomy && !may_be_roomy)) continue;
        least = work;
        l->kernel = is_roomy ? &small_mn_roomy : &small_mn;
        l->subtiles = (int)subtiles;
        p->rows = (int)rows;
        p->cols = (int)cols;
        p->subtiles_down.value = (uint32_t)down;
    }
    p->slices.value = (uint32_t)divide_up(FEWEST_WARPS, larger(l->subtiles, 1));
    l->warps = l->subtiles * (int)p->slices.value;
}

/* Returns the bytes of a stage. */
static int place_stage(const product_op *op, int64_t k_size, small_mn_params *p) {
    matrix b = transposed(op->b);
    p->k_size = (int)k_size;
    p->a = placed_for_lanes(&op->a, op->a.rows, k_size);
    p->b = placed_for_lanes(&b, b.rows, k_size);
    if (b_mirrors_a(op)) {
        p->b = p->a;
        p->b.bytes = 0;
    }
    return p->a.bytes + p->b.bytes;
}

static item_cost split_cost(const product_op *op, const small_mn_layout *l, int64_t k_size) {
    const small_mn_params *p = &l->params;
    double stages = (double)divide_up(k_size, p->k_size), entries = l->subtiles * p->rows * p->cols;
    return (item_cost){
        .flops = entries * (stages + 1) * p->k_size * multiply_add_flops(op->compute),
        .unit = unit_for(op->compute),
        .bytes = stages * (p->a.bytes + p->b.bytes) + block_bytes(&op->a, op->c.rows, k_size) +
                 block_bytes(&op->b, k_size, op->c.cols) + 2 * entries * SECTOR_BYTES,
        .waits = stages + SMALL_MN_STAGES};
}

static int64_t resident_of(const gpu *gpu, const small_mn_layout *l) {
    int warps = l->kernel->blocks_per_sm * SMALL_MN_MOST_THREADS / WARP;
    return resident_blocks(gpu, larger(warps / l->warps, 1), l->shared_bytes);
}

static small_mn_layout layout_for(const planner *planner, const product_op *op, int variant) {
    const gpu *gpu = planner->gpu;
    small_mn_layout l = {0};
    small_mn_params *p = &l.params;
    cut_subtiles(op, variant & ROOMY, &l);
    int64_t k = op->a.cols, turn = (int64_t)p->slices.value * WARP;
    int64_t room = smaller(variant & SHORT_STAGES ? STAGE_BYTES / 2 : STAGE_BYTES,
                           gpu->shared_per_block / SMALL_MN_STAGES);
    int64_t turns = clamp(room / place_stage(op, turn, p), 1, divide_up(k, turn));
    int64_t stage_bytes = place_stage(op, turns * turn, p);
    int64_t acc_bytes = op->c.rows * op->c.cols * p->slices.value * element_size(op->compute);
    l.shared_bytes = (int)larger(SMALL_MN_STAGES * stage_bytes, acc_bytes);

    int64_t stages = most_stages(gpu, split_cost(op, &l, 0), split_cost(op, &l, p->k_size));
    l.how = (split_k){.most_k = smaller(stages * p->k_size, MOST_TERMS * turn), .k_unit = turn};
    int64_t wave = divide_up(gpu->sms * resident_of(gpu, &l), op->batch);
    int64_t waves = smaller(divide_up(k, wave * l.how.most_k), MOST_WAVES);
    /* A short sum gains less from more blocks than it loses to adding their partials. */
    int64_t most_splits = k <= 2L * p->k_size ? 1 : divide_up(2 * k, p->k_size);
    l.how.splits = splits_that_fit(planner, op, smaller(wave * waves, most_splits));
    return l;
}

static bool has_short_runs(const shared_tile *s) { return !s->by_rows && !s->joined; }

static double stored_subtiles(const product_op *op, const small_mn_layout *l) {
    return is_dense(&op->c)
               ? l->subtiles
               : fmin(l->subtiles, (l->subtiles + l->params.subtiles_down.value) / 2.0);
}

static counts counts_of(const gpu *gpu, const product_op *op, const small_mn_layout *l) {
    const small_mn_params *p = &l->params;
    int64_t k_size = divide_up(op->a.cols, l->how.splits), size = element_size(op->a.type);
    double stages = (double)divide_up(k_size, p->k_size),
           steps = stored_subtiles(op, l) * (double)divide_up(k_size, WARP);
    double rounds = (double)rounds_of(op, l->how), terms = p->rows * p->cols * real_terms(op);
    sm_share own = share_of(gpu, (double)(l->how.splits * op->batch), resident_of(gpu, l));
    double instructions = 2 * steps * (p->rows + p->cols) + 100 * l->warps * stages;
    double banks =
        p->rows * bank_cycles(p->a.col_pitch, size) + p->cols * bank_cycles(p->b.col_pitch, size);
    double results =
        rounds * l->warps * WARP * p->rows * p->cols * (double)element_size(op->compute) / 4;
    return (counts){CLASS_SMALL_MN, .plain_unit = unit_for(op->compute),
                    .of = {[PLAIN_OPERATIONS] = own.blocks * steps * WARP * terms,
                           [INSTRUCTIONS] = own.blocks * instructions,
                           [SHARED_BYTES] = own.blocks * steps * banks * LINE_BYTES,
                           [LOADED_BYTES] = own.blocks * stages * (p->a.bytes + p->b.bytes),
                           [READ_BYTES] = input_bytes(op),
                           [REQUESTS] = own.blocks * (double)k_size *
                                        (has_short_runs(&p->a) + has_short_runs(&p->b)),
                           [SERIAL_INSTRUCTIONS] = own.waves * (instructions + steps * terms) /
                                                   l->warps * l->subtiles / stored_subtiles(op, l),
                           [ROUND_TRIPS] = own.waves * stages / (SMALL_MN_STAGES - 1),
                           [RESULTS] = own.blocks * results,
                           [WAVES] = own.waves * rounds}};
}

static split_group group_of(const product_op *op, const small_mn_layout *l) {
    return (split_group){op->c.rows * op->c.cols, l->warps * WARP};
}

static void offer_small_mn(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (larger(g->op.c.rows, g->op.c.cols) > LONGEST_SIDE || g->op.batch > INT32_MAX ||
        !has_chunked_inputs(&g->op))
        return;
    product_op op = upright(&g->op);
    for (int variant = 0; variant < VARIANTS; variant++) {
        if (variant & SHORT_STAGES && op.a.cols < STAGE_BYTES) continue;
        small_mn_layout l = layout_for(planner, &op, variant);
        if (l.warps * WARP > SMALL_MN_MOST_THREADS || l.shared_bytes > gpu->shared_per_block ||
            (variant & ROOMY && l.kernel != &small_mn_roomy))
            continue;
        counts c = counts_of(gpu, &op, &l);
        offer_grouped_splits(chooser, planner, &op, l.how, group_of(&op, &l), &c, variant);
    }
}

static void emit_small_mn(planner *planner, const split_product *sum, const void *layout) {
    const small_mn_layout *l = layout;
    const product_op *op = &sum->op;
    small_mn_params p = l->params;
    matrix b = transposed(op->b);
    p.sum = *sum;
    p.subtiles_down = fast_divisor_of(p.subtiles_down.value);
    p.slices = fast_divisor_of(p.slices.value);
    locate_along_runs(&p.a, &op->a, l->warps * WARP);
    locate_along_runs(&p.b, &b, l->warps * WARP);
    emit(planner, &(step){.kernel = l->kernel,
                          .type = op->compute,
                          .params = &p,
                          .items = sum->splits * op->batch,
                          .cost = split_cost(op, l, sum->k_size),
                          .shared_bytes = l->shared_bytes,
                          .threads = l->warps * WARP});
}

static void plan_small_mn(planner *planner, const gemm *g, int variant) {
    product_op op = upright(&g->op);
    small_mn_layout l = layout_for(planner, &op, variant);
    plan_grouped_splits(planner, &op, l.how, group_of(&op, &l), emit_small_mn, &l,
                        &l.params.counted);
}

const gemm_family small_mn_family = {"small_mn", offer_small_mn, plan_small_mn, .fuses = false};
