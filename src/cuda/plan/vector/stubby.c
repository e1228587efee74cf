/* Plans for kernels/vector/stubby.cu. */
#include "vector/stubby.h"
#include "cuda/plan/operations.h"
#include "cuda/plan/product/methods.h"

STUBBY_KERNELS(DECLARE_KERNEL)

/* Shorter columns fit a thread's registers, and fewer leave most of the GPU idle. */
enum { FEWEST_ROWS = 17, FEWEST_COLUMNS = 4096, WAVES = 6 };

static int turn_of(const matrix *stored) {
    return STUBBY_THREADS / stubby_lanes((int)stored->rows) *
           STUBBY_AHEAD((int)element_size(stored->type));
}

static item_cost turn_cost(const matrix *stored) {
    double cols = turn_of(stored), entries = cols * (double)stored->rows;
    return (item_cost){.flops = 2 * entries * multiply_add_flops(stored->type),
                       .unit = unit_for(stored->type),
                       .bytes =
                           entries * (double)element_size(stored->type) + 3 * cols * SECTOR_BYTES,
                       .waits = 2};
}

static void emit_combine(planner *planner, const shared_sum *sum, const void *unused) {
    (void)unused;
    const matrix *a = &sum->op.a;
    emit(planner,
         &(step){.kernel = &combine_stubby,
                 .type = a->type,
                 .params = &(stubby_params){*sum, *a, sum->parts},
                 .items = sum->parts * sum->op.batch,
                 .cost = repeated(turn_cost(a), sum->depth / turn_of(a)),
                 .shared_bytes = STUBBY_THREADS * STUBBY_OWN_ROWS * (int)element_size(a->type)});
}

bool plan_stubby_product(planner *planner, const product_op *op) {
    bool dots = op->a.rows > op->a.cols;
    matrix stored = dots ? transposed(op->a) : op->a;
    if (!is_dense(&stored) || stored.row_stride != 1 || stored.rows < FEWEST_ROWS ||
        stored.rows >= STUBBY_MOST_ROWS || stored.cols < FEWEST_COLUMNS)
        return false;
    int64_t turn = turn_of(&stored), size = element_size(stored.type);
    if (dots) {
        stubby_params p = {whole_sum(*op), stored, divide_up(stored.cols, STUBBY_DOT_TURNS * turn)};
        emit(planner, &(step){.kernel = &dot_stubby,
                              .type = stored.type,
                              .params = &p,
                              .items = p.blocks * op->batch,
                              .cost = repeated(turn_cost(&stored), STUBBY_DOT_TURNS)});
        return true;
    }
    int64_t wanted =
        divide_up((int64_t)WAVES * planner->gpu->sms * combine_stubby.blocks_per_sm, op->batch);
    int64_t turns = smaller(repeats_per_item(planner->gpu, turn_cost(&stored)),
                            LONGEST_CHAIN / STUBBY_AHEAD(size));
    sharing how = {parts_that_fit(planner, op, smaller(wanted, stored.cols / (4 * turn))),
                   turns * turn, turn, GENERAL};
    plan_shared_sum(planner, op, how, emit_combine, NULL);
    return true;
}
