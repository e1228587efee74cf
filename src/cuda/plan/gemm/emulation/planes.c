/* Plans for kernels/gemm/emulation/fp32/. Each round of a sum packs its planes, multiplies them,
 * and ends with native arithmetic for any tiles that are out of range. */
#include "gemm/emulation/fp32/planes.h"

#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/triangular_operand.h"
#include "cuda/plan/gemm/emulation/emulation.h"
#include "cuda/plan/gemm/large/simt.h"
#include "cuda/plan/gemm/large/wgmma/pipeline.h"

PACK_KERNELS(DECLARE_KERNEL)
PLANES_WGMMA_KERNELS(DECLARE_KERNEL)
PLANES_MMA_KERNELS(DECLARE_KERNEL)

/* Under this k, plain FP32's own error is no larger than FP16x3's. */
enum { SHORTEST_K_FOR_HALVES = 128, ARRAYS = 12 };

typedef union {
    struct {
        unsigned shares_a : 1, shares_b : 1, more_layers : 3, more_splits : 8;
    };
    int bits;
} planes_variant;

typedef struct {
    const gemm *g;
    planes_variant variant;
    bool on_wgmma, allows_halves;
    bool has_epilogue; /* a complex C is then a real matrix with twice the rows, and is swapped */
    bool is_swapped, packs_once;
    int64_t reals, lines[2];
    triangular_operand triangle;
} planes_plan;

static planes_plan describe(const planner *planner, const gemm *g) {
    const product_op *op = &g->op;
    bool is_real = op->compute == F32;
    bool has_real_scalars = !op->alpha.address && !op->beta.address && op->alpha.value.im == 0 &&
                            op->beta.value.im == 0;
    bool on_wgmma = has_unit(planner->gpu, UNIT_WGMMA);
    /* BLAS's own update is quicker than the epilogue's runs, where TMA cannot bring C. */
    bool updates_ragged_c = on_wgmma && !g->fused && op->c.type == op->compute &&
                            !known_to_be(op->beta, 0) && !suits_tma_stores(&op->c, op->batch);
    planes_plan plan = {g,
                        .on_wgmma = on_wgmma,
                        .allows_halves = planner->emulation.allows_fp16x3,
                        .has_epilogue = is_dense(&op->c) && !updates_ragged_c &&
                                        (is_real || (has_real_scalars && op->c.row_stride == 1)),
                        .packs_once = is_real && b_mirrors_a(op),
                        .reals = is_real ? 1 : 2};
    plan.is_swapped = plan.has_epilogue && !is_real;
    plan.lines[0] = plan.is_swapped ? op->c.cols : op->c.rows;
    plan.lines[1] = (plan.is_swapped ? op->c.rows : op->c.cols) * plan.reals;
    return plan;
}

static bool has_halves(const planes_plan *plan, int64_t split_k) {
    return plan->allows_halves && split_k * plan->reals >= SHORTEST_K_FOR_HALVES;
}
static int64_t slots_of(const planes_plan *plan) { return plan->on_wgmma ? 3 : 4; }

static double packed_lines(const planes_plan *plan) {
    return (double)(round_up(plan->lines[0], GROUP_LINES) +
                    (plan->packs_once ? 0 : round_up(plan->lines[1], GROUP_LINES)));
}

/* The longest split that the scratch holds. Each line also has its factor and counts, and its runs
 * are padded to cache lines. */
static int64_t k_that_fits(const planner *planner, const planes_plan *plan, split_k how) {
    enum { LINE_EXTRAS = 2 * LINE_BYTES + 8 };
    const gemm *g = plan->g;
    double sums = (double)g->op.batch * (double)how.splits;
    double flags = (double)divide_up(plan->lines[0], PLANES_TILE) *
                   (double)divide_up(plan->lines[1], PLANES_TILE);
    double room = (double)(scratch_left(planner->scratch) - partials_bytes(g, how) -
                           (ARRAYS + 1L) * SCRATCH_ALIGNMENT) /
                      sums -
                  flags - 4 * KIB;
    double bytes_per_k = (double)((4L * plan->allows_halves + 2 * slots_of(plan)) * plan->reals);
    return (int64_t)fmax(
        0, fmin((room / packed_lines(plan) - LINE_EXTRAS) / bytes_per_k, LONGEST_CHAIN));
}

