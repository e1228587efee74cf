/* Plans for kernels/gemv/gemv.cu. */
#include "gemv/gemv.h"
#include "cuda/plan/gemv/vectors.h"

GEMV_KERNELS(DECLARE_KERNEL)

/* With the sum of its partials, if it has any. */
static void emit_gemv(planner *planner, const kernel *kernel, gemv_params *p, int64_t block_rows,
                      int64_t items, item_cost cost) {
    const product_op *op = &p->sum.op;
    int64_t held = planner->scratch->used;
    if (p->sum.splits > 1)
        p->sum.partials =
            scratch_matrix(planner->scratch, op->compute, op->c.rows, 1, p->sum.splits * op->batch);
    p->counted = plan_last_split(planner, &p->sum, (split_group){block_rows, GEMV_THREADS});
    emit(planner,
         &(step){.kernel = kernel,
                 .type = op->compute,
                 .params = p,
                 .items = items * op->batch,
                 .cost = cost,
                 .needs_even_spread = is_long_stream(planner->gpu, op),
                 .shared_bytes = (GEMV_WARPS + 1) * GEMV_TILE * (int)element_size(op->compute)});
    if (p->sum.splits > 1 && !p->counted.blocks) emit_reduce_splits(planner, &p->sum);
    planner->scratch->used = held;
}

typedef struct {
    product_op op;
    bool dots;
    const kernel *kernel;
    int64_t outputs, turn, span; /* a block's; of k; the longest sum */
    item_cost turn_cost;
    split_k how;
} gemv_layout;

/* A variant picks the fewest turns that a split may have. */
static const int64_t fewest_turns[] = {4, 16, 2};

static bool lay_out(const planner *planner, const gemm *g, int variant, gemv_layout *l) {
    enum { WAVES_WANTED = 6 }; /* so that the last, partly filled one matters little */
    const product_op *op = &l->op;
    if (!find_column_product(g, &l->op) || is_dense(&op->a) || op->a.structure != GENERAL ||
        narrow_band_width(&op->a))
        return false;
    l->dots = !has_contiguous_columns(&op->a);
    if (l->dots && (op->a.col_stride != 1 || op->a.col_growth)) return false;
    l->kernel = l->dots ? &gemv_t_structured : &gemv_n_structured;
    int64_t columns = GEMV_WARPS * GEMV_COLS(element_size(op->compute));
    l->outputs = l->dots ? columns : GEMV_TILE;
    l->turn = l->dots ? GEMV_TILE : columns;
    l->span = smaller(op->a.cols, l->outputs + op->a.below + op->a.above);
    l->turn_cost =
        entries_cost(op->compute, l->outputs * l->turn, l->dots ? GEMV_WARPS * l->turn : l->turn);

    int64_t wanted = divide_up((int64_t)WAVES_WANTED * planner->gpu->sms * l->kernel->blocks_per_sm,
                               divide_up(op->c.rows, l->outputs) * op->batch);
    int64_t splits =
        splits_that_fit(planner, op, smaller(wanted, l->span / (fewest_turns[variant] * l->turn)));
    int64_t most_turns = smaller(repeats_per_item(planner->gpu, l->turn_cost), LONGEST_CHAIN / 4);
    int64_t k_size = smaller(divide_up(l->span, splits * l->turn), most_turns) * l->turn;
    l->how = (split_k){smaller(splits, divide_up(l->span, k_size)), k_size, l->turn, GENERAL};
    return true;
}

static void offer_gemv(chooser *chooser, const planner *planner, const gemm *g) {
    gemv_layout l;
    int64_t usual_splits = 0;
    for (int variant = 0; variant < (int)COUNT_OF(fewest_turns); variant++) {
        if (!lay_out(planner, g, variant, &l)) return;
        if (l.how.splits == usual_splits) continue;
        if (variant == 0) usual_splits = l.how.splits;
        double k = (double)divide_up(l.span, l.how.splits),
               blocks = (double)(divide_up(l.op.c.rows, l.outputs) * l.how.splits * l.op.batch);
        counts c =
            stream_counts(planner->gpu, CLASS_GEMV, l.kernel, &l.op, blocks,
                          k * (double)smaller(l.outputs, l.op.c.rows), ceil(k / (double)l.turn));
        l.op.a.cols = l.span;
        offer_grouped_splits(chooser, planner, &l.op, l.how, (split_group){l.outputs, GEMV_THREADS},
                             &c, variant);
    }
}

