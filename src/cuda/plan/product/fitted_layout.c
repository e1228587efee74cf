#include "cuda/plan/product/fitted_layout.h"

enum {
    RESERVED_SHARED = KIB, /* what the driver keeps for each block */
    SHARED_PER_WARP = 14 * KIB,
    JOINED_OPERAND_BYTES = 96,
    JOINED_RESULT_BYTES = 512,
    SHORTEST_PART = 128,
    DEEPEST_HALF_SUM = 32768,
    BAND_TILES = 16
};

static int64_t size_of(const product_op *op) { return element_size(op->a.type); }
static int64_t step_of(const product_op *op) {
    return FITTED_STEP(size_of(op), is_complex(op->compute));
}

static bool runs_by_rows(const matrix *m) {
    return m->row_stride != 1 || (m->rows == 1 && m->col_stride == 1);
}

static bool starts_with_chunk(const matrix *m, int64_t chunk) {
    return !m->indirect && m->batch_stride % chunk == 0 &&
           (uintptr_t)entry_address(m, m->address, 0, 0) % CHUNK_BYTES == 0;
}

typedef struct {
    int64_t rows, cols;
    int64_t size; /* of an element in shared memory */
    /* A pitch near an odd multiple of this many elements spreads a warp's accesses over the banks.
     */
    int64_t bank_unit;
    int64_t joined_bytes; /* shorter runs gain more by joining than they lose in the banks */
} block_shape;

/* Where a block of `m` lies in shared memory. */
static staged_matrix placed(const matrix *m, block_shape b) {
    staged_matrix s = {.by_rows = runs_by_rows(m)};
    int64_t rows = smaller(b.rows, m->rows), cols = smaller(b.cols, m->cols);
    int64_t runs = s.by_rows ? rows : cols, length = s.by_rows ? cols : rows;
    int64_t stride = s.by_rows ? m->row_stride : m->col_stride;
    int64_t chunk = CHUNK_BYTES / element_size(m->type);
    int64_t slack = stride % chunk == 0 && starts_with_chunk(m, chunk) ? 0 : chunk - 1;
    int64_t excess = stride & (CHUNK_BYTES / b.size - 1);
    s.joined = slack > 0 && stride == length && length * element_size(m->type) < b.joined_bytes;
    int64_t pitch =
        s.joined ? length
                 : (divide_up(length + slack - excess, b.bank_unit) | 1) * b.bank_unit + excess;
    s.pitch = (int)(pitch * b.size);
    s.row_pitch = s.by_rows ? s.pitch : (int)b.size,
    s.col_pitch = s.by_rows ? (int)b.size : s.pitch;
    s.bytes = (int)(round_up((runs - 1) * pitch + length + slack, chunk) * b.size);
    s.lanes.value = (uint32_t)divide_up((s.joined ? runs : 1) * length + slack, chunk);
    s.runs_at_once = s.joined ? 1 : (int)runs;
    return s;
}

/* Adds where `m` is, and deals the block's chunks out to the threads. */
static void locate(staged_matrix *s, const matrix *m, int threads) {
    int64_t size = element_size(m->type);
    s->address = m->address, s->indirect = m->indirect, s->conjugated = m->conjugated;
    s->offset = stored_index(m, m->first_row, m->first_col) * size;
    s->batch_stride = m->batch_stride * size;
    s->row_stride = m->row_stride * size, s->col_stride = m->col_stride * size;
    s->stride = s->by_rows ? s->row_stride : s->col_stride;

    int64_t excess = s->stride % CHUNK_BYTES, runs = s->runs_at_once;
    int64_t period = smaller(excess ? CHUNK_BYTES / (excess & -excess) : 1, runs);
    s->lanes = divisor_of(even_piece(s->lanes.value, threads / period, 1));
    s->runs_at_once = (int)smaller(runs, round_down(threads / s->lanes.value, period));
    s->turn_stride = s->runs_at_once * s->stride, s->turn_pitch = s->runs_at_once * s->pitch;
}

static staged_matrix placed_lines(const matrix *lines, int rows, int depth) {
    int64_t size = element_size(lines->type);
    int64_t unit = size == 2 ? 8 : runs_by_rows(lines) ? 4 : larger(32 / size, 2);
    return placed(lines, (block_shape){rows, depth, size, unit, JOINED_OPERAND_BYTES});
}

