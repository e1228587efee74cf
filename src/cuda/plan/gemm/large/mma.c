/* Plans for kernels/gemm/large/mma_double.cu and mma_half.cu. */
#include "gemm/large/mma.h"
#include "cuda/plan/gemm/methods.h"

MMA_DOUBLE_KERNELS(DECLARE_KERNEL)
MMA_HALF_KERNELS(DECLARE_KERNEL)

enum { SHORTEST_SPLIT = 256, DEEPEST_ITEM = 32768 };

static int bytes_of(const product_op *op) { return (int)element_size(op->a.type); }
static int stage_bytes(const product_op *op) { return MMA_STAGE(bytes_of(op)) * bytes_of(op); }
static int stages_of(const gpu *gpu, const product_op *op) {
    return (int)smaller(gpu->shared_per_block / stage_bytes(op), MMA_MOST_STAGES);
}

static tile_grid grid_of(const product_op *op) {
    int rows = MMA_ROWS(bytes_of(op)), cols = MMA_COLS(bytes_of(op));
    return rows == cols ? square_tiles(&op->c, rows) : plain_tiles(&op->c, rows, cols);
}

static bool suits(const gpu *gpu, const product_op *op) {
    bool half = is_half(op) && op->precision != NATIVE_PRECISION &&
                (op->c.type == F32 || (op->c.type == op->a.type && op->c.row_stride == 1));
    bool fast_double =
        unit_for(op->compute) == UNIT_FP64 && op->a.type == op->compute && gpu->fp64_ratio <= 2;
    return gpu->capability >= AMPERE && (half || fast_double) && op->b.type == op->a.type &&
           has_runs(&op->a) && has_runs(&op->b) && stages_of(gpu, op) >= 2;
}

static item_cost tile_cost(const product_op *op, int64_t k_size) {
    double rows = MMA_ROWS(bytes_of(op)), cols = MMA_COLS(bytes_of(op)), k = (double)k_size;
    return (item_cost){.flops = rows * cols * k * multiply_add_flops(op->compute),
                       .unit = is_half(op) ? UNIT_TENSOR_16 : UNIT_FP64,
                       .bytes = block_bytes(&op->a, (int64_t)rows, k_size) +
                                block_bytes(&op->b, k_size, (int64_t)cols) +
                                2 * block_bytes(&op->c, (int64_t)rows, (int64_t)cols),
                       .waits = (double)(divide_up(k_size, MMA_K(bytes_of(op))) + MMA_MOST_STAGES),
                       .conversions = rows * cols * conversions_per_result(op)};
}

static int64_t tiles_of(const product_op *op) {
    tile_grid grid = grid_of(op);
    return grid.rows * grid.cols * op->batch;
}

static int64_t blocks_at_once(const gpu *gpu, const product_op *op) {
    return (int64_t)gpu->sms * (256 / MMA_THREADS(bytes_of(op)));
}

/* Whether all runs start on multiples of that many bytes. An indirect batch's are taken to. */
static bool is_aligned(const matrix *m, int64_t bytes) {
    int64_t pitch = (m->row_stride == 1 ? m->col_stride : m->row_stride) * element_size(m->type);
    return pitch % bytes == 0 &&
           (m->indirect || (uintptr_t)entry_address(m, m->address, 0, 0) % bytes == 0);
}

static bool has_chunks(const product_op *op) {
    return is_aligned(&op->a, 16) && is_aligned(&op->b, 16);
}

/* The same for certain, of 16-bit elements in pairs, and the runs' ends too. */
static bool has_words(const matrix *m) {
    int64_t run = m->row_stride == 1 ? m->rows : m->cols;
    return !m->indirect && is_aligned(m, 4) && (run | m->batch_stride) % 2 == 0;
}

static bool takes_words(const product_op *op) {
    matrix b = transposed(op->b);
    return is_half(op) ? !has_chunks(op) && has_words(&op->a) && has_words(&b)
                       : MMA_TAKES_WORDS(bytes_of(op));
}

static double share_of_peak(const product_op *op) {
    /* FP64 tensor cores run at twice the unit's own rate. */
    if (!is_half(op)) return 1.77;
    /* What has neither chunks nor words is read an element at a time. */
    return has_chunks(op) ? 0.45 : takes_words(op) ? 0.26 : 0.08;
}

/* With words, warps rest in a half of a tile that has no columns. */
static double share_of_work(const product_op *op) {
    int64_t cols = MMA_COLS(bytes_of(op)), tiles = divide_up(op->c.cols, cols);
    bool ends_early = takes_words(op) && op->c.cols <= tiles * cols - cols / 2;
    return ends_early ? 1 - 0.2 / (double)tiles : 1;
}

