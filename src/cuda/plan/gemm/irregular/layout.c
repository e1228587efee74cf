#include "cuda/plan/gemm/irregular/layout.h"
#include "cuda/plan/gemm/common/chunk_loader.h"

enum {
    SHARED_PER_WARP = 14 * KIB,
    JOINED_OPERAND_BYTES = 96,
    JOINED_RESULT_BYTES = 512,
    SHORTEST_SPLIT = 128,
    DEEPEST_HALF_SUM = 32768,
    MOST_GROUP_ROWS = 16
};

static int64_t size_of(const product_op *op) { return element_size(op->a.type); }
static int64_t step_of(const product_op *op) {
    return SUBTILE_STEP(size_of(op), is_complex(op->compute));
}

static shared_tile placed_lines(const matrix *lines, int rows, int k_size) {
    int64_t size = element_size(lines->type);
    int64_t unit = size == 2 ? 8 : runs_by_rows(lines) ? 4 : larger(32 / size, 2);
    return placed_in_shared(lines, (block_shape){rows, k_size, size, unit, JOINED_OPERAND_BYTES});
}

static shared_tile placed_accumulators(const matrix *c, element_type compute,
                                       const irregular_params *p) {
    int64_t size = element_size(compute);
    return placed_in_shared(
        c, (block_shape){p->rows, p->cols, size, CHUNK_BYTES / size, JOINED_RESULT_BYTES});
}

/* One tile that covers B's mirror image needs only A. */
static bool shares_stage(const product_op *op, const irregular_params *p) {
    return op->c.rows <= smaller(p->rows, p->cols) && b_mirrors_a(op);
}

/* Returns the bytes of a stage. */
static int64_t place_operands(const product_op *op, irregular_params *p) {
    matrix b = transposed(op->b);
    p->a = placed_lines(&op->a, p->rows, p->k_size);
    p->b = placed_lines(&b, p->cols, p->k_size);
    if (shares_stage(op, p)) {
        p->b = p->a;
        p->b.bytes = 0;
    }
    return p->a.bytes + p->b.bytes;
}

static void cut_tile(const product_op *op, irregular_recipe recipe, irregular_layout *l) {
    irregular_params *p = &l->params;
    int registers = IRREGULAR_BLOCK_REGISTERS(size_of(op), is_complex(op->compute));
    int64_t blocks = even_piece(op->c.cols, recipe.cols, 8) / 8;
    p->across = (int)even_piece(blocks, IRREGULAR_MOST_REGISTERS / 2 / registers, 1);
    p->across += p->across > 4 && p->across % 2;
    p->down = smaller(op->c.rows, recipe.rows) <= 16 && p->across <= 2 ? 1 : 2;
    l->light = p->down * p->across * registers <= IRREGULAR_LIGHT_REGISTERS;
    int64_t height = 16L * p->down, across = divide_up(blocks, p->across);
    p->rows = (int)even_piece(op->c.rows, recipe.rows, height);
    p->cols = (int)across * p->across * 8;
    p->subtiles_down.value = (uint32_t)(p->rows / height);
    p->subtiles = (int)(p->subtiles_down.value * across);
    p->teams = (int)even_piece(p->subtiles, recipe.warps, 1);
    p->slices.value =
        (uint32_t)clamp(recipe.warps / p->subtiles, 1, divide_up(op->a.cols, 2 * step_of(op)));
    l->warps = p->teams * (int)p->slices.value;
}

/* Returns how many tiles the triangle has. */
static int64_t fold_triangle(irregular_params *p) {
    int64_t tiles = 0, widest = 0;
    for (int row = 0, partner = p->triangle.down - 1; row <= partner; row++, partner--) {
        int64_t pair = stored_in_row(p, row) + (row < partner ? stored_in_row(p, partner) : 0);
        tiles += pair;
        widest = larger(widest, pair);
    }
    p->band_tiles.value = (uint32_t)divide_up(p->triangle.down, 2);
    p->bands.value = 1;
    p->col_tiles.value = (uint32_t)widest;
    return tiles;
}

