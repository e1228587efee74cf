/* Plans for kernels/gemv/gemv.cu and band.cu. Shapes too thin for them are left to the matrix
 * products. */
#include "gemv/gemv.h"
#include "cuda/plan/gemm/methods.h"
#include "cuda/plan/operations.h"
#include "gemv/gbmv.h"

GEMV_KERNELS(DECLARE_KERNEL)
GBMV_KERNELS(DECLARE_KERNEL)

enum {
    SHORTEST_COLUMN = 64,
    SHORTEST_BAND_ROW = 76,
    FEWEST_COLUMNS = 17,
    WIDEST_NARROW_BAND = 256,
    /* Enough items that the last, partly filled wave matters little. */
    WAVES = 6
};

static bool has_contiguous_columns(const matrix *m) { return m->row_stride == 1 && !m->row_growth; }

static bool fills_tiles(const matrix *stored) {
    return !is_dense(stored) || (stored->rows >= SHORTEST_COLUMN && stored->cols >= FEWEST_COLUMNS);
}

static item_cost entries_cost(element_type type, int64_t entries, int64_t vector_entries) {
    return (item_cost){.flops = 4 * (double)entries * multiply_add_flops(type),
                       .unit = unit_for(type),
                       .bytes =
                           (double)(entries * element_size(type) + vector_entries * SECTOR_BYTES),
                       .waits = (double)divide_up(entries * element_size(type), 16 * KIB) + 2};
}

static void emit_gemv(planner *planner, const kernel *kernel, const gemv_params *p, int64_t items,
                      item_cost cost) {
    element_type type = p->sum.op.compute;
    emit(planner, &(step){.kernel = kernel,
                          .type = type,
                          .params = p,
                          .items = items * p->sum.op.batch,
                          .cost = cost,
                          .shared_bytes = (GEMV_WARPS + 1) * GEMV_TILE * (int)element_size(type)});
}

static void take_partials(planner *planner, split_product *sum) {
    const product_op *op = &sum->op;
    if (sum->splits > 1)
        sum->partials =
            scratch_matrix(planner->scratch, op->compute, op->c.rows, 1, sum->splits * op->batch);
}

static bool plan_general(planner *planner, const product_op *op) {
    bool dots = !has_contiguous_columns(&op->a);
    matrix stored = dots ? transposed(op->a) : op->a;
    if (!has_contiguous_columns(&stored) || !fills_tiles(&stored)) return false;
    const kernel *kernel = dots ? &gemv_t_structured : &gemv_n;
    int64_t columns = GEMV_WARPS * GEMV_COLS(element_size(op->compute));
    int64_t outputs = dots ? columns : GEMV_TILE, turn = dots ? GEMV_TILE : columns;
    int64_t k = op->a.cols, span = smaller(k, outputs + op->a.below + op->a.above);

    gemv_params p = {.grid.rows = divide_up(op->c.rows, outputs)};
    /* A small product gains less from more blocks than it loses to a second launch. */
    int64_t fewest_turns = span <= 16 * turn ? 16 : 4;
    int64_t wanted = divide_up((int64_t)WAVES * planner->gpu->sms * kernel->blocks_per_sm,
                               p.grid.rows * op->batch);
    p.sum.splits = splits_that_fit(planner, op, smaller(wanted, span / (fewest_turns * turn)));
    item_cost turn_cost =
        entries_cost(op->compute, outputs * turn, dots ? GEMV_WARPS * turn : turn);
    int64_t most_turns = smaller(repeats_per_item(planner->gpu, turn_cost), LONGEST_CHAIN / 4);
    int64_t turns = smaller(divide_up(span, p.sum.splits * turn), most_turns);
    p.sum.k_size = turns * turn;
    p.sum.op = *op;
    p.sum.splits = smaller(p.sum.splits, divide_up(span, p.sum.k_size));
    take_partials(planner, &p.sum);

    int64_t covered = p.sum.splits * p.sum.k_size, range = covered >= span ? k : covered;
    for (int64_t first = 0; first < k && !planner->stopped; first += range) {
        p.sum.op = k_range(op, first, range);
        p.stored = dots ? transposed(p.sum.op.a) : p.sum.op.a;
        emit_gemv(planner, kernel, &p, p.grid.rows * p.sum.splits, repeated(turn_cost, turns));
        if (p.sum.splits > 1) emit_reduce_splits(planner, &p.sum);
    }
    return true;
}

static void plan_part(planner *planner, product_op split) {
    int64_t held = planner->scratch->used;
    plan_product(planner, &split);
    planner->scratch->used = held;
}

/* Two symmetric halves, and the block between them, which is then read twice. */
static void plan_symmetric_halves(planner *planner, const product_op *op) {
    int64_t n = op->c.rows, half = round_up(n / 2, GEMV_TILE), band = op->a.below + op->a.above;
    for (int64_t row = 0; row < n; row += half) {
        product_op rows = output_block(op, row, 0, half, 1);
        plan_part(planner, k_range_from(&rows, row, half, op->beta));
    }
    int64_t above = smaller(band, half), below = smaller(band, n - half);
    product_op top = output_block(op, half - above, 0, above, 1);
    product_op bottom = output_block(op, half, 0, below, 1);
    plan_part(planner, k_range_from(&top, half, below, constant(1)));
    plan_part(planner, k_range_from(&bottom, half - above, above, constant(1)));
}

