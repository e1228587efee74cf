/* Plans for kernels/gemm/emulation/fp64/. In each round of a sum, A's residues stay in the scratch
 * while B's and C's pass through it in panels. Native arithmetic then takes the refused tiles. */
#include "gemm/emulation/fp64/modular.h"

#include "cuda/plan/gemm/emulation/emulation.h"
#include "cuda/plan/gemm/large/mma_sync.h"
#include "cuda/plan/gemm/large/simt.h"
#include "cuda/plan/gemm/large/wgmma/pipeline.h"

MODULAR_PACK_KERNELS(DECLARE_KERNEL)
MODULAR_RESULT_KERNELS(DECLARE_KERNEL)
MODULAR_WGMMA_KERNELS(DECLARE_KERNEL)
MODULAR_SM80_KERNELS(DECLARE_KERNEL)
MODULAR_SM75_KERNELS(DECLARE_KERNEL)

enum { K_UNIT = STAGE_K_BYTES, TILE_ENTRIES = MODULAR_ROWS * MODULAR_COLS };

typedef struct {
    const gemm *g;
    const kernel *kernel; /* that multiplies */
    int64_t most_planes, usual_planes;
    int64_t lines[2]; /* padded to whole tiles */
    split_k how;
    int64_t panel_cols;
} modular_plan;

static double tiles_of(const modular_plan *plan) {
    return (double)plan->lines[0] * (double)plan->lines[1] / TILE_ENTRIES *
           (double)plan->g->op.batch;
}

static pipeline_shape shape_of(const modular_plan *plan) {
    return (pipeline_shape){WGMMA_ROWS, MODULAR_COLS, 2, 1 + (plan->lines[0] > MODULAR_ROWS),
                            1,          .layers = 1};
}

static item_cost product_cost(const modular_plan *plan, int64_t k) {
    bool on_wgmma = plan->kernel == &modular_wgmma;
    double loaded = (double)k * (MODULAR_ROWS + MODULAR_COLS);
    return (item_cost){(on_wgmma ? 1.0 : 2.0) * TILE_ENTRIES * (double)k,
                       on_wgmma ? UNIT_WGMMA : UNIT_MMA_I8,
                       loaded / (on_wgmma ? 2.5 : 1) + 2 * TILE_ENTRIES,
                       .waits = (double)k / (on_wgmma ? 4 * K_UNIT : MODULAR_STAGE_K) + 16};
}

/* For a group of lines. A plane's stores may each fill only a sector. */
static item_cost pack_cost(const matrix *lines, int64_t k, int64_t planes) {
    double values = GROUP_LINES * (double)k;
    double read = fmax(2.0 * (double)element_size(lines->type), bytes_per_load(lines));
    return (item_cost){.flops = values * (double)(16 + 4 * planes),
                       .unit = UNIT_INTEGER,
                       .bytes = values * (read + (double)planes * (lines->col_stride == 1 ? 1 : 2)),
                       .waits = (double)k / PACK_TURN_K + 4,
                       .conversions = is_dense(lines) ? 0 : values};
}

static int64_t k_within_budget(const gpu *gpu, const modular_plan *plan) {
    const matrix lines[] = {plan->g->op.a, transposed(plan->g->op.b)};
    int64_t stages = most_stages(gpu, product_cost(plan, 0), product_cost(plan, K_UNIT));
    for (int side = 0; side < 2; side++)
        stages = smaller(stages, most_stages(gpu, pack_cost(&lines[side], 0, 0),
                                             pack_cost(&lines[side], K_UNIT, 0)));
    return smaller(stages * K_UNIT, MODULAR_MOST_K);
}

/* The bytes that are left for the planes and the residues of one entry of the batch. */
static double room_for_planes(const planner *planner, const modular_plan *plan) {
    enum { ARRAYS = 10 };
    double verdicts = tiles_of(plan) * (MODULAR_WARPS * sizeof(float) + 1);
    return ((double)(scratch_left(planner->scratch) - (int64_t)ARRAYS * SCRATCH_ALIGNMENT) -
            verdicts) /
               (double)plan->g->op.batch -
           (double)(plan->lines[0] + plan->lines[1]) * sizeof(line_survey);
}

/* The guard's bounds for all of B take the place of a panel. A narrow panel would read A's planes
 * too often. */
