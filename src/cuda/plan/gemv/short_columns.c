/* Plans for kernels/gemv/short_columns.cu. */
#include "gemv/short_columns.h"
#include "cuda/plan/gemv/vectors.h"

SHORT_COLUMNS_KERNELS(DECLARE_KERNEL)

/* Shorter columns fit a thread's registers. */
enum { FEWEST_ROWS = 17, WAVES_WANTED = 6 };

static int turn_of(const matrix *stored) {
    return SHORT_COLUMNS_THREADS / short_columns_lanes((int)stored->rows) *
           SHORT_COLUMNS_AHEAD((int)element_size(stored->type));
}

static item_cost turn_cost(const matrix *stored) {
    double cols = turn_of(stored), entries = cols * (double)stored->rows;
    return (item_cost){.flops = 2 * entries * multiply_add_flops(stored->type),
                       .unit = unit_for(stored->type),
                       .bytes =
                           entries * (double)element_size(stored->type) + 3 * cols * SECTOR_BYTES,
                       .waits = 2};
}

static void emit_combine(planner *planner, const split_product *sum, const void *counted) {
    const matrix *a = &sum->op.a;
    emit(planner, &(step){.kernel = &short_columns_n,
                          .type = a->type,
                          .params = &(short_columns_params){*sum, *a, sum->splits,
                                                            *(const arrivals *)counted},
                          .items = sum->splits * sum->op.batch,
                          .cost = repeated(turn_cost(a), sum->k_size / turn_of(a)),
                          .shared_bytes = SHORT_COLUMNS_THREADS * SHORT_COLUMNS_OWN_ROWS *
                                          (int)element_size(a->type)});
}

static split_group group_of(const product_op *op) {
    return (split_group){op->c.rows, SHORT_COLUMNS_THREADS};
}

static bool takes_dots(const product_op *op) { return op->a.col_stride == 1 && op->a.cols > 1; }
static matrix stored_of(const product_op *op) { return takes_dots(op) ? transposed(op->a) : op->a; }

static split_k split_of(const planner *planner, const product_op *op) {
    if (takes_dots(op)) return whole_sum(op);
    int64_t turn = turn_of(&op->a), size = element_size(op->compute);
    int64_t wanted = divide_up(
        (int64_t)WAVES_WANTED * planner->gpu->sms * short_columns_n.blocks_per_sm, op->batch);
    int64_t turns = smaller(repeats_per_item(planner->gpu, turn_cost(&op->a)),
                            LONGEST_CHAIN / SHORT_COLUMNS_AHEAD(size));
    return (split_k){splits_that_fit(planner, op, smaller(wanted, op->a.cols / (4 * turn))),
                     turns * turn, turn, GENERAL};
}

static void offer_short_columns(chooser *chooser, const planner *planner, const gemm *g) {
    product_op op;
    if (!find_column_product(g, &op)) return;
    matrix stored = stored_of(&op);
    if (!is_dense(&stored) || stored.row_stride != 1 || stored.rows < FEWEST_ROWS ||
        stored.rows >= SHORT_COLUMNS_MOST_ROWS)
        return;
    split_k how = split_of(planner, &op);
    int64_t turn = turn_of(&stored), cols = takes_dots(&op) ? SHORT_COLUMNS_DOT_TURNS * turn
                                                            : divide_up(stored.cols, how.splits);
    counts c = stream_counts(planner->gpu, CLASS_SHORT_COLUMNS, &short_columns_n, &op,
                             (double)(divide_up(stored.cols, cols) * op.batch),
                             (double)(smaller(cols, stored.cols) * stored.rows),
                             (double)divide_up(smaller(cols, stored.cols), turn));
    offer_grouped_splits(chooser, planner, &op, how, group_of(&op), &c, 0);
}

static void plan_short_columns(planner *planner, const gemm *g, int variant) {
    (void)variant;
    gemm column = {0};
    const product_op *op = &column.op;
    if (!find_column_product(g, &column.op)) return;
    if (!takes_dots(op)) {
        arrivals counted;
        plan_grouped_splits(planner, op, split_of(planner, op), group_of(op), emit_combine,
                            &counted, &counted);
        return;
    }
    matrix stored = stored_of(op);
    short_columns_params p = {
        unsplit(*op), stored,
        .blocks = divide_up(stored.cols, (int64_t)SHORT_COLUMNS_DOT_TURNS * turn_of(&stored))};
    emit(planner, &(step){.kernel = &short_columns_t,
                          .type = stored.type,
                          .params = &p,
                          .items = p.blocks * op->batch,
                          .cost = repeated(turn_cost(&stored), SHORT_COLUMNS_DOT_TURNS)});
}

const gemm_family short_columns_family = {"short_columns", offer_short_columns, plan_short_columns,
                                          .fuses = false};
