/* Plans for kernels/gemm/large/mma_sync/. */
#include "cuda/plan/gemm/large/mma_sync.h"

#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/last_split.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/gemm/common/triangular_operand.h"
#include "gemm/large/mma_sync/mma_sync.h"

typedef struct {
    kernel kernel;
    int rows, cols, k_bytes, stages, warps_down, warps_across, slices;
} mma_tile;

typedef struct {
    const mma_tile *tiles;
    int count;
} mma_menu;

#define SLICED_TILE(module, rows, cols, k_bytes, stages, down, across, blocks, slices)        \
    {{#module, #module "_" #rows "x" #cols "x" #k_bytes, (down) * (across) * (slices) * WARP, \
      blocks},                                                                                \
     rows,                                                                                    \
     cols,                                                                                    \
     k_bytes,                                                                                 \
     stages,                                                                                  \
     down,                                                                                    \
     across,                                                                                  \
     slices},
#define TILE(...) SLICED_TILE(__VA_ARGS__, 1)
static const mma_tile sm80_tiles[] = {MMA_SM80_TILES(TILE)}, fp8_tiles[] = {MMA_FP8_TILES(TILE)},
                      sm75_tiles[] = {MMA_SM75_TILES(TILE)}, sm70_tiles[] = {MMA_SM70_TILES(TILE)},
                      f64_tiles[] = {MMA_F64_TILES(SLICED_TILE)},
                      unaligned_tiles[] = {MMA_F64_UNALIGNED_TILES(SLICED_TILE)},
                      c64_tiles[] = {MMA_C64_TILES(SLICED_TILE)};
#undef SLICED_TILE
#undef TILE
#define MENU(tiles) ((mma_menu){tiles, COUNT_OF(tiles)})

typedef union {
    struct {
        unsigned tile : 4, is_swapped : 1, more_splits : 10;
    };
    int bits;
} mma_variant;

typedef struct {
    const gemm *g;
    bool is_double, has_unaligned_doubles;
    tensor_kind kind;
    arithmetic_unit unit;
    mma_menu menu;
    mma_variant variant;
    tile_flags only;
    arrivals counted;
    double passes;         /* of a result through the epilogue */
    int64_t fewest_chains; /* that a sum is cut into, by splits, slices and rounds */
    bool d_has_runs;       /* that a swapped tile can write directly */
} mma_plan;

static bool makes_whole_chunks(const matrix *lines) {
    matrix runs = runs_of(lines);
    return alignment_of(&runs) >= 16 && (!is_k_major(lines) || lines->cols % 2 == 0);
}

/* A small C's long sums are cheap to cut, and err less in several chains. cuBLAS cuts them to fill
 * the GPU, so programs have come to expect that accuracy. */
static int64_t fewest_double_chains(const gpu *gpu, const gemm *g) {
    enum { MOST_CHAINS = 8, ENTRIES_OF_SM = 192 * 256 };
    const product_op *op = &g->op;
    if (!is_dense(&op->c) || triangle_of(g).place) return 1;
    double entries = (double)op->c.rows * (double)op->c.cols * (double)op->batch;
    int64_t affordable = (int64_t)fmin(sqrt(gpu->sms / entries * ENTRIES_OF_SM), MOST_CHAINS);
    return clamp(affordable, 1, larger(divide_up(op->a.cols, SHORT_DOUBLE_CHAIN), 1));
}

static bool describe(const gpu *gpu, const gemm *g, mma_plan *plan) {
    const product_op *op = &g->op;
    *plan = (mma_plan){.g = g, .is_double = unit_for(op->compute) == UNIT_FP64};
    if (plan->is_double ? !has_plain_inputs(op) : !find_tensor_kind(g, &plan->kind) || !can_fuse(g))
        return false;
    plan->unit = plan->is_double ? UNIT_MMA_F64 : mma_unit_for(plan->kind);
    plan->menu = op->compute == F64            ? MENU(f64_tiles)
                 : op->compute == C64          ? MENU(c64_tiles)
                 : plan->unit == UNIT_MMA_FP8  ? MENU(fp8_tiles)
                 : gpu->instructions >= AMPERE ? MENU(sm80_tiles)
                 : gpu->instructions >= TURING ? MENU(sm75_tiles)
                                               : MENU(sm70_tiles);
    plan->fewest_chains = plan->is_double ? fewest_double_chains(gpu, g) : 1;
    plan->has_unaligned_doubles = op->compute == F64 && !makes_whole_chunks(&op->a);
    bool reads_mn_major = element_size(op->a.type) > 1 && gpu->instructions >= TURING;
    return has_unit(gpu, plan->unit) && has_runs(&op->a) && has_runs(&op->b) &&
           !(g->fused && has_block_scales(g->fused)) &&
           (reads_mn_major || (op->a.col_stride == 1 && op->b.row_stride == 1));
}

