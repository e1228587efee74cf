/* Plans for kernels/gemm/large/simt/, which takes any product. */
#include "cuda/plan/gemm/large/simt.h"

#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "gemm/large/simt/simt.h"

SIMT_KERNELS(DECLARE_KERNEL)

enum { SIZE_BITS = 2 };

typedef struct {
    const gemm *g;
    const kernel *kernel;
    int64_t own_rows, own_cols, rows, cols, stage_k;
    int stages;
    bool reads_plainly;
    split_k how;
    tile_flags only;
} simt_layout;

static bool reads_plainly(const product_op *op) {
    /* The bytes from one line to the next must fit an int. */
    int64_t stride = larger(llabs(op->a.row_stride), llabs(op->b.col_stride));
    return is_plain(&op->a, op->compute) && is_plain(&op->b, op->compute) &&
           (element_size(op->compute) > 4 || stride <= INT32_MAX / 4);
}

/* Whether results need more than BLAS's update in the type of the sums. */
static bool has_epilogue(const gemm *g) {
    return g->op.compute == F32 && (g->fused || g->op.c.type != F32) && can_fuse(g);
}

static item_cost tile_cost(const simt_layout *l, int64_t k_size) {
    const product_op *op = &l->g->op;
    double entries = (double)(l->rows * l->cols), k = (double)k_size;
    return (item_cost){.flops = entries * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = block_bytes(&op->a, l->rows, k_size) +
                                block_bytes(&op->b, k_size, l->cols) +
                                3 * entries * fmax(SECTOR_BYTES / 2.0, bytes_per_load(&op->c)),
                       .waits = k / (double)l->stage_k + 8,
                       .conversions = (l->reads_plainly ? 0 : (double)(l->rows + l->cols) * k) +
                                      entries * conversions_per_result(op)};
}

/* An invariant sum has one length for every tile and shape. It is what this GPU can afford for the
 * largest tile, with the most gaps and conversions. */
static int64_t invariant_k(const gpu *gpu, element_type compute) {
    enum { STEP = SIMT_K(SIMT_SMALL) };
    int64_t bytes = element_size(compute);
    int rows = SIMT_OWN_ROWS(SIMT_LARGE, bytes) * SIMT_THREAD_ROWS(SIMT_LARGE, bytes),
        cols = SIMT_OWN_COLS(SIMT_LARGE, bytes) * SIMT_THREAD_COLS(SIMT_LARGE, bytes);
    double entries = rows * cols, lines = rows + cols;
    item_cost none = {0, unit_for(compute), (3 * entries + lines) * LINE_BYTES, 8, 2 * entries},
              one = none;
    one.flops += STEP * entries * multiply_add_flops(compute);
    one.bytes += STEP * (lines * (double)bytes + 2 * LINE_BYTES);
    one.waits += (double)STEP / SIMT_K(SIMT_LARGE);
    one.conversions += STEP * lines;
    return smaller(most_stages(gpu, none, one) * STEP, LONGEST_CHAIN);
}

static simt_layout layout_of(const gpu *gpu, const gemm *g, simt_size size, int64_t splits) {
    static const kernel *const kernels[] = {&simt_large, &simt_medium, &simt_small};
    int64_t bytes = element_size(g->op.compute);
    simt_layout l = {g,
                     kernels[size],
                     SIMT_OWN_ROWS(size, bytes),
                     SIMT_OWN_COLS(size, bytes),
                     .stage_k = SIMT_K(size),
                     .reads_plainly = reads_plainly(&g->op)};
    if (!l.reads_plainly) l.kernel = &simt_any;
    l.stages = l.reads_plainly && bytes == 4 && gpu->capability >= AMPERE ? SIMT_ASYNC_STAGES : 2;
    l.rows = l.own_rows * SIMT_THREAD_ROWS(size, bytes);
    l.cols = l.own_cols * SIMT_THREAD_COLS(size, bytes);
    if (g->op.is_invariant) {
        l.how = (split_k){1, invariant_k(gpu, g->op.compute), SIMT_K(SIMT_SMALL), GENERAL};
        return l;
    }
    int64_t most_k = smaller(
        most_stages(gpu, tile_cost(&l, 0), tile_cost(&l, l.stage_k)) * l.stage_k, LONGEST_CHAIN);
    l.how = (split_k){splits, most_k, l.stage_k, GENERAL};
    return l;
}

