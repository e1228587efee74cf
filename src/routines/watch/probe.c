#include "routines/watch/probe.h"

#include "routines/operations.h"

#include <complex.h>
#include <float.h>
#include <stdatomic.h>

enum { SIDE = 4, SPOTS = 4, DEPTH = 512 };

typedef double complex value;

/* A block of the result, and what it held before. */
typedef struct {
    int64_t entry, row, col, rows, cols;
    value old[SIDE * SIDE];
} spot;

/* A matrix as the host sees it, by columns. A rehearsal leaves `to` alone. */
static void fetch(call *call, matrix m, value *to) {
    int64_t held = call->scratch.used;
    matrix copy = scratch_matrix(&call->scratch, C64, m.rows, m.cols, 1);
    copy_entries(call, m, copy, 1);
    copy_bytes(call, &(copy_op){.to = to,
                                .from = copy.address,
                                .run_bytes = m.rows * m.cols * element_size(C64),
                                .count = 1,
                                .to_host = true,
                                .wait = true});
    call->scratch.used = held;
}

static value fetch_scalar(call *call, scalar s) {
    if (!s.address) return __builtin_complex(s.value.re, s.value.im);
    /* A rehearsal must take the path that needs the most scratch. */
    value x = 1;
    fetch(call, column_major(s.type, s.address, 1, 1, 1), &x);
    return s.conjugated ? conj(x) : x;
}

static void fetch_spot(call *call, matrix c, const spot *s, value *to) {
    c = from_entry(c, s->entry);
    c.first_row += s->row;
    c.first_col += s->col;
    c.rows = s->rows;
    c.cols = s->cols;
    fetch(call, c, to);
}

static int64_t random_below(int64_t limit) {
    static _Atomic uint64_t draws;
    return (int64_t)(scrambled(draws++) % (uint64_t)limit);
}

static int choose_spots(call *call, const matrix *c, int64_t batch, spot spots[SPOTS]) {
    int64_t rows = smaller(SIDE, c->rows), cols = smaller(SIDE, c->cols);
    int count = rows == c->rows && cols == c->cols && batch == 1 ? 1 : SPOTS;
    for (int i = 0; i < count; i++) {
        spot *s = &spots[i];
        *s = (spot){batch - 1, c->rows - rows, c->cols - cols, rows, cols, {0}};
        if (i > 0) {
            s->entry = random_below(batch);
            s->row = random_below(s->row + 1);
            s->col = random_below(s->col + 1);
        }
        fetch_spot(call, *c, s, s->old);
    }
    return count;
}

static double size_of_value(value x) { return fabs(creal(x)) + fabs(cimag(x)); }

typedef struct {
    value sum[SIDE * SIDE];
    double size[SIDE * SIDE]; /* of the terms, with room for those that underflow */
} block_sum;

static block_sum multiply(call *call, matrix a, matrix b, const spot *s, double underflow) {
    block_sum total = {{0}, {0}};
    a = row_block(from_entry(a, s->entry), s->row, s->rows);
    b = col_block(from_entry(b, s->entry), s->col, s->cols);
    for (int64_t first = 0; first < a.cols && call->status == SUCCESS; first += DEPTH) {
        int64_t depth = smaller(DEPTH, a.cols - first);
        value rows[SIDE * DEPTH] = {0}, cols[SIDE * DEPTH] = {0};
        fetch(call, col_block(a, first, depth), rows);
        fetch(call, row_block(b, first, depth), cols);
        if (call->rehearsing) break;
        for (int64_t e = 0; e < s->rows * s->cols; e++)
            for (int64_t k = 0; k < depth; k++) {
                value x = rows[k * s->rows + e % s->rows], y = cols[e / s->rows * depth + k];
                total.sum[e] += x * y;
                total.size[e] +=
                    (size_of_value(x) + underflow) * (size_of_value(y) + underflow) + underflow;
            }
    }
    return total;
}

typedef struct {
    double epsilon, least, most;
} precision;