static bool plan_symmetric(planner *planner, const product_op *op) {
    enum { MOST_SPLITS = 1024 };
    const matrix *a = &op->a;
    gemv_params p = {.sum.op = *op, .stored = *a};
    if (!has_contiguous_columns(a)) p.stored = mirror_image(*a, a->structure);
    if (!has_contiguous_columns(&p.stored) || a->rows != a->cols || a->first_row != a->first_col)
        return false;
    p.grid = square_tiles(&p.stored, GEMV_TILE);
    p.sum.splits = p.grid.order;
    int64_t band_tiles = divide_up(a->below + a->above, GEMV_TILE);
    if (2 * band_tiles + 1 < p.sum.splits) {
        p.band_tiles = band_tiles;
        p.sum.splits = 2 * band_tiles + 1;
        p.grid.rows = band_tiles + 1;
        p.grid.cols = p.grid.order + band_tiles;
    }
    if (splits_that_fit(planner, op, MOST_SPLITS) < p.sum.splits) {
        plan_symmetric_halves(planner, op);
        return true;
    }
    take_partials(planner, &p.sum);
    emit_gemv(planner, &symv, &p, p.grid.rows * p.grid.cols,
              entries_cost(op->compute, (int64_t)GEMV_TILE * GEMV_TILE,
                           (int64_t)(GEMV_WARPS + 3) * GEMV_TILE));
    if (p.sum.splits > 1) emit_reduce_splits(planner, &p.sum);
    return true;
}

static void plan_band(planner *planner, const product_op *op, int64_t width) {
    enum { STAGE_BYTES_PER_THREAD = 136 };
    int64_t size = element_size(op->compute), stored = op->a.below + op->a.above + 1;
    gbmv_params p = {.op = *op};
    p.diagonals = (int)even_piece(stored, STAGE_BYTES_PER_THREAD / size, 1);
    p.own = (int)clamp(STAGE_BYTES_PER_THREAD / size / ((p.diagonals | 1) + 1), 1, GBMV_MOST_OWN);
    bool unstaged = op->a.structure == GENERAL && !op->a.unit_diagonal && stored >= SHORTEST_COLUMN;
    bool down = unstaged && has_contiguous_columns(&op->a);
    bool across =
        unstaged && stored >= SHORTEST_BAND_ROW && op->a.col_stride == 1 && op->b.row_stride == 1;
    int64_t rows = (int64_t)(down ? GBMV_DOWN_OWN : across ? 1 : p.own) * GBMV_THREADS;
    p.row_blocks = divide_up(op->c.rows, rows);
    item_cost cost = entries_cost(op->compute, rows * width, 3 * rows);
    cost.bytes += (double)(rows * width) * bytes_per_load(&op->b);
    emit(planner,
         &(step){.kernel = down     ? &gbmv_n
                           : across ? &gbmv_t
                                    : &gbmv,
                 .type = op->compute,
                 .params = &p,
                 .items = p.row_blocks * op->batch,
                 .cost = cost,
                 .shared_bytes =
                     down || across ? 0 : band_stage_size(p.own, p.diagonals) * (int)size});
}

static bool plan_update(planner *planner, const product_op *any) {
    gemv_params p = {.sum.op = has_contiguous_columns(&any->c) ? *any : transposed_product(any)};
    const product_op *op = &p.sum.op;
    p.stored = op->c;
    if (!has_plain_inputs(op) || !has_contiguous_columns(&op->c) || !fills_tiles(&op->c))
        return false;
    p.grid = square_tiles(&op->c, GEMV_TILE);
    emit_gemv(planner, &ger, &p, p.grid.rows * p.grid.cols,
              entries_cost(op->compute, (int64_t)2 * GEMV_TILE * GEMV_TILE,
                           (int64_t)2 * (GEMV_WARPS + 1) * GEMV_TILE));
    return true;
}

bool plan_vector_product(planner *planner, const product_op *any) {
    if (any->compute == I32 || any->c.type != any->compute) return false;
    if (any->c.rows > 1 && any->c.cols > 1) return plan_update(planner, any);

    product_op op = any->c.cols == 1 ? *any : transposed_product(any);
    if (op.a.type != op.compute || !is_plain(&op.b, op.compute) || !is_dense(&op.c)) return false;
    bool symmetric = op.a.structure != GENERAL;
    int64_t band = op.a.below + op.a.above;
    if (band < (symmetric ? WIDEST_NARROW_BAND / 2 : WIDEST_NARROW_BAND)) {
        plan_band(planner, &op, (symmetric ? 2 * band : band) + 1);
        return true;
    }
    if (symmetric) return plan_symmetric(planner, &op);
    matrix flipped_view = transposed(op.a);
    return plan_short_columns(planner, &op) ||
           (fills_tiles(&flipped_view) && plan_gemv_t(planner, &op)) || plan_general(planner, &op);
}
