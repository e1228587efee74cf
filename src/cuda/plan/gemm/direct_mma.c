/* Plans for kernels/gemm/small_mnk/direct_mma.cu and direct_mma_chunked.cu. A variant is the count
 * of slices. */
#include "gemm/small_mnk/direct_mma.h"
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/gemm/direct.h"

DIRECT_MMA_KERNELS(DECLARE_KERNEL, F64)
CHUNKED_KERNELS(DECLARE_KERNEL)

/* A warp's chain of additions stays short. */
enum { SIDE = DIRECT_MMA_SIDE, MOST_TURNS = 32, FEW_TURNS = 4, FEWEST_WARPS = 4 };

typedef struct {
    product_op op;
    matrix lines[2];
    bool is_chunked;
    int64_t tiles, turn_k, slices, turns, tiles_in_block;
} direct_layout;

static bool has_short_offsets(const matrix *m) {
    /* Lanes work out places past the edges too. */
    enum { BEYOND = DIRECT_MMA_WARPS * SIDE };
    double span = (double)(m->rows + BEYOND) * (double)m->row_stride +
                  (double)(m->cols + BEYOND) * (double)m->col_stride;
    return m->row_stride >= 0 && m->col_stride >= 0 &&
           span * (double)element_size(m->type) <= INT32_MAX;
}

static bool suits(const gpu *gpu, const product_op *op) {
    return has_subtiles(gpu, op) && suits_direct_dense(op) && !op->c.col_growth && op->a.cols > 0 &&
           has_short_offsets(&op->a) && has_short_offsets(&op->b) && has_short_offsets(&op->c);
}

static bool has_whole_chunks(const matrix *lines) {
    matrix runs = runs_of(lines);
    return is_k_major(lines) && runs_start_with_chunks(&runs) &&
           lines->cols * element_size(lines->type) % CHUNK_BYTES == 0;
}

static direct_layout layout_of(const product_op *op, int64_t slices) {
    matrix b = transposed(op->b);
    direct_layout l = {.slices = slices,
                       .is_chunked = is_half(op) && op->a.cols >= 4L * SIDE &&
                                     has_whole_chunks(&op->a) && has_whole_chunks(&b)};
    /* Stores fill their sectors if they follow C's columns. With a long k, it matters more that
     * neighbouring tiles share the larger operand. */
    bool is_turned = l.is_chunked ? op->c.rows > op->c.cols : has_c_by_rows(op);
    l.op = is_turned ? transposed_product(op) : *op;
    l.lines[0] = l.op.a;
    l.lines[1] = transposed(l.op.b);
    l.tiles = divide_up(op->c.rows, SIDE) * divide_up(op->c.cols, SIDE) * op->batch;
    l.turn_k = l.is_chunked ? CHUNKED_TURN_K : SIDE;
    l.turns = divide_up(op->a.cols, l.turn_k * slices);
    l.tiles_in_block = larger(1, FEWEST_WARPS / slices);
    return l;
}