static split_k split_of(const planner *planner, const planes_plan *plan) {
    const gemm *g = plan->g;
    int64_t most =
        smaller(flagged_tiles_k(planner->gpu, g), (1 << PLANES_MOST_K_LOG2) / plan->reals);
    split_k how = {1 + plan->variant.more_splits, most, PLANE_K, GENERAL};
    /* A shorter round may call for partials, which leave less room. */
    for (int turn = 0; turn < 2 && how.most_k >= PLANE_K; turn++)
        how.most_k = round_down(smaller(how.most_k, k_that_fits(planner, plan, how)), PLANE_K);
    return how;
}

static triangular_operand triangle_in(const planes_plan *plan, split_k how) {
    return plan->variant.more_layers ? (triangular_operand){.place = NO_TRIANGLE}
                                     : triangle_to_skip(plan->g, how, plan->is_swapped);
}

static pipeline_shape shape_of(const planes_plan *plan) {
    planes_variant v = plan->variant;
    return (pipeline_shape){WGMMA_ROWS,
                            PLANES_TILE,
                            2,
                            1 + v.shares_b,
                            1 + v.shares_a,
                            1 + v.more_layers,
                            .is_swapped = plan->is_swapped};
}

static tile_grid grid_of(const planes_plan *plan) {
    pipeline_shape s = shape_of(plan);
    matrix c = plan->is_swapped ? transposed(plan->g->op.c) : plan->g->op.c;
    return stored_tiles(&c, (int64_t)PLANES_TILE * s.cluster_rows,
                        (int64_t)PLANES_TILE * s.cluster_cols / plan->reals);
}

static matrix planes_matrix(const packed_planes *x, char *address, int64_t length,
                            int64_t pitch_bytes) {
    matrix lines = transposed(column_major(F16, address, length, x->lines, pitch_bytes / 2));
    lines.batch_stride = (int64_t)x->groups * GROUP_LINES * pitch_bytes / 2;
    return lines;
}

/* Takes the scratch for a round. */
static planes_layout lay_out(scratch *scratch, const planes_plan *plan, const product_op *round,
                             int64_t splits, int64_t split_k) {
    enum { SHORTEST_CHUNK = 32, FEW_BLOCKS = 512 };
    int64_t k = split_k * plan->reals, sums = round->batch * splits;
    planes_layout p = {.halves_pitch = round_up(4 * k, LINE_BYTES),
                       .bfloats_pitch = round_up(2 * slots_of(plan) * k, LINE_BYTES),
                       .bfloat_slots = (int)slots_of(plan),
                       .split_k = (int)k,
                       .k = round->a.cols * plan->reals,
                       .splits = fast_divisor_of(splits),
                       .alpha = round->alpha};
    int64_t strips =
        divide_up(plan->lines[0], PLANES_STRIP) + divide_up(plan->lines[1], PLANES_STRIP);
    p.chunk_k = (int)round_up(
        divide_up(k, clamp(FEW_BLOCKS / (strips * sums), divide_up(k, 1024), 256)), SHORTEST_CHUNK);
    p.chunks = (int)divide_up(k, p.chunk_k);
    for (int side = 0; side < 2 - plan->packs_once; side++) {
        packed_planes *x = &p.operands[side];
        x->lines = (int)plan->lines[side];
        x->groups = (int)divide_up(x->lines, GROUP_LINES);
        x->strips = (int)divide_up(x->lines, PLANES_STRIP);
        int64_t lines = sums * x->groups * GROUP_LINES;
        x->bfloats = scratch_take(scratch, lines * p.bfloats_pitch);
        x->exponents =
            scratch_take(scratch, sums * x->strips * p.chunks * (int64_t)sizeof(uint32_t));
        if (!has_halves(plan, split_k)) continue;
        x->halves = scratch_take(scratch, lines * p.halves_pitch);
        x->factors = scratch_take(scratch, lines * (int64_t)sizeof(float));
        x->counts = scratch_take(scratch, sums * x->groups * (int64_t)sizeof(line_counts));
    }
    if (has_halves(plan, split_k)) p.cancels = scratch_take(scratch, sums);
    if (plan->packs_once) p.operands[1] = p.operands[0];
    return p;
}