/* Covers C or its half with tiles, and shares k until there are `blocks`. */
static void cut_sum(const planner *planner, const product_op *op, const matrix *stored,
                    int64_t blocks, irregular_layout *l) {
    enum { MOST_FOLDED_ROWS = 256 };
    irregular_params *p = &l->params;
    int64_t down = divide_up(op->c.rows, p->rows), across = divide_up(op->c.cols, p->cols);
    int64_t band = across > 1 ? even_piece(down, MOST_GROUP_ROWS, 1) : 1;
    p->band_tiles.value = (uint32_t)band;
    p->bands.value = (uint32_t)divide_up(down, band);
    p->col_tiles.value = (uint32_t)across;
    bool is_half = stored->below == 0 || stored->above == 0;
    l->tiles = is_half ? (down * across + larger(down, across)) / 2 : down * across;
    p->triangle.set = down > 1 && down <= MOST_FOLDED_ROWS && stored->rows == stored->cols
                          ? stored_tiles(stored, 1, 1).set
                          : ALL_TILES;
    if (p->triangle.set != ALL_TILES) {
        p->triangle.down = (int)down;
        p->triangle.across = (int)across;
        l->tiles = fold_triangle(p);
    }
    int64_t launched =
        (int64_t)p->band_tiles.value * p->bands.value * p->col_tiles.value * op->batch;
    l->tiles *= op->batch;
    l->how.splits =
        splits_that_fit(planner, op,
                        smaller(blocks / (p->triangle.set == ALL_TILES ? l->tiles : launched),
                                op->a.cols / SHORTEST_SPLIT));
    l->items = launched * l->how.splits;
}

/* The deepest stages that fit the room, or a single one that holds all `k_size`. */
static bool cut_stages(const product_op *op, int stages, int64_t room, int64_t k_size,
                       irregular_params *p) {
    int64_t lines =
        smaller(p->rows, op->c.rows) + (shares_stage(op, p) ? 0 : smaller(p->cols, op->c.cols));
    int64_t most = room / lines / size_of(op);
    if (k_size <= most) {
        p->stages = 1;
        p->k_size = (int)round_up(k_size, step_of(op));
        if (place_operands(op, p) <= room) return true;
    }
    if (p->subtiles > p->teams) return false;

    int64_t turn = step_of(op) * p->slices.value;
    p->stages = stages;
    for (most /= stages; most >= turn;) {
        p->k_size = (int)round_down(most, turn);
        int64_t needed = stages * place_operands(op, p);
        if (needed <= room) return true;
        most = p->k_size * room / needed;
    }
    return false;
}

item_cost irregular_cost(const product_op *op, const irregular_params *p, int64_t k_size) {
    int64_t stages = divide_up(k_size, p->k_size);
    double entries = (double)p->rows * p->cols;
    /* An alpha on the device may be zero, and then a tile is written as a masked one is. */
    bool writes_entries = !is_dense(&op->c) || op->alpha.address;
    return (item_cost){.flops = entries * (double)round_up(k_size, step_of(op)) *
                                multiply_add_flops(op->compute),
                       .unit = size_of(op) == 2 ? UNIT_MMA_F16 : UNIT_MMA_F64,
                       .bytes = (double)(stages * (p->a.bytes + p->b.bytes)) +
                                2 * entries * (double)element_size(op->compute),
                       .waits = (double)(stages + IRREGULAR_MOST_STAGES),
                       .conversions = writes_entries ? entries * conversions_per_result(op) : 0};
}

