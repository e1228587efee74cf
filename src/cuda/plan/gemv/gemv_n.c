/* Plans for kernels/gemv/gemv_n.cu. */
#include "gemv/gemv_n.h"
#include "cuda/plan/gemv/vectors.h"

GEMV_N_KERNELS(DECLARE_KERNEL)

/* A variant halves the lanes of a column up to twice, and may give an SM one block, not two. */
enum { ONE_BLOCK = 1, NARROWER = 2, VARIANTS = 3 * NARROWER, MOST_TURNS = 128 };

typedef struct {
    product_op op;
    int lanes;
    int64_t turn, blocks; /* values of k; for each split */
    split_k how;
    split_group block;
    arrivals counted;
} gemv_n_layout;

static item_cost turn_cost(const gemv_n_layout *l) {
    return entries_cost(l->op.compute, l->block.entries * l->turn, l->turn);
}

static bool lay_out(const planner *planner, const gemm *g, int variant, gemv_n_layout *l) {
    const product_op *op = &l->op;
    if (!find_column_product(g, &l->op) || !is_dense(&op->a) || op->a.row_stride != 1 ||
        larger(op->c.rows, op->a.cols) > INT32_MAX / 2)
        return false;
    l->lanes = WARP >> variant / NARROWER;
    l->block = (split_group){(int64_t)GEMV_N_OWN * l->lanes, GEMV_N_THREADS};
    l->turn = GEMV_N_THREADS / l->lanes * GEMV_N_COLS(element_size(op->compute));
    l->blocks = divide_up(op->c.rows, l->block.entries);
    int64_t places = (int64_t)planner->gpu->sms * (variant & ONE_BLOCK ? 1 : gemv_n.blocks_per_sm);
    int64_t most_k =
        clamp(repeats_per_item(planner->gpu, turn_cost(l)) - 1, 1, MOST_TURNS) * l->turn;
    int64_t wanted =
        larger(smaller(places / (l->blocks * op->batch), divide_up(op->a.cols, l->turn)),
               divide_up(op->a.cols, most_k));
    l->how = (split_k){splits_that_fit(planner, op, wanted), most_k, GEMV_N_WARPS, GENERAL};
    bool is_one_launch = l->how.splits == 1 ? rounds_of(op, l->how) == 1
                                            : ends_in_one_launch(planner, op, l->how, l->block);
    return is_one_launch && (double)(l->blocks * l->how.splits) * (double)op->batch <= MOST_ITEMS;
}

static int64_t turns_of(const gemv_n_layout *l) {
    return divide_up(split_length(&l->op, l->how), l->turn);
}

static void emit_gemv_n(planner *planner, const split_product *sum, const void *layout) {
    const gemv_n_layout *l = layout;
    const product_op *op = &sum->op;
    gemv_n_params p = {.blocks = fast_divisor_of(l->blocks),
                       .splits = fast_divisor_of(sum->splits),
                       .lanes_log2 = __builtin_ctz((unsigned)l->lanes),
                       .rows = (int32_t)op->c.rows,
                       .k = (int32_t)op->a.cols,
                       .k_size = (int32_t)sum->k_size,
                       .a = dense_matrix_of(&op->a),
                       .x = dense_matrix_of(&op->b),
                       .y = dense_matrix_of(&op->c),
                       .partials = sum->partials.address,
                       .counted = l->counted,
                       .alpha = op->alpha,
                       .beta = op->beta};
    item_cost cost = repeated(turn_cost(l), turns_of(l) + 1);
    cost.waits +=
        (double)divide_up(sum->splits - 1, (int64_t)GEMV_N_ADDING_LANES(p.lanes_log2) *
                                               GEMV_N_SPLITS_IN_FLIGHT(element_size(op->compute)));
    emit(planner,
         &(step){.kernel = &gemv_n,
                 .type = op->compute,
                 .params = &p,
                 .items = l->blocks * sum->splits * op->batch,
                 .cost = cost,
                 .needs_even_spread = is_long_stream(planner->gpu, op),
                 .shared_bytes = GEMV_N_ENDING_BYTES +
                                 GEMV_N_THREADS * GEMV_N_OWN * (int)element_size(op->compute)});
}

static void offer_gemv_n(chooser *chooser, const planner *planner, const gemm *g) {
    gemv_n_layout l;
    const product_op *op = &l.op;
    int64_t usual_splits = 0;
    for (int variant = 0; variant < VARIANTS; variant++) {
        if (!lay_out(planner, g, variant, &l) ||
            (variant & ONE_BLOCK && l.how.splits == usual_splits))
            continue;
        usual_splits = l.how.splits;
        double rows = (double)smaller(l.block.entries, op->c.rows);
        counts c = stream_counts(planner->gpu, CLASS_GEMV_N, &gemv_n, op,
                                 (double)(l.blocks * l.how.splits * op->batch),
                                 rows * (double)split_length(op, l.how), (double)turns_of(&l));
        /* A load reaches a line in each of its columns, and another where they are not aligned. */
        double run = (double)(l.lanes * element_size(op->compute));
        bool is_aligned = op->a.col_stride * element_size(op->compute) % SECTOR_BYTES == 0;
        c.of[REQUESTS] = c.of[LOADED_BYTES] / run * ceil(run / LINE_BYTES);
        c.of[SKEWED_REQUESTS] = is_aligned ? 0 : c.of[LOADED_BYTES] / run;
        /* The last block waits for the others' partial sums, and adds them. */
        c.of[STORE_WAITS] = l.how.splits > 1;
        c.of[SERIAL_INSTRUCTIONS] = c.of[STORE_WAITS] * (double)(l.how.splits * l.lanes);
        offer_split_k(chooser, planner, op, whole_sum(op), &c, variant);
    }
}

static void plan_gemv_n(planner *planner, const gemm *g, int variant) {
    gemv_n_layout l;
    if (lay_out(planner, g, variant, &l))
        plan_grouped_splits(planner, &l.op, l.how, l.block, emit_gemv_n, &l, &l.counted);
}

const gemm_family gemv_n_family = {"gemv_n", offer_gemv_n, plan_gemv_n, .fuses = false};
