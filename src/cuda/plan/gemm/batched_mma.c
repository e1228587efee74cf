/* Plans for kernels/gemm/small_mnk/batched_mma.cu. A variant is a subtile's width, in blocks. */
#include "gemm/small_mnk/batched_mma.h"
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/tensor_operands.h"

BATCHED_MMA_KERNELS(DECLARE_KERNEL, 1)

enum { NARROWEST = 2, WIDEST = 4, MOST_WARPS = BATCHED_MMA_THREADS / WARP, LONE_WARPS = 4 };

typedef struct {
    product_op op;
    batched_mma_params params;
    int64_t down, across, steps, subtiles;
} batch_layout;

static int64_t span_of_entries(const matrix *m) {
    return (m->rows - 1) * m->row_stride + (m->cols - 1) * m->col_stride + 1;
}

/* The gaps between an operand's runs come along. */
static bool is_compact(const matrix *m) {
    enum { LONGEST_SIDE = 256 };
    return larger(larger(m->rows, m->cols), larger(m->row_stride, m->col_stride)) <= LONGEST_SIDE &&
           span_of_entries(m) <= 2 * m->rows * m->cols;
}

static bool suits(const gpu *gpu, const product_op *op) {
    const matrix *c = &op->c;
    return op->batch <= INT32_MAX && has_subtiles(gpu, op) && has_chunked_inputs(op) &&
           is_compact(&op->a) && is_compact(&op->b) && op->a.indirect == c->indirect &&
           op->b.indirect == c->indirect && c->type == op->a.type && is_dense(c) &&
           c->row_stride == 1 && c->col_stride == c->rows;
}

static whole_matrix placed_whole(const matrix *m, int *room) {
    int64_t size = element_size(m->type);
    whole_matrix whole = {dense_matrix_of(m),
                          (int)(m->row_stride * size),
                          (int)(m->col_stride * size),
                          (int)(span_of_entries(m) * size),
                          *room,
                          !m->indirect && m->batch_stride == 0};
    *room += (int)round_up(whole.span + CHUNK_BYTES - size, CHUNK_BYTES);
    return whole;
}

static batch_layout layout_of(const product_op *op, int64_t across) {
    int64_t size = element_size(op->a.type);
    batch_layout l = {*op, .down = BATCHED_MMA_DOWN(size, across), .across = across,
                      .steps = divide_up(op->a.cols, SUBTILE_STEP(size, is_complex(op->compute)))};
    batched_mma_params *p = &l.params;
    matrix b = transposed(op->b);
    p->a = placed_whole(&op->a, &p->entry_bytes);
    p->b = placed_whole(&b, &p->entry_bytes);
    p->c = placed_whole(&op->c, &p->entry_bytes);
    p->subtiles_down.value = (uint32_t)divide_up(op->c.rows, 16 * l.down);
    l.subtiles = p->subtiles_down.value * divide_up(op->c.cols, 8 * across);
    p->team_threads = (uint32_t)l.subtiles * WARP;
    p->teams = l.subtiles > 1 ? 1 : (int)clamp(16 * KIB / p->entry_bytes, 1, LONE_WARPS);
    return l;
}

static double terms_of(const batch_layout *l) {
    return (double)(l->subtiles * l->down * l->across * l->steps) * 16 * 8 *
           SUBTILE_STEP(element_size(l->op.a.type), is_complex(l->op.compute)) * real_terms(&l->op);
}