static int64_t k_that_fits(const planner *planner, const modular_plan *plan) {
    double room = room_for_planes(planner, plan), planes = (double)plan->most_planes;
    double m = (double)plan->lines[0], n = (double)plan->lines[1];
    double cols = fmin(n, (double)round_up(plan->lines[0] / 4, MODULAR_COLS));
    double k = fmin((room / planes - m * cols) / (m + cols), room / (planes * m + n));
    return round_down((int64_t)fmax(0, fmin(k, MODULAR_MOST_K)), K_UNIT);
}

static modular_plan describe(const planner *planner, const gemm *g) {
    /* What data of one magnitude need. */
    enum { USUAL_REAL_MODULI = 15, USUAL_COMPLEX_MODULI = 16 };
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    bool is_real = op->compute == F64;
    modular_plan plan = {
        g,
        has_unit(gpu, UNIT_WGMMA)     ? &modular_wgmma
        : gpu->instructions >= AMPERE ? &modular_sm80
                                      : &modular_sm75,
        is_real ? MOST_REAL_MODULI : 2 * MOST_COMPLEX_MODULI,
        is_real ? USUAL_REAL_MODULI : 2 * USUAL_COMPLEX_MODULI,
        .lines = {round_up(op->c.rows, MODULAR_ROWS), round_up(op->c.cols, MODULAR_COLS)}};
    plan.how = (split_k){1, smaller(k_within_budget(gpu, &plan), k_that_fits(planner, &plan)),
                         K_UNIT, GENERAL};
    if (plan.how.most_k == 0) return plan;
    double k = (double)split_length(op, plan.how), m = (double)plan.lines[0];
    double cols = (room_for_planes(planner, &plan) / (double)plan.most_planes - m * k) / (m + k);
    plan.panel_cols =
        even_piece(plan.lines[1], (int64_t)fmin(cols, (double)plan.lines[1]), MODULAR_COLS);
    return plan;
}

/* A plane for each "sum", which counts the entries of the batch and then the planes. */
static matrix planes_matrix(int8_t *address, int64_t lines, int64_t pitch) {
    matrix m = transposed(column_major(I8, address, pitch, lines, pitch));
    m.batch_stride = lines * pitch;
    return m;
}

static pipeline_job job_of(const modular_plan *plan, matrix a, matrix b, int64_t sums) {
    int64_t height = plan->kernel == &modular_wgmma ? shape_of(plan).cluster_rows : 1;
    matrix c = {.rows = a.rows, .cols = b.rows};
    return (pipeline_job){{a, b},
                          sums,
                          1,
                          a.cols,
                          plain_tiles(&c, height * MODULAR_ROWS, MODULAR_COLS),
                          .stage_k_unit = 1,
                          .skipping = SKIPS_IN_ONE_STAGE};
}

static int mma_shared_bytes(const modular_plan *plan) {
    return (plan->kernel == &modular_sm80 ? MODULAR_SM80_STAGES : MODULAR_SM75_STAGES) *
           (MODULAR_ROWS + MODULAR_COLS) * MODULAR_STAGE_K;
}

/* The share of C's tiles that are summed. */
static double stored_share(const modular_plan *plan) {
    return is_dense(&plan->g->op.c) ? 1 : fmin(1, 0.5 + MODULAR_COLS / (double)plan->lines[1]);
}

/* The guard's product, and then each panel's. */
static counts product_counts(const gpu *gpu, const modular_plan *plan) {
    const product_op *op = &plan->g->op;
    double rounds = (double)rounds_of(op, plan->how), k = (double)split_length(op, plan->how);
    double panels = (double)divide_up(plan->lines[1], plan->panel_cols);
    double tiles = tiles_of(plan) * stored_share(plan), planes = (double)plan->usual_planes;
    double own =
        rounds * (ceil(tiles / gpu->sms) + panels * ceil(tiles * planes / panels / gpu->sms));
    double all = rounds * tiles * (planes + 1);
    product_op panel = output_block(op, 0, 0, op->c.rows, plan->panel_cols);
    panel.a.type = panel.b.type = I8;
    panel.a.cols = panel.b.rows = (int64_t)k;
    bool on_wgmma = plan->kernel == &modular_wgmma;
    return (counts){
        on_wgmma ? CLASS_MODULAR_WGMMA : CLASS_MODULAR_MMA, on_wgmma ? UNIT_WGMMA : UNIT_MMA_I8,
        .of = {[TENSOR_OPERATIONS] = own * TILE_ENTRIES * k / (1 + on_wgmma),
               [L2_BYTES] = all * k * (MODULAR_ROWS + (double)MODULAR_COLS / (1 + on_wgmma)),
               [READ_BYTES] = rounds * panels * (planes + 1) *
                              tiled_read_bytes(gpu, &panel, (double)gpu->sms * TILE_ENTRIES, 1),
               [WRITTEN_BYTES] = all * TILE_ENTRIES,
               [LAST_RESULTS] = own * TILE_ENTRIES,
               [WAVES] = own,
               [LAUNCHES] = rounds * (1 + panels)}};
}

