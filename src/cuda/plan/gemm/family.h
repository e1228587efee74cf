/* The ways to compute a product. Each family of kernels offers candidates with their counts, and
 * the one with the lowest price is planned. */
#pragma once

#include "core/ops/one_pass.h"
#include "cuda/plan/cost/steering.h"
#include "cuda/plan/plan.h"
#include "gemm/common/triangular_operand.h"

/* A product, or a part of one, with all that is fused into it. */
typedef struct {
    product_op op;
    const fused_op *fused; /* NULL for a plain product; else op.c is a block of its D */
    bool is_transposed;    /* from the fused one */
    struct {
        int64_t entry, row, col;
    } origin;                           /* of op.c, in the whole */
    bool is_part;                       /* of a composite, which must plan it itself */
    bool is_copied;                     /* so that its operands are not copied again */
    bool is_remainder;                  /* so that no last wave is cut off it */
    one_pass_kind one_pass;             /* 0 for any other product */
    triangular_operand copied_triangle; /* that a dense operand is a copy of */
} gemm;

typedef struct chooser chooser;

typedef struct {
    const char *name;
    /* Calls offer() for each variant that can serve. It may look at anything that choose.c's key
     * holds: not at addresses, apart from their alignment, nor at scalars, apart from 0 and 1. */
    void (*offer)(chooser *chooser, const planner *planner, const gemm *g);
    void (*plan)(planner *planner, const gemm *g, int variant);
    bool fuses; /* it takes more than plain products */
    bool is_emulation;
    bool is_invariant; /* it can sum each entry in an order that only k and the types decide */
    bool skips_zeros;  /* a NaN of B spreads no further than a triangular A's stored entries take it
                        */
    unsigned one_pass_kinds;
} gemm_family;

enum { VARIANT_BITS = 24 };

typedef struct {
    kernel_class class;
    arithmetic_unit tensor_unit, plain_unit;
    double of[COUNT_KINDS];
} counts;

/* A candidate is made up with these, and ended by offer(). */
void add_launch(chooser *chooser, const counts *launch);
void add_product(chooser *chooser, const planner *planner, const gemm *part);
/* If it may round (i, j) and (j, i) of A A^T differently. */
void add_asymmetry(chooser *chooser);
void offer(chooser *chooser, int variant);

/* False while another variant is sought. */
bool is_wanted(const chooser *chooser, int variant);
/* Whether a candidate that takes at least this long can be skipped. */
bool is_hopeless(const chooser *chooser, double least_seconds);

/* A family that lacks the scratch or the range for a product asks for it in halves. */
typedef enum { NO_CUT, CUT_BATCH, CUT_ROWS, CUT_COLS, CUT_K } cut_kind;
void ask_for_cut(chooser *chooser, cut_kind cut);
/* The cut that makes C smaller; or that makes copies of these operands smaller. */
cut_kind cut_of_output(const gemm *g);
cut_kind cut_of_inputs(const gemm *g, bool of_a, bool of_b);

/* A candidate's blocks, if they run in waves. The best one's last wave may be cut off. */
typedef struct {
    int64_t rows, cols, at_once;
} wave_shape;
void add_waves(chooser *chooser, wave_shape waves);

/* Plans a part of a composite. */
void plan_gemm(planner *planner, const gemm *g);

/* The first item of a launch has a number below this. */
#define MOST_ITEMS ((double)INT32_MAX)

/* The most terms that a thread, or a narrow tensor core, adds in a row. They bound a sum's error.
 */
enum { LONGEST_CHAIN = 8192, LONGEST_TENSOR_CHAIN = 65536 };
/* This keeps a typical error within 8 units of roundoff. */
enum { SHORT_DOUBLE_CHAIN = 1536 };

static inline gemm plain_gemm(product_op op) { return (gemm){.op = op}; }

static inline double bytes_in(const matrix *m, int64_t batch) {
    return (double)m->rows * (double)m->cols * (double)batch * (double)element_size(m->type);
}

static inline bool is_batch(const matrix *m, int64_t batch) {
    return batch > 1 && (m->indirect || m->batch_stride != 0);
}

/* Of L2, if there were no end to them. */
static inline double slices_holding(const matrix *m, int64_t batch) {
    enum { SLICE_BYTES = 2 * KIB };
    return fmax(1, bytes_in(m, is_batch(m, batch) ? batch : 1) / SLICE_BYTES);
}

/* What memory must deliver of A and B. */
static inline double input_bytes(const product_op *op) {
    return bytes_in(&op->a, is_batch(&op->a, op->batch) ? op->batch : 1) +
           (b_mirrors_a(op) ? 0 : bytes_in(&op->b, is_batch(&op->b, op->batch) ? op->batch : 1));
}

/* The time to read that, over a launch's. */
static inline double reading_in_launches(const gpu *gpu, const product_op *op) {
    return input_bytes(op) * gpu->seconds_per[READ_BYTES] / gpu->seconds_per[LAUNCHES];
}

/* Its blocks lose more by crowding than they gain by an early start. */
static inline bool is_long_stream(const gpu *gpu, const product_op *op) {
    enum { LAUNCHES_REPAID = 6 };
    return reading_in_launches(gpu, op) > LAUNCHES_REPAID;
}

/* Real multiply-adds in one of the product's. */
static inline double real_terms(const product_op *op) { return is_complex(op->compute) ? 4 : 1; }

/* The calls that output.cuh makes to update an entry of C. */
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

/* The product or its transpose, so that an operand that is not dense is A. */
static inline product_op with_structure_in_a(const product_op *op) {
    return is_dense(&op->a) && !is_dense(&op->b) ? transposed_product(op) : *op;
}

/* Whether it is a whole trmm. */
static inline bool must_skip_zeros(const gemm *g) {
    return !g->is_part && multiplies_triangle(&g->op) && smaller(g->op.c.rows, g->op.c.cols) > 1;
}

/* The most stages that an item may have, from its cost with none and with one. */
static inline int64_t most_stages(const gpu *gpu, item_cost none, item_cost one) {
    double fixed = item_seconds(gpu, none);
    return larger(1, (int64_t)((LONGEST_ITEM_S - fixed) / (item_seconds(gpu, one) - fixed)));
}

/* How a launch's blocks fall on the busiest SM, of which `resident` fit at once. */
typedef struct {
    double blocks, waves;
} sm_share;

static inline sm_share share_of(const gpu *gpu, double blocks, int64_t resident) {
    double own = ceil(blocks / gpu->sms);
    return (sm_share){own, ceil(own / (double)larger(1, resident))};
}

/* Of the `held` bytes that an SM's threads come back to, the share that L1 has lost by then. */
static inline double dropped_from_l1(const gpu *gpu, double held) {
    return fmax(0, 1 - (double)gpu->shared_per_sm / 2 / held);
}

/* The part of a product that yields a block of C. */
product_op output_block(const product_op *op, int64_t row, int64_t col, int64_t rows, int64_t cols);
/* The part for up to `count` values of k, with a beta of its own. */
product_op k_range_from(const product_op *op, int64_t first, int64_t count, scalar beta);
/* The same, where each range but the first adds to what is in C. */
static inline product_op k_range(const product_op *op, int64_t first, int64_t count) {
    return k_range_from(op, first, count, first > 0 ? constant(1) : op->beta);
}