static pipeline_job job_of(const planes_plan *plan, const planes_layout *p, int64_t sums,
                           bool of_halves) {
    pipeline_job job = {.batch = sums,
                        .splits = 1,
                        .split_k = 2L * p->split_k,
                        .grid = grid_of(plan),
                        .stage_k_unit = 2,
                        .has_helpers = true,
                        .extra_bytes = PLANES_FACTOR_BYTES,
                        .skipping = SKIPS_IN_ONE_STAGE};
    for (int side = 0; side < 2; side++) {
        const packed_planes *x = &p->operands[side];
        job.lines[side] = of_halves
                              ? planes_matrix(x, x->halves, 2L * p->split_k, p->halves_pitch)
                              : planes_matrix(x, x->bfloats, 3L * p->split_k, p->bfloats_pitch);
    }
    return job;
}

/* Returns the matrix that the results go to, in real numbers. */
static matrix describe_results(epilogue_params *e, const planes_plan *plan, split_product round) {
    matrix *d = round.partials.address ? &round.partials : &round.op.c;
    if (plan->reals == 2) {
        *d = (matrix){.address = d->address,
                      .offset = 2 * stored_index(d, d->first_row, d->first_col),
                      .batch_stride = 2 * d->batch_stride,
                      .rows = 2 * d->rows,
                      .cols = d->cols,
                      .row_stride = 1,
                      .col_stride = 2 * d->col_stride,
                      .below = ALL_DIAGONALS,
                      .above = ALL_DIAGONALS,
                      .type = F32,
                      .indirect = d->indirect};
        round.op.c.rows = d->rows;
    }
    describe_epilogue(e, plan->g, &round);
    return *d;
}

static const kernel *packer_of_halves(int64_t k) {
    return k > PACK_HELD_K ? &pack_long_halves : &pack_halves;
}

static void add_packing(chooser *chooser, const gpu *gpu, const planes_plan *plan, split_k how,
                        bool of_halves) {
    const product_op *op = &plan->g->op;
    double rounds = (double)rounds_of(op, how), k = (double)(split_length(op, how) * plan->reals);
    double lines = packed_lines(plan) * (double)(op->batch * how.splits),
           bytes = rounds * lines * k * sizeof(float);
    int resident = packer_of_halves((int64_t)k)->blocks_per_sm;
    double held = k > PACK_HELD_K ? PACK_LONG_HELD_K : PACK_HELD_K;
    sm_share own = share_of(gpu, lines / GROUP_LINES, resident);
    double across =
        (op->a.col_stride != 1) * (double)op->c.rows + (op->b.row_stride != 1) * (double)op->c.cols;
    /* The second sweep comes from memory too, unless L2 holds all that is being packed at once. */
    bool spills = of_halves && k > held &&
                  (double)gpu->sms * resident * GROUP_LINES * k * 8 > (double)gpu->l2_bytes / 2;
    counts c = {
        CLASS_PACK,
        .of = {[INSTRUCTIONS] = bytes / gpu->sms / 4 * (has_plain_inputs(op) ? 1 : 4),
               [READ_BYTES] = input_bytes(op) * (1 + spills * (1 - held / k)),
               [WRITTEN_BYTES] = bytes * (of_halves ? 1 : (double)slots_of(plan) / 2),
               [REQUESTS] = across * (double)(op->a.cols * op->batch * plan->reals) / 4 / gpu->sms,
               [ROUND_TRIPS] = rounds * own.waves * 2 * ceil(k / held),
               [WARPS] = rounds * own.blocks * PACK_THREADS / WARP,
               /* and those that seldom find work */
               [LAUNCHES] = rounds * (2 + of_halves)}};
    add_launch(chooser, &c);
}

static counts mma_counts(const gpu *gpu, const planes_plan *plan, double sums, double k,
                         double products) {
    tile_grid grid = grid_of(plan);
    double stored = is_dense(&plan->g->op.c) || grid.set != ALL_TILES ? 1 : 0.55;
    double blocks = stored * (double)(grid.rows * grid.cols) * sums,
           entries = PLANES_TILE * PLANES_TILE;
    sm_share own = share_of(gpu, blocks, 1);
    double loaded = 2 * PLANES_TILE * k * (products == 3 ? 4 : 8);
    return (counts){
        CLASS_PLANES_MMA, UNIT_MMA_BF16,
        .of = {[TENSOR_OPERATIONS] = own.blocks * entries * k * products,
               [PLAIN_OPERATIONS] = own.blocks * entries * k / PLANE_K * (products == 3 ? 2 : 1),
               [SHARED_BYTES] = own.blocks * 4 * loaded,
               [L2_BYTES] = blocks * loaded,
               [LAST_RESULTS] = own.blocks * entries * 3,
               [WAVES] = own.blocks}};
}

