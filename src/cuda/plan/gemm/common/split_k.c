/* Cutting a product into smaller ones. */
#include "cuda/plan/gemm/methods.h"

product_op output_block(const product_op *op, int64_t row, int64_t col, int64_t rows,
                        int64_t cols) {
    product_op split = *op;
    rows = smaller(rows, op->c.rows - row);
    cols = smaller(cols, op->c.cols - col);
    split.a = row_block(op->a, row, rows);
    split.b = col_block(op->b, col, cols);
    /* A mask must not be mirrored, as block() would do to the far side of a Hermitian C. */
    split.c.first_row += row;
    split.c.first_col += col;
    split.c.rows = rows;
    split.c.cols = cols;
    return split;
}

product_op k_range_from(const product_op *op, int64_t first, int64_t count, scalar beta) {
    product_op split = *op;
    count = smaller(count, op->a.cols - first);
    split.a = col_block(op->a, first, count);
    split.b = row_block(op->b, first, count);
    split.beta = beta;
    return split;
}

static double bytes_per_split(const product_op *op) {
    return (double)op->c.rows * (double)op->c.cols * (double)op->batch *
           (double)element_size(op->compute);
}

int64_t splits_that_fit(const planner *planner, const product_op *op, int64_t wanted) {
    return clamp((int64_t)((double)scratch_left(planner->scratch) / bytes_per_split(op)), 1,
                 larger(wanted, 1));
}

matrix_structure half_to_sum(const planner *planner, const product_op *op) {
    if (!b_mirrors_a(op) || splits_that_fit(planner, op, 2) < 2) return GENERAL;
    return gram_structure(op);
}

bool needs_partials(const product_op *op, split_k how) {
    bool narrow_c = op->c.type != op->compute && op->a.cols > how.most_k;
    return how.splits > 1 || how.structure != GENERAL || narrow_c;
}

static void plan_rounds(planner *planner, const product_op *op, split_k how,
                        round_emitter *emit_round, const void *layout) {
    int64_t k = op->a.cols, held = planner->scratch->used;
    int64_t per_round =
        even_piece(k, how.splits * round_down(how.most_k, how.k_unit), how.splits * how.k_unit);
    split_product sum = {.splits = how.splits, .k_size = per_round / how.splits};
    if (needs_partials(op, how)) {
        sum.partials = scratch_matrix(planner->scratch, op->compute, op->c.rows, op->c.cols,
                                      op->batch * how.splits);
        if (how.structure != GENERAL) sum.partials = mirrored(sum.partials, LOWER, how.structure);
    }
    int64_t first = 0;
    do {
        sum.op = k_range(op, first, per_round);
        sum.accumulate = first > 0;
        emit_round(planner, &sum, layout);
        first += per_round;
    } while (first < k && !planner->stopped);
    if (sum.partials.address) {
        sum.op = *op;
        emit_reduce_splits(planner, &sum);
    }
    planner->scratch->used = held;
}

void plan_split_k(planner *planner, const product_op *op, split_k how, round_emitter *emit_round,
                  const void *layout) {
    if (!needs_partials(op, how) || bytes_per_split(op) <= (double)scratch_left(planner->scratch)) {
        plan_rounds(planner, op, how, emit_round, layout);
        return;
    }
    enum { LARGEST_TILE = 128 };
    /* A narrow C with a long k is summed in scratch, so a large one goes a panel at a time. */
    int64_t room = scratch_left(planner->scratch) / element_size(op->compute);
    int64_t rows = smaller(op->c.rows, round_up((int64_t)sqrt((double)room), LARGEST_TILE));
    /* Panels of whole tiles also keep the operands' alignment. */
    int64_t cols = room / rows > LARGEST_TILE ? round_down(room / rows, LARGEST_TILE) : room / rows;
    cols = clamp(cols, 1, op->c.cols);
    int64_t entries = larger(1, room / (rows * cols));
    for (int64_t entry = 0; entry < op->batch && !planner->stopped; entry += entries) {
        product_op some = batch_range(op, entry, entries);
        for (int64_t col = 0; col < op->c.cols && !planner->stopped; col += cols)
            for (int64_t row = 0; row < op->c.rows && !planner->stopped; row += rows) {
                product_op panel = output_block(&some, row, col, rows, cols);
                plan_rounds(planner, &panel, how, emit_round, layout);
            }
    }
}
