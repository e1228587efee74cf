/* Plans for kernels/gemm/emulation/bf16x6.cu: panels of A and B, as large as the scratch allows,
 * are packed and multiplied in turn. Where C has too few tiles to fill the GPU, k is shared out
 * instead. */
#include "gemm/emulation/bf16x6.h"
#include "cuda/plan/gemm/methods.h"
#include "cuda/plan/operations.h"

BF16X6_KERNELS(DECLARE_KERNEL)

enum {
    SLAB_AND_EXPONENT_BYTES = BF16X6_SLAB_BYTES + sizeof(uint32_t),
    ALIGNMENT_SLACK = 6 * SCRATCH_ALIGNMENT
};

static const double share_of_peak = 0.8;

/* Extents are in squares of BF16X6_SIDE entries of C, and in slabs. */
typedef struct {
    int64_t entries, rows, cols, slabs;
} extent;

typedef struct {
    extent panel;
    double seconds;
} paneling;

static int64_t reals_in(const product_op *op) { return is_complex(op->compute) ? 2 : 1; }

static extent extent_of(const product_op *op) {
    return (extent){op->batch, divide_up(op->c.rows, BF16X6_SIDE),
                    divide_up(op->c.cols, BF16X6_SIDE),
                    divide_up(op->a.cols * reals_in(op), BF16X6_K)};
}

static double slab_product_flops(void) {
    return 2.0 * BF16X6_PRODUCTS * BF16X6_SIDE * BF16X6_SIDE * BF16X6_K;
}

/* Reading the floats of a slab, and writing its planes. */
static double slab_packing_bytes(const matrix *m) {
    return BF16X6_SIDE * BF16X6_K * bytes_per_load(m) / (is_complex(m->type) ? 2 : 1) +
           BF16X6_SLAB_BYTES;
}

static double tile_seconds(const gpu *gpu, double slabs) {
    const double writing_s = 7e-6;
    return slabs * slab_product_flops() / (sm_flops_per_s(gpu, UNIT_TENSOR_16) * share_of_peak) +
           writing_s;
}

static int64_t most_slabs(const gpu *gpu, const product_op *op) {
    return smaller(flagged_tiles_k(gpu, op) * reals_in(op), 1 << BF16X6_MOST_K_LOG2) / BF16X6_K;
}

static double paneling_seconds(const gpu *gpu, const product_op *op, extent all, extent panel) {
    double batches = (double)divide_up(all.entries, panel.entries);
    double k_ranges = (double)divide_up(all.slabs, panel.slabs);
    double rows = (double)divide_up(all.rows, panel.rows);
    double cols = (double)divide_up(all.cols, panel.cols);
    int64_t tiles = panel.entries * panel.rows * panel.cols * reals_in(op);
    double stored = op->c.above == 0 || op->c.below == 0 ? 0.5 : 1;
    double tile = tile_seconds(gpu, (double)all.slabs / k_ranges);
    double product = ceil(stored * (double)tiles / gpu->sms) * tile + 2 * LAUNCH_S;
    /* A is packed again for each panel of columns, unless it is a single panel. */
    double packs_of_a = rows > 1 ? cols : 1;
    double strips = packs_of_a * (double)all.rows * slab_packing_bytes(&op->a) +
                    (double)(all.cols * reals_in(op)) * slab_packing_bytes(&op->b);
    return batches * k_ranges *
               (rows * cols * product + (packs_of_a * rows + cols - 1) * LAUNCH_S) +
           memory_seconds(gpu, strips * (double)all.slabs * (double)all.entries / share_of_peak);
}

/* The next smaller size of equal pieces, at least a tenth down, which keeps the search short. */
static int64_t next_piece(int64_t total, int64_t piece) {
    return piece > 1 ? even_piece(total, piece - divide_up(piece, 10), 1) : 0;
}

