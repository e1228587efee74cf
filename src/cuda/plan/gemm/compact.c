/* Plans for kernels/gemm/small_mnk/compact.cu. */
#include "gemm/small_mnk/compact.h"
#include "cuda/plan/gemm/common/split_k.h"

COMPACT_KERNELS(DECLARE_KERNEL)
#define LOAD_LATENCY_S 0.5e-6
static inline double multiply_add_seconds(const gpu *gpu, element_type t) {
    return multiply_add_flops(t) / sm_flops_per_s(gpu, unit_for(t));
}
#define reduce_splits_seconds(gpu, op, how) 0

enum { MOST_COLS = 64, MOST_K = 128, OPERAND_BYTES = 40 * KIB };

static compact_lines lines_for(const matrix *lines, int64_t count) {
    bool k_major = lines->row_stride != 1 || (count == 1 && lines->col_stride == 1);
    return (compact_lines){fast_divisor_of(k_major ? lines->cols : count),
                           fast_divisor_of(k_major ? count : lines->cols), k_major,
                           (int)round_up(count, COMPACT_OWN) | 1};
}

/* False if the product does not suit it. */
static bool lay_out(const product_op *any, compact_params *p) {
    if (!has_float_runs(any) || any->a.cols < 1 || any->a.cols > MOST_K ||
        smaller(any->c.rows, any->c.cols) > MOST_COLS)
        return false;
    *p = (compact_params){.op = any->c.cols > MOST_COLS ? transposed_product(any) : *any};
    const product_op *op = &p->op;
    matrix b = transposed(op->b);
    int64_t room = OPERAND_BYTES / element_size(op->compute),
            across = divide_up(op->c.cols, COMPACT_OWN);
    p->b = lines_for(&b, op->c.cols);
    int64_t most_down =
        smaller(((room - 1) / op->a.cols - p->b.pitch - 1) / COMPACT_OWN, COMPACT_THREADS / across);
    if (most_down < 1) return false;
    int64_t down = even_piece(divide_up(op->c.rows, COMPACT_OWN), most_down, 1);
    p->a = lines_for(&op->a, smaller(down * COMPACT_OWN, op->c.rows));
    p->down = fast_divisor_of(down);
    p->across = fast_divisor_of(across);
    p->row_blocks = divide_up(op->c.rows, down * COMPACT_OWN);
    p->tiles = (int)smaller(COMPACT_THREADS / (down * across), room / compact_elements(p));
    return true;
}

static int64_t blocks_of(const compact_params *p) {
    return divide_up(p->row_blocks * p->op.batch, p->tiles);
}

static double loads_of(const compact_params *p) {
    return (double)p->tiles * (p->a.near.value * p->a.far.value + p->b.near.value * p->b.far.value);
}

static double sums_of(const compact_params *p) {
    return (double)round_up((int64_t)p->tiles * p->down.value * p->across.value, WARP) *
           COMPACT_OWN * COMPACT_OWN;
}

static double compact_seconds(const planner *planner, const product_op *any) {
    const double share_of_peak = 0.7, slots_per_load = 20, slots_per_term = 1, slots_per_sum = 15;
    const gpu *gpu = planner->gpu;
    compact_params p;
    /* A block is slow by itself, and needs others to hide that. */
    if (!lay_out(any, &p) || blocks_of(&p) < gpu->sms) return INFINITY;
    const product_op *op = &p.op;
    double slot = multiply_add_seconds(gpu, F32), size = (double)element_size(op->compute);
    double term = multiply_add_seconds(gpu, op->compute) + slots_per_term * slot * size / 4;
    double writing = slots_per_sum * slot * (op->c.type == op->compute ? 1 : 5);
    double issue =
        loads_of(&p) * slots_per_load * slot + sums_of(&p) * ((double)op->a.cols * term + writing);
    double memory =
        (loads_of(&p) + sums_of(&p)) * (double)element_size(op->a.type) / sm_bytes_per_s(gpu);
    return (double)divide_up(blocks_of(&p), gpu->sms) * fmax(issue, memory) / share_of_peak +
           10 * LOAD_LATENCY_S;
}

static void offer_compact(chooser *chooser, const planner *planner, const gemm *g) {
    double seconds = compact_seconds(planner, &g->op);
    if (isinf(seconds)) return;
    product_op op = g->op;
    counts c = {CLASS_COMPACT,
                .of = {[INSTRUCTIONS] = seconds / planner->gpu->seconds_per[INSTRUCTIONS],
                       [READ_BYTES] = input_bytes(&op)}};
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_compact(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *any = &g->op;
    compact_params p;
    if (!lay_out(any, &p)) return;
    const product_op *op = &p.op;
    int64_t elements = round_up((int64_t)p.tiles * compact_elements(&p), 2);
    emit(planner, &(step){.kernel = &compact,
                          .type = op->compute,
                          .params = &p,
                          .items = blocks_of(&p),
                          .cost = {.flops = sums_of(&p) * (double)op->a.cols *
                                            multiply_add_flops(op->compute),
                                   .unit = unit_for(op->compute),
                                   .bytes = (loads_of(&p) + 2 * sums_of(&p)) * SECTOR_BYTES,
                                   .waits = loads_of(&p) / COMPACT_THREADS + 8},
                          .shared_bytes = (int)(elements * element_size(op->compute)) +
                                          p.tiles * (int)sizeof(compact_tile)});
}

const gemm_family compact_family = {"compact", offer_compact, plan_compact, .fuses = false};
