/* Plans for kernels/gemm/emulation/fp32/inline_planes.cu. */
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/emulation/emulation.h"
#include "cuda/plan/gemm/large/wgmma/pipeline.h"
#include "gemm/emulation/fp32/planes.h"

INLINE_PLANES_KERNELS(DECLARE_KERNEL)

enum { LAYER_BITS = 4 };

typedef struct {
    const gemm *g;
    pipeline_shape shape;
    split_k how;
} inline_plan;

/* Every stage may be summed natively. */
static item_cost tile_cost(const product_op *op, int64_t stages) {
    double entries = PLANES_TILE * PLANES_TILE;
    int64_t k = stages * INLINE_STAGE_K;
    return (item_cost){
        2 * entries * (double)k, UNIT_FP32,
        2 * (block_bytes(&op->a, PLANES_TILE, k) + block_bytes(&op->b, k, PLANES_TILE)) +
            3 * entries * fmax(SECTOR_BYTES / 2.0, bytes_per_load(&op->c)),
        .waits = 8 + 2 * (double)stages};
}

/* A variant is its layers, and its splits above them. */
static inline_plan describe(const gpu *gpu, const gemm *g, int variant) {
    int64_t stages = most_stages(gpu, tile_cost(&g->op, 0), tile_cost(&g->op, 1));
    return (inline_plan){g,
                         {WGMMA_ROWS, PLANES_TILE, 2, 1, 1, .layers = variant % (1 << LAYER_BITS)},
                         {variant >> LAYER_BITS, smaller(stages * INLINE_STAGE_K, LONGEST_CHAIN),
                          INLINE_STAGE_K, GENERAL}};
}

/* `epilogue` is NULL for a triangle. */
static pipeline_job job_of(const split_product *sum, const epilogue_params *epilogue) {
    const product_op *op = &sum->op;
    pipeline_job job = {{op->a, transposed(op->b)},
                        op->batch * sum->splits,
                        1,
                        sum->k_size,
                        stored_tiles(&op->c, PLANES_TILE, PLANES_TILE),
                        .stage_k_unit = 1,
                        .stage_bytes = INLINE_STAGE_BYTES,
                        .extra_bytes = INLINE_ALARM_BYTES,
                        .epilogue = epilogue,
                        .skipping = epilogue ? SKIPS_NO_TILE : SKIPS_IN_NO_STAGE};
    if (epilogue)
        job.route = route_to(epilogue, sum->partials.address ? &sum->partials : &op->c, job.batch);
    return job;
}

/* Whether every run has whole quads, which are aligned if the first is. */
static bool has_whole_quads(const product_op *op) {
    const matrix lines[] = {op->a, transposed(op->b)};
    const matrix a = runs_of(&lines[0]), b = runs_of(&lines[1]);
    return (a.rows | a.col_stride | b.rows | b.col_stride) % 4 == 0;
}

static void offer_variant(chooser *chooser, const planner *planner, const gemm *g, int variant) {
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    inline_plan plan = describe(gpu, g, variant);
    split_product sum = {*op, .splits = plan.how.splits, .k_size = split_length(op, plan.how)};
    epilogue_params e = {.is_simple = true};
    if (needs_partials(g, plan.how)) {
        scratch nowhere = measuring_scratch(0);
        sum.partials = scratch_matrix(&nowhere, F32, op->c.rows, op->c.cols, 1);
    } else if (is_dense(&op->c)) {
        describe_epilogue(&e, g, &sum);
    }
    pipeline_job job = job_of(&sum, is_dense(&op->c) ? &e : NULL);
    pipeline_layout l;
    if (!fit_pipeline(gpu, &plan.shape, &job, &l)) return;
    int64_t rounds = rounds_of(op, plan.how);
    counts all = pipeline_counts(gpu, &plan.shape, &job, &l, (double)rounds);
    counts c = {CLASS_INLINE_PLANES, .tensor_unit = UNIT_WGMMA};
    static const count_kind shared[] = {
        TORN_BYTES, STORE_REQUESTS, RAGGED_STORES, SKEWED_REQUESTS, STORE_WAITS,
        RESULTS,    LAST_RESULTS,   WAVES,         CLUSTER_BYTES,   CLUSTER_WAITS};
    for (size_t i = 0; i < COUNT_OF(shared); i++) c.of[shared[i]] = all.of[shared[i]];
    double stages = all.of[WAVES] * l.pipeline.tile_stages;
    c.of[TENSOR_OPERATIONS] = stages * PLANES_TILE * PLANES_TILE * INLINE_STAGE_K * 6;
    c.of[SERIAL_INSTRUCTIONS] = stages * (has_whole_quads(op) ? 420 : 600);
    c.of[READ_BYTES] = tiled_read_bytes(gpu, op, (double)(l.clusters * PLANES_TILE * PLANES_TILE),
                                        plan.how.splits * rounds);
    if (!add_split_k(chooser, planner, g, plan.how, &c)) return;
    add_asymmetry(chooser);
    offer(chooser, variant);
}