static bool is_same_matrix(const dense_matrix *x, const dense_matrix *y) {
    return x->address == y->address && x->offset == y->offset && x->type == y->type &&
           x->row_stride == y->row_stride && x->col_stride == y->col_stride &&
           x->batch_stride == y->batch_stride && x->indirect == y->indirect;
}

static bool has_plain_runs(const mma_plan *plan, const epilogue_params *e) {
    enum { RUN = 4 };
    const dense_matrix *d = &e->with[EPILOGUE_D];
    int64_t places = ((int64_t)(uintptr_t)d->address + d->offset) | d->col_stride | d->batch_stride;
    const dense_matrix *c = &e->with[EPILOGUE_C];
    bool updates_halves = e->present == (1 << EPILOGUE_C | 1 << EPILOGUE_D) && !e->amax &&
                          element_size(d->type) == 2 && e->alpha != 0 && e->beta != 0 &&
                          is_same_matrix(c, d);
    return ((e->present == 1 << EPILOGUE_D && e->is_simple) || updates_halves) &&
           e->activation == NO_ACTIVATION && e->is_integer == (plan->kind == KIND_I8) &&
           d->row_stride == element_size(d->type) && e->rows % RUN == 0 &&
           places % MMA_RUN_BYTES == 0;
}

static const mma_tile *tile_of(const mma_plan *plan) {
    bool stands_in = plan->has_unaligned_doubles && plan->variant.tile < COUNT_OF(unaligned_tiles);
    return &(stands_in ? unaligned_tiles : plan->menu.tiles)[plan->variant.tile];
}
static int shared_bytes_of(const mma_tile *t) {
    return t->stages * (t->rows + t->cols) * t->k_bytes;
}

/* Splits and rounds make the chains that the tile's slices do not. */
static int64_t fewest_parts(const mma_plan *plan) {
    return divide_up(plan->fewest_chains, tile_of(plan)->slices);
}

static int sums_in(const mma_plan *plan) { return plan->g->one_pass == ADDS_MIRROR_IMAGE ? 2 : 1; }

static tile_grid grid_of(const mma_plan *plan) {
    matrix c = plan->variant.is_swapped ? transposed(plan->g->op.c) : plan->g->op.c;
    return stored_tiles(&c, tile_of(plan)->rows, tile_of(plan)->cols);
}

/* An operand that is not aligned to a word is read an element at a time. */
static item_cost tile_cost(const mma_plan *plan, const mma_tile *t, int64_t stages) {
    const product_op *op = &plan->g->op;
    stages *= sums_in(plan);
    int64_t size = element_size(op->a.type), k = stages * t->k_bytes / size;
    int64_t rows = plan->variant.is_swapped ? t->cols : t->rows, cols = t->rows + t->cols - rows;
    double entries = t->rows * t->cols,
           elements_each = (double)((t->rows + t->cols) * k) / t->kernel.threads;
    return (item_cost){.flops = entries * (double)k * multiply_add_flops(op->compute),
                       .unit = plan->unit,
                       .bytes = block_bytes(&op->a, rows, k) + block_bytes(&op->b, k, cols) +
                                3 * entries * fmax(SECTOR_BYTES / 2.0, bytes_per_load(&op->c)),
                       .waits =
                           (double)(stages + t->stages + 8) + (size < 4 ? elements_each / 16 : 0),
                       .conversions = plan->is_double ? entries * conversions_per_result(op) : 0};
}