static paneling best_paneling(const planner *planner, const product_op *op) {
    enum { SHORTEST_PANEL_SLABS = 8 };
    const gpu *gpu = planner->gpu;
    extent all = extent_of(op);
    int64_t reals = reals_in(op), room = scratch_left(planner->scratch) - ALIGNMENT_SLACK;
    paneling best = {.seconds = INFINITY};
    for (int64_t slabs = even_piece(all.slabs, most_slabs(gpu, op), 1); slabs > 0;
         slabs = slabs > SHORTEST_PANEL_SLABS ? next_piece(all.slabs, slabs) : 0) {
        int64_t strip_bytes = slabs * SLAB_AND_EXPONENT_BYTES;
        for (int64_t rows = even_piece(all.rows, room / strip_bytes, 1); rows > 0;
             rows = next_piece(all.rows, rows)) {
            /* A column of squares costs its strips of B, and a flag for each of its tiles. */
            int64_t col_bytes = reals * (strip_bytes + rows);
            int64_t most_cols = (room - rows * strip_bytes) / col_bytes;
            if (most_cols < 1) continue;
            extent panel = {1, rows, even_piece(all.cols, most_cols, 1), slabs};
            bool whole = rows == all.rows && panel.cols == all.cols;
            if (whole)
                panel.entries =
                    even_piece(all.entries, room / (rows * strip_bytes + all.cols * col_bytes), 1);
            double seconds = paneling_seconds(gpu, op, all, panel);
            if (seconds < best.seconds) best = (paneling){panel, seconds};
            if (whole) return best; /* smaller panels only add launches */
            if (panel.cols == all.cols) break;
        }
    }
    return best;
}

typedef struct {
    split_k how;
    double seconds;
} split_choice;

/* A real A A^T needs only A's planes. */
static bool packs_once(const product_op *op) { return op->compute == F32 && b_mirrors_a(op); }

static split_choice best_split_k(const planner *planner, const product_op *op) {
    enum { FEWEST_SLABS = 8 };
    const gpu *gpu = planner->gpu;
    extent all = extent_of(op);
    tile_grid grid = square_tiles(&op->c, BF16X6_SIDE);
    int64_t reals = reals_in(op), tiles = grid.rows * grid.cols * reals * op->batch;
    int64_t splits = smaller(gpu->sms / tiles, all.slabs / FEWEST_SLABS);
    split_choice none = {.seconds = INFINITY};
    if (splits < 2) return none;

    int64_t strips_b = packs_once(op) ? 0 : all.cols * reals;
    int64_t partials = op->c.rows * op->c.cols * element_size(op->compute);
    int64_t room = (scratch_left(planner->scratch) - ALIGNMENT_SLACK) / (splits * op->batch) -
                   partials - all.rows * all.cols * reals;
    int64_t slabs =
        smaller(room / ((all.rows + strips_b) * SLAB_AND_EXPONENT_BYTES), most_slabs(gpu, op));
    if (slabs < FEWEST_SLABS) return none;

    double rounds = (double)divide_up(all.slabs, slabs * splits);
    double packing = (double)all.rows * slab_packing_bytes(&op->a) +
                     (double)strips_b * slab_packing_bytes(&op->b);
    double bytes = packing * (double)(all.slabs * op->batch);
    double round = tile_seconds(gpu, (double)divide_up(all.slabs, splits) / rounds) + 3 * LAUNCH_S;
    split_k how = {splits, slabs * BF16X6_K / reals, BF16X6_K / reals, GENERAL};
    return (split_choice){how, rounds * round + memory_seconds(gpu, bytes / share_of_peak) +
                                   reduce_splits_seconds(gpu, op, how)};
}

static packed_operand take_operand(scratch *scratch, int64_t slabs) {
    packed_operand operand = {.slabs = scratch_take(scratch, slabs * BF16X6_SLAB_BYTES)};
    operand.exponents = scratch_take(scratch, slabs * (int64_t)sizeof(uint32_t));
    return operand;
}