static void offer_inline(chooser *chooser, const planner *planner, const gemm *g) {
    enum { MOST_LAYERS = 8, FEWEST_STAGES = 2, LONGEST_SIDE = 1 << 30 };
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    if (!has_unit(gpu, UNIT_WGMMA) || !planner->emulation.allows_bf16x6 || op->compute != F32 ||
        !can_be_emulated(op, F32) || !has_runs(&op->a) || !has_runs(&op->b) ||
        larger(op->c.rows, op->c.cols) > LONGEST_SIDE ||
        is_hopeless_emulation(chooser, planner, op, UNIT_WGMMA, 6))
        return;
    tile_grid grid = stored_tiles(&op->c, PLANES_TILE, PLANES_TILE);
    int64_t most =
        (int64_t)fmin(gpu->sms / ((double)grid.rows * (double)grid.cols * (double)op->batch),
                      (double)op->a.cols / INLINE_STAGE_K / FEWEST_STAGES);
    for (int layers = 1; layers <= clamp(most, 1, MOST_LAYERS); layers++)
        offer_variant(chooser, planner, g, 1 << LAYER_BITS | layers);
    int64_t splits = splits_that_fit(planner, op, most);
    if (splits > 1) offer_variant(chooser, planner, g, (int)splits << LAYER_BITS | 1);
}

static void emit_round(planner *planner, const split_product *sum, const void *layout) {
    const inline_plan *plan = layout;
    const product_op *op = &sum->op;
    int64_t held = planner->scratch->used;
    inline_planes_params p = {.has_whole_quads = has_whole_quads(op),
                              .product = {.planes = {.split_k = (int)sum->k_size,
                                                     .k = op->a.cols,
                                                     .splits = fast_divisor_of(sum->splits),
                                                     .alpha = op->alpha},
                                          .has_epilogue = is_dense(&op->c),
                                          .sum = *sum}};
    if (p.product.has_epilogue) describe_epilogue(&p.product.epilogue, plan->g, sum);
    pipeline_job job = job_of(sum, p.product.has_epilogue ? &p.product.epilogue : NULL);
    for (int side = 0; side < 2; side++) {
        const matrix *lines = &job.lines[side];
        p.operands[side] = (mma_operand){
            .matrix = dense_matrix_of(lines), .lines = lines->rows, .k_major = is_k_major(lines)};
    }
    pipeline_layout l;
    fit_pipeline(planner->gpu, &plan->shape, &job, &l);
    item_cost cost = tile_cost(op, l.pipeline.tile_stages);
    complete_pipeline(planner, &plan->shape, &job, &l, cost);
    p.pipeline = l.pipeline;
    p.output = l.output;
    tma_operand maps[2];
    step launch = pipeline_step(&l, cost);
    launch.kernel = &inline_planes;
    launch.threads = INLINE_THREADS;
    launch.label = "bf16x6";
    launch.params = &p;
    launch.maps = maps;
    launch.map_count = result_operands(maps, &p.results, &plan->shape, &job, &l,
                                       sum->partials.address ? &sum->partials : &op->c);
    emit(planner, &launch);
    planner->scratch->used = held;
}

static void plan_inline(planner *planner, const gemm *g, int variant) {
    inline_plan plan = describe(planner->gpu, g, variant);
    plan_split_k(planner, g, plan.how, emit_round, &plan);
}

const gemm_family inline_planes_family = {"inline_planes", offer_inline, plan_inline, .fuses = true,
                                          .is_emulation = true};