/* Everything else: three passes over the operands, and one over C in each round. */
static counts pass_counts_of(const gpu *gpu, const modular_plan *plan) {
    const product_op *op = &plan->g->op;
    double rounds = (double)rounds_of(op, plan->how), planes = (double)plan->usual_planes;
    double panels = (double)divide_up(plan->lines[1], plan->panel_cols);
    double size = (double)element_size(op->compute);
    double inputs = (double)(op->c.rows + op->c.cols) * (double)op->a.cols * (double)op->batch;
    double results = rounds * stored_share(plan) * tiles_of(plan) * TILE_ENTRIES;
    double updated = results * (known_to_be(op->beta, 0) ? 1 - 1 / rounds : 1);
    double instructions = inputs * (8 * size + 6 * planes) * (has_plain_inputs(op) ? 1 : 2) +
                          results * size / 8 * (120 + 5 * planes);
    double refusals = ceil((double)op->a.cols / (double)refused_tiles_k(gpu, plan->g));
    return (counts){
        CLASS_MODULAR_PASS, .plain_unit = UNIT_FP64,
        .of = {[PLAIN_OPERATIONS] = results / gpu->sms * 2 * real_terms(op),
               [INSTRUCTIONS] = instructions / WARP / gpu->sms,
               [READ_BYTES] = 3 * inputs * size + results * planes + updated * size,
               [WRITTEN_BYTES] = inputs * (planes + 1) + results * size,
               [ROUND_TRIPS] = (double)op->a.cols / PACK_TURN_K + rounds * 16 * (1 + panels),
               [LAUNCHES] = rounds * (6 + 2 * panels) + fmax(rounds, refusals)}};
}

static bool suits(const planner *planner, const product_op *op) {
    return planner->emulation.allows_moduli && has_unit(planner->gpu, UNIT_MMA_I8) &&
           can_be_emulated(op, F64);
}

static void offer_modular(chooser *chooser, const planner *planner, const gemm *g) {
    enum { MOST_TILES = 1 << 16 }; /* which one block judges */
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    if (!suits(planner, op) || is_hopeless_emulation(chooser, planner, op, UNIT_MMA_I8, 8)) return;
    /* Refused data must not leave a few blocks with all of a long sum. */
    if (!planner->emulation.is_eager && !suits_double_mma(gpu, g) &&
        is_hopeless(chooser, flagged_tile_seconds(gpu, g)))
        return;
    modular_plan plan = describe(planner, g);
    bool is_too_wide = tiles_of(&plan) > MOST_TILES;
    /* Each round goes over C, so fewer rows at a time may do better. */
    if (is_too_wide || k_that_fits(planner, &plan) < smaller(op->a.cols, MODULAR_MOST_K))
        ask_for_cut(chooser, op->batch == 1 && op->c.rows > larger(MODULAR_COLS, op->c.cols / 16)
                                 ? CUT_ROWS
                                 : cut_of_output(g));
    if (is_too_wide || plan.how.most_k == 0) return;
    const counts launches[] = {product_counts(gpu, &plan), pass_counts_of(gpu, &plan)};
    for (size_t i = 0; i < COUNT_OF(launches); i++) add_launch(chooser, &launches[i]);
    /* A tile may be refused, and its mirror image not. */
    add_asymmetry(chooser);
    offer(chooser, 0);
}

/* One of the three passes over a side's lines from `first`, which are as many as `to` has. */
static void emit_pass(planner *planner, const kernel *pass, const modular_plan *plan,
                      const modular_tiles *t, int side, int64_t first, const matrix *to) {
    const product_op *op = &t->op;
    bool surveys = pass == &survey_lines;
    int64_t groups = divide_up(surveys ? plan->lines[side] : to->rows, GROUP_LINES);
    int64_t k = surveys ? to->cols : smaller(to->cols, PACKED_CHUNK_K);
    modular_pack_params p = {t->choice,
                             t->surveys[side] + first,
                             to->address,
                             to->batch_stride * op->batch,
                             (int)to->cols,
                             t->lines[side],
                             fast_divisor_of(groups),
                             fast_divisor_of(divide_up(to->cols, k)),
                             op->alpha,
                             row_block(side ? transposed(op->b) : op->a, first, to->rows)};
    int64_t planes = pass == &pack_residues ? plan->most_planes : !surveys;
    emit(planner, &(step){.kernel = pass,
                          .type = op->compute,
                          .params = &p,
                          .items = groups * p.chunks.value * op->batch,
                          .cost = pack_cost(&p.lines, k, planes),
                          .shared_bytes = surveys ? SURVEY_SHARED_BYTES : 0});
}