static void offer_variant(chooser *chooser, const planner *planner, const planes_plan *plan) {
    const gemm *g = plan->g;
    const product_op *op = &g->op;
    split_k how = split_of(planner, plan);
    /* Short rounds go over C often, so smaller panels may do better. */
    if (how.splits == 1 && how.most_k < smaller(op->a.cols, LONGEST_CHAIN / 4)) {
        cut_kind cut = cut_of_inputs(g, true, true);
        ask_for_cut(chooser, cut == CUT_K ? cut_of_output(g) : cut);
    }
    if (how.most_k < smaller(round_up(op->a.cols, PLANE_K), 2L * SHORTEST_K_FOR_HALVES)) return;
    int64_t length = split_length(op, how), sums = op->batch * how.splits;
    double rounds = (double)rounds_of(op, how), products = has_halves(plan, length) ? 3 : 6;
    counts c = mma_counts(planner->gpu, plan, (double)sums, rounds * (double)(length * plan->reals),
                          products);
    pipeline_shape s = shape_of(plan);
    int64_t at_once = planner->gpu->sms;
    int rows = PLANES_TILE * s.cluster_rows, cols = PLANES_TILE * s.cluster_cols / (int)plan->reals;
    if (plan->on_wgmma) {
        scratch nowhere = measuring_scratch(0);
        planes_layout p = lay_out(&nowhere, plan, op, how.splits, length);
        pipeline_job job = job_of(plan, &p, sums, products == 3);
        epilogue_params e = {.is_simple = true};
        if (plan->has_epilogue && !needs_partials(g, how)) {
            matrix d = describe_results(&e, plan, unsplit(*op));
            job.route = route_to(&e, &d, sums);
        }
        job.epilogue = plan->has_epilogue ? &e : NULL;
        pipeline_layout l;
        if (!fit_pipeline(planner->gpu, &s, &job, &l)) return;
        c = pipeline_counts(planner->gpu, &s, &job, &l, rounds);
        c.class = CLASS_PLANES_WGMMA;
        bool skips_half = !is_dense(&op->c) && job.grid.set == ALL_TILES && job.grid.rows > 2;
        double tiles = (double)divide_up(l.items, l.clusters);
        double share = mean_share_of_k(triangle_in(plan, how), job.grid, rows, cols, op->a.cols);
        double summed = skips_half ? 0.7 : whole_sums(tiles, tiles, share) / tiles;
        for (int kind = 0; kind <= ROUND_TRIPS; kind++)
            c.of[kind] *= (kind <= MEAN_OPERATIONS ? products / 2
                           : products == 3         ? 1
                                                   : 1.5) *
                          summed;
        at_once = l.clusters;
    }
    c.of[READ_BYTES] = tiled_read_bytes(planner->gpu, op, (double)(at_once * rows * cols),
                                        how.splits * (int64_t)rounds);
    if (!add_split_k(chooser, planner, g, how, &c)) return;
    add_packing(chooser, planner->gpu, plan, how, products == 3);
    add_asymmetry(chooser);
    offer(chooser, plan->variant.bits);
}

static bool suits(const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    const epilogue_op *e = g->fused ? &g->fused->epilogue : NULL;
    bool has_cores =
        has_unit(gpu, UNIT_WGMMA) ||
        (has_unit(gpu, UNIT_MMA_BF16) && gpu->shared_per_block >= PLANES_MMA_SHARED_BYTES);
    /* The native kernel could not write ReLU's mask. */
    return has_cores && planner->emulation.allows_bf16x6 && can_be_emulated(op, F32) &&
           !(e && e->activation == RELU && e->with[EPILOGUE_AUX].address);
}

/* A few splits even out a poor last wave, and their lines are short enough to pack in one sweep. */
static void offer_short_splits(chooser *chooser, const planner *planner, planes_plan plan,
                               double blocks, int64_t offered) {
    enum { MOST_SPLITS = 8, MOST_WAVES = 4, SHORTEST_SPLIT = PACK_HELD_K / 2 };
    const product_op *op = &plan.g->op;
    if (blocks > MOST_WAVES * planner->gpu->sms) return;
    int64_t most = splits_that_fit(planner, op,
                                   smaller(op->a.cols * plan.reals / SHORTEST_SPLIT, MOST_SPLITS));
    for (int64_t splits = offered + 1; splits <= most; splits++) {
        plan.variant.more_splits = (unsigned)splits - 1;
        offer_variant(chooser, planner, &plan);
    }
}

