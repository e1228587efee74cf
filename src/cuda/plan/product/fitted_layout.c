#include "cuda/plan/product/fitted_layout.h"

enum { RESERVED_SHARED = KIB, SHORTEST_RUN_BYTES = 64, DEEPEST_HALF_SUM = 32768 };

static bool runs_by_rows(const matrix *m) {
    return m->row_stride != 1 || (m->rows == 1 && m->col_stride == 1);
}

static bool starts_with_chunk(const matrix *m, int64_t chunk) {
    return !m->indirect && m->batch_stride % chunk == 0 &&
           (uintptr_t)entry_address(m, m->address, 0, 0) % CHUNK_BYTES == 0;
}

/* A block of `m`, held as elements of `size` bytes. A pitch near an odd multiple of `bank_unit`
 * elements spreads a warp's accesses over the banks. */
static staged_block staged(const matrix *m, int64_t rows, int64_t cols, int64_t size,
                           int64_t bank_unit, int threads) {
    staged_block s = {.by_rows = runs_by_rows(m)};
    rows = smaller(rows, m->rows), cols = smaller(cols, m->cols);
    int64_t runs = s.by_rows ? rows : cols, length = s.by_rows ? cols : rows;
    int64_t stride = s.by_rows ? m->row_stride : m->col_stride;
    int64_t chunk = CHUNK_BYTES / element_size(m->type), excess = stride & (chunk - 1);
    int64_t slack = excess == 0 && starts_with_chunk(m, chunk) ? 0 : chunk - 1;
    int64_t kept = stride & (CHUNK_BYTES / size - 1);
    int64_t pitch = (divide_up(length + slack - kept, bank_unit) | 1) * bank_unit + kept;
    s.joined = slack > 0 && stride == length && length * element_size(m->type) < SHORTEST_RUN_BYTES;
    if (s.joined) pitch = length, length *= runs, runs = 1;

    s.row_pitch = s.by_rows ? (int)pitch : 1, s.col_pitch = s.by_rows ? 1 : (int)pitch;
    s.elements = (int)round_up((runs - 1) * pitch + length + slack, chunk);
    s.chunks = divisor_of(divide_up(length + slack, chunk));
    int64_t period = excess ? chunk / (excess & -excess) : 1;
    s.runs_at_once =
        (int)smaller(runs, larger(period, round_down(threads / s.chunks.value, period)));
    return s;
}

static staged_block staged_lines(const matrix *lines, int rows, int depth, int threads) {
    int64_t size = element_size(lines->type);
    int64_t unit = size == 2 ? 8 : runs_by_rows(lines) ? 4 : larger(32 / size, 2);
    return staged(lines, rows, depth, size, unit, threads);
}

static staged_block staged_sums(const matrix *c, element_type compute, const fitted_params *p,
                                int threads) {
    int64_t size = element_size(compute);
    return staged(c, p->rows, p->cols, size, CHUNK_BYTES / size, threads);
}

/* Returns the bytes of a stage. One tile that covers B's mirror image needs only A. */
static int64_t stage_operands(const product_op *op, fitted_params *p, int threads) {
    matrix b = transposed(op->b);
    p->a = staged_lines(&op->a, p->rows, p->depth, threads);
    p->b = staged_lines(&b, p->cols, p->depth, threads);
    if (op->c.rows <= smaller(p->rows, p->cols) && b_mirrors_a(op)) p->b = p->a, p->b.elements = 0;
    return (p->a.elements + p->b.elements) * element_size(op->a.type);
}

static void cut_tile(const product_op *op, fitted_recipe recipe, fitted_layout *l) {
    fitted_params *p = &l->params;
    int64_t most_across = FITTED_MOST_ACROSS(element_size(op->a.type), is_complex(op->compute));
    int64_t blocks = even_piece(op->c.cols, recipe.cols, 8) / 8;
    p->across = (int)even_piece(blocks, most_across, 1);
    p->across += p->across > 4 && p->across % 2;
    p->down = smaller(op->c.rows, recipe.rows) <= 16 && p->across <= 2 ? 1 : 2;
    int64_t height = 16L * p->down, across = divide_up(blocks, p->across);
    p->rows = (int)even_piece(op->c.rows, recipe.rows, height);
    p->cols = (int)across * p->across * 8;
    p->patches_down = divisor_of(p->rows / height);
    p->patches = (int)(p->patches_down.value * across);

    int64_t steps = divide_up(op->a.cols, FITTED_STEP(element_size(op->a.type)));
    p->slices = divisor_of(clamp(recipe.warps / p->patches, 1, divide_up(steps, 2)));
    l->warps = (int)(even_piece(p->patches, recipe.warps, 1) * p->slices.value);
}

item_cost fitted_cost(const product_op *op, const fitted_params *p, int64_t depth) {
    int64_t size = element_size(op->a.type), stages = divide_up(depth, p->depth);
    double entries = (double)p->rows * p->cols;
    return (item_cost){.flops = entries * (double)round_up(depth, FITTED_STEP(size)) *
                                multiply_add_flops(op->compute),
                       .unit = size == 2 ? UNIT_TENSOR_16 : UNIT_FP64,
                       .bytes = (double)(stages * (p->a.elements + p->b.elements) * size) +
                                2 * entries * (double)element_size(op->compute),
                       .waits = (double)(stages + FITTED_MOST_STAGES)};
}