/* An invariant sum has one length for every tile and shape, which the slowest GPU can afford. */
static split_k split_of(const gpu *gpu, const mma_plan *plan) {
    enum { LONGEST_DOUBLE_CHAIN = 32768, INVARIANT_BYTES = 16 * KIB };
    const mma_tile *t = tile_of(plan);
    int64_t size = element_size(plan->g->op.a.type), unit = t->k_bytes / size;
    if (plan->g->op.is_invariant) return (split_k){1, INVARIANT_BYTES / size, 256, GENERAL};
    int64_t stages = most_stages(gpu, tile_cost(plan, t, 0), tile_cost(plan, t, 1));
    int64_t most_k =
        smaller(stages * unit, plan->is_double ? LONGEST_DOUBLE_CHAIN : LONGEST_TENSOR_CHAIN);
    int64_t parts = fewest_parts(plan);
    if (parts > 1) most_k = smaller(most_k, round_up(divide_up(plan->g->op.a.cols, parts), unit));
    return (split_k){1 + plan->variant.more_splits, most_k, unit, GENERAL};
}

/* How many copies take the place of one of 16 bytes. */
static double copies_per_chunk(const matrix *lines) {
    matrix runs = runs_of(lines);
    int64_t alignment = alignment_of(&runs), size = element_size(lines->type);
    return alignment >= 16 ? 1 : 16.0 / (double)(alignment >= 4 ? larger(4, size) : size);
}

/* Of the tiles that are launched. Where they are few, one more can start another wave. */
static double stored_share(const mma_plan *plan, tile_grid grid) {
    enum { MOST_COUNTED_ROWS = 64 };
    if (is_dense(&plan->g->op.c) || grid.set != ALL_TILES) return 1;
    if (grid.rows > MOST_COUNTED_ROWS) return 0.5 + 0.5 / (double)smaller(grid.rows, grid.cols);
    matrix c = plan->variant.is_swapped ? transposed(plan->g->op.c) : plan->g->op.c;
    const mma_tile *t = tile_of(plan);
    int64_t diagonal = c.first_row - c.first_col, stored = 0;
    for (int64_t row = 0; row < c.rows; row += t->rows) {
        int64_t first = larger(diagonal + row - c.below, 0);
        int64_t end = smaller(diagonal + smaller(row + t->rows, c.rows) + c.above, c.cols);
        if (first < end) stored += divide_up(end, t->cols) - first / t->cols;
    }
    return (double)larger(stored, 1) / (double)(grid.rows * grid.cols);
}

static triangular_operand triangle_in(const mma_plan *plan, split_k how) {
    return plan->is_double ? triangle_to_skip(plan->g, how, false)
                           : (triangular_operand){.place = NO_TRIANGLE};
}

