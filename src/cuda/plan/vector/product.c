/* Plans for kernels/vector/strips.cu and band.cu. Shapes too thin for them are left to the matrix
 * products. */
#include "cuda/plan/operations.h"
#include "cuda/plan/product/methods.h"
#include "vector/band.h"
#include "vector/strips.h"

STRIP_KERNELS(DECLARE_KERNEL)
BAND_KERNELS(DECLARE_KERNEL)

enum {
    SHORTEST_COLUMN = 64,
    SHORTEST_BAND_ROW = 76,
    FEWEST_COLUMNS = 17,
    WIDEST_NARROW_BAND = 256,
    /* Enough items that the last, partly filled wave matters little. */
    WAVES = 6
};

static bool has_contiguous_columns(const matrix *m) { return m->row_stride == 1 && !m->row_growth; }

static bool fills_strips(const matrix *stored) {
    return !is_dense(stored) || (stored->rows >= SHORTEST_COLUMN && stored->cols >= FEWEST_COLUMNS);
}

static item_cost entries_cost(element_type type, int64_t entries, int64_t vector_entries) {
    return (item_cost){.flops = 4 * (double)entries * multiply_add_flops(type),
                       .unit = unit_for(type),
                       .bytes =
                           (double)(entries * element_size(type) + vector_entries * SECTOR_BYTES),
                       .waits = (double)divide_up(entries * element_size(type), 16 * KIB) + 2};
}

static void emit_strips(planner *planner, const kernel *kernel, const strip_params *p,
                        int64_t items, item_cost cost) {
    element_type type = p->sum.op.compute;
    emit(planner, &(step){.kernel = kernel,
                          .type = type,
                          .params = p,
                          .items = items * p->sum.op.batch,
                          .cost = cost,
                          .shared_bytes = (STRIP_WARPS + 1) * STRIP * (int)element_size(type)});
}

static void take_partials(planner *planner, shared_sum *sum) {
    const product_op *op = &sum->op;
    if (sum->parts > 1)
        sum->partials =
            scratch_matrix(planner->scratch, op->compute, op->c.rows, 1, sum->parts * op->batch);
}

static bool plan_general(planner *planner, const product_op *op) {
    bool dots = !has_contiguous_columns(&op->a);
    matrix stored = dots ? transposed(op->a) : op->a;
    if (!has_contiguous_columns(&stored) || !fills_strips(&stored)) return false;
    const kernel *kernel = dots ? &dot_strips : &combine_strips;
    int64_t columns = STRIP_WARPS * STRIP_COLS(element_size(op->compute));
    int64_t outputs = dots ? columns : STRIP, turn = dots ? STRIP : columns;
    int64_t k = op->a.cols, span = smaller(k, outputs + op->a.below + op->a.above);

    strip_params p = {.grid.rows = divide_up(op->c.rows, outputs)};
    /* A small product gains less from more blocks than it loses to a second launch. */
    int64_t fewest_turns = span <= 16 * turn ? 16 : 4;
    int64_t wanted = divide_up((int64_t)WAVES * planner->gpu->sms * kernel->blocks_per_sm,
                               p.grid.rows * op->batch);
    p.sum.parts = parts_that_fit(planner, op, smaller(wanted, span / (fewest_turns * turn)));
    item_cost turn_cost =
        entries_cost(op->compute, outputs * turn, dots ? STRIP_WARPS * turn : turn);
    int64_t most_turns = smaller(repeats_per_item(planner->gpu, turn_cost), LONGEST_CHAIN / 4);
    int64_t turns = smaller(divide_up(span, p.sum.parts * turn), most_turns);
    p.sum.depth = turns * turn, p.sum.op = *op;
    p.sum.parts = smaller(p.sum.parts, divide_up(span, p.sum.depth));
    take_partials(planner, &p.sum);

    int64_t covered = p.sum.parts * p.sum.depth, range = covered >= span ? k : covered;
    for (int64_t first = 0; first < k && !planner->stopped; first += range) {
        p.sum.op = depth_range(op, first, range);
        p.stored = dots ? transposed(p.sum.op.a) : p.sum.op.a;
        emit_strips(planner, kernel, &p, p.grid.rows * p.sum.parts, repeated(turn_cost, turns));
        if (p.sum.parts > 1) emit_sum_parts(planner, &p.sum);
    }
    return true;
}

static void plan_part(planner *planner, product_op part) {
    int64_t held = planner->scratch->used;
    plan_product(planner, &part);
    planner->scratch->used = held;
}