static void offer_planes(chooser *chooser, const planner *planner, const gemm *g) {
    enum { MOST_SPLITS = 256, SHORTEST_LAYER = 128, SHORTEST_SPLIT = 256 };
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    if (!suits(planner, g) ||
        is_hopeless_emulation(chooser, planner, op, UNIT_MMA_BF16, 3 * least_share_of_terms(g)))
        return;
    planes_plan plan = describe(planner, g);
    if (packed_lines(&plan) * (double)op->batch > 1 << 24) {
        ask_for_cut(chooser, cut_of_output(g));
        return;
    }
    for (int shared = 0; shared < (plan.on_wgmma ? 3 : 1); shared++) {
        plan.variant = (planes_variant){.bits = 0};
        plan.variant.shares_a = shared == 1;
        plan.variant.shares_b = shared == 2;
        if (shared && plan.lines[shared == 1] <= PLANES_TILE) continue;
        tile_grid grid = grid_of(&plan);
        double blocks = (double)(grid.rows * grid.cols * op->batch) * (shared ? 2 : 1);
        for (int layers = 1; layers <= (plan.on_wgmma ? 8 / (shared ? 4 : 1) : 1);
             layers += layers < 4 ? 1 : 2) {
            plan.variant.more_layers = (unsigned)layers - 1;
            if (layers == 1 || (blocks * layers <= gpu->sms &&
                                op->a.cols * plan.reals >= (int64_t)SHORTEST_LAYER * layers))
                offer_variant(chooser, planner, &plan);
        }
        int64_t splits = splits_that_fit(
            planner, op,
            smaller((int64_t)fmin(gpu->sms / blocks, MOST_SPLITS), op->a.cols / SHORTEST_SPLIT));
        plan.variant.more_layers = 0;
        plan.variant.more_splits = (unsigned)splits - 1;
        if (splits > 1) offer_variant(chooser, planner, &plan);
        if (!shared) offer_short_splits(chooser, planner, plan, blocks, splits);
    }
}

static void emit_packing(planner *planner, const planes_plan *plan, const product_op *op,
                         const planes_layout *planes) {
    pack_params p = {*planes, .sources = {op->a, transposed(op->b)}};
    if (plan->on_wgmma) p.triangle = plan->triangle;
    const packed_planes *x = planes->operands;
    int64_t sums = op->batch * planes->splits.value;
    double per_value =
        2 * fmax(SECTOR_BYTES / 2.0, fmax(bytes_per_load(&op->a), bytes_per_load(&op->b))) +
        SECTOR_BYTES;
    for (bool of_halves = x[0].halves;; of_halves = false) {
        int64_t counts[2];
        for (int side = 0; side < 2; side++)
            counts[side] =
                sums * (of_halves ? x[side].groups : (int64_t)x[side].strips * planes->chunks);
        double values = of_halves ? GROUP_LINES * planes->split_k : PLANES_STRIP * planes->chunk_k;
        /* Where lines are short, the item that samples both operands reads the most. */
        double sampled = of_halves ? 2.0 * PACK_THREADS * PACK_RUN * SECTOR_BYTES : 0;
        p.samplings = of_halves ? sums : 0;
        p.items_of_a = counts[0];
        emit(planner,
             &(step){.kernel = of_halves ? packer_of_halves(planes->split_k) : &pack_bfloats,
                     .type = op->compute,
                     .params = &p,
                     .items = p.samplings + counts[0] + (plan->packs_once ? 0 : counts[1]),
                     .cost = {.bytes = fmax(values * per_value / 2, sampled) +
                                       8.0 * (double)larger(x[0].groups, x[1].groups),
                              .waits = values / PACK_THREADS / PACK_RUN + 4,
                              .conversions = has_plain_inputs(op) ? 0 : values},
                     .shared_bytes = KIB,
                     .needs_even_spread = true});
        if (!of_halves) return;
    }
}