static counts counts_of(const gpu *gpu, const simt_layout *l, double tiles) {
    const product_op *op = &l->g->op;
    double blocks = tiles * (double)l->how.splits, rounds = (double)rounds_of(op, l->how),
           size = (double)element_size(op->compute);
    sm_share own = share_of(gpu, blocks, l->kernel->blocks_per_sm);
    double k = rounds * (double)split_length(op, l->how), warps = (double)l->kernel->threads / WARP;
    double terms = (double)(l->rows * l->cols) * real_terms(op),
           lines = (double)(l->rows + l->cols);
    double loaded = (double)(smaller(l->rows, op->c.rows) + smaller(l->cols, op->c.cols)) *
                    (double)element_size(op->a.type);
    double reads = warps * (double)(l->own_rows + l->own_cols) * size / 16;
    double per_element = l->reads_plainly ? size / 4
                         : is_dense(&op->a) && is_dense(&op->b) && !is_complex(op->compute) ? 20
                                                                                            : 80;
    double instructions = reads + lines / WARP * per_element + 30 * warps / (double)l->stage_k;
    double results = rounds * (double)(l->rows * l->cols) * size / 2 *
                     (1 + results_read(l->g) + 2 * has_epilogue(l->g));
    return (counts){
        CLASS_SIMT, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = own.blocks * k * terms,
               [INSTRUCTIONS] = own.blocks * k * instructions,
               [SHARED_BYTES] = own.blocks * k * (256 * reads + lines * size),
               [LOADED_BYTES] = own.blocks * k * loaded,
               [L2_BYTES] = blocks * k * loaded,
               [READ_BYTES] = tiled_read_bytes(
                   gpu, op, (double)(l->rows * l->cols * l->kernel->blocks_per_sm * gpu->sms),
                   l->how.splits),
               [SERIAL_INSTRUCTIONS] = own.waves * k * (instructions + terms / WARP / 3) / warps,
               [ROUND_TRIPS] = own.waves * k / (double)l->stage_k *
                               (l->reads_plainly ? 1.0 / (l->stages - 1) : 3),
               [RESULTS] = own.blocks * results,
               [LAST_RESULTS] = own.waves * results * 4 / warps,
               [WARPS] = own.blocks * rounds * warps,
               [WAVES] = own.waves * rounds}};
}

/* In an invariant product, it gives way to any tensor cores. */
static bool suits(const gpu *gpu, const gemm *g) {
    const product_op *op = &g->op;
    const epilogue_op *e = g->fused ? &g->fused->epilogue : NULL;
    /* A mask's two halves of a byte must be in neighbouring lanes. */
    if (e && (!has_epilogue(g) || is_float8(g->fused->a_format) ||
              (e->activation == RELU && e->with[EPILOGUE_AUX].address)))
        return false;
    tensor_kind kind;
    return !op->is_invariant ||
           (unit_for(op->compute) == UNIT_FP64
                ? !has_unit(gpu, UNIT_MMA_F64) || !has_runs(&op->a) || !has_runs(&op->b)
                : !find_tensor_kind(g, &kind) || !has_unit(gpu, mma_unit_for(kind)) ||
                      !can_fuse(g));
}