static precision precision_of(element_type type) {
    switch (real_type(type)) {
    case F64: return (precision){DBL_EPSILON, DBL_MIN, DBL_MAX};
    case F16: return (precision){0x1p-10, 0x1p-14, 65504};
    case BF16: return (precision){0x1p-7, FLT_MIN, FLT_MAX};
    case I32: return (precision){0, 0, INT32_MAX};
    default: return (precision){FLT_EPSILON, FLT_MIN, FLT_MAX};
    }
}

/* What a comparison allows for. Long sums are hierarchical, so the error stops growing with k. */
typedef struct {
    element_type compute, stored;
    int64_t depth;
    bool is_reduced;
} rounding;

static void compare(call *call, const spot *s, int64_t e, value got, value right, double size,
                    rounding r) {
    enum { LONGEST_CHAIN = 8192, SHORT_SUM_SLACK = 16 };
    precision stored = precision_of(r.stored);
    if (call->rehearsing || !(size < stored.most / 2)) return;
    double terms = (double)(smaller(r.depth, LONGEST_CHAIN) + SHORT_SUM_SLACK);
    double of_inputs = r.is_reduced ? 2 * precision_of(F16).epsilon : 0;
    double allowed = (terms * precision_of(r.compute).epsilon + of_inputs) * size +
                     stored.epsilon * size_of_value(right) + stored.least;
    call->seen->probes++;
    if (size_of_value(got - right) <= allowed) return;
    call_fail(
        call, INTERNAL_ERROR,
        "a result is wrong: in entry (%lld, %lld) of a step, %.9g stands for %.9g; check that "
        "no output overlaps an input and no other stream writes one, and run ballast doctor",
        (long long)s->row + e % s->rows, (long long)s->col + e / s->rows, creal(got), creal(right));
}

static bool has_room(const call *call) {
    return scratch_left(&call->scratch) >= (int64_t)sizeof(value) * SIDE * DEPTH;
}

void probe_product(call *call, const product_op *op,
                   void perform(struct call *, const product_op *)) {
    spot spots[SPOTS];
    int count = has_room(call) ? choose_spots(call, &op->c, op->batch, spots) : 0;
    perform(call, op);
    if (count == 0) return;
    value alpha = fetch_scalar(call, op->alpha), beta = fetch_scalar(call, op->beta);
    for (const spot *s = spots; s < spots + count; s++) {
        value got[SIDE * SIDE] = {0};
        fetch_spot(call, op->c, s, got);
        block_sum terms = {{0}, {0}};
        if (alpha != 0) terms = multiply(call, op->a, op->b, s, precision_of(op->compute).least);
        for (int64_t e = 0; e < s->rows * s->cols; e++) {
            int64_t row = op->c.first_row + s->row + e % s->rows;
            int64_t col = op->c.first_col + s->col + e / s->rows;
            if (!is_stored(&op->c, row, col)) continue;
            value kept = beta == 0 ? 0 : beta * s->old[e], right = alpha * terms.sum[e] + kept;
            compare(call, s, e, got[e],
                    op->c.structure == HERMITIAN && row == col ? creal(right) : right,
                    size_of_value(alpha) * terms.size[e] + size_of_value(kept),
                    (rounding){op->compute, op->c.type, op->a.cols,
                               op->precision == REDUCED_PRECISION});
        }
    }
}

/* A times the solution must give alpha times the old B. */
void probe_solve(call *call, const solve_op *op, void perform(struct call *, const solve_op *)) {
    spot spots[SPOTS];
    int count = has_room(call) ? choose_spots(call, &op->b, op->batch, spots) : 0;
    perform(call, op);
    value alpha = count ? fetch_scalar(call, op->alpha) : 0;
    for (const spot *s = spots; s < spots + count && alpha != 0; s++) {
        block_sum terms = multiply(call, op->a, op->b, s, precision_of(op->b.type).least);
        for (int64_t e = 0; e < s->rows * s->cols; e++)
            compare(call, s, e, terms.sum[e], alpha * s->old[e],
                    terms.size[e] + size_of_value(alpha * s->old[e]),
                    (rounding){op->b.type, op->b.type, op->a.cols, false});
    }
}