static void emit_on_wgmma(planner *planner, const planes_plan *plan, const planes_product *product,
                          const matrix *d) {
    pipeline_shape s = shape_of(plan);
    int64_t sums = product->sum.op.batch * product->sum.splits;
    bool of_halves = product->planes.operands[0].halves;
    pipeline_job job = job_of(plan, &product->planes, sums, false),
                 halves = job_of(plan, &product->planes, sums, true);
    job.epilogue = product->has_epilogue ? &product->epilogue : NULL;
    if (product->has_epilogue) job.route = route_to(&product->epilogue, d, sums);
    job.triangle = plan->triangle;
    pipeline_layout l;
    fit_pipeline(planner->gpu, &s, &job, &l);
    item_cost cost = pipeline_cost(&s, &plan->g->op.c, l.pipeline.tile_stages * 3L / 2, 8);
    complete_pipeline(planner, &s, &job, &l, cost);
    planes_wgmma_params p = {.pipeline = l.pipeline,
                             .output = l.output,
                             .product = *product,
                             .triangle = plan->triangle};
    tma_operand maps[6];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        maps[count++] = loaded_operand(&p.bfloats_maps[side], &s, &job, side);
        if (of_halves) maps[count++] = loaded_operand(&p.halves_maps[side], &s, &halves, side);
    }
    count += result_operands(maps + count, &p.results, &s, &job, &l, d);
    step launch = pipeline_step(&l, cost);
    launch.kernel = &planes_wgmma;
    launch.label = of_halves ? "fp16x3" : "bf16x6";
    launch.params = &p;
    launch.maps = maps;
    launch.map_count = count;
    emit(planner, &launch);
}

static void emit_on_mma(planner *planner, const planes_plan *plan, const planes_product *product) {
    tile_grid grid = grid_of(plan);
    double k = product->planes.split_k, entries = PLANES_TILE * PLANES_TILE;
    emit(planner,
         &(step){.kernel = &planes_mma,
                 .type = F32,
                 .label = product->planes.operands[0].halves ? "fp16x3" : "bf16x6",
                 .params =
                     &(planes_mma_params){raster_of(grid, (wave_shape){1, 1, planner->gpu->sms}, 1),
                                          plan->is_swapped, *product},
                 .items = grid.rows * grid.cols * product->sum.op.batch * product->sum.splits,
                 .cost = {12 * entries * k, UNIT_MMA_BF16,
                          2 * PLANES_TILE * k * 8 / 2.5 +
                              3 * entries *
                                  fmax(SECTOR_BYTES / 2.0, bytes_per_load(&product->sum.op.c)),
                          .waits = k / 32 + 8},
                 .shared_bytes = PLANES_MMA_SHARED_BYTES});
}

static void emit_round(planner *planner, const split_product *sum, const void *layout) {
    enum { TILE_SHIFT = 7 };
    _Static_assert(1 << TILE_SHIFT == PLANES_TILE, "flags go by shifts");
    const planes_plan *plan = layout;
    int64_t held = planner->scratch->used;
    planes_product product = {lay_out(planner->scratch, plan, &sum->op, sum->splits, sum->k_size),
                              .is_complex = plan->reals == 2, .has_epilogue = plan->has_epilogue,
                              .sum = *sum};
    int64_t down = divide_up(plan->lines[0], PLANES_TILE),
            tiles = down * divide_up(plan->lines[1], PLANES_TILE);
    tile_flags flags = {scratch_take(planner->scratch, tiles * sum->op.batch * sum->splits),
                        TILE_SHIFT,
                        TILE_SHIFT,
                        1,
                        down,
                        tiles};
    product.declined = flags;
    flags.col_shift -= product.is_complex;
    matrix d = plan->has_epilogue ? describe_results(&product.epilogue, plan, *sum) : sum->op.c;
    if (plan->is_swapped) {
        product.sum.op = transposed_product(&sum->op);
        flags = (tile_flags){flags.flags,      flags.col_shift,  flags.row_shift,
                             flags.col_stride, flags.row_stride, tiles};
    }
    emit_packing(planner, plan, &product.sum.op, &product.planes);
    plan->on_wgmma ? emit_on_wgmma(planner, plan, &product, &d)
                   : emit_on_mma(planner, plan, &product);
    emit_flagged_tiles(planner, plan->g, sum, flags);
    planner->scratch->used = held;
}

static void plan_planes(planner *planner, const gemm *g, int variant) {
    planes_plan plan = describe(planner, g);
    plan.variant.bits = variant;
    split_k how = split_of(planner, &plan);
    plan.triangle = triangle_in(&plan, how);
    plan_split_k(planner, g, how, emit_round, &plan);
}

const gemm_family planes_family = {"planes", offer_planes, plan_planes, .fuses = true,
                                   .is_emulation = true};
