/* Plans for kernels/gemm/small_nk/small_nk.cu. */
#include "gemm/small_nk/small_nk.h"
#include "cuda/plan/gemm/common/chunk_loader.h"

SMALL_NK_KERNELS(DECLARE_KERNEL)

enum { MOST_COLS = 32, MOST_K = 32, TILE_BYTES = 32 * KIB, SUBTILE_ROWS = SMALL_NK_ROWS * WARP };

static int shared_bytes_of(const small_nk_params *p) {
    return p->b_bytes + p->a.bytes + p->acc.bytes;
}

static void place_tile(const product_op *op, int64_t rows, small_nk_params *p) {
    int64_t size = element_size(op->compute);
    p->rows = (int)rows;
    p->a = placed_for_lanes(&op->a, rows, p->k);
    p->acc = placed_in_shared(&op->c, (block_shape){rows, p->n, size, CHUNK_BYTES / size, KIB});
    p->tiles.value = (uint32_t)smaller(divide_up(p->m, rows), INT32_MAX);
}

/* All but the places in global memory. */
static small_nk_params layout_for(const gpu *gpu, const product_op *op) {
    int64_t size = element_size(op->compute), n = op->c.cols, k = op->a.cols;
    int64_t width = even_piece(n, SMALL_NK_WIDEST(size), 1);
    if (width > 4) width = round_up(width, 2);
    small_nk_params p = {.m = op->c.rows, .n = (int)n, .k = (int)k, .width = (int)width};
    p.subtiles_across.value = (uint32_t)divide_up(n, width);
    p.b_bytes = (int)round_up(k * round_up(n, width) * size, CHUNK_BYTES);
    place_tile(op, SUBTILE_ROWS, &p);
    int64_t fitting = TILE_BYTES / (p.a.bytes + p.acc.bytes);
    int64_t spread = divide_up(p.m * op->batch, (int64_t)SUBTILE_ROWS * gpu->sms);
    place_tile(op, SUBTILE_ROWS * larger(smaller(fitting, spread), 1), &p);
    return p;
}

/* The counts follow the kernel. Their prices, in cycles of an SM, were fitted to an H100's times.
 */
static double layout_seconds(const gpu *gpu, const product_op *op, const small_nk_params *p) {
    double rows = (double)smaller(p->rows, p->m),
           warp_rows = ceil(rows / SUBTILE_ROWS) * SMALL_NK_ROWS;
    double loads = warp_rows * p->subtiles_across.value * p->k, stores = warp_rows * p->n;
    double term = WARP * multiply_add_seconds(gpu, op->compute) * gpu->clock_hz;
    double issue = 810 + 2.1 * loads + 1.7 * stores + 0.8 * loads * p->width * term +
                   0.9 * rows * (is_ragged(&p->acc) && p->acc.by_rows && !p->acc.joined);
    double banks = 1.1 * (loads * bank_cycles(p->a.row_pitch, element_size(op->a.type)) +
                          stores * bank_cycles(p->acc.row_pitch, element_size(op->compute)));
    double blocks = (double)divide_up(p->tiles.value * op->batch, gpu->sms);
    double bytes = bytes_in(&op->a, op->batch) + bytes_in(&op->c, op->batch);
    return 1.3 * LOAD_LATENCY_S + bound_by(blocks * hypot(issue, banks) / gpu->clock_hz,
                                           1.14 * memory_seconds(gpu, bytes));
}

static double small_nk_seconds(const planner *planner, const product_op *any) {
    const gpu *gpu = planner->gpu;
    if (smaller(any->c.rows, any->c.cols) > MOST_COLS || any->a.cols > MOST_K) return INFINITY;
    product_op op = upright(any);
    if (!has_chunked_inputs(gpu, &op) || !is_dense(&op.c) || !runs_forward(&op.c) ||
        (op.c.type != op.compute && op.c.type != op.a.type))
        return INFINITY;
    small_nk_params p = layout_for(gpu, &op);
    if (shared_bytes_of(&p) > gpu->shared_per_block ||
        (double)p.tiles.value * (double)op.batch >= INT32_MAX)
        return INFINITY;
    return layout_seconds(gpu, &op, &p);
}

static void plan_small_nk(planner *planner, const product_op *any) {
    product_op op = upright(any);
    small_nk_params p = layout_for(planner->gpu, &op);
    p.tiles = fast_divisor_of(p.tiles.value);
    p.subtiles_across = fast_divisor_of(p.subtiles_across.value);
    p.c_type = op.c.type;
    p.alpha = op.alpha;
    p.beta = op.beta;
    p.b = op.b;
    locate_along_runs(&p.a, &op.a, SMALL_NK_THREADS);
    locate_tile(&p.acc, &op.c, SMALL_NK_THREADS);
    double terms = (double)p.rows * p.k * p.width * p.subtiles_across.value;
    emit(planner, &(step){.kernel = &small_nk,
                          .type = op.compute,
                          .params = &p,
                          .items = p.tiles.value * op.batch,
                          .cost = {terms * multiply_add_flops(op.compute), unit_for(op.compute),
                                   2.0 * shared_bytes_of(&p) + p.k * p.n * SECTOR_BYTES, 4},
                          .shared_bytes = shared_bytes_of(&p)});
}

const product_method small_nk_method = {small_nk_seconds, plan_small_nk, NULL};