/* Two symmetric halves, and the block between them, which is then read twice. */
static void plan_symmetric_halves(planner *planner, const product_op *op) {
    int64_t n = op->c.rows, half = round_up(n / 2, STRIP), band = op->a.below + op->a.above;
    for (int64_t row = 0; row < n; row += half) {
        product_op rows = output_block(op, row, 0, half, 1);
        plan_part(planner, depth_range_from(&rows, row, half, op->beta));
    }
    int64_t above = smaller(band, half), below = smaller(band, n - half);
    product_op top = output_block(op, half - above, 0, above, 1);
    product_op bottom = output_block(op, half, 0, below, 1);
    plan_part(planner, depth_range_from(&top, half, below, constant(1)));
    plan_part(planner, depth_range_from(&bottom, half - above, above, constant(1)));
}

static bool plan_symmetric(planner *planner, const product_op *op) {
    enum { MOST_PARTS = 1024 };
    const matrix *a = &op->a;
    strip_params p = {.sum.op = *op, .stored = *a};
    if (!has_contiguous_columns(a)) p.stored = mirror_image(*a, a->structure);
    if (!has_contiguous_columns(&p.stored) || a->rows != a->cols || a->first_row != a->first_col)
        return false;
    p.grid = square_tiles(&p.stored, STRIP);
    p.sum.parts = p.grid.order;
    int64_t band_tiles = divide_up(a->below + a->above, STRIP);
    if (2 * band_tiles + 1 < p.sum.parts) {
        p.band_tiles = band_tiles, p.sum.parts = 2 * band_tiles + 1;
        p.grid.rows = band_tiles + 1, p.grid.cols = p.grid.order + band_tiles;
    }
    if (parts_that_fit(planner, op, MOST_PARTS) < p.sum.parts) {
        plan_symmetric_halves(planner, op);
        return true;
    }
    take_partials(planner, &p.sum);
    emit_strips(
        planner, &symmetric_strips, &p, p.grid.rows * p.grid.cols,
        entries_cost(op->compute, (int64_t)STRIP * STRIP, (int64_t)(STRIP_WARPS + 3) * STRIP));
    if (p.sum.parts > 1) emit_sum_parts(planner, &p.sum);
    return true;
}

static void plan_band(planner *planner, const product_op *op, int64_t width) {
    enum { STAGE_BYTES_PER_THREAD = 136 };
    int64_t size = element_size(op->compute), stored = op->a.below + op->a.above + 1;
    band_params p = {.op = *op};
    p.diagonals = (int)even_piece(stored, STAGE_BYTES_PER_THREAD / size, 1);
    p.own = (int)clamp(STAGE_BYTES_PER_THREAD / size / ((p.diagonals | 1) + 1), 1, BAND_MOST_OWN);
    bool unstaged = op->a.structure == GENERAL && !op->a.unit_diagonal && stored >= SHORTEST_COLUMN;
    bool down = unstaged && has_contiguous_columns(&op->a);
    bool across =
        unstaged && stored >= SHORTEST_BAND_ROW && op->a.col_stride == 1 && op->b.row_stride == 1;
    int64_t rows = (int64_t)(down ? BAND_DOWN_OWN : across ? 1 : p.own) * BAND_THREADS;
    p.row_blocks = divide_up(op->c.rows, rows);
    item_cost cost = entries_cost(op->compute, rows * width, 3 * rows);
    cost.bytes += (double)(rows * width) * bytes_per_load(&op->b);
    emit(planner,
         &(step){.kernel = down     ? &band_down
                           : across ? &band_across
                                    : &band_product,
                 .type = op->compute,
                 .params = &p,
                 .items = p.row_blocks * op->batch,
                 .cost = cost,
                 .shared_bytes =
                     down || across ? 0 : band_stage_size(p.own, p.diagonals) * (int)size});
}

static bool plan_update(planner *planner, const product_op *any) {
    strip_params p = {.sum.op = has_contiguous_columns(&any->c) ? *any : transposed_product(any)};
    const product_op *op = &p.sum.op;
    p.stored = op->c;
    if (!has_plain_inputs(op) || !has_contiguous_columns(&op->c) || !fills_strips(&op->c))
        return false;
    p.grid = square_tiles(&op->c, STRIP);
    emit_strips(planner, &update_strips, &p, p.grid.rows * p.grid.cols,
                entries_cost(op->compute, (int64_t)2 * STRIP * STRIP,
                             (int64_t)2 * (STRIP_WARPS + 1) * STRIP));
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
    matrix turned = transposed(op.a);
    return plan_stubby_product(planner, &op) ||
           (fills_strips(&turned) && plan_dots(planner, &op)) || plan_general(planner, &op);
}