static counts counts_of(const gpu *gpu, const mma_plan *plan, split_k how, bool writes_runs) {
    const product_op *op = &plan->g->op;
    const mma_tile *t = tile_of(plan);
    operand_pair x = operands_of(plan->g, op, plan->variant.is_swapped);
    tile_grid grid = grid_of(plan);
    int64_t size = element_size(op->a.type),
            resident = resident_blocks(gpu, t->kernel.blocks_per_sm, shared_bytes_of(t));
    double rounds = (double)rounds_of(op, how), length = (double)split_length(op, how);
    double launched = (double)(grid.rows * grid.cols * op->batch * how.splits);
    double blocks = round(stored_share(plan, grid) * launched);
    /* The blocks that a triangle skips fall unevenly on the SMs of a wave, but start no new wave.
     */
    double slots = (double)(gpu->sms * resident);
    blocks = fmin(launched, fmin(blocks + slots / 2, slots * ceil(blocks / slots)));
    sm_share own = share_of(gpu, blocks, resident);
    double stages = sums_in(plan) * rounds * ceil(length * (double)size / t->k_bytes),
           entries = t->rows * t->cols;
    double share = mean_share_of_k(triangle_in(plan, how), grid, t->rows, t->cols, op->a.cols);
    double own_stages = (own.waves > 1 ? whole_sums(own.blocks, own.waves, share)
                                       : whole_sums_in_one_wave(blocks / gpu->sms, share)) *
                        stages,
           serial_stages = whole_sums(own.waves, own.waves, share) * stages,
           all_stages = share * blocks * stages;
    double warps = t->warps_down * t->warps_across * t->slices,
           terms = entries * t->k_bytes / (double)size * real_terms(op);
    double read = (t->rows * t->warps_across + t->cols * t->warps_down) * t->k_bytes;
    double loaded = 0, copies = 0, stalls = 0, requests = 0, skewed = 0, hottest = 0, straddled = 0;
    for (int side = 0; side < 2; side++) {
        double lines = side ? t->cols : t->rows, each = copies_per_chunk(&x.lines[side]);
        double present = fmin(lines, (double)x.lines[side].rows);
        loaded += present * t->k_bytes;
        matrix runs = runs_of(&x.lines[side]);
        int64_t run = is_k_major(&x.lines[side]) ? t->k_bytes : (int64_t)present * size;
        double of_side = present * t->k_bytes / (double)run *
                         lines_per_run(run, alignment_of(&runs) | (int64_t)lines * size);
        requests += of_side;
        /* Memory delivers whole lines, whose rest another block may want too late. */
        if (run < runs.rows * size)
            straddled += bytes_in(&runs, is_batch(&runs, op->batch) ? op->batch : 1) *
                         (of_side * LINE_BYTES / (present * t->k_bytes) - 1);
        hottest = fmax(hottest, of_side / slices_holding(&x.lines[side], op->batch));
        skewed += alignment_of(&runs) < SECTOR_BYTES ? present * t->k_bytes / LINE_BYTES : 0;
        copies += lines * t->k_bytes / (16 * WARP) * (each > 1 ? 1 + each : 1);
        stalls += each > 4 ? lines * t->k_bytes / 16 * each / t->kernel.threads / 4 : 0;
    }
    bool by_words = plan->unit == UNIT_MMA_TF32 || plan->is_double;
    double instructions = 6 * copies + read / (by_words ? 128 : 512) + 30 * warps;
    double multiplies = terms / (plan->is_double ? 512 : 4096.0 / (double)size),
           results = rounds * entries * (writes_runs ? 1 : plan->passes + 2 * (t->slices - 1));
    /* Ordinary additions carry FP8's sums, and Hopper also widens its operands. */
    if (plan->unit == UNIT_MMA_FP8)
        instructions += multiplies * (gpu->capability == HOPPER ? 16 : 4);
    /* With one warp to a scheduler, nothing fills the tensor cores' gaps. */
    double together = fmin(own.blocks, (double)resident) * warps;
    return (counts){
        plan->is_double ? CLASS_MMA_DOUBLE : CLASS_MMA, plan->unit,
        .of = {[TENSOR_OPERATIONS] = own_stages * terms * fmax(1, 4 / together),
               [MEAN_OPERATIONS] = all_stages / gpu->sms * terms,
               [INSTRUCTIONS] = own_stages * instructions,
               [SHARED_BYTES] = own_stages * (read + loaded),
               [LOADED_BYTES] = own_stages * loaded,
               [L2_BYTES] = all_stages * loaded,
               [READ_BYTES] =
                   sums_in(plan) *
                   tiled_read_bytes(gpu, op, entries * (double)(resident * gpu->sms), how.splits),
               [APART_BYTES] = straddled,
               [REQUESTS] = own_stages * requests,
               [SKEWED_REQUESTS] = own_stages * skewed,
               [SLICE_REQUESTS] = all_stages * hottest,
               [TORN_BYTES] =
                   rounds * torn_bytes(op->c.rows, (double)op->c.cols * (double)op->batch,
                                       element_size(op->c.type),
                                       plan->variant.is_swapped ? t->cols : t->rows),
               [SERIAL_INSTRUCTIONS] = serial_stages * (instructions + 3 * multiplies) / warps,
               [ROUND_TRIPS] = serial_stages * (1.0 / (t->stages - 1) + stalls),
               [RESULTS] = own.blocks * results,
               [LAST_RESULTS] = own.waves * results * 4 / warps,
               [LONE_RESULTS] = resident == 1 ? own.blocks * results : 0,
               [STORE_REQUESTS] = own.blocks * rounds * entries /
                                  (writes_runs                ? 16
                                   : plan->variant.is_swapped ? 4
                                                              : 8) *
                                  (alignment_of(&op->c) < SECTOR_BYTES ? 2 : 1),
               [WARPS] = own.blocks * rounds * warps,
               [WAVES] = own.waves * rounds}};
}

static bool may_add_its_splits(const mma_plan *plan) {
    const mma_tile *t = tile_of(plan);
    const matrix *c = &plan->g->op.c;
    return plan->is_double && t->rows * t->cols <= MMA_SMALL_TILE &&
           plan->variant.more_splits > 0 && c->rows <= t->rows && c->cols <= t->cols;
}

static split_group group_of(const mma_plan *plan) {
    return (split_group){plan->g->op.c.rows * plan->g->op.c.cols, tile_of(plan)->kernel.threads};
}