/* Room for the sums, whether they lie as C does or as partials would. */
static int64_t acc_bytes(const product_op *op, const irregular_layout *l) {
    const irregular_params *p = &l->params;
    int64_t bytes = p->acc.bytes;
    if (l->how.splits > 1 || op->c.type != op->compute) {
        matrix partials = column_major(op->compute, NULL, op->c.rows, op->c.cols, op->c.rows);
        partials.batch_stride = op->c.rows * op->c.cols;
        bytes = larger(bytes, placed_accumulators(&partials, op->compute, p).bytes);
    }
    return bytes * p->slices.value;
}

bool fit_layout(const planner *planner, const product_op *op, irregular_recipe recipe,
                irregular_layout *l) {
    const gpu *gpu = planner->gpu;
    irregular_params *p = &l->params;
    cut_tile(op, recipe, l);
    int64_t most_resident = IRREGULAR_MOST_THREADS / WARP * (l->light ? 2 : 1) / l->warps;
    int64_t room = smaller((int64_t)SHARED_PER_WARP * l->warps, gpu->shared_per_block);
    int64_t blocks = smaller(most_resident, gpu->shared_per_sm / room) * gpu->sms * recipe.waves;
    l->how = (split_k){.k_unit = step_of(op)};
    cut_sum(planner, op, &op->c, blocks, l);
    if (l->how.splits > 1) l->how.structure = half_to_sum(planner, op);
    if (l->how.structure != GENERAL) {
        matrix half =
            triangle(column_major(op->compute, NULL, op->c.rows, op->c.cols, op->c.rows), LOWER);
        cut_sum(planner, op, &half, blocks, l);
    }

    p->acc = placed_accumulators(&op->c, op->compute, p);
    int64_t acc = acc_bytes(op, l);
    bool apart = p->subtiles > p->teams;
    room -= RESERVED_SHARED;
    if (l->items > INT32_MAX || acc >= room ||
        !cut_stages(op, recipe.stages, apart ? room - acc : room,
                    divide_up(op->a.cols, l->how.splits), p))
        return false;

    int ring = p->stages * (p->a.bytes + p->b.bytes);
    p->acc_offset = apart ? ring : 0;
    l->shared_bytes = (int)larger(ring, p->acc_offset + acc);
    l->resident =
        (int)smaller(most_resident, gpu->shared_per_sm / (l->shared_bytes + RESERVED_SHARED));
    int64_t chain = size_of(op) == 2
                        ? DEEPEST_HALF_SUM
                        : (real_type(op->compute) == F64 ? SHORT_DOUBLE_CHAIN : LONGEST_CHAIN) *
                              (int64_t)p->slices.value;
    int64_t stages = most_stages(gpu, irregular_cost(op, p, 0), irregular_cost(op, p, p->k_size));
    l->how.most_k = p->stages == 1 ? p->k_size : smaller(stages * p->k_size, chain);
    return true;
}

irregular_params irregular_round(const irregular_layout *l, const split_product *sum) {
    const product_op *op = &sum->op;
    irregular_params p = l->params;
    p.sum = *sum;
    p.k = op->a.cols;
    p.split_k = sum->k_size;
    p.splits.value = (uint32_t)sum->splits;
    p.alpha = op->alpha;
    p.beta = op->beta;
    p.has_partials = sum->partials.address;
    p.accumulate = sum->accumulate;
    p.c = p.has_partials ? sum->partials : op->c;
    p.masked = !is_dense(&p.c);
    if (p.has_partials) p.acc = placed_accumulators(&p.c, op->compute, &p);
    matrix b = transposed(op->b);
    locate_tile(&p.a, &op->a, l->warps * WARP);
    locate_tile(&p.b, &b, l->warps * WARP);
    locate_tile(&p.acc, &p.c, l->warps * WARP);
    fast_divisor *const divisors[] = {&p.band_tiles, &p.col_tiles,     &p.bands,
                                      &p.splits,     &p.subtiles_down, &p.slices};
    for (size_t i = 0; i < COUNT_OF(divisors); i++)
        *divisors[i] = fast_divisor_of(divisors[i]->value);
    return p;
}
