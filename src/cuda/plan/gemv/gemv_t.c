/* Plans for kernels/gemv/gemv_t.cu. */
#include "gemv/gemv_t.h"
#include "cuda/plan/gemv/vectors.h"

GEMV_T_KERNELS(DECLARE_KERNEL)

enum { FEWEST_TURNS = 2, MOST_TURNS = 128 };

static int64_t group_of(const product_op *op) { return GEMV_T_COLS(element_size(op->compute)); }
static int64_t turn_of(const product_op *op) {
    return (int64_t)GEMV_T_OWN(element_size(op->compute)) * WARP;
}

static item_cost turn_cost(const product_op *op) {
    double turn = (double)(GEMV_T_WARPS * turn_of(op)), entries = turn * (double)group_of(op);
    return (item_cost){.flops = 2 * entries * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = entries * (double)element_size(op->compute) +
                                turn * bytes_per_load(&op->b),
                       .waits = 1};
}

static int64_t resident_warps(const gpu *gpu) {
    return (int64_t)gpu->sms * gemv_t.blocks_per_sm * GEMV_T_WARPS;
}

/* A variant is whether a block's warps share their columns. */
typedef struct {
    product_op op;
    int64_t k_warps, turns, groups; /* the last two, for each warp */
    split_k how;
    split_group block;
    arrivals counted;
} gemv_t_layout;

static split_k split_of(const planner *planner, const product_op *op, int64_t k_warps) {
    int64_t turn = turn_of(op) * k_warps;
    int64_t warps = round_up(divide_up(op->c.rows, group_of(op)) * k_warps, GEMV_T_WARPS);
    int64_t turns = clamp(repeats_per_item(planner->gpu, turn_cost(op)) - 1, 1, MOST_TURNS);
    int64_t spare = resident_warps(planner->gpu) / (warps * op->batch);
    /* A third of the warps keep memory busy, and need no partial sums. */
    int64_t wanted = larger(spare < 3 ? 1 : smaller(spare, op->a.cols / (FEWEST_TURNS * turn)),
                            divide_up(op->a.cols, turns * turn));
    return (split_k){splits_that_fit(planner, op, wanted), turns * turn, WARP, GENERAL};
}

static bool lay_out(const planner *planner, const gemm *g, int variant, gemv_t_layout *l) {
    const product_op *op = &l->op;
    l->k_warps = variant ? GEMV_T_WARPS : 1;
    if (!find_column_product(g, &l->op) || !is_dense(&op->a) || op->a.col_stride != 1 ||
        op->a.cols < (variant ? turn_of(op) + 1 : WARP))
        return false;
    l->how = split_of(planner, op, l->k_warps);
    l->turns = divide_up(split_length(op, l->how), turn_of(op) * l->k_warps);
    /* A last, partial wave would leave memory idle, so the warps take what makes whole ones. */
    int64_t most = clamp(repeats_per_item(planner->gpu, turn_cost(op)) / (l->turns + 1), 1,
                         WARP / group_of(op));
    int64_t groups = divide_up(op->c.rows, group_of(op)) * l->k_warps * l->how.splits * op->batch;
    l->groups = even_piece(divide_up(groups, resident_warps(planner->gpu)), most, 1);
    l->block = (split_group){l->groups * group_of(op) * GEMV_T_WARPS / l->k_warps, GEMV_T_THREADS};
    return true;
}

static void emit_gemv_t(planner *planner, const split_product *sum, const void *layout) {
    const gemv_t_layout *l = layout;
    const product_op *op = &sum->op;
    gemv_t_params p = {*sum, (int)(l->groups * group_of(op)), l->k_warps > 1,
                       divide_up(op->c.rows, l->block.entries), l->counted};
    emit(planner, &(step){.kernel = &gemv_t,
                          .type = op->compute,
                          .params = &p,
                          .items = p.blocks * sum->splits * op->batch,
                          .cost = repeated(turn_cost(op), l->groups * (l->turns + 1)),
                          .needs_even_spread = is_long_stream(planner->gpu, op),
                          .shared_bytes = GEMV_T_THREADS * (int)element_size(op->compute)});
}

static void offer_gemv_t(chooser *chooser, const planner *planner, const gemm *g) {
    gemv_t_layout l;
    const product_op *op = &l.op;
    for (int variant = 0; variant < 2 && lay_out(planner, g, variant, &l); variant++) {
        double rounds = (double)rounds_of(op, l.how);
        double blocks =
            (double)divide_up(op->c.rows, l.block.entries) * (double)(l.how.splits * op->batch);
        /* A group is loaded whole, with its last column repeated. */
        int64_t cols = smaller(l.block.entries, round_up(op->c.rows, group_of(op)));
        counts c = stream_counts(planner->gpu, CLASS_GEMV_T, &gemv_t, op, blocks,
                                 rounds * (double)(cols * split_length(op, l.how)),
                                 rounds * (double)(l.groups * l.turns));
        offer_grouped_splits(chooser, planner, op, l.how, l.block, &c, variant);
    }
}

static void plan_gemv_t(planner *planner, const gemm *g, int variant) {
    gemv_t_layout l;
    if (lay_out(planner, g, variant, &l))
        plan_grouped_splits(planner, &l.op, l.how, l.block, emit_gemv_t, &l, &l.counted);
}

const gemm_family gemv_t_family = {"gemv_t", offer_gemv_t, plan_gemv_t, .fuses = false};