static void offer_variant(chooser *chooser, const planner *planner, const mma_plan *plan) {
    const mma_tile *t = tile_of(plan);
    const fused_op *fused = plan->g->fused;
    split_k how = split_of(planner->gpu, plan);
    bool has_runs = needs_partials(plan->g, how) ? !plan->is_double && plan->g->op.c.rows % 4 == 0
                                                 : plan->d_has_runs;
    /* A square tile gains nothing else by a swap, unless its operands' formats demand one. */
    if (t->rows == t->cols && (!fused || fused->a_format == fused->b_format) &&
        plan->variant.is_swapped != has_runs)
        return;
    counts c = counts_of(planner->gpu, plan, how, has_runs && plan->variant.is_swapped);
    if (may_add_its_splits(plan)) {
        offer_grouped_splits(chooser, planner, &plan->g->op, how, group_of(plan), &c,
                             plan->variant.bits);
        return;
    }
    if (!add_split_k(chooser, planner, plan->g, how, &c)) return;
    /* An SM's blocks share its tensor cores, so it is the SMs that a wave must fill. */
    int64_t at_once = planner->gpu->sms;
    if (how.splits == 1 && !triangle_in(plan, how).place)
        add_waves(chooser, plan->variant.is_swapped ? (wave_shape){t->cols, t->rows, at_once}
                                                    : (wave_shape){t->rows, t->cols, at_once});
    offer(chooser, plan->variant.bits);
}

/* Splits give each SM a block, or all that it holds; and a few can even out a last wave. */
static void offer_splits(chooser *chooser, const planner *planner, mma_plan plan) {
    enum { FEWEST_STAGES = 4, MOST_SPLITS = 1024 };
    const gpu *gpu = planner->gpu;
    const product_op *op = &plan.g->op;
    const mma_tile *t = tile_of(&plan);
    tile_grid grid = grid_of(&plan);
    double tiles = (double)grid.rows * (double)grid.cols * (double)op->batch;
    if (tiles >= MOST_ITEMS) {
        ask_for_cut(chooser, cut_of_output(plan.g));
        return;
    }
    double least_s = least_share_of_terms(plan.g) * stored_share(&plan, grid) * tiles / gpu->sms *
                     t->rows * t->cols * (double)op->a.cols * multiply_add_flops(op->compute) /
                     sm_flops_per_s(gpu, plan.unit);
    if (shared_bytes_of(t) > gpu->shared_per_block || is_hopeless(chooser, least_s)) return;
    offer_variant(chooser, planner, &plan);
    int64_t slots = gpu->sms * resident_blocks(gpu, t->kernel.blocks_per_sm, shared_bytes_of(t)),
            offered = 1;
    int64_t most =
        smaller(op->a.cols * element_size(op->a.type) / t->k_bytes / FEWEST_STAGES, MOST_SPLITS);
    const double wanted[] = {gpu->sms / tiles, (double)slots / tiles, 2.0 * (double)slots / tiles,
                             3.0 * (double)slots / tiles};
    for (size_t i = 0; i < COUNT_OF(wanted) && !op->is_invariant; i++) {
        int64_t splits = splits_that_fit(
            planner, op, smaller(larger((int64_t)wanted[i], fewest_parts(&plan)), most));
        if (splits <= offered) continue;
        plan.variant.more_splits = (unsigned)(offered = splits) - 1;
        offer_variant(chooser, planner, &plan);
    }
}

static void offer_tiles(chooser *chooser, const planner *planner, const gemm *g, bool is_double) {
    mma_plan plan;
    /* The two kinds of tensor core need not round alike. */
    if (!describe(planner->gpu, g, &plan) || plan.is_double != is_double ||
        (g->op.is_invariant && !is_double && has_unit(planner->gpu, UNIT_WGMMA)))
        return;
    plan.passes = (double)element_size(g->op.compute) / 2 * (1 + results_read(g));
    if (!is_double) {
        epilogue_params e;
        describe_epilogue(&e, g, NULL);
        plan.passes = 2 + epilogue_passes(&e, false);
        plan.d_has_runs = has_plain_runs(&plan, &e);
    }
    for (int tile = 0; tile < plan.menu.count; tile++)
        for (int is_swapped = 0; is_swapped < 2 - is_double; is_swapped++) {
            operand_pair x = operands_of(g, &g->op, is_swapped);
            /* Slices change the order of a sum. */
            if ((x.is_e5m2[0] && !x.is_e5m2[1]) ||
                (plan.menu.tiles[tile].slices > 1 ? g->op.is_invariant : g->one_pass != 0))
                continue;
            plan.variant = (mma_variant){.bits = 0};
            plan.variant.tile = (unsigned)tile;
            plan.variant.is_swapped = (unsigned)is_swapped;
            offer_splits(chooser, planner, plan);
        }
}

