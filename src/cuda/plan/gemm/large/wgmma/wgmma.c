/* Plans for kernels/gemm/large/wgmma/wgmma.cuh. */
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/split_k.h"
#include "cuda/plan/gemm/large/wgmma/head_start.h"

typedef struct {
    kernel kernel;
    int rows, cols, consumers;
} wgmma_tile;

#define TILE(module, rows, cols, consumers)                                    \
    {{#module, #module "_" #rows "x" #cols, ((consumers) + 1) * WARPGROUP, 1}, \
     rows,                                                                     \
     cols,                                                                     \
     consumers},
static const wgmma_tile menu[] = {WGMMA_NARROW_TILES(TILE) WGMMA_WIDE_TILES(TILE)
                                      WGMMA_TALL_TILES(TILE) WGMMA_TRIO_TILES(TILE)};
#undef TILE

enum { ONE_CONSUMER, COOPERATIVE, PINGPONG, TWO_BLOCKS, MODES };
enum { MOST_LAYERS = 8, MOST_SPLITS = 256 };

typedef union {
    struct {
        unsigned tile : 5, is_swapped : 1, mode : 2, shares_a : 1, shares_b : 1, more_layers : 3,
            stages_results : 1, more_splits : 8, is_deep : 1;
    };
    int bits;
} wgmma_variant;

/* What all variants with the same swap have in common. */
typedef struct {
    const gemm *g;
    tensor_kind kind;
    operand_pair operands;
    epilogue_params epilogue, to_partials;
    result_route route;
} wgmma_problem;

typedef struct {
    wgmma_variant variant;
    const gemm *g;
    tensor_kind kind;
} wgmma_plan;

static pipeline_shape shape_of(wgmma_variant v) {
    return (pipeline_shape){
        .rows = menu[v.tile].rows,
        .cols = menu[v.tile].cols,
        .consumers = v.mode == COOPERATIVE || v.mode == PINGPONG ? menu[v.tile].consumers : 1,
        .cluster_rows = 1 + v.shares_b,
        .cluster_cols = 1 + v.shares_a,
        .layers = 1 + v.more_layers,
        .is_swapped = v.is_swapped,
        .is_pingpong = v.mode == PINGPONG,
        .is_deep = v.is_deep,
        .shares_sm = v.mode == TWO_BLOCKS,
        .stages_results = v.stages_results};
}

static bool has_scales(const gemm *g) { return g->fused && has_block_scales(g->fused); }

static const block_scales *scales_of(const gemm *g, int side, bool is_swapped) {
    return &g->fused->scales[(side != is_swapped) != g->is_transposed];
}

static bool cols_have_squares(const gemm *g, bool is_swapped) {
    return has_scales(g) && scales_of(g, 1, is_swapped)->line_shift > 0;
}

static bool transposes(tensor_kind kind, const operand_pair *x) {
    return kind == KIND_TF32 && !is_k_major(&x->lines[1]);
}

/* The longest sum of any tile is well within an item's bound on Hopper, and so is the same for all.
 */
static split_k split_of(const gemm *g, wgmma_variant v) {
    int64_t unit =
        STAGE_K_BYTES / element_size(g->op.a.type) * (1 + v.more_layers) * (1 + v.is_deep);
    int64_t most = smaller(LONGEST_TENSOR_CHAIN, LONGEST_TENSOR_CHAIN / element_size(g->op.a.type));
    return (split_k){1 + v.more_splits, most * (1 + v.more_layers), unit, GENERAL};
}

static pipeline_job job_of(const gemm *g, tensor_kind kind, const operand_pair *x,
                           const pipeline_shape *s) {
    tile_grid grid = {divide_up(x->lines[0].rows, (int64_t)block_rows(s) * s->cluster_rows),
                      divide_up(x->lines[1].rows, (int64_t)s->cols * s->cluster_cols), 0,
                      ALL_TILES};
    return (pipeline_job){{x->lines[0], x->lines[1]},
                          g->op.batch,
                          .grid = grid,
                          .stage_k_unit = 1,
                          .has_block_scales = has_scales(g),
                          .has_edge_maps = true,
                          .has_helpers = has_scales(g) || transposes(kind, x)};
}

/* Helpers that bring block scales arrive at every stage, so C cannot have any. */
static result_route route_for(const gemm *g, tensor_kind kind, const epilogue_params *e,
                              const matrix *d, int64_t batch) {
    bool is_plain = (kind == KIND_I8 && !e->is_integer) || (has_scales(g) && !e->is_simple);
    return is_plain ? (result_route){0} : route_to(e, d, batch);
}

static void count_kind_of_loop(counts *c, const wgmma_problem *w, const pipeline_shape *s) {
    double stages = c->of[TENSOR_OPERATIONS] / (block_rows(s) * s->cols * STAGE_K_BYTES / 2.0);
    double warps = (double)block_rows(s) / s->rows * WARPGROUP / WARP, per_warp = 0;
    c->class = s->is_pingpong ? CLASS_WGMMA_PINGPONG : CLASS_WGMMA;
    if (w->kind == KIND_FP8 || has_scales(w->g)) {
        c->class = CLASS_WGMMA_FP8;
        bool is_by_squares = cols_have_squares(w->g, s->is_swapped) && HAS_SQUARES_LOOP(s->cols);
        per_warp = s->cols / 2.0 * (is_by_squares ? 1.1 : has_scales(w->g) ? 2.6 : 1);
        /* A lone consumer's additions overlap none of its products. */
        c->of[SERIAL_INSTRUCTIONS] += stages * (per_warp + s->cols) / 2 / slabs_of(s);
    } else if (w->kind == KIND_TF32 && !is_k_major(&w->operands.lines[0])) {
        c->class = CLASS_WGMMA_TF32;
        per_warp = s->rows / 2.0;
        if (transposes(w->kind, &w->operands))
            c->of[SHARED_BYTES] += stages * 2 * s->cols * STAGE_K_BYTES;
        c->of[SERIAL_INSTRUCTIONS] +=
            stages * (per_warp + (transposes(w->kind, &w->operands) ? s->cols : 0));
    }
    c->of[INSTRUCTIONS] = stages * warps * per_warp;
}

static void offer_variant(chooser *chooser, const planner *planner, const wgmma_problem *w,
                          wgmma_variant v) {
    const gemm *g = w->g;
    const product_op *op = &g->op;
    if (!is_wanted(chooser, v.bits)) return;
    pipeline_shape s = shape_of(v);
    split_k how = split_of(g, v);
    pipeline_job job = job_of(g, w->kind, &w->operands, &s);
    bool is_apart = needs_partials(g, how);
    job.splits = how.splits;
    job.split_k = split_length(op, how);
    job.epilogue = is_apart ? &w->to_partials : &w->epilogue;
    job.route = is_apart ? (result_route){sizeof(float), op->c.rows % 4 ? 4 : 0} : w->route;
    pipeline_layout l;
    if (!fit_pipeline(planner->gpu, &s, &job, &l)) return;
    /* A later round adds to what is there, with another epilogue. */
    int64_t rounds = rounds_of(op, how);
    epilogue_params adding;
    if (rounds > 1) {
        adding = *job.epilogue;
        adding.is_simple = false;
        job.epilogue = &adding;
        job.route = (result_route){0};
        if (!fit_pipeline(planner->gpu, &s, &job, &l)) return;
    }
    if (v.stages_results && l.pipeline.stages > 4 + s.is_pingpong) return;
    counts c = pipeline_counts(planner->gpu, &s, &job, &l, (double)rounds);
    count_kind_of_loop(&c, w, &s);
    int64_t rows = (int64_t)block_rows(&s) * s.cluster_rows,
            cols = (int64_t)s.cols * s.cluster_cols;
    c.of[READ_BYTES] =
        tiled_read_bytes(planner->gpu, op, (double)(rows * cols * l.clusters), how.splits * rounds);
    if (!add_split_k(chooser, planner, g, how, &c)) return;
    if (how.splits == 1)
        add_waves(chooser,
                  (wave_shape){s.is_swapped ? cols : rows, s.is_swapped ? rows : cols, l.clusters});
    offer(chooser, v.bits);
}

/* Sharing loads pays where enough tiles lie side by side, so that few are only padding. */
static bool may_share(int64_t tiles) { return tiles % 2 == 0 || tiles > 8; }

static bool is_promoted(const wgmma_problem *w) { return w->kind == KIND_FP8 || has_scales(w->g); }

static bool may_be_deep(const wgmma_problem *w, const pipeline_shape *s) {
    const matrix *a = &w->operands.lines[0];
    /* Two consumers that multiply at once hide each other's barriers in all but the narrowest. */
    bool has_partner = block_rows(s) > s->rows || s->shares_sm;
    return s->rows == WGMMA_ROWS && s->cols <= (has_partner ? PIECE_COLS : MOST_DEEP_COLS) &&
           (w->kind != KIND_TF32 || is_k_major(a)) &&
           a->cols * element_size(a->type) > 2L * STAGE_K_BYTES * s->layers;
}

static void offer_clusters(chooser *chooser, const planner *planner, const wgmma_problem *w,
                           wgmma_variant v, int64_t down, int64_t across) {
    pipeline_shape s = shape_of(v);
    /* Four blocks to a cluster leave SMs idle, and TMA halves a box only by eights. */
    for (int shared = 0; shared < 3; shared++) {
        v.shares_a = shared == 1;
        v.shares_b = shared == 2;
        if (shared && (cluster_size(&s) > 2 || s.shares_sm)) return;
        if ((v.shares_a && !may_share(across)) || (v.shares_b && (!may_share(down) || s.cols < 32)))
            continue;
        v.stages_results = false;
        v.is_deep = true;
        if (may_be_deep(w, &s)) offer_variant(chooser, planner, w, v);
        v.is_deep = false;
        offer_variant(chooser, planner, w, v);
        v.stages_results = true;
        if (s.consumers > 1 && w->route.size) offer_variant(chooser, planner, w, v);
    }
}

/* Splits k where the tiles alone would leave SMs idle: in a cluster, or else through memory. */
static void offer_splits(chooser *chooser, const planner *planner, const wgmma_problem *w,
                         wgmma_variant v) {
    enum { FEWEST_STAGES = 2, FEWEST_STAGES_APART = 8 };
    static const int all_layers[] = {1, 2, 3, 4, 6, MOST_LAYERS};
    const gpu *gpu = planner->gpu;
    const product_op *op = &w->g->op;
    pipeline_shape s = shape_of(v);
    int64_t down = divide_up(w->operands.lines[0].rows, block_rows(&s)),
            across = divide_up(w->operands.lines[1].rows, s.cols);
    double tiles = (double)down * (double)across * (double)op->batch,
           slots = (double)gpu->sms * (1 + s.shares_sm);
    int64_t stages = divide_up(op->a.cols * element_size(op->a.type), STAGE_K_BYTES);
    double stage_s = fmax(block_rows(&s) * s.cols * (STAGE_K_BYTES / 2.0) / gpu->lanes[UNIT_WGMMA] /
                              gpu->clock_hz,
                          (double)(smaller(block_rows(&s), w->operands.lines[0].rows) +
                                   smaller(s.cols, w->operands.lines[1].rows)) *
                              STAGE_K_BYTES * gpu->seconds_per[LOADED_BYTES]);
    bool may_split = !op->is_invariant && !s.is_pingpong;
    for (size_t i = 0; i < COUNT_OF(all_layers); i++) {
        int layers = all_layers[i];
        if (layers > 1 && (!may_split || w->kind == KIND_I8 || s.consumers > 2 ||
                           tiles * layers > slots || stages < (int64_t)FEWEST_STAGES * layers))
            break;
        v.more_layers = (unsigned)layers - 1;
        double least_s =
            ceil(tiles * layers / gpu->sms) * (double)divide_up(stages, layers) * stage_s;
        if (!is_hopeless(chooser, least_s + gpu->seconds_per[LAUNCHES] / 2))
            offer_clusters(chooser, planner, w, v, down, across);
    }
    int64_t splits =
        (int64_t)fmin(fmin(gpu->sms / tiles, MOST_SPLITS), (double)stages / FEWEST_STAGES_APART);
    splits = splits_that_fit(planner, op, splits);
    if (!may_split || splits < 2 || s.shares_sm ||
        is_hopeless(chooser,
                    (double)stages / (double)splits * stage_s + 2 * gpu->seconds_per[LAUNCHES]))
        return;
    v.more_layers = 0;
    v.more_splits = (unsigned)splits - 1;
    offer_clusters(chooser, planner, w, v, down, across);
}

static bool has_loops(const wgmma_problem *w, const wgmma_tile *tile) {
    return !w->operands.is_e5m2[0] || HAS_E5M2_LOOPS(tile->cols);
}

static bool suits_tile(const gpu *gpu, const wgmma_problem *w, wgmma_variant v) {
    const wgmma_tile *tile = &menu[v.tile];
    pipeline_shape s = shape_of(v);
    int64_t rows = w->operands.lines[0].rows, cols = w->operands.lines[1].rows,
            across = divide_up(cols, s.cols);
    double tiles =
        (double)divide_up(rows, block_rows(&s)) * (double)across * (double)w->g->op.batch;

    /* A narrower tile would cover as much; or half of the rows would be padding. */
    if (!has_loops(w, tile) ||
        (v.tile > 0 && tile[-1].rows == tile->rows && tile[-1].consumers == tile->consumers &&
         has_loops(w, tile - 1) && divide_up(cols, tile[-1].cols) == across) ||
        (block_rows(&s) > WGMMA_ROWS && rows <= block_rows(&s) / 2))
        return false;
    if (tile->consumers > 2) return v.mode == COOPERATIVE && !is_promoted(w) && rows > 2L * s.rows;
    if (s.rows > WGMMA_ROWS && (is_promoted(w) || s.consumers == 1)) return false;
    if (v.mode == TWO_BLOCKS)
        return s.cols / 2 <= MOST_LIGHT_ACCUMULATORS && !has_scales(w->g) &&
               !transposes(w->kind, &w->operands) && tiles <= 8.0 * gpu->sms;
    return v.mode == COOPERATIVE || (v.mode == PINGPONG) == (tiles > gpu->sms);
}

static bool suits(const gpu *gpu, const gemm *g, wgmma_problem *w) {
    if (!has_unit(gpu, UNIT_WGMMA) || !find_tensor_kind(g, &w->kind) || !can_fuse(g)) return false;
    w->operands = operands_of(g, &g->op, false);
    for (const matrix *lines = w->operands.lines; lines < w->operands.lines + 2; lines++) {
        matrix runs = runs_of(lines);
        if (!fits_tma(&runs, g->op.batch) || (element_size(lines->type) == 1 && !is_k_major(lines)))
            return false;
    }
    return true;
}

static void offer_wgmma(chooser *chooser, const planner *planner, const gemm *g) {
    wgmma_problem w;
    w.g = g;
    if (!suits(planner->gpu, g, &w)) return;
    describe_epilogue(&w.epilogue, g, NULL);
    w.to_partials = (epilogue_params){.is_simple = true};
    w.route = route_for(g, w.kind, &w.epilogue, &g->op.c, g->op.batch);
    if ((double)g->op.c.rows * (double)g->op.c.cols * (double)g->op.batch > 0x1p38 ||
        g->op.batch > 1 << 24)
        ask_for_cut(chooser, cut_of_output(g));
    /* The side with fewer lines more often suits the free width, and a good early offer prunes
     * most. */
    for (int turn = 0; turn < 2; turn++) {
        bool is_swapped = turn != (g->op.c.rows < g->op.c.cols);
        w.operands = operands_of(g, &g->op, is_swapped);
        /* No kernel has E5M2 by E4M3. A K-major TF32 operand is better as B, which needs no
         * transposing. */
        if ((w.operands.is_e5m2[0] && !w.operands.is_e5m2[1]) ||
            (transposes(w.kind, &w.operands) && is_k_major(&w.operands.lines[0])))
            continue;
        for (int tile = COUNT_OF(menu) - 1; tile >= 0; tile--)
            for (unsigned mode = 0; mode < MODES; mode++) {
                wgmma_variant v = {.bits = 0};
                v.tile = (unsigned)tile;
                v.is_swapped = is_swapped;
                v.mode = mode;
                if (suits_tile(planner->gpu, &w, v)) offer_splits(chooser, planner, &w, v);
            }
    }
}

static void describe_scales(wgmma_params *p, const gemm *g, const product_op *round,
                            bool is_swapped) {
    int64_t first = (round->a.first_col - g->op.a.first_col) / STAGE_K_BYTES;
    p->cols_have_squares = cols_have_squares(g, is_swapped);
    p->last_scale = (int)((round->a.cols - 1) / STAGE_K_BYTES);
    for (int side = 0; side < 2; side++) {
        bool of_cols = side != is_swapped;
        const block_scales *s = scales_of(g, side, is_swapped);
        matrix own = from_entry(s->values, g->origin.entry);
        own.first_row += (of_cols ? g->origin.col : g->origin.row) >> s->line_shift;
        own.first_col += first;
        p->block_scales[side] = (wgmma_scales){
            dense_matrix_of(&own), (int)(of_cols ? round->c.cols : round->c.rows), s->line_shift};
    }
}

static void emit_wgmma(planner *planner, const split_product *sum, const void *layout) {
    const wgmma_plan *plan = layout;
    const gemm *g = plan->g;
    pipeline_shape s = shape_of(plan->variant);
    operand_pair x = operands_of(g, &sum->op, s.is_swapped);
    wgmma_params p = {0};
    p.kind = has_scales(g) ? KIND_FP8 : plan->kind;
    p.e5m2_operands = x.is_e5m2[0] + x.is_e5m2[1];
    describe_epilogue(&p.epilogue, g, sum);
    const matrix *d = sum->partials.address ? &sum->partials : &sum->op.c;
    pipeline_job job = job_of(g, plan->kind, &x, &s);
    job.splits = sum->splits;
    job.split_k = sum->k_size;
    job.epilogue = &p.epilogue;
    job.route = route_for(g, plan->kind, &p.epilogue, d, job.batch * job.splits);
    pipeline_layout l;
    if (!fit_pipeline(planner->gpu, &s, &job, &l)) {
        job.route = (result_route){0};
        fit_pipeline(planner->gpu, &s, &job, &l);
    }
    int64_t held = planner->scratch->used;
    item_cost cost = pipeline_cost(&s, &sum->op.c, l.pipeline.tile_stages, STAGE_K_BYTES / 32);
    complete_pipeline(planner, &s, &job, &l, cost);
    p.pipeline = l.pipeline;
    if (!l.is_persistent && l.pipeline.waiting_producers == 1 &&
        l.pipeline.tile_stages + l.pipeline.c_stages <= l.pipeline.stages)
        p.pipeline.waiting_producers = 0;
    p.output = l.output;
    for (int side = 0; side < 2; side++)
        p.head_starts[side] = head_start_of(planner->gpu, &s, &job, &l, side);
    p.scales_place = l.scales_place;
    if (has_scales(g)) describe_scales(&p, g, &sum->op, s.is_swapped);
    p.output.has_transposers = transposes_b(&p);
    tma_operand maps[6];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        maps[count++] = loaded_operand(&p.maps[side], &s, &job, side);
        count += edge_operand(maps + count, &p.edge_maps[side], &s, &job, side);
    }
    step launch = pipeline_step(&l, cost);
    launch.kernel = &menu[plan->variant.tile].kernel;
    launch.label = kind_name(p.kind);
    launch.params = &p;
    launch.maps = maps;
    launch.map_count = count + result_operands(maps + count, &p.results, &s, &job, &l, d);
    emit(planner, &launch);
    planner->scratch->used = held;
}

static void plan_wgmma(planner *planner, const gemm *g, int variant) {
    wgmma_plan plan = {.variant.bits = variant, .g = g};
    find_tensor_kind(g, &plan.kind);
    plan_split_k(planner, g, split_of(g, plan.variant), emit_wgmma, &plan);
}

const gemm_family wgmma_family = {"wgmma", offer_wgmma, plan_wgmma, .fuses = true,
                                  .is_invariant = true};
