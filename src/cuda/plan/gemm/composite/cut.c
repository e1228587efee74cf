/* A product as two smaller ones: in halves, if a family lacks the scratch or the range for the
 * whole; or with the tiles of a poorly filled last wave left to a layout of their own. */
#include "cuda/plan/gemm/families.h"

/* Pieces of whole tiles keep the operands' alignment, and the squares of any block scales. */
enum { CUT_UNIT = 256, SCALED_LINES = 128, FEWEST_LINES = 32, MASK_LINES = 8, KIND_BITS = 3 };

product_op output_block(const product_op *op, int64_t row, int64_t col, int64_t rows,
                        int64_t cols) {
    product_op part = *op;
    rows = smaller(rows, op->c.rows - row);
    cols = smaller(cols, op->c.cols - col);
    part.a = row_block(op->a, row, rows);
    part.b = col_block(op->b, col, cols);
    /* A mask must not be mirrored, as block() would do to the far side of a Hermitian C. */
    part.c.first_row += row;
    part.c.first_col += col;
    part.c.rows = rows;
    part.c.cols = cols;
    return part;
}

product_op k_range_from(const product_op *op, int64_t first, int64_t count, scalar beta) {
    product_op part = *op;
    count = smaller(count, op->a.cols - first);
    part.a = col_block(op->a, first, count);
    part.b = row_block(op->b, first, count);
    part.beta = beta;
    return part;
}

cut_kind cut_of_output(const gemm *g) {
    const matrix *c = &g->op.c;
    if (g->op.batch > 1) return CUT_BATCH;
    return larger(c->rows, c->cols) <= CUT_UNIT ? NO_CUT : c->rows >= c->cols ? CUT_ROWS : CUT_COLS;
}

/* An invariant product cannot cut k, so a long k may leave room to copy only a few lines. Fewer
 * than these would take too many launches. */
static int64_t fewest_lines(const gemm *g) {
    if (!g->op.is_invariant) return CUT_UNIT;
    return g->fused && has_block_scales(g->fused) ? SCALED_LINES : FEWEST_LINES;
}

cut_kind cut_of_inputs(const gemm *g, bool of_a, bool of_b) {
    const product_op *op = &g->op;
    int64_t rows = of_a ? op->c.rows : 0, cols = of_b ? op->c.cols : 0,
            longest = larger(rows, cols);
    if (op->batch > 1) return CUT_BATCH;
    /* Only a C at full width can carry a sum from one range of k to the next. Cutting the only
     * operand that is copied repeats no work. */
    bool may_cut_k =
        op->c.type == op->compute && !g->fused && !op->is_invariant && op->a.cols > CUT_UNIT;
    if (may_cut_k &&
        (longest <= CUT_UNIT || op->a.cols > (of_a && of_b ? longest / 2 : 4 * longest)))
        return CUT_K;
    return longest <= fewest_lines(g) ? NO_CUT : rows >= cols ? CUT_ROWS : CUT_COLS;
}

/* A variant is the kind of cut, and the length of the second piece; 0 for a half. */
static void cut_in_two(const gemm *g, int variant, gemm pieces[2]) {
    const product_op *op = &g->op;
    cut_kind kind = variant % (1 << KIND_BITS);
    int64_t rest = variant >> KIND_BITS;
    int64_t length = kind == CUT_BATCH  ? op->batch
                     : kind == CUT_ROWS ? op->c.rows
                     : kind == CUT_COLS ? op->c.cols
                                        : op->a.cols;
    int64_t unit = kind == CUT_BATCH ? 1 : length > CUT_UNIT ? CUT_UNIT : fewest_lines(g);
    int64_t middle = rest ? length - rest : round_up(length / 2, unit);
    for (int i = 0; i < 2; i++) {
        int64_t first = i * middle, count = i ? length - middle : middle;
        gemm *piece = &pieces[i];
        *piece = *g;
        piece->is_part = true;
        piece->copied_triangle.place = NO_TRIANGLE;
        piece->is_remainder |= rest > 0;
        piece->op = kind == CUT_BATCH  ? batch_range(op, first, count)
                    : kind == CUT_ROWS ? output_block(op, first, 0, count, op->c.cols)
                    : kind == CUT_COLS ? output_block(op, 0, first, op->c.rows, count)
                                       : k_range(op, first, count);
        piece->origin.entry += kind == CUT_BATCH ? first : 0;
        piece->origin.row += kind == CUT_ROWS ? first : 0;
        piece->origin.col += kind == CUT_COLS ? first : 0;
    }
}