static staged_matrix placed_sums(const matrix *c, element_type compute, const fitted_params *p) {
    int64_t size = element_size(compute);
    return placed(c,
                  (block_shape){p->rows, p->cols, size, CHUNK_BYTES / size, JOINED_RESULT_BYTES});
}

/* One tile that covers B's mirror image needs only A. */
static bool shares_stage(const product_op *op, const fitted_params *p) {
    return op->c.rows <= smaller(p->rows, p->cols) && b_mirrors_a(op);
}

/* Returns the bytes of a stage. */
static int64_t place_operands(const product_op *op, fitted_params *p) {
    matrix b = transposed(op->b);
    p->a = placed_lines(&op->a, p->rows, p->depth);
    p->b = placed_lines(&b, p->cols, p->depth);
    if (shares_stage(op, p)) p->b = p->a, p->b.bytes = 0;
    return p->a.bytes + p->b.bytes;
}

static void cut_tile(const product_op *op, fitted_recipe recipe, fitted_layout *l) {
    fitted_params *p = &l->params;
    int registers = FITTED_BLOCK_REGISTERS(size_of(op), is_complex(op->compute));
    int64_t blocks = even_piece(op->c.cols, recipe.cols, 8) / 8;
    p->across = (int)even_piece(blocks, FITTED_MOST_REGISTERS / 2 / registers, 1);
    p->across += p->across > 4 && p->across % 2;
    p->down = smaller(op->c.rows, recipe.rows) <= 16 && p->across <= 2 ? 1 : 2;
    l->light = p->down * p->across * registers <= FITTED_LIGHT_REGISTERS;
    int64_t height = 16L * p->down, across = divide_up(blocks, p->across);
    p->rows = (int)even_piece(op->c.rows, recipe.rows, height);
    p->cols = (int)across * p->across * 8;
    p->patches_down.value = (uint32_t)(p->rows / height);
    p->patches = (int)(p->patches_down.value * across);
    p->teams = (int)even_piece(p->patches, recipe.warps, 1);
    p->slices.value =
        (uint32_t)clamp(recipe.warps / p->patches, 1, divide_up(op->a.cols, 2 * step_of(op)));
    l->warps = p->teams * (int)p->slices.value;
}

/* Covers C or its half with tiles, and shares k until there are `blocks`. */
static void cut_sum(const planner *planner, const product_op *op, bool half, int64_t blocks,
                    fitted_layout *l) {
    fitted_params *p = &l->params;
    int64_t down = divide_up(op->c.rows, p->rows), across = divide_up(op->c.cols, p->cols);
    l->tiles = (half ? (down * across + larger(down, across)) / 2 : down * across) * op->batch;
    l->how.parts =
        parts_that_fit(planner, op, smaller(blocks / l->tiles, op->a.cols / SHORTEST_PART));
    int64_t band = across > 1 ? even_piece(down, BAND_TILES, 1) : 1, bands = divide_up(down, band);
    p->band_tiles.value = (uint32_t)band, p->bands.value = (uint32_t)bands;
    p->col_tiles.value = (uint32_t)across;
    l->items = band * bands * across * l->how.parts * op->batch;
}

/* The deepest stages that fit the room, or a single one that holds all `depth`. */
static bool cut_stages(const product_op *op, int stages, int64_t room, int64_t depth,
                       fitted_params *p) {
    int64_t lines =
        smaller(p->rows, op->c.rows) + (shares_stage(op, p) ? 0 : smaller(p->cols, op->c.cols));
    int64_t most = room / lines / size_of(op);
    if (depth <= most) {
        p->stages = 1, p->depth = (int)round_up(depth, step_of(op));
        if (place_operands(op, p) <= room) return true;
    }
    if (p->patches > p->teams) return false;

    int64_t turn = step_of(op) * p->slices.value;
    p->stages = stages;
    for (most /= stages; most >= turn;) {
        p->depth = (int)round_down(most, turn);
        int64_t needed = stages * place_operands(op, p);
        if (needed <= room) return true;
        most = p->depth * room / needed;
    }
    return false;
}

item_cost fitted_cost(const product_op *op, const fitted_params *p, int64_t depth) {
    int64_t stages = divide_up(depth, p->depth);
    double entries = (double)p->rows * p->cols;
    return (item_cost){.flops = entries * (double)round_up(depth, step_of(op)) *
                                multiply_add_flops(op->compute),
                       .unit = size_of(op) == 2 ? UNIT_TENSOR_16 : UNIT_FP64,
                       .bytes = (double)(stages * (p->a.bytes + p->b.bytes)) +
                                2 * entries * (double)element_size(op->compute),
                       .waits = (double)(stages + FITTED_MOST_STAGES)};
}