static bf16x6_params take_panels(scratch *scratch, extent panel, int64_t reals, bool with_b) {
    bf16x6_params params = {.a = take_operand(scratch, panel.entries * panel.rows * panel.slabs)};
    if (with_b) params.b = take_operand(scratch, panel.entries * panel.cols * reals * panel.slabs);
    params.declined.flags = scratch_take(scratch, panel.entries * panel.rows * panel.cols * reals);
    return params;
}

static int64_t slabs_per_split(const split_product *sum) {
    return divide_up(sum->k_size * reals_in(&sum->op), BF16X6_K);
}

static int64_t lay_out(packed_operand *out, const split_product *sum, int64_t lines) {
    out->strips = divide_up(lines, BF16X6_SIDE);
    out->slabs_per_strip = slabs_per_split(sum);
    return out->strips * out->slabs_per_strip * sum->splits * sum->op.batch;
}

/* Packs those of A and B that have a place. */
static void emit_pack(planner *planner, const split_product *sum, packed_operand *a,
                      packed_operand *b) {
    const product_op *op = &sum->op;
    pack_params p = {op->alpha, sum->splits, 0, {{.lines = op->a}, {.lines = transposed(op->b)}}};
    int64_t items_of_b = 0;
    if (a) {
        p.items_of_a = lay_out(a, sum, op->a.rows);
        p.operands[0].out = *a;
    }
    if (b) {
        items_of_b = lay_out(b, sum, op->b.cols * reals_in(op));
        p.operands[1].out = *b;
    }
    double bytes = fmax(slab_packing_bytes(&op->a), slab_packing_bytes(&op->b));
    emit(planner,
         &(step){.kernel = &bf16x6_pack,
                 .type = op->compute,
                 .params = &p,
                 .items = p.items_of_a + items_of_b,
                 .cost = {.bytes = bytes,
                          .waits = 1,
                          .conversions = has_plain_inputs(op) ? 0 : BF16X6_SIDE * BF16X6_K},
                 .shared_bytes = PACK_THREADS / WARP * sizeof(uint32_t)});
}

static void emit_multiply(planner *planner, bf16x6_params *params) {
    const product_op *op = &params->sum.op;
    params->grid = square_tiles(&op->c, BF16X6_SIDE);
    params->declined.rows = params->a.strips;
    params->declined.cols = params->b.strips;
    double slabs = (double)params->a.slabs_per_strip;
    int64_t tiles = params->grid.rows * params->grid.cols * reals_in(op);
    emit(planner,
         &(step){.kernel = &bf16x6_multiply,
                 .type = op->compute,
                 .params = params,
                 .items = tiles * params->sum.splits * op->batch,
                 /* Most slabs come from L2: a wave's tiles share them about eight ways. */
                 .cost = {.flops = slabs * slab_product_flops(),
                          .unit = UNIT_TENSOR_16,
                          .bytes = slabs * 2 * BF16X6_SLAB_BYTES / 8 +
                                   2.0 * BF16X6_SIDE * BF16X6_SIDE * bytes_per_load(&op->c),
                          .waits = 4,
                          .conversions = params->has_epilogue ? 2 * BF16X6_SIDE * BF16X6_SIDE : 0},
                 .shared_bytes = BF16X6_SHARED_BYTES,
                 .most_blocks = planner->gpu->sms});
    emit_flagged_tiles(planner, &params->sum, params->declined);
    if (params->has_epilogue) emit_epilogue(planner, &params->epilogue, &params->declined);
}

static void emit_round(planner *planner, const split_product *sum, const void *unused) {
    (void)unused;
    int64_t held = planner->scratch->used;
    extent panel = extent_of(&sum->op);
    panel.entries *= sum->splits;
    panel.slabs = slabs_per_split(sum);
    bool once = packs_once(&sum->op);
    bf16x6_params params = take_panels(planner->scratch, panel, reals_in(&sum->op), !once);
    params.sum = *sum;
    emit_pack(planner, sum, &params.a, once ? NULL : &params.b);
    if (once) params.b = params.a;
    emit_multiply(planner, &params);
    planner->scratch->used = held;
}

