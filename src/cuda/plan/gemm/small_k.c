/* Plans for kernels/gemm/small_k/small_k.cu and small_k_half.cu. */
#include "gemm/small_k/small_k.h"
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/tensor_operands.h"

#include <stdlib.h>

SMALL_K_KERNELS(DECLARE_KERNEL)
SMALL_K_HALF_KERNELS(DECLARE_KERNEL)

enum {
    SHORTEST_SIDE = 33,
    MOST_K_BYTES = 192,
    SUBTILE_HEIGHT_BYTES = SMALL_K_SUBTILE_CHUNKS * CHUNK_BYTES,
    SUBTILE_BYTES = SUBTILE_HEIGHT_BYTES * SMALL_K_SUBTILE_COLS,
    TILE_BYTES = 128 * KIB
};

static product_op with_contiguous_columns(const product_op *op) {
    return op->c.row_stride == 1 ? *op : transposed_product(op);
}

/* The kernel keeps strides in 32 bits, and C's spans up to a sector's worth of columns. */
static bool has_short_strides(const matrix *m, element_type type) {
    return is_plain(m, type) &&
           larger(llabs(m->row_stride), llabs(m->col_stride)) <= INT32_MAX / SECTOR_BYTES;
}

static bool suits(const gpu *gpu, const product_op *op) {
    element_type type = op->a.type;
    bool half = is_half(op) && op->compute == F32 && op->precision != NATIVE_PRECISION &&
                gpu->instructions >= AMPERE;
    return (half || has_plain_inputs(op)) && has_short_strides(&op->a, type) &&
           has_short_strides(&op->b, type) && has_short_strides(&op->c, type) &&
           op->c.row_stride == 1 && smaller(op->c.rows, op->c.cols) >= SHORTEST_SIDE &&
           op->a.cols > 0 && op->a.cols <= MOST_K_BYTES / element_size(type);
}

static void align_columns(int64_t bytes, small_k_params *p) {
    const matrix *c = &p->op.c;
    p->alignment = (int)(bytes / element_size(c->type));
    p->period_bits = 0;
    while (c->col_stride * (1 << p->period_bits) % p->alignment) p->period_bits++;
    p->c_stride = (int)(c->col_stride * element_size(c->type) * (1 << p->period_bits));
}

static int64_t subtile_height(const small_k_params *p) {
    return SUBTILE_HEIGHT_BYTES / element_size(p->op.c.type);
}

/* C's rows, and the most that a column's first chunk can have ahead of them. */
static int64_t covered_rows(const small_k_params *p) {
    const matrix *c = &p->op.c;
    int64_t chunk = CHUNK_BYTES / element_size(c->type);
    return c->rows + p->alignment - (runs_start_with_chunks(c) ? chunk : 1);
}

static small_k_slab slab_for(const matrix *m, int64_t lines, int64_t layers) {
    int64_t size = element_size(m->type);
    bool k_major = m->col_stride == 1;
    return (small_k_slab){.k_major = k_major,
                          .quickest.value = (uint32_t)(k_major ? layers : lines),
                          .conjugated = m->conjugated,
                          .k_size = (int)m->cols,
                          .chunks = (int)(lines * layers),
                          .layer_bytes = (int)((SMALL_K_SLOT(size, lines) | 1) * CHUNK_BYTES),
                          .line_stride = (int)(m->row_stride * size),
                          .k_stride = (int)(m->col_stride * size)};
}

static int shared_bytes_of(const small_k_params *p) {
    return p->layers * (p->a.layer_bytes + p->b.layer_bytes);
}

/* A tile of about that many entries, as nearly square as C allows. */
static void cut_tile(int64_t entries, small_k_params *p) {
    int64_t m = covered_rows(p), n = p->op.c.cols, height = subtile_height(p);
    int64_t width = larger((int64_t)sqrt((double)entries), entries / round_up(m, height));
    p->cols = (int)even_piece(n, width, (int64_t)SMALL_K_SUBTILE_COLS << p->period_bits);
    p->rows = (int)even_piece(m, entries / p->cols, height);
    p->subtiles_down.value = (uint32_t)(p->rows / height);
    p->row_tiles.value = (uint32_t)smaller(divide_up(m, p->rows), INT32_MAX);
    p->col_tiles.value = (uint32_t)smaller(divide_up(n, p->cols), INT32_MAX);
    matrix b = transposed(p->op.b);
    p->a = slab_for(&p->op.a, p->alignment + p->rows, p->layers);
    p->b = slab_for(&b, p->cols, p->layers);
}