static void offer_simt(chooser *chooser, const planner *planner, const gemm *g) {
    enum { SHORTEST_SPLIT = 64 };
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    if (!suits(gpu, g)) return;
    for (simt_size size = reads_plainly(op) ? SIMT_LARGE : SIMT_SMALL; size <= SIMT_SMALL; size++) {
        simt_layout l = layout_of(gpu, g, size, 1);
        tile_grid grid = stored_tiles(&op->c, l.rows, l.cols);
        double tiles = (double)grid.rows * (double)grid.cols * (double)op->batch,
               slots = gpu->sms * l.kernel->blocks_per_sm;
        if (tiles >= MOST_ITEMS) ask_for_cut(chooser, cut_of_output(g));
        const double wanted[] = {1, gpu->sms / tiles, slots / tiles, 2 * slots / tiles};
        for (int64_t i = 0, offered = 0;
             i < (op->is_invariant ? 1 : (int64_t)COUNT_OF(wanted)) && tiles < MOST_ITEMS; i++) {
            l.how.splits = splits_that_fit(
                planner, op, smaller((int64_t)wanted[i], op->a.cols / SHORTEST_SPLIT));
            if (l.how.splits <= offered) continue;
            offered = l.how.splits;
            counts c =
                counts_of(gpu, &l, tiles * (is_dense(&op->c) || grid.set != ALL_TILES ? 1 : 0.55));
            if (!add_split_k(chooser, planner, g, l.how, &c)) continue;
            if (offered == 1) add_waves(chooser, (wave_shape){l.rows, l.cols, (int64_t)slots});
            offer(chooser, (int)(offered << SIZE_BITS | size));
        }
    }
}

static void emit_simt(planner *planner, const split_product *sum, const void *layout) {
    const simt_layout *l = layout;
    const product_op *op = &sum->op;
    tile_grid grid = stored_tiles(&op->c, l->rows, l->cols);
    int64_t slots = (int64_t)l->kernel->blocks_per_sm * planner->gpu->sms,
            size = element_size(op->compute);
    simt_params p = {*sum,
                     raster_of(grid, (wave_shape){l->rows, l->cols, slots}, sum->splits),
                     l->only,
                     op->compute == F32 &&
                         (sum->partials.address ? is_dense(&sum->partials) : can_fuse(l->g)),
                     {0}};
    if (p.has_epilogue) describe_epilogue(&p.epilogue, l->g, sum);
    step launch = {.kernel = l->kernel,
                   .type = op->compute,
                   .params = &p,
                   .items = grid.rows * grid.cols * sum->splits * op->batch,
                   .cost = tile_cost(l, sum->k_size),
                   .shared_bytes = (int)(l->stages * l->stage_k *
                                         ((l->rows + l->cols) * size + 2L * SIMT_PAD_BYTES)),
                   .most_blocks = l->only.flags ? slots : 0};
    launch.needs_even_spread = l->only.flags;
    if (!l->only.flags) spread_evenly(planner->gpu, &launch);
    emit(planner, &launch);
}

static void plan_simt(planner *planner, const gemm *g, int variant) {
    simt_layout l = layout_of(planner->gpu, g, variant % (1 << SIZE_BITS), variant >> SIZE_BITS);
    plan_split_k(planner, g, l.how, emit_simt, &l);
}

const gemm_family simt_family = {"simt", offer_simt, plan_simt, .fuses = true,
                                 .is_invariant = true};

static simt_layout flagged_layout(const gpu *gpu, const gemm *g) {
    return layout_of(gpu, g,
                     !reads_plainly(&g->op) ? SIMT_SMALL
                     : g->op.compute == F32 ? SIMT_LARGE
                                            : SIMT_MEDIUM,
                     1);
}

int64_t flagged_tiles_k(const gpu *gpu, const gemm *g) { return flagged_layout(gpu, g).how.most_k; }

double flagged_tile_seconds(const gpu *gpu, const gemm *g) {
    simt_layout l = flagged_layout(gpu, g);
    item_cost cost = tile_cost(&l, g->op.a.cols);
    return cost.flops / sm_flops_per_s(gpu, cost.unit);
}

void emit_flagged_tiles(planner *planner, const gemm *g, const split_product *sum,
                        tile_flags flags) {
    simt_layout l = flagged_layout(planner->gpu, g);
    l.only = flags;
    emit_simt(planner, sum, &l);
}
