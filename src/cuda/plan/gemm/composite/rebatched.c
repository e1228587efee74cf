/* In a batch that shares its A, the entries are only more columns of B and C. They join into one
 * product if they are evenly spaced; or else entries and columns can change places, which gives
 * fewer and wider products. The same goes for a shared B, and rows. */
#include "cuda/plan/gemm/families.h"

typedef enum { JOINED = 1, EXCHANGED = 2, OF_ROWS = 4 } rebatching;

static matrix exchanged(matrix m, int64_t batch) {
    m = from_its_corner(m);
    int64_t col_stride = m.col_stride;
    m.col_stride = m.batch_stride;
    m.batch_stride = col_stride;
    m.cols = batch;
    return m;
}

static bool has_even_columns(const product_op *op) {
    return op->b.batch_stride == op->b.cols * op->b.col_stride &&
           op->c.batch_stride == op->c.cols * op->c.col_stride;
}

/* False if the batch does not allow it. */
static bool rebatch(const gemm *g, int how, gemm *inner) {
    product_op op = how & OF_ROWS ? transposed_product(&g->op) : g->op;
    if (is_batch(&op.a, op.batch) || op.b.indirect || op.c.indirect || !is_dense(&op.b) ||
        !is_dense(&op.c) || op.b.batch_stride <= 0 || op.c.batch_stride <= 0)
        return false;
    if (how & EXCHANGED) {
        int64_t entries = op.batch;
        op.batch = op.c.cols;
        op.b = exchanged(op.b, entries);
        op.c = exchanged(op.c, entries);
        if (!(how & JOINED) && op.batch >= entries) return false;
    }
    if (how & JOINED) {
        if (!has_even_columns(&op)) return false;
        op.b.cols = op.c.cols *= op.batch;
        op.batch = 1;
    }
    *inner = *g;
    inner->op = how & OF_ROWS ? transposed_product(&op) : op;
    inner->is_part = true;
    return has_runs(&op.b) && inner->op.c.row_stride == 1;
}

static void offer_rebatched(chooser *chooser, const planner *planner, const gemm *g) {
    static const int ways[] = {JOINED, EXCHANGED | JOINED, EXCHANGED};
    if (g->op.batch == 1 || b_mirrors_a(&g->op)) return;
    for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
        int how = ways[i / 2] | (i % 2 ? OF_ROWS : 0);
        gemm inner;
        if (!rebatch(g, how, &inner)) continue;
        add_product(chooser, planner, &inner);
        offer(chooser, how);
        return;
    }
}

static void plan_rebatched(planner *planner, const gemm *g, int variant) {
    gemm inner;
    if (rebatch(g, variant, &inner)) plan_gemm(planner, &inner);
}

const gemm_family rebatched_family = {"rebatched", offer_rebatched, plan_rebatched,
                                      .is_invariant = true};