static double tile_seconds(const gpu *gpu, const product_op *op, split_k how) {
    item_cost cost = tile_cost(op, round_up(divide_up(op->a.cols, how.splits), how.k_unit));
    return share_of_work(op) * cost.flops / sm_flops_per_s(gpu, cost.unit) / share_of_peak(op) +
           (takes_words(op) ? 15 : 8) * LOAD_LATENCY_S;
}

static double shared_seconds(const gpu *gpu, const product_op *op, split_k how) {
    return (double)divide_up(tiles_of(op) * how.splits, gpu->sms) * tile_seconds(gpu, op, how) +
           memory_seconds(gpu, bytes_in(&op->c, op->batch)) / 2 +
           reduce_splits_seconds(gpu, op, how);
}

/* Parts fill the GPU, and a few more can fill its last wave. */
static split_k split_k_for(const planner *planner, const product_op *op) {
    enum { MOST_EXTRA_SPLITS = 7 };
    const gpu *gpu = planner->gpu;
    int64_t unit = MMA_K(bytes_of(op)),
            stages = most_stages(gpu, tile_cost(op, 0), tile_cost(op, unit));
    int64_t most = splits_that_fit(planner, op, op->a.cols / SHORTEST_SPLIT);
    split_k best = {clamp(blocks_at_once(gpu, op) / tiles_of(op), 1, most),
                    smaller(stages * unit, DEEPEST_ITEM), unit, GENERAL};
    most = smaller(most, best.splits + MOST_EXTRA_SPLITS);
    for (split_k how = best; ++how.splits <= most;)
        if (shared_seconds(gpu, op, how) < 0.95 * shared_seconds(gpu, op, best)) best = how;
    return best;
}

/* The tiles of a last, partial wave lie in C's far corner. They can be left to a product of their
 * own, which shares out its k. */
typedef struct {
    split_k how;
    int64_t left_out;
    product_op corner;
    double seconds;
} mma_layout;

static mma_layout best_layout(const planner *planner, const product_op *op) {
    const gpu *gpu = planner->gpu;
    mma_layout whole = {.how = split_k_for(planner, op)};
    whole.seconds = shared_seconds(gpu, op, whole.how);
    mma_layout cut = {.how = whole.how};
    cut.how.splits = 1;
    tile_grid grid = grid_of(op);
    int64_t rows = (grid.rows - 1) % RASTER_GROUP + 1;
    int64_t cols = divide_up(tiles_of(op) % blocks_at_once(gpu, op), rows);
    /* The corner's sums would differ from their mirror images. */
    if (op->batch > 1 || !is_dense(&op->c) || b_mirrors_a(op) || needs_partials(op, cut.how) ||
        cols == 0 || cols >= grid.cols)
        return whole;
    cut.left_out = rows * cols;
    cut.corner = output_block(op, (grid.rows - rows) * MMA_ROWS(bytes_of(op)),
                              (grid.cols - cols) * MMA_COLS(bytes_of(op)), op->c.rows, op->c.cols);
    int64_t saved =
        divide_up(tiles_of(op), gpu->sms) - divide_up(tiles_of(op) - cut.left_out, gpu->sms);
    cut.seconds = shared_seconds(gpu, op, cut.how) -
                  (double)saved * tile_seconds(gpu, op, cut.how) + LAUNCH_S +
                  shared_seconds(gpu, &cut.corner, split_k_for(planner, &cut.corner));
    return cut.seconds < whole.seconds ? cut : whole;
}

static double mma_seconds(const planner *planner, const product_op *op) {
    return suits(planner->gpu, op) ? best_layout(planner, op).seconds : INFINITY;
}

static void emit_mma(planner *planner, const split_product *sum, const void *left_out) {
    const product_op *op = &sum->op;
    int stages = stages_of(planner->gpu, op);
    emit(planner, &(step){.kernel = op->a.type == F16    ? &mma_f16
                                    : op->a.type == BF16 ? &mma_bf16
                                                         : &mma_double,
                          .type = op->compute,
                          .params = &(mma_params){*sum, grid_of(op), stages, takes_words(op)},
                          .items = tiles_of(op) * sum->splits - *(const int64_t *)left_out,
                          .cost = tile_cost(op, sum->k_size),
                          .shared_bytes = stages * stage_bytes(op),
                          .threads = MMA_THREADS(bytes_of(op))});
}

static void plan_mma(planner *planner, const product_op *op) {
    mma_layout l = best_layout(planner, op);
    plan_split_k(planner, op, l.how, emit_mma, &l.left_out);
    if (l.left_out)
        plan_split_k(planner, &l.corner, split_k_for(planner, &l.corner), emit_mma, &(int64_t){0});
}

const product_method mma_method = {mma_seconds, plan_mma, NULL};