/* Room for the sums, whether they lie as C does or as partials would. */
static int64_t sums_bytes(const product_op *op, const fitted_layout *l) {
    const fitted_params *p = &l->params;
    int64_t bytes = p->sums.bytes;
    if (l->how.parts > 1 || op->c.type != op->compute) {
        matrix partials = column_major(op->compute, NULL, op->c.rows, op->c.cols, op->c.rows);
        partials.batch_stride = op->c.rows * op->c.cols;
        bytes = larger(bytes, placed_sums(&partials, op->compute, p).bytes);
    }
    return bytes * p->slices.value;
}

bool fit_layout(const planner *planner, const product_op *op, fitted_recipe recipe,
                fitted_layout *l) {
    const gpu *gpu = planner->gpu;
    fitted_params *p = &l->params;
    cut_tile(op, recipe, l);
    int64_t most_resident = FITTED_MOST_THREADS / WARP * (l->light ? 2 : 1) / l->warps;
    int64_t room = smaller((int64_t)SHARED_PER_WARP * l->warps, gpu->shared_per_block);
    int64_t blocks = smaller(most_resident, gpu->shared_per_sm / room) * gpu->sms * recipe.waves;
    l->how = (sharing){.depth_unit = step_of(op)};
    cut_sum(planner, op, op->c.below == 0 || op->c.above == 0, blocks, l);
    if (l->how.parts > 1) l->how.structure = half_to_sum(planner, op);
    if (l->how.structure != GENERAL) cut_sum(planner, op, true, blocks, l);

    p->sums = placed_sums(&op->c, op->compute, p);
    int64_t sums = sums_bytes(op, l);
    bool apart = p->patches > p->teams;
    room -= RESERVED_SHARED;
    if (l->items > INT32_MAX || sums >= room ||
        !cut_stages(op, recipe.stages, apart ? room - sums : room,
                    divide_up(op->a.cols, l->how.parts), p))
        return false;

    int ring = p->stages * (p->a.bytes + p->b.bytes);
    p->sums_offset = apart ? ring : 0;
    l->shared_bytes = (int)larger(ring, p->sums_offset + sums);
    l->resident =
        (int)smaller(most_resident, gpu->shared_per_sm / (l->shared_bytes + RESERVED_SHARED));
    p->is_one_wave = l->tiles * l->how.parts <= (int64_t)l->resident * gpu->sms;
    int64_t chain = size_of(op) == 2 ? DEEPEST_HALF_SUM : LONGEST_CHAIN * (int64_t)p->slices.value;
    int64_t stages = most_stages(gpu, fitted_cost(op, p, 0), fitted_cost(op, p, p->depth));
    l->how.most_depth = p->stages == 1 ? p->depth : smaller(stages * p->depth, chain);
    /* The tiles are laid out for all of C, and not for panels of it. */
    return !needs_partials(op, l->how) || parts_that_fit(planner, op, 2 * l->how.parts) > 1;
}

fitted_params fitted_round(const fitted_layout *l, const shared_sum *sum) {
    const product_op *op = &sum->op;
    fitted_params p = l->params;
    p.k = op->a.cols, p.part_depth = sum->depth, p.parts.value = (uint32_t)sum->parts;
    p.alpha = op->alpha, p.beta = op->beta;
    p.has_partials = sum->partials.address, p.accumulate = sum->accumulate;
    p.c = p.has_partials ? sum->partials : op->c;
    p.masked = !is_dense(&p.c);
    if (p.has_partials) p.sums = placed_sums(&p.c, op->compute, &p);
    matrix b = transposed(op->b);
    locate(&p.a, &op->a, l->warps * WARP), locate(&p.b, &b, l->warps * WARP);
    locate(&p.sums, &p.c, l->warps * WARP);
    divisor *const divisors[] = {&p.band_tiles, &p.col_tiles,    &p.bands,
                                 &p.parts,      &p.patches_down, &p.slices};
    for (size_t i = 0; i < COUNT_OF(divisors); i++) *divisors[i] = divisor_of(divisors[i]->value);
    return p;
}