static void plan_gemv(planner *planner, const gemm *g, int variant) {
    gemv_layout l;
    if (!lay_out(planner, g, variant, &l)) return;
    const product_op *op = &l.op;
    int64_t k = op->a.cols;
    gemv_params p = {.sum = {.op = *op, .splits = l.how.splits, .k_size = l.how.most_k},
                     .blocks = divide_up(op->c.rows, l.outputs)};
    int64_t covered = p.sum.splits * p.sum.k_size, range = covered >= l.span ? k : covered;
    for (int64_t first = 0; first < k && !planner->stopped; first += range) {
        p.sum.op = k_range(op, first, range);
        p.stored = l.dots ? transposed(p.sum.op.a) : p.sum.op.a;
        emit_gemv(planner, l.kernel, &p, l.outputs, p.blocks * p.sum.splits,
                  repeated(l.turn_cost, p.sum.k_size / l.turn));
    }
}

static void plan_part(planner *planner, product_op part) {
    plan_gemm(planner, &(gemm){.op = part, .is_part = true});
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

static bool find_symmetric(const gemm *g, gemv_params *p) {
    const matrix *a = &p->sum.op.a;
    if (!find_column_product(g, &p->sum.op) || a->structure == GENERAL || narrow_band_width(a))
        return false;
    p->stored = has_contiguous_columns(a) ? *a : mirror_image(*a, a->structure);
    return has_contiguous_columns(&p->stored) && a->rows == a->cols && a->first_row == a->first_col;
}

static const struct {
    const kernel *kernel;
    kernel_class class;
    int64_t tile;
} symv_variants[] = {{&symv, CLASS_SYMV, GEMV_TILE},
                     {&symv_small, CLASS_SYMV_SMALL, SMALL_SYMV_TILE}};

static void offer_symv(chooser *chooser, const planner *planner, const gemm *g) {
    gemv_params p;
    if (!find_symmetric(g, &p)) return;
    const product_op *op = &p.sum.op;
    int64_t sides = op->a.below + op->a.above;
    size_t turn_entries = GEMV_WARPS * GEMV_COLS(element_size(op->compute)) * GEMV_TILE;
    for (int variant = 0; variant < (int)COUNT_OF(symv_variants); variant++) {
        const kernel *kernel = symv_variants[variant].kernel;
        int64_t tile = symv_variants[variant].tile;
        double order = (double)divide_up(op->c.rows, tile), entries = (double)(tile * tile);
        double tiles = order * fmin((order + 1) / 2, (double)sides / (double)tile + 1);
        double blocks = tiles * (double)op->batch;
        split_k how = whole_sum(op);
        how.splits = splits_that_fit(planner, op, (int64_t)fmin(order, 2 * tiles / order + 1));
        counts c = stream_counts(planner->gpu, symv_variants[variant].class, kernel, op, blocks,
                                 entries, entries / (double)turn_entries);
        offer_grouped_splits(chooser, planner, op, how, (split_group){tile, GEMV_THREADS}, &c,
                             variant);
        /* Smaller tiles gain little on a full GPU, and `direct` reads a band as quickly. */
        if (blocks > planner->gpu->sms * kernel->blocks_per_sm || sides < op->c.rows - 1) break;
    }
}

static void plan_symv(planner *planner, const gemm *g, int variant) {
    enum { MOST_SPLITS = 1024 };
    gemv_params p = {0};
    if (!find_symmetric(g, &p)) return;
    const product_op *op = &p.sum.op;
    int64_t tile = symv_variants[variant].tile;
    tile_grid grid = stored_tiles(&p.stored, tile, tile);
    p.sum.splits = p.blocks = grid.order;
    int64_t band_tiles = divide_up(op->a.below + op->a.above, tile);
    if (2 * band_tiles + 1 < p.sum.splits) {
        p.band_tiles = band_tiles;
        p.sum.splits = 2 * band_tiles + 1;
        grid = (tile_grid){band_tiles + 1, grid.order + band_tiles, 0, ALL_TILES};
    }
    if (splits_that_fit(planner, op, MOST_SPLITS) < p.sum.splits) {
        plan_symmetric_halves(planner, op);
        return;
    }
    p.schedule = tile_schedule_of(grid, grid.rows, 1);
    emit_gemv(planner, symv_variants[variant].kernel, &p, tile, grid.rows * grid.cols,
              entries_cost(op->compute, tile * tile, (GEMV_WARPS + 3) * tile));
}

const gemm_family gemv_family = {"gemv", offer_gemv, plan_gemv, .fuses = false};
const gemm_family symv_family = {"symv", offer_symv, plan_symv, .fuses = false};