static bool stores_anything(const matrix *c) {
    return c->first_row - (c->first_col + c->cols - 1) <= c->below &&
           c->first_col - (c->first_row + c->rows - 1) <= c->above;
}

/* Multiplies one range of k, a panel of C at a time. `params` brings the scratch. */
static void plan_panels(planner *planner, const product_op *op, extent panel,
                        bf16x6_params params) {
    const epilogue_op whole = params.epilogue;
    int64_t rows = panel.rows * BF16X6_SIDE, cols = panel.cols * BF16X6_SIDE, packed_row = -1;
    for (int64_t col = 0; col < op->c.cols && !planner->stopped; col += cols) {
        bool has_b = false;
        for (int64_t row = 0; row < op->c.rows && !planner->stopped; row += rows) {
            params.sum = unsplit(output_block(op, row, col, rows, cols));
            const matrix *c = &params.sum.op.c;
            if (!stores_anything(c)) continue;
            if (params.has_epilogue)
                params.epilogue =
                    epilogue_block(whole, (batch_block){0, row, col, op->batch, c->rows, c->cols});
            emit_pack(planner, &params.sum, row == packed_row ? NULL : &params.a,
                      has_b ? NULL : &params.b);
            packed_row = row;
            has_b = true;
            emit_multiply(planner, &params);
        }
    }
}

static void plan_paneled(planner *planner, const product_op *op, extent panel,
                         const epilogue_op *epilogue) {
    int64_t k_size = panel.slabs * BF16X6_K / reals_in(op);
    bf16x6_params params = take_panels(planner->scratch, panel, reals_in(op), true);
    params.has_epilogue = epilogue != NULL;
    for (int64_t entry = 0; entry < op->batch && !planner->stopped; entry += panel.entries) {
        product_op some = batch_range(op, entry, panel.entries);
        if (epilogue)
            params.epilogue = epilogue_block(
                *epilogue, (batch_block){entry, 0, 0, some.batch, op->c.rows, op->c.cols});
        for (int64_t first = 0; first < op->a.cols && !planner->stopped; first += k_size) {
            product_op range = k_range(&some, first, k_size);
            plan_panels(planner, &range, panel, params);
        }
    }
}

static void plan_bf16x6(planner *planner, const product_op *op) {
    paneling paneled = best_paneling(planner, op);
    split_choice shared = best_split_k(planner, op);
    if (shared.seconds < paneled.seconds)
        plan_split_k(planner, op, shared.how, emit_round, NULL);
    else
        plan_paneled(planner, op, paneled.panel, NULL);
}

/* A block must have a whole sum to finish it. The sums of declined tiles wait in D. */
static bool plan_fused_bf16x6(planner *planner, const fused_op *fused) {
    const product_op *op = &fused->product;
    paneling paneled = best_paneling(planner, op);
    if (!d_can_hold_sums(&fused->epilogue, F32) || paneled.panel.slabs < extent_of(op).slabs ||
        best_split_k(planner, op).seconds < paneled.seconds)
        return false;
    epilogue_op epilogue = fused->epilogue;
    epilogue.with[EPILOGUE_X] = epilogue.with[EPILOGUE_D];
    plan_paneled(planner, op, paneled.panel, &epilogue);
    return true;
}

static double bf16x6_seconds(const planner *planner, const product_op *op) {
    bool single = op->compute == F32 || op->compute == C32;
    if (!planner->hopper || op->precision == NATIVE_PRECISION || !single ||
        op->c.type != op->compute || op->a.cols < BF16X6_K)
        return INFINITY;
    return LAUNCH_S / 2 +
           fmin(best_paneling(planner, op).seconds, best_split_k(planner, op).seconds);
}

const product_method bf16x6_method = {bf16x6_seconds, plan_bf16x6, plan_fused_bf16x6};