static item_cost cost_of(const batch_layout *l) {
    const batched_mma_params *p = &l->params;
    return (item_cost){2 * p->teams * terms_of(l), is_half(&l->op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
                       p->teams * (p->entry_bytes + p->c.span + 32.0 * LINE_BYTES), .waits = 6};
}

/* The cycles that shared memory takes to serve a warp, whose lanes are in 8 lines and 4 places. */
static double fragment_cycles(const whole_matrix *m, int64_t lines, int places_apart) {
    int shift = __builtin_ctzll((uint64_t)larger(element_size(m->global.type), 4));
    int banks = LINE_BYTES >> shift, met[WARP] = {0}, most = 0;
    for (int place = 0; place < 4; place++)
        for (int line = 0, last = -1; line < smaller(lines, banks / 4); line++) {
            int word = (line * m->row_pitch + place * places_apart * m->col_pitch) >> shift;
            if (word != last) most = (int)larger(most, ++met[word & (banks - 1)]);
            last = word;
        }
    return (double)most * WARP / banks;
}

/* Of a mean subtile. Groups of 8 lines that lie past the edge meet no bank twice. */
static double shared_cycles_of(const batch_layout *l, double k, double passes) {
    const batched_mma_params *p = &l->params;
    int64_t rows = l->op.c.rows, cols = l->op.c.cols;
    int neighbours = is_half(&l->op) ? 2 : 1;
    double down = (double)divide_up(rows, 8) / p->subtiles_down.value;
    double across = (double)(divide_up(cols, 8) * p->subtiles_down.value) / (double)l->subtiles;
    double of_step = (double)(2 * l->down + l->across) +
                     down * (fragment_cycles(&p->a, rows, neighbours) - 1) +
                     across * (fragment_cycles(&p->b, cols, neighbours) - 1);
    return k / 4 * of_step + 2 * passes * down * across * fragment_cycles(&p->c, rows, 2);
}

static int64_t resident_of(const gpu *gpu, const batch_layout *l) {
    int64_t teams = l->params.teams,
            warps = (int64_t)BATCHED_MMA_BLOCKS(is_complex(l->op.compute)) * MOST_WARPS;
    return resident_blocks(gpu, warps / (teams * l->subtiles), teams * l->params.entry_bytes);
}

static counts counts_of(const gpu *gpu, const batch_layout *l) {
    const product_op *op = &l->op;
    const batched_mma_params *p = &l->params;
    int64_t size = element_size(op->a.type), resident = resident_of(gpu, l);
    sm_share own = share_of(gpu, (double)divide_up(op->batch, p->teams), resident);
    double entries = own.blocks * p->teams, passes = known_to_be(op->beta, 0) ? 1 : 2;
    double k = (double)l->steps * SUBTILE_STEP(size, is_complex(op->compute));
    double a_loads = k * (double)l->down / 2, b_loads = k * (double)l->across / 4;
    double results = (double)(4 * l->down * l->across);
    double moved = p->a.span + p->b.span + passes * p->c.span;
    double subtiles = entries * (double)l->subtiles;
    double instructions = 300 + moved / (double)l->subtiles / 48 + 3 * (a_loads + b_loads) +
                          results * 5 * passes * (is_complex(op->compute) ? 2 : 1);
    double shared_cycles = shared_cycles_of(l, k, passes);
    return (counts){is_half(op) ? CLASS_BATCHED_MMA_HALF : CLASS_BATCHED_MMA,
                    is_half(op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
                    .of = {[TENSOR_OPERATIONS] = entries * terms_of(l),
                           /* FP32 is widened as it is read. */
                           [PLAIN_OPERATIONS] = !is_half(op) && unit_for(op->compute) == UNIT_FP32
                                                    ? subtiles * (a_loads + b_loads + results) *
                                                          (double)size * 2 * WARP
                                                    : 0,
                           [INSTRUCTIONS] = subtiles * instructions,
                           [SHARED_BYTES] = subtiles * shared_cycles * LINE_BYTES + entries * moved,
                           [LOADED_BYTES] = entries * moved,
                           [READ_BYTES] = input_bytes(op) * (p->a.span + p->b.span) /
                                          (bytes_in(&op->a, 1) + bytes_in(&op->b, 1)),
                           [SERIAL_INSTRUCTIONS] = own.waves * instructions,
                           [ROUND_TRIPS] = own.waves * (1 + op->c.indirect),
                           [RESULTS] = subtiles * results * WARP,
                           /* A wave's blocks load, and then multiply, at much the same time. */
                           [LAST_RESULTS] = subtiles / own.waves * shared_cycles * WARP,
                           [WARPS] = subtiles,
                           [WAVES] = own.waves}};
}

/* The kernel follows C's columns. */
static product_op by_columns(const product_op *op) {
    return has_c_by_rows(op) ? transposed_product(op) : *op;
}

static void offer_batched_mma(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (g->op.batch == 1) return;
    product_op op = by_columns(&g->op);
    if (!suits(gpu, &op)) return;
    for (int across = NARROWEST; across <= WIDEST; across++) {
        batch_layout l = layout_of(&op, across);
        /* An SM needs room for a second entry, or it never loads while it multiplies. */
        if (l.subtiles > MOST_WARPS || resident_blocks(gpu, 2, l.params.entry_bytes) < 2 ||
            item_seconds(gpu, cost_of(&l)) > LONGEST_ITEM_S)
            continue;
        counts c = counts_of(gpu, &l);
        offer_split_k(chooser, planner, &op, whole_sum(&op), &c, across);
    }
}

static void plan_batched_mma(planner *planner, const gemm *g, int variant) {
    static const kernel *const kernels[] = {&batched_mma_2, &batched_mma_3, &batched_mma_4};
    product_op op = by_columns(&g->op);
    batch_layout l = layout_of(&op, variant);
    batched_mma_params *p = &l.params;
    p->batch = (uint32_t)op.batch;
    p->rows = (int)op.c.rows;
    p->cols = (int)op.c.cols;
    p->k = (int)op.a.cols;
    p->subtiles_down = fast_divisor_of(p->subtiles_down.value);
    p->alpha = op.alpha;
    p->beta = op.beta;
    step launch = {.kernel = kernels[l.across - NARROWEST],
                   .type = op.compute,
                   .label = is_half(&op) ? element_name(op.a.type) : NULL,
                   .params = p,
                   .items = divide_up(op.batch, p->teams),
                   .cost = cost_of(&l),
                   .shared_bytes = p->teams * p->entry_bytes,
                   .threads = p->teams * (int)p->team_threads};
    if (2 * launch.items > planner->gpu->sms)
        limit_to_share(planner->gpu, &launch, (int)resident_of(planner->gpu, &l));
    emit(planner, &launch);
}

const gemm_family batched_mma_family = {"batched_mma", offer_batched_mma, plan_batched_mma,
                                        .fuses = false};