static void emit_on_wgmma(planner *planner, const modular_plan *plan, const pipeline_job *job,
                          const modular_product *product) {
    pipeline_shape s = shape_of(plan);
    pipeline_layout l;
    fit_pipeline(planner->gpu, &s, job, &l);
    item_cost cost = product_cost(plan, job->split_k);
    complete_pipeline(planner, &s, job, &l, cost);
    modular_wgmma_params p = {{.pipeline = l.pipeline}, *product};
    step launch = pipeline_step(&l, cost);
    launch.kernel = plan->kernel;
    launch.type = F64;
    launch.params = &p;
    launch.maps = (tma_operand[]){loaded_operand(&p.wgmma.maps[0], &s, job, 0),
                                  loaded_operand(&p.wgmma.maps[1], &s, job, 1)};
    launch.map_count = 2;
    emit(planner, &launch);
}

static void emit_on_mma(planner *planner, const modular_plan *plan, const pipeline_job *job,
                        const modular_product *product) {
    const matrix *a = &job->lines[0], *b = &job->lines[1];
    wave_shape wave = {MODULAR_ROWS, MODULAR_COLS, planner->gpu->sms};
    modular_mma_params p = {{.schedule = raster_of(job->grid, wave, 1),
                             .a = {dense_matrix_of(a), a->rows, true},
                             .b = {dense_matrix_of(b), b->rows, true},
                             .k = job->split_k,
                             .split_k = (int)job->split_k},
                            *product};
    emit(planner, &(step){.kernel = plan->kernel,
                          .type = F64,
                          .params = &p,
                          .items = product->plane_items * job->batch / product->tiles.op.batch,
                          .cost = product_cost(plan, job->split_k),
                          .shared_bytes = mma_shared_bytes(plan)});
}

static void emit_products(planner *planner, const modular_plan *plan, modular_product product,
                          matrix a, matrix b) {
    int64_t held = planner->scratch->used, batch = product.tiles.op.batch;
    pipeline_job job = job_of(plan, a, b, batch * (product.is_guard ? 1 : plan->most_planes));
    product.plane_items = job.grid.rows * job.grid.cols * batch;
    (plan->kernel == &modular_wgmma ? emit_on_wgmma : emit_on_mma)(planner, plan, &job, &product);
    planner->scratch->used = held;
}

/* Judges the tiles and chooses the moduli. A's bounds lie where its residues will. */
static void emit_guard(planner *planner, const modular_plan *plan, const modular_tiles *t,
                       matrix a) {
    /* The margin covers the guard's own rounding, and the product of two rounding errors. */
    const double per_roundoff = 1.01 * 0x1p53 * (t->op.compute == C64 ? sqrt(2) : 1);
    int64_t held = planner->scratch->used, n = t->op.c.cols;
    const matrix bounds[] = {
        a, planes_matrix(scratch_take(planner->scratch, n * a.cols * t->op.batch), n, a.cols)};
    for (int side = 0; side < 2; side++) {
        emit_pass(planner, &survey_lines, plan, t, side, 0, &bounds[side]);
        emit_pass(planner, &pack_bounds, plan, t, side, 0, &bounds[side]);
    }
    /* A line's 2-norm is at least half of the radius, and at most sqrt(k) of its largest entry. */
    int bits_lost = (int)ceil(log2((double)t->op.a.cols) / 2);
    mantissa_rule rule = planner->emulation.mantissa;
    int asked = (int)smaller(rule.most, 100) + bits_lost;
    /* More bits than the moduli hold are left to the guard, and to native arithmetic. */
    bool is_fixed = rule.is_fixed && asked <= WIDEST_RADIUS_LOG2;
    double factor =
        is_fixed ? 0 : ldexp(per_roundoff, rule.is_fixed ? 0 : (int)clamp(rule.offset, -64, 32));
    emit_products(planner, plan, (modular_product){true, (float)factor, .tiles = *t}, bounds[0],
                  bounds[1]);
    choose_params p = {is_fixed ? ldexpf(1, asked) : 0,
                       rule.most && !rule.is_fixed ? ldexpf(2, asked) : INFINITY,
                       bits_lost,
                       planner->emulation.bit_count,
                       *t,
                       transposed(t->op.b)};
    double tiles = tiles_of(plan);
    emit(
        planner,
        &(step){.kernel = &choose_moduli,
                .type = t->op.compute,
                .params = &p,
                .items = 1,
                .cost = {.bytes = (tiles + PACK_THREADS * PACK_RUN) * 2 * SECTOR_BYTES + KIB,
                         .waits = tiles / PACK_THREADS + 4 + 2 * PACK_RUN,
                         .conversions = has_plain_inputs(&t->op) ? 0 : 2 * PACK_THREADS * PACK_RUN},
                .shared_bytes = KIB});
    planner->scratch->used = held;
}