static item_cost cost_of(const direct_layout *l) {
    const product_op *op = &l->op;
    double k = (double)round_up(op->a.cols, l->turn_k), lines = (double)l->tiles_in_block * SIDE;
    double term_bytes =
        l->is_chunked ? 8 : bytes_per_load(&op->a) + bytes_per_load(&op->b) + 2 * SECTOR_BYTES;
    return (item_cost){lines * SIDE * k * multiply_add_flops(op->compute),
                       is_half(op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
                       lines *
                           (k * term_bytes + 2 * SIDE * (bytes_per_load(&op->c) + SECTOR_BYTES)),
                       .waits = (double)l->turns + 3};
}

/* The runs of `unit` bytes that a warp touches, in 8 rows and `cols` columns. */
static double touched(const matrix *m, int64_t cols, int unit) {
    return lines_touched((double)element_size(m->type) * LINE_BYTES / unit,
                         (double)smaller(8, m->rows), m->row_stride, (double)smaller(cols, m->cols),
                         m->col_stride);
}

/* Those of all a tile's loads. */
static double touched_by_loads(const direct_layout *l, int unit) {
    int64_t k_at_once = l->is_chunked ? 32 : is_half(&l->op) ? 8 : 4;
    double loads = (double)divide_up(l->op.a.cols, k_at_once), sum = 0;
    int of_entries = is_half(&l->op) ? 4 : 2;
    for (const matrix *x = l->lines; x < l->lines + 2; x++)
        sum += touched(x, k_at_once, unit) * (l->is_chunked ? 1 + (x->rows > 8) : of_entries);
    return loads * sum;
}

/* A store has every other column. */
static double touched_by_store(const matrix *c, int unit) {
    matrix even_columns = *c;
    even_columns.cols = divide_up(c->cols, 2);
    even_columns.col_stride *= 2;
    return touched(&even_columns, 4, unit);
}

/* The smaller operand may lie in few of L2's slices, and all tiles queue at those. */
static double requests_per_slice(const direct_layout *l) {
    const matrix *a = &l->lines[l->op.c.rows > l->op.c.cols];
    double tile_bytes = (double)(smaller(SIDE, a->rows) * a->cols * element_size(a->type));
    return (double)l->tiles * tile_bytes / LINE_BYTES / slices_holding(a, l->op.batch);
}

/* Each column of tiles reads all of A. */
static double read_bytes(const gpu *gpu, const product_op *op) {
    double a = bytes_in(&op->a, 1);
    int64_t again = 2 * a > (double)gpu->l2_bytes ? divide_up(op->c.cols, SIDE) - 1 : 0;
    return input_bytes(op) + a * (double)(again * op->batch);
}

static int64_t resident_of(const direct_layout *l) {
    int64_t warps =
        l->is_chunked ? CHUNKED_WARPS : DIRECT_MMA_WARPS * DIRECT_MMA_BLOCKS(l->op.compute);
    return warps / (l->tiles_in_block * l->slices);
}

static counts counts_of(const gpu *gpu, const direct_layout *l) {
    const product_op *op = &l->op;
    const matrix *c = &op->c;
    int64_t size = element_size(op->a.type);
    double stored = is_dense(c) ? 1 : fmin(1, 0.5 + SIDE / (double)c->rows);
    sm_share own =
        share_of(gpu, stored * (double)l->tiles / (double)l->tiles_in_block, resident_of(l));
    double tiles = own.blocks * (double)l->tiles_in_block, warps = tiles * (double)l->slices;
    double turns = tiles * (double)divide_up(op->a.cols, l->turn_k);
    double stores =
        tiles * (1 + (c->rows > 8)) * (2 + 2 * (c->cols > 8)) * (known_to_be(op->beta, 0) ? 1 : 2);
    double of_turn = 90 * (1 + is_complex(op->compute)),
           of_tile = 2 * of_turn + (double)(l->slices - 1) * 3 * (double)element_size(op->compute);
    double tile_bytes =
        (double)(op->a.cols * size * (smaller(SIDE, c->rows) + smaller(SIDE, c->cols)));
    return (counts){
        l->is_chunked ? CLASS_DIRECT_MMA_CHUNKED : CLASS_DIRECT_MMA,
        is_half(op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
        .of = {[TENSOR_OPERATIONS] = turns * SIDE * SIDE * (double)l->turn_k * real_terms(op),
               /* FP32 is widened as it is read. */
               [PLAIN_OPERATIONS] = !is_half(op) && unit_for(op->compute) == UNIT_FP32
                                        ? turns * 4 * (double)size * 8 * WARP
                                        : 0,
               [INSTRUCTIONS] = 100 * warps + tiles * of_tile + turns * of_turn,
               [LOADED_BYTES] = tiles * tile_bytes,
               [L2_BYTES] = stored * ((double)l->tiles * tile_bytes +
                                      (known_to_be(op->beta, 0) ? 2 : 3) * bytes_in(c, op->batch)),
               [READ_BYTES] = read_bytes(gpu, op),
               [TORN_BYTES] =
                   torn_bytes(c->row_stride == 1 ? c->rows : c->cols,
                              (double)((c->row_stride == 1 ? c->cols : c->rows) * op->batch),
                              element_size(c->type), SIDE),
               [REQUESTS] = tiles * touched_by_loads(l, LINE_BYTES) +
                            stores * touched_by_store(c, LINE_BYTES),
               [SKEWED_REQUESTS] = tiles * touched_by_loads(l, SECTOR_BYTES),
               [SLICE_REQUESTS] = requests_per_slice(l),
               [STORE_REQUESTS] = stores * touched_by_store(c, SECTOR_BYTES),
               [RAGGED_STORES] =
                   c->row_stride != 1 || c->rows * element_size(c->type) % SECTOR_BYTES
                       ? stores * touched_by_store(c, SECTOR_BYTES)
                       : 0,
               [SERIAL_INSTRUCTIONS] = own.waves * (100 + of_tile + (double)l->turns * of_turn),
               [ROUND_TRIPS] = own.waves * (double)(l->turns + op->a.indirect),
               [RESULTS] = tiles * SIDE * SIDE,
               [WARPS] = warps,
               [WAVES] = own.waves}};
}

static void offer_direct_mma(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (!suits(gpu, &g->op)) return;
    direct_layout alone = layout_of(&g->op, 1);
    if (is_hopeless(chooser, touched_by_loads(&alone, LINE_BYTES) * (double)alone.tiles / 4 /
                                 gpu->sms / gpu->clock_hz))
        return;
    for (int64_t most = 1;
         most <= (alone.is_chunked ? CHUNKED_WARPS : DIRECT_MMA_WARPS) && most / 2 < alone.turns;
         most *= 2) {
        direct_layout l = layout_of(&g->op, even_piece(alone.turns, most, 1));
        if (l.turns > MOST_TURNS || l.slices <= most / 2 ||
            item_seconds(gpu, cost_of(&l)) > LONGEST_ITEM_S)
            continue;
        counts c = counts_of(gpu, &l);
        offer_split_k(chooser, planner, &g->op, whole_sum(&g->op), &c, (int)l.slices);
    }
}

static void plan_direct_mma(planner *planner, const gemm *g, int variant) {
    direct_layout l = layout_of(&g->op, variant);
    const product_op *op = &l.op;
    int64_t warps = l.tiles_in_block * l.slices;
    direct_mma_params p = {.slices = fast_divisor_of(l.slices),
                           .down = fast_divisor_of(divide_up(op->c.rows, SIDE)),
                           .across = fast_divisor_of(divide_up(op->c.cols, SIDE)),
                           .tiles = (uint32_t)l.tiles,
                           .tiles_in_block = (int)l.tiles_in_block,
                           .rows = (int)op->c.rows,
                           .cols = (int)op->c.cols,
                           .k = (int)op->a.cols,
                           .stored = stored_diagonals_of(&op->c),
                           .is_hermitian = op->c.structure == HERMITIAN,
                           .a = dense_matrix_of(&l.lines[0]),
                           .b = dense_matrix_of(&l.lines[1]),
                           .c = dense_matrix_of(&op->c),
                           .alpha = op->alpha,
                           .beta = op->beta};
    emit(planner,
         &(step){.kernel = l.is_chunked ? &direct_mma_chunked : &direct_mma,
                 .type = op->compute,
                 .label = is_half(op) ? element_name(op->a.type) : NULL,
                 .params = &p,
                 .items = divide_up(l.tiles, l.tiles_in_block),
                 .cost = cost_of(&l),
                 .shared_bytes =
                     l.slices > 1 ? (int)(warps * SIDE * SIDE * element_size(op->compute)) : 0,
                 .needs_even_spread = !l.is_chunked && l.turns > FEW_TURNS,
                 .threads = (int)warps * WARP});
}

const gemm_family direct_mma_family = {"direct_mma", offer_direct_mma, plan_direct_mma,
                                       .fuses = false};