/* The deepest stages that fit the room, or a single one that holds all `depth`. */
static bool cut_stages(const product_op *op, int stages, int64_t room, int64_t depth,
                       fitted_layout *l) {
    fitted_params *p = &l->params;
    int64_t size = element_size(op->a.type), step = FITTED_STEP(size);
    int64_t line_bytes = (smaller(p->rows, op->c.rows) + smaller(p->cols, op->c.cols)) * size;
    if (op->c.rows <= smaller(p->rows, p->cols) && b_mirrors_a(op)) line_bytes /= 2;
    p->stages = 1, p->depth = (int)round_up(smaller(depth, room), step);
    if (depth * line_bytes <= room && stage_operands(op, p, l->warps * WARP) <= room) return true;
    if (p->patches > l->warps) return false;

    int64_t turn = step * p->slices.value;
    p->stages = stages;
    for (int64_t most = room / stages / line_bytes; most >= turn;) {
        p->depth = (int)round_down(most, turn);
        int64_t needed = stages * stage_operands(op, p, l->warps * WARP);
        if (needed <= room) return true;
        most = p->depth * room / needed;
    }
    return false;
}

/* Covers what `c` stores with tiles, and shares k until there are `blocks`. */
static void cut_sum(const planner *planner, const product_op *op, const matrix *c, int64_t blocks,
                    fitted_layout *l) {
    enum { SHORTEST_PART = 128 };
    fitted_params *p = &l->params;
    p->grid = p->rows == p->cols ? square_tiles(c, p->rows) : plain_tiles(c, p->rows, p->cols);
    l->tiles = p->grid.rows * p->grid.cols * op->batch;
    l->how.parts =
        parts_that_fit(planner, op, smaller(blocks / l->tiles, op->a.cols / SHORTEST_PART));
}

bool fit_layout(const planner *planner, const product_op *op, fitted_recipe recipe,
                fitted_layout *l) {
    const gpu *gpu = planner->gpu;
    fitted_params *p = &l->params;
    cut_tile(op, recipe, l);
    int64_t k = op->a.cols, most_resident = FITTED_MOST_THREADS / WARP / l->warps;
    int64_t room = smaller(recipe.kib_per_warp * KIB * l->warps, gpu->shared_per_block);
    int64_t blocks = smaller(most_resident, gpu->shared_per_sm / room) * gpu->sms * recipe.waves;
    room -= RESERVED_SHARED;
    l->how = (sharing){.depth_unit = FITTED_STEP(element_size(op->a.type))};
    cut_sum(planner, op, &op->c, blocks, l);
    if (l->how.parts > 1) l->how.structure = half_to_sum(planner, op);
    if (l->how.structure != GENERAL) {
        matrix half = triangle(column_major(op->compute, NULL, op->c.rows, op->c.cols, 0), LOWER);
        cut_sum(planner, op, &half, blocks, l);
    }

    /* Partials may lie otherwise than C does, so this is room for either. */
    int64_t size = element_size(op->compute), rows = smaller(p->rows, op->c.rows),
            cols = smaller(p->cols, op->c.cols), pad = 3L * CHUNK_BYTES / size + 8;
    p->c = staged_sums(&op->c, op->compute, p, l->warps * WARP);
    int64_t elements = p->c.elements;
    bool apart = p->patches > l->warps;
    if (l->how.parts > 1 || !apart) elements = larger(elements, (rows + pad) * cols + pad);
    int64_t sums_bytes = elements * size * p->slices.value + 4L * CHUNK_BYTES;
    if (sums_bytes >= room || !cut_stages(op, recipe.stages, apart ? room - sums_bytes : room,
                                          divide_up(k, l->how.parts), l))
        return false;

    int64_t ring = (int64_t)p->stages * (p->a.elements + p->b.elements) * element_size(op->a.type);
    p->sums_offset = apart ? (int)ring : 0;
    l->shared_bytes = (int)larger(ring, p->sums_offset + sums_bytes);
    l->resident =
        (int)smaller(most_resident, gpu->shared_per_sm / (l->shared_bytes + RESERVED_SHARED));
    int64_t chain =
        element_size(op->a.type) == 2 ? DEEPEST_HALF_SUM : LONGEST_CHAIN * p->slices.value;
    int64_t stages = most_stages(gpu, fitted_cost(op, p, 0), fitted_cost(op, p, p->depth));
    l->how.most_depth = p->stages == 1 ? p->depth : smaller(stages * p->depth, chain);
    /* The tiles are laid out for all of C, and not for panels of it. */
    return !needs_partials(op, l->how) || parts_that_fit(planner, op, 2) == 2;
}

fitted_params fitted_round(const fitted_layout *l, const shared_sum *sum) {
    fitted_params p = l->params;
    p.sum = *sum;
    if (sum->partials.address)
        p.c = staged_sums(&sum->partials, sum->op.compute, &p, l->warps * WARP);
    return p;
}