static void emit_panel(planner *planner, const modular_plan *plan, const modular_tiles *t, matrix a,
                       int64_t first) {
    const product_op *op = &t->op;
    int64_t held = planner->scratch->used, sums = plan->most_planes * op->batch;
    int64_t cols = smaller(plan->panel_cols, op->c.cols - first);
    matrix b = planes_matrix(scratch_take(planner->scratch, sums * cols * a.cols), cols, a.cols);
    int64_t padded = round_up(cols, MODULAR_COLS);
    residue_panel panel = {scratch_take(planner->scratch, sums * plan->lines[0] * padded),
                           (int)first, (int)padded};
    emit_pass(planner, &pack_residues, plan, t, 1, first, &b);
    emit_products(planner, plan, (modular_product){.panel = panel, .tiles = *t}, a, b);
    reconstruct_params p = {fast_divisor_of(plan->lines[0] / MODULAR_ROWS),
                            fast_divisor_of(divide_up(cols, RECONSTRUCTED_COLS)), panel, *t};
    double entries = MODULAR_ROWS * RECONSTRUCTED_COLS;
    emit(planner,
         &(step){.kernel = &reconstruct,
                 .type = op->compute,
                 .params = &p,
                 .items = (int64_t)p.down.value * p.across.value * op->batch,
                 .cost = {2 * entries * multiply_add_flops(op->compute), UNIT_FP64,
                          entries * ((double)plan->most_planes + 16 + 4 * bytes_per_load(&op->c)),
                          .waits = 16}});
    planner->scratch->used = held;
}

static void emit_round(planner *planner, const split_product *sum, const void *layout) {
    const modular_plan *plan = layout;
    const product_op *op = &sum->op;
    scratch *scratch = planner->scratch;
    int64_t held = scratch->used, down = plan->lines[0] / MODULAR_ROWS,
            tiles = down * (plan->lines[1] / MODULAR_COLS);
    modular_tiles t = {.batch = fast_divisor_of(op->batch), .op = *op};
    t.choice = scratch_take(scratch, sizeof *t.choice);
    for (int side = 0; side < 2; side++) {
        t.lines[side] = (int)plan->lines[side];
        t.surveys[side] =
            scratch_take(scratch, op->batch * t.lines[side] * (int64_t)sizeof(line_survey));
    }
    t.needs = scratch_take(scratch, op->batch * tiles * MODULAR_WARPS * (int64_t)sizeof(float));
    t.skipped = (tile_flags){scratch_take(scratch, op->batch * tiles),
                             MODULAR_ROWS_LOG2,
                             MODULAR_COLS_LOG2,
                             1,
                             down,
                             tiles};
    int64_t pitch = round_up(op->a.cols, K_UNIT);
    matrix a =
        planes_matrix(scratch_take(scratch, plan->most_planes * op->batch * op->c.rows * pitch),
                      op->c.rows, pitch);
    emit_guard(planner, plan, &t, a);
    emit_pass(planner, &pack_residues, plan, &t, 0, 0, &a);
    for (int64_t first = 0; first < op->c.cols && !planner->stopped; first += plan->panel_cols)
        emit_panel(planner, plan, &t, a, first);
    emit_refused_tiles(planner, op, t.skipped);
    scratch->used = held;
}

static void plan_modular(planner *planner, const gemm *g, int variant) {
    (void)variant;
    modular_plan plan = describe(planner, g);
    plan_split_k(planner, g, plan.how, emit_round, &plan);
}

const gemm_family modular_family = {"modular", offer_modular, plan_modular, .is_emulation = true};