/* The loader judges alignment by the stride between runs, even where there is only one. */
static mma_operand operand_of(const matrix *lines) {
    mma_operand x = {dense_matrix_of(lines), lines->rows, is_k_major(lines)};
    *(x.k_major ? &x.matrix.row_stride : &x.matrix.col_stride) =
        runs_of(lines).col_stride * element_size(lines->type);
    return x;
}

static void emit_mma(planner *planner, const split_product *sum, const void *layout) {
    const mma_plan *plan = layout;
    const mma_tile *t = tile_of(plan);
    const product_op *op = &sum->op;
    operand_pair x = operands_of(plan->g, op, plan->variant.is_swapped);
    tile_grid grid = grid_of(plan);
    wave_shape wave = {t->rows, t->cols, (int64_t)planner->gpu->sms * t->kernel.blocks_per_sm};
    mma_inputs inputs = {raster_of(grid, wave, sum->splits), operand_of(&x.lines[0]),
                         operand_of(&x.lines[1]), op->a.cols, (int)sum->k_size};
    step launch = {
        .kernel = &t->kernel,
        .type = plan->is_double ? op->compute : F32,
        .items = grid.rows * grid.cols * sum->splits * op->batch,
        .cost = tile_cost(plan, t, divide_up(sum->k_size * element_size(op->a.type), t->k_bytes)),
        .shared_bytes = shared_bytes_of(t)};
    spread_evenly(planner->gpu, &launch);
    if (plan->is_double) {
        triangular_operand triangle = triangle_in(plan, split_of(planner->gpu, plan));
        if (triangle.place) {
            inputs.schedule = longest_first(triangle, grid);
            /* An early start would give an SM neighbours, which are all long or all short. */
            launch.is_dependent_launch = false;
            launch.needs_even_spread = true;
        }
        launch.params = &(mma_double_params){
            inputs, *sum, plan->only, triangle, sums_in(plan) > 1, plan->counted};
        emit(planner, &launch);
        return;
    }
    mma_params p = {inputs, plan->kind, x.is_e5m2[0] + x.is_e5m2[1],
                    .is_swapped = plan->variant.is_swapped};
    describe_epilogue(&p.epilogue, plan->g, sum);
    p.writes_runs = p.is_swapped && has_plain_runs(plan, &p.epilogue);
    launch.params = &p;
    launch.label = kind_name(plan->kind);
    emit(planner, &launch);
}

static void plan_mma(planner *planner, const gemm *g, int variant) {
    mma_plan plan;
    describe(planner->gpu, g, &plan);
    plan.variant.bits = variant;
    split_k how = split_of(planner->gpu, &plan);
    if (may_add_its_splits(&plan))
        plan_grouped_splits(planner, &g->op, how, group_of(&plan), emit_mma, &plan, &plan.counted);
    else
        plan_split_k(planner, g, how, emit_mma, &plan);
}

bool suits_double_mma(const gpu *gpu, const gemm *g) {
    mma_plan plan;
    return describe(gpu, g, &plan) && plan.is_double;
}

/* The menu's largest tile that fits. */
void plan_flagged_double_mma(planner *planner, const gemm *g, tile_flags flags) {
    mma_plan plan;
    describe(planner->gpu, g, &plan);
    plan.only = flags;
    plan.fewest_chains = 1;
    while (shared_bytes_of(tile_of(&plan)) > planner->gpu->shared_per_block) plan.variant.tile++;
    plan_split_k(planner, g, split_of(planner->gpu, &plan), emit_mma, &plan);
}

static void offer_narrow(chooser *chooser, const planner *planner, const gemm *g) {
    offer_tiles(chooser, planner, g, false);
}
static void offer_double(chooser *chooser, const planner *planner, const gemm *g) {
    if (!g->one_pass || g->op.compute == F64) offer_tiles(chooser, planner, g, true);
}

const gemm_family mma_family = {"mma", offer_narrow, plan_mma, .fuses = true, .is_invariant = true};
const gemm_family mma_double_family = {"mma_double", offer_double, plan_mma, .is_invariant = true,
                                       .one_pass_kinds = ADDS_MIRROR_IMAGE};
