/* Plans for kernels/gemv/short_columns.cu. */
#include "gemv/short_columns.h"
#include "cuda/plan/gemm/methods.h"
#include "cuda/plan/operations.h"

SHORT_COLUMNS_KERNELS(DECLARE_KERNEL)

/* Shorter columns fit a thread's registers, and fewer leave most of the GPU idle. */
enum { FEWEST_ROWS = 17, FEWEST_COLUMNS = 4096, WAVES = 6 };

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

static void emit_combine(planner *planner, const split_product *sum, const void *unused) {
    (void)unused;
    const matrix *a = &sum->op.a;
    emit(planner, &(step){.kernel = &short_columns_n,
                          .type = a->type,
                          .params = &(short_columns_params){*sum, *a, sum->splits},
                          .items = sum->splits * sum->op.batch,
                          .cost = repeated(turn_cost(a), sum->k_size / turn_of(a)),
                          .shared_bytes = SHORT_COLUMNS_THREADS * SHORT_COLUMNS_OWN_ROWS *
                                          (int)element_size(a->type)});
}

bool plan_short_columns(planner *planner, const product_op *op) {
    bool dots = op->a.rows > op->a.cols;
    matrix stored = dots ? transposed(op->a) : op->a;
    if (!is_dense(&stored) || stored.row_stride != 1 || stored.rows < FEWEST_ROWS ||
        stored.rows >= SHORT_COLUMNS_MOST_ROWS || stored.cols < FEWEST_COLUMNS)
        return false;
    int64_t turn = turn_of(&stored), size = element_size(stored.type);
    if (dots) {
        short_columns_params p = {unsplit(*op), stored,
                                  divide_up(stored.cols, SHORT_COLUMNS_DOT_TURNS * turn)};
        emit(planner, &(step){.kernel = &short_columns_t,
                              .type = stored.type,
                              .params = &p,
                              .items = p.blocks * op->batch,
                              .cost = repeated(turn_cost(&stored), SHORT_COLUMNS_DOT_TURNS)});
        return true;
    }
    int64_t wanted =
        divide_up((int64_t)WAVES * planner->gpu->sms * short_columns_n.blocks_per_sm, op->batch);
    int64_t turns = smaller(repeats_per_item(planner->gpu, turn_cost(&stored)),
                            LONGEST_CHAIN / SHORT_COLUMNS_AHEAD(size));
    split_k how = {splits_that_fit(planner, op, smaller(wanted, stored.cols / (4 * turn))),
                   turns * turn, turn, GENERAL};
    plan_split_k(planner, op, how, emit_combine, NULL);
    return true;
}
