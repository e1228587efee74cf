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

static counts counts_of(const gpu *gpu, const product_op *op, const small_nk_params *p) {
    double rows = (double)smaller(p->rows, p->m),
           warp_rows = ceil(rows / SUBTILE_ROWS) * SMALL_NK_ROWS;
    double loads = warp_rows * p->subtiles_across.value * p->k, stores = warp_rows * p->n;
    double banks = loads * bank_cycles(p->a.row_pitch, element_size(op->a.type)) +
                   stores * bank_cycles(p->acc.row_pitch, element_size(op->compute));
    double terms = loads * p->width * real_terms(op), warps = (double)SMALL_NK_THREADS / WARP;
    sm_share own = share_of(gpu, (double)(p->tiles.value * op->batch),
                            resident_blocks(gpu, small_nk.blocks_per_sm, shared_bytes_of(p)));
    return (counts){
        CLASS_SMALL_NK, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = own.blocks * terms * WARP,
               [INSTRUCTIONS] = own.blocks * 8 * loads,
               [SHARED_BYTES] = own.blocks * banks * LINE_BYTES,
               [READ_BYTES] = input_bytes(op),
               [REQUESTS] =
                   own.blocks * rows * (is_ragged(&p->acc) && p->acc.by_rows && !p->acc.joined),
               [SERIAL_INSTRUCTIONS] =
                   own.waves * (8 * loads + terms) /
                   fmin(warps, ceil(rows / SUBTILE_ROWS) * p->subtiles_across.value),
               [ROUND_TRIPS] = known_to_be(op->beta, 0)
                                   ? 0
                                   : own.waves * p->acc.bytes / (CHUNK_BYTES * SMALL_NK_THREADS),
               [RESULTS] = own.blocks * stores * WARP,
               [WARPS] = own.blocks * warps,
               [WAVES] = own.waves}};
}

static void offer_small_nk(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (smaller(g->op.c.rows, g->op.c.cols) > MOST_COLS || g->op.a.cols > MOST_K) return;
    product_op op = upright(&g->op);
    if (!has_chunked_inputs(&op) || !is_dense(&op.c) || !runs_forward(&op.c) ||
        (op.c.type != op.compute && op.c.type != op.a.type))
        return;
    small_nk_params p = layout_for(gpu, &op);
    if (shared_bytes_of(&p) > gpu->shared_per_block ||
        (double)p.tiles.value * (double)op.batch >= MOST_ITEMS)
        return;
    counts c = counts_of(gpu, &op, &p);
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_small_nk(planner *planner, const gemm *g, int variant) {
    (void)variant;
    product_op op = upright(&g->op);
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
    double bytes = shared_bytes_of(&p) + block_bytes(&op.a, p.rows, p.k) +
                   2 * block_bytes(&op.c, p.rows, p.n) + p.k * p.n * SECTOR_BYTES;
    emit(planner, &(step){.kernel = &small_nk,
                          .type = op.compute,
                          .params = &p,
                          .items = p.tiles.value * op.batch,
                          .cost = {terms * multiply_add_flops(op.compute), unit_for(op.compute),
                                   bytes, .waits = 4},
                          .shared_bytes = shared_bytes_of(&p)});
}

const gemm_family small_nk_family = {"small_nk", offer_small_nk, plan_small_nk, .fuses = false};
