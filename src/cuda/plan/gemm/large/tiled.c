/* Plans for kernels/gemm/large/tiled.cu, which takes any product. */
#include "cuda/plan/gemm/methods.h"

TILED_KERNELS(DECLARE_KERNEL)

typedef struct {
    bool large;
    int64_t side, stage_k;
    split_k how;
    tile_flags only;
    double seconds;
} tiling;

static item_cost tile_cost(const product_op *op, const tiling *t, int64_t k_size) {
    double side = (double)t->side, k = (double)k_size;
    bool reads_plainly = is_plain(&op->a, op->compute) && is_plain(&op->b, op->compute);
    return (item_cost){.flops = side * side * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = block_bytes(&op->a, t->side, k_size) +
                                block_bytes(&op->b, k_size, t->side) +
                                2 * block_bytes(&op->c, t->side, t->side),
                       .waits = k / (double)t->stage_k + 2,
                       .conversions = (reads_plainly ? 0 : 2 * side * k) +
                                      side * side * conversions_per_result(op)};
}

static tiling tiles_of_size(const gpu *gpu, const product_op *op, bool large) {
    int64_t bytes = element_size(op->compute);
    tiling t = {.large = large,
                .side = (int64_t)TILED_SIDE(large, bytes),
                .stage_k = TILED_K(large, bytes)};
    int64_t stages = most_stages(gpu, tile_cost(op, &t, 0), tile_cost(op, &t, t.stage_k));
    t.how = (split_k){1, smaller(stages * t.stage_k, LONGEST_CHAIN), t.stage_k, GENERAL};
    return t;
}

/* Splits k where the tiles alone would leave SMs idle. */
static tiling estimated_tiling(const planner *planner, const product_op *op, bool large) {
    enum { SHORTEST_SPLIT = 256, BLOCKS_TO_FILL_SM = 2 };
    const gpu *gpu = planner->gpu;
    tiling t = tiles_of_size(gpu, op, large);
    tile_grid grid = square_tiles(&op->c, t.side);
    int64_t tiles = grid.rows * grid.cols * op->batch, k = op->a.cols;
    int64_t wanted = smaller((int64_t)BLOCKS_TO_FILL_SM * gpu->sms / tiles, k / SHORTEST_SPLIT);
    t.how.splits = splits_that_fit(planner, op, wanted);

    double share_of_peak = large ? 0.7 : 0.45, stage_k = (double)t.stage_k;
    double stages = (double)divide_up(k, t.how.splits * t.stage_k) + 2;
    double stage = (double)(t.side * t.side) * stage_k * multiply_add_seconds(gpu, op->compute) /
                   share_of_peak;
    double tiles_per_sm = (double)divide_up(tiles * t.how.splits, gpu->sms);
    t.seconds = conversion_slowdown(op) * stages * fmax(tiles_per_sm * stage, LOAD_LATENCY_S) +
                reduce_splits_seconds(gpu, op, t.how);
    return t;
}

static tiling best_tiling(const planner *planner, const product_op *op) {
    tiling large = estimated_tiling(planner, op, true),
           small = estimated_tiling(planner, op, false);
    return large.seconds < small.seconds ? large : small;
}

static bool is_made_of_pieces(const matrix *m, bool by_rows) {
    int64_t length = by_rows ? m->cols : m->rows, pitch = by_rows ? m->row_stride : m->col_stride;
    return m->type == F32 && has_runs(m) && !m->indirect &&
           ((uintptr_t)entry_address(m, m->address, 0, 0) |
            (uintptr_t)(length | pitch | m->batch_stride) * sizeof(float)) %
                   TILED_PIECE_BYTES ==
               0;
}

static const kernel *kernel_for(const product_op *op, const tiling *t) {
    if (!t->large) return &tiled_small;
    bool aligned = op->compute == F32 && is_made_of_pieces(&op->a, op->a.row_stride != 1) &&
                   is_made_of_pieces(&op->b, op->b.col_stride == 1);
    return aligned && !t->only.flags ? &tiled_aligned : &tiled_large;
}

static void emit_tiles(planner *planner, const split_product *sum, const void *layout) {
    const tiling *t = layout;
    const product_op *op = &sum->op;
    const kernel *kernel = kernel_for(op, t);
    tiled_params params = {*sum, square_tiles(&op->c, t->side), t->only};
    int64_t slab = t->stage_k * (t->side * element_size(op->compute) + TILED_PAD_BYTES);
    emit(planner,
         &(step){.kernel = kernel,
                 .type = op->compute,
                 .params = &params,
                 .items = params.grid.rows * params.grid.cols * sum->splits * op->batch,
                 .cost = tile_cost(op, t, sum->k_size),
                 .shared_bytes = (int)(4 * slab),
                 .most_blocks = t->only.flags ? kernel->blocks_per_sm * planner->gpu->sms : 0});
}

static double tiled_seconds(const planner *planner, const product_op *op) {
    return best_tiling(planner, op).seconds +
           memory_seconds(planner->gpu, bytes_in(&op->c, op->batch));
}

static void plan_tiled(planner *planner, const product_op *op) {
    tiling t = best_tiling(planner, op);
    plan_split_k(planner, op, t.how, emit_tiles, &t);
}

const product_method tiled_method = {tiled_seconds, plan_tiled, NULL};

int64_t flagged_tiles_k(const gpu *gpu, const product_op *op) {
    return tiles_of_size(gpu, op, true).how.most_k;
}

void emit_flagged_tiles(planner *planner, const split_product *sum, tile_flags flags) {
    tiling t = tiles_of_size(planner->gpu, &sum->op, true);
    t.only = flags;
    emit_tiles(planner, sum, &t);
}
