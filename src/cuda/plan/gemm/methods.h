/* The ways to compute a product. The one with the lowest estimate is taken. */
#pragma once

#include "cuda/plan/plan.h"
#include "gemm/large/tiled.h"

#include <math.h>

typedef struct {
    /* A typical time, unlike the pessimistic ones that bound launches. INFINITY if it cannot. */
    double (*seconds)(const planner *planner, const product_op *op);
    void (*plan)(planner *planner, const product_op *op);
    /* NULL, or false with nothing emitted, if it cannot. */
    bool (*plan_fused)(planner *planner, const fused_op *op);
} product_method;

extern const product_method direct_method, tiled_method, narrow_method, inner_method, tall_method,
    mma_method, bf16x6_method, wgmma_method, small_n_method, compact_method, irregular_method,
    batched_method, small_nk_method, small_mn_method, small_k_method;

/* It may look at anything but the scalars and where the operands lie, apart from their alignment
 * and b_mirrors_a(). */
typedef double option_seconds(const planner *planner, const product_op *op, int option);
/* The first of `count` options that takes the least time. */
int quickest(const planner *planner, const product_op *op, option_seconds *seconds, int count);

/* What one more launch adds to a product. */
#define LAUNCH_S 4e-6
/* What a load adds when nothing can proceed without it. */
#define LOAD_LATENCY_S 0.5e-6

/* The first capability with asynchronous copies, and with the mma instructions in use. */
enum { AMPERE = 80 };

/* The shared memory that the driver keeps for each block. */
enum { RESERVED_SHARED = KIB };

/* The most terms that a thread adds one after another, which bounds a sum's error. */
enum { LONGEST_CHAIN = 8192 };

static inline double multiply_add_seconds(const gpu *gpu, element_type compute) {
    return multiply_add_flops(compute) / sm_flops_per_s(gpu, unit_for(compute));
}

static inline double memory_seconds(const gpu *gpu, double bytes) {
    return bytes / (gpu->sms * sm_bytes_per_s(gpu));
}

/* A maximum, and a little more where the two are close. */
static inline double bound_by(double x, double y) { return sqrt(hypot(x * x, y * y)); }

/* The most stages that an item may have, from its cost with none and with one. */
static inline int64_t most_stages(const gpu *gpu, item_cost none, item_cost one) {
    double fixed = item_seconds(gpu, none);
    return larger(1, (int64_t)((LONGEST_ITEM_S - fixed) / (item_seconds(gpu, one) - fixed)));
}

static inline double bytes_in(const matrix *m, int64_t batch) {
    return (double)m->rows * (double)m->cols * (double)batch * (double)element_size(m->type);
}

static inline double operand_bytes(const product_op *op) {
    return bytes_in(&op->a, op->batch) + bytes_in(&op->b, op->batch) + bytes_in(&op->c, op->batch);
}

/* How much slower the general kernels run when they must convert each element. */
static inline double conversion_slowdown(const product_op *op) {
    return op->a.type == op->compute ? 1 : 5;
}

/* The calls that the general epilogue makes to update an entry of C. */
static inline double conversions_per_result(const product_op *op) {
    return op->c.type != op->compute ? 2 : op->c.row_growth || op->c.col_growth;
}

static inline bool has_runs(const matrix *m) {
    return is_dense(m) && (m->row_stride == 1 || m->col_stride == 1);
}

/* Floating-point A and B that a kernel can walk by their strides. */
static inline bool has_plain_inputs(const product_op *op) {
    return op->compute != I32 && is_plain(&op->a, op->compute) && is_plain(&op->b, op->compute);
}

static inline bool is_half(const product_op *op) { return op->a.type == F16 || op->a.type == BF16; }

/* The same or 16-bit, with contiguous rows or columns, and a C with no mask. */
static inline bool has_float_runs(const product_op *op) {
    bool half = op->compute == F32 && is_half(op);
    return (has_plain_inputs(op) || half) && op->b.type == op->a.type && has_runs(&op->a) &&
           has_runs(&op->b) && is_dense(&op->c);
}

/* The product or its transpose, whichever has a C that is no wider than it is tall. */
static inline product_op upright(const product_op *op) {
    return op->c.cols > op->c.rows ? transposed_product(op) : *op;
}

/* The part of a product that yields a block of C. */
product_op output_block(const product_op *op, int64_t row, int64_t col, int64_t rows, int64_t cols);
/* The part for up to `count` values of k, with a beta of its own. */
product_op k_range_from(const product_op *op, int64_t first, int64_t count, scalar beta);
/* The same, where each range but the first adds to what is in C. */
static inline product_op k_range(const product_op *op, int64_t first, int64_t count) {
    return k_range_from(op, first, count, first > 0 ? constant(1) : op->beta);
}

static inline split_product unsplit(product_op op) {
    return (split_product){.op = op, .splits = 1, .k_size = op.a.cols};
}

/* How a kernel wants a sum shared out. */
typedef struct {
    int64_t splits;
    int64_t most_k, k_unit;     /* of one part in one launch */
    matrix_structure structure; /* of the product, if the kernel computes only its lower half */
} split_k;

/* Parts that the scratch has room for, up to `wanted`; at least 1. */
int64_t splits_that_fit(const planner *planner, const product_op *op, int64_t wanted);
/* The structure of the product if B mirrors A and there is room for partials; else GENERAL. */
matrix_structure half_to_sum(const planner *planner, const product_op *op);
/* Whether the sums must be kept apart from C until they are complete. */
bool needs_partials(const product_op *op, split_k how);

/* Plans a whole sum: `emit_round` for each range of k, and then reduce_splits if there are
 * partials. */
typedef void round_emitter(planner *planner, const split_product *sum, const void *layout);
void plan_split_k(planner *planner, const product_op *op, split_k how, round_emitter *emit_round,
                  const void *layout);
/* What reduce_splits adds to an estimate, if it is needed. */
double reduce_splits_seconds(const gpu *gpu, const product_op *op, split_k how);
void emit_reduce_splits(planner *planner, const split_product *sum);

/* Native arithmetic for the flagged tiles, with a k of at most flagged_tiles_k(). */
int64_t flagged_tiles_k(const gpu *gpu, const product_op *op);
void emit_flagged_tiles(planner *planner, const split_product *sum, tile_flags flags);