static bool stores_anything(const matrix *c) {
    return c->first_row - (c->first_col + c->cols - 1) <= c->below &&
           c->first_col - (c->first_row + c->rows - 1) <= c->above;
}

/* A block of a triangle that lies inside it needs no mask, and all such blocks then share a choice.
 */
static bool simplify(gemm *piece) {
    matrix *c = &piece->op.c;
    int64_t diagonal = c->first_row - c->first_col;
    bool is_inside = diagonal + c->rows <= c->below && c->cols - diagonal <= c->above;
    if (is_inside && !c->row_growth && !c->col_growth) {
        c->below = c->above = ALL_DIAGONALS;
        c->structure = GENERAL;
    }
    return stores_anything(c);
}

static void offer_pieces(chooser *chooser, const planner *planner, const gemm *g, int variant) {
    gemm pieces[2];
    cut_in_two(g, variant, pieces);
    /* No two blocks of a structured operand share a choice, so one half stands for both. */
    if (!is_dense(&g->op.a) || !is_dense(&g->op.b)) pieces[1] = pieces[0];
    for (int i = 0; i < 2; i++)
        if (simplify(&pieces[i])) add_product(chooser, planner, &pieces[i]);
    if (!g->op.is_invariant) add_asymmetry(chooser);
    offer(chooser, variant);
}

/* Takes whole rows or columns of tiles off the end, until the last wave is gone. */
static void offer_last_wave(chooser *chooser, const planner *planner, const gemm *g, wave_shape w) {
    const matrix *c = &g->op.c;
    int64_t down = divide_up(c->rows, w.rows), across = divide_up(c->cols, w.cols);
    int64_t waves = down * across / w.at_once, last = down * across % w.at_once;
    if (waves == 0 || last == 0 || 4 * last > 3 * w.at_once || waves > 16) return;
    int64_t unit = g->fused && has_block_scales(g->fused) ? SCALED_LINES : MASK_LINES;
    int64_t rows = round_down((down - divide_up(last, across)) * w.rows, unit);
    int64_t cols = round_down((across - divide_up(last, down)) * w.cols, unit);
    bool by_rows = (double)rows / (double)c->rows > (double)cols / (double)c->cols;
    int64_t rest = by_rows ? c->rows - rows : c->cols - cols;
    if ((by_rows ? rows : cols) > 0 && rest < 1 << (VARIANT_BITS - KIND_BITS))
        offer_pieces(chooser, planner, g, (int)rest << KIND_BITS | (by_rows ? CUT_ROWS : CUT_COLS));
}

static void offer_cut(chooser *chooser, const planner *planner, const gemm *g) {
    /* A shorter product cannot repay the second launch, nor the time to price it. */
    const double worthwhile_s = 12 * planner->gpu->seconds_per[LAUNCHES];
    wave_shape waves = best_waves(chooser);
    if (cut_asked_for(chooser) != NO_CUT) offer_pieces(chooser, planner, g, cut_asked_for(chooser));
    /* Other types have a plain product to keep their symmetry, where this would lose it. */
    bool must_stay_whole = g->fused && is_float8(g->fused->a_format) && is_gram(&g->op);
    if (waves.at_once && !g->is_remainder && !must_stay_whole && g->op.batch == 1 &&
        is_dense(&g->op.c) && (isinf(hopeless_ratio) || best_seconds(chooser) > worthwhile_s))
        offer_last_wave(chooser, planner, g, waves);
}

static void plan_cut(planner *planner, const gemm *g, int variant) {
    gemm pieces[2];
    cut_in_two(g, variant, pieces);
    for (int i = 0; i < 2 && !planner->stopped; i++)
        if (simplify(&pieces[i])) plan_gemm(planner, &pieces[i]);
}

const gemm_family cut_family = {"cut", offer_cut, plan_cut, .fuses = true, .is_invariant = true};
