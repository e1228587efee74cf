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

/* A last, partial wave would leave memory idle, so the warps take what makes whole ones. */
static int64_t groups_per_warp(const gpu *gpu, const product_op *op, int64_t splits,
                               int64_t turns) {
    int64_t most =
        clamp(repeats_per_item(gpu, turn_cost(op)) / (turns + 1), 1, WARP / group_of(op));
    int64_t groups = divide_up(op->c.rows, group_of(op)) * splits * op->batch;
    return even_piece(divide_up(groups, resident_warps(gpu)), most, 1);
}

static void emit_gemv_t(planner *planner, const split_product *sum, const void *unused) {
    (void)unused;
    const product_op *op = &sum->op;
    int64_t group = group_of(op), turns = divide_up(sum->k_size, turn_of(op));
    int64_t each = groups_per_warp(planner->gpu, op, sum->splits, turns);
    gemv_t_params p = {*sum, (int)(each * group),
                       divide_up(op->c.rows, each * group * GEMV_T_WARPS)};
    emit(planner, &(step){.kernel = &gemv_t,
                          .type = op->compute,
                          .params = &p,
                          .items = p.blocks * sum->splits * op->batch,
                          .cost = repeated(turn_cost(op), each * (turns + 1))});
}

static split_k split_of(const planner *planner, const product_op *op) {
    int64_t turn = turn_of(op),
            warps = divide_up(op->c.rows, group_of(op) * GEMV_T_WARPS) * GEMV_T_WARPS;
    int64_t turns = clamp(repeats_per_item(planner->gpu, turn_cost(op)) - 1, 1, MOST_TURNS);
    int64_t spare = resident_warps(planner->gpu) / (warps * op->batch);
    /* A third of the warps keep memory busy, and need no second launch. */
    int64_t wanted = larger(spare < 3 ? 1 : smaller(spare, op->a.cols / (FEWEST_TURNS * turn)),
                            divide_up(op->a.cols, turns * turn));
    return (split_k){splits_that_fit(planner, op, wanted), turns * turn, WARP, GENERAL};
}

static void offer_gemv_t(chooser *chooser, const planner *planner, const gemm *g) {
    product_op op;
    if (!find_column_product(g, &op) || !is_dense(&op.a) || op.a.col_stride != 1 ||
        op.a.cols < WARP)
        return;
    split_k how = split_of(planner, &op);
    int64_t length = split_length(&op, how), turns = divide_up(length, turn_of(&op));
    int64_t each = groups_per_warp(planner->gpu, &op, how.splits, turns),
            cols = each * group_of(&op) * GEMV_T_WARPS;
    double rounds = (double)rounds_of(&op, how),
           blocks = (double)divide_up(op.c.rows, cols) * (double)(how.splits * op.batch);
    counts c = stream_counts(planner->gpu, CLASS_GEMV_T, &gemv_t, &op, blocks,
                             rounds * (double)(smaller(cols, op.c.rows) * length),
                             rounds * (double)(each * turns));
    offer_split_k(chooser, planner, &op, how, &c, 0);
}

static void plan_gemv_t(planner *planner, const gemm *g, int variant) {
    (void)variant;
    gemm column = {0};
    find_column_product(g, &column.op);
    plan_split_k(planner, &column, split_of(planner, &column.op), emit_gemv_t, NULL);
}

const gemm_family gemv_t_family = {"gemv_t", offer_gemv_t, plan_gemv_t, .fuses = false};