/* All but the divisors' reciprocals. */
static small_k_params layout_for(const gpu *gpu, const product_op *op) {
    int64_t size = element_size(op->c.type), resident = small_k.blocks_per_sm;
    small_k_params p = {.op = *op, .across_first = op->c.rows / 4 > op->c.cols};
    p.layers = (int)round_up(divide_up(op->a.cols * size, CHUNK_BYTES), is_half(op) ? 2 : 1);
    /* Whole sectors are quicker to write, if C has enough columns that lie alike. */
    align_columns(SECTOR_BYTES, &p);
    if (op->c.cols >> p.period_bits < SMALL_K_SUBTILE_COLS / 2) align_columns(CHUNK_BYTES, &p);

    double share = bytes_in(&op->c, op->batch) / (double)(gpu->sms * resident);
    int64_t bytes =
        larger((int64_t)fmin(share, TILE_BYTES), (int64_t)SMALL_K_THREADS / WARP * SUBTILE_BYTES);
    do {
        cut_tile(bytes / size, &p);
        bytes = 2 * bytes / 3;
    } while (bytes >= SUBTILE_BYTES &&
             shared_bytes_of(&p) + RESERVED_SHARED > gpu->shared_per_sm / resident);
    return p;
}

static double items_of(const small_k_params *p) {
    return (double)p->row_tiles.value * p->col_tiles.value * (double)p->op.batch;
}

static counts counts_of(const gpu *gpu, const small_k_params *p) {
    const product_op *op = &p->op;
    sm_share own =
        share_of(gpu, items_of(p), resident_blocks(gpu, small_k.blocks_per_sm, shared_bytes_of(p)));
    double chunk = (double)CHUNK_BYTES / (double)element_size(op->c.type),
           entries = (double)p->rows * p->cols;
    double subtiles = p->subtiles_down.value * (double)p->cols / SMALL_K_SUBTILE_COLS;
    double terms = own.blocks * entries * p->layers * chunk * real_terms(op),
           elements = (p->a.chunks + p->b.chunks) * chunk;
    double instructions = 20 * elements / WARP + 24 * subtiles * p->layers;
    double lines = lines_per_run(SUBTILE_HEIGHT_BYTES, alignment_of(&op->c));
    return (counts){
        CLASS_SMALL_K, is_half(op) ? UNIT_MMA_F16 : UNIT_FP32, unit_for(op->compute),
        .of = {[TENSOR_OPERATIONS] = is_half(op) ? terms : 0,
               [PLAIN_OPERATIONS] = is_half(op) ? 0 : terms,
               [INSTRUCTIONS] = own.blocks * instructions,
               [READ_BYTES] = input_bytes(op),
               [REQUESTS] = own.blocks * subtiles * SMALL_K_SUBTILE_COLS * lines,
               [TORN_BYTES] =
                   known_to_be(op->beta, 0) ? 0 : (lines - 1) * bytes_in(&op->c, op->batch),
               [RAGGED_STORES] = runs_start_with_chunks(&op->c)
                                     ? 0
                                     : 2 * (double)(op->c.cols * op->batch) / gpu->sms,
               [SERIAL_INSTRUCTIONS] = own.waves * instructions * WARP / SMALL_K_THREADS,
               [RESULTS] = own.blocks * entries,
               [LAST_RESULTS] = own.waves * entries,
               [WARPS] = own.blocks * SMALL_K_THREADS / WARP,
               [WAVES] = own.waves}};
}

static void offer_small_k(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    product_op op = with_contiguous_columns(&g->op);
    if (!suits(gpu, &op)) return;
    small_k_params p = layout_for(gpu, &op);
    if (shared_bytes_of(&p) > gpu->shared_per_block || items_of(&p) >= MOST_ITEMS) return;
    counts c = counts_of(gpu, &p);
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static item_cost tile_cost(const small_k_params *p) {
    const product_op *op = &p->op;
    double size = (double)element_size(op->c.type), entries = (double)p->rows * p->cols;
    double chunk = CHUNK_BYTES / size, chunks = p->a.chunks + p->b.chunks;
    return (item_cost){.flops = entries * p->layers * chunk * multiply_add_flops(op->compute),
                       .unit = is_half(op) ? UNIT_MMA_F16 : unit_for(op->compute),
                       .bytes = 2 * entries * size + chunks * chunk * SECTOR_BYTES,
                       .waits = (chunks + entries / chunk) / SMALL_K_THREADS + 2};
}

static void plan_small_k(planner *planner, const gemm *g, int variant) {
    (void)variant;
    product_op op = with_contiguous_columns(&g->op);
    small_k_params p = layout_for(planner->gpu, &op);
    fast_divisor *const divisors[] = {&p.row_tiles, &p.col_tiles, &p.subtiles_down, &p.a.quickest,
                                      &p.b.quickest};
    for (size_t i = 0; i < COUNT_OF(divisors); i++)
        *divisors[i] = fast_divisor_of(divisors[i]->value);
    emit(planner, &(step){.kernel = op.a.type == F16    ? &small_k_f16
                                    : op.a.type == BF16 ? &small_k_bf16
                                                        : &small_k,
                          .type = op.compute,
                          .params = &p,
                          .items = (int64_t)items_of(&p),
                          .cost = tile_cost(&p),
                          .shared_bytes = shared_bytes_of(&p)});
}

const gemm_family small_k_family = {"small_k", offer_small_k, plan_small_k, .fuses = false};
