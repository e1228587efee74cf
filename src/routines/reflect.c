/* Householder reflectors that the back end declines are applied a block at a time, as products.
 *
 * Reflector j subtracts v_j y_j, where y_j = conj(tau_j) v_j^H (C - the earlier v_i y_i). With
 * D = diag(conj(tau)), that is the triangular system (I + D strictly_lower(V^H V)) Y = D V^H C. */
#include "routines/factor.h"
#include "routines/solve.h"

enum { WIDEST_BLOCK = 128 };

/* Columns often have a large part in common, such as their mean, which the first few reflectors
 * remove. A block of reflectors would make its long sums at the size of that part. */
enum { LEADING_REFLECTORS = 8 };

typedef struct {
    matrix v, d;
    int64_t batch;
} reflectors;

static reflectors some_reflectors(const factor_op *op, int64_t first, int64_t count, int64_t entry,
                                  int64_t batch) {
    matrix columns = block(from_entry(op->a, entry), first, first, op->a.rows - first, count);
    matrix d = row_block(from_entry(op->tau, entry), first, count);
    d.cols = count;
    d.first_col = d.first_row;
    d.col_stride = d.below = d.above = 0;
    return (reflectors){unit_triangle(columns, LOWER), conjugated(d), batch};
}

static void multiply(call *call, const reflectors *h, double alpha, matrix a, matrix b, double beta,
                     matrix c) {
    product(call, &(product_op){.alpha = constant(alpha),
                                .a = a,
                                .b = b,
                                .beta = constant(beta),
                                .c = c,
                                .batch = h->batch,
                                .compute = c.type});
}

/* D V^H X, in scratch. */
static matrix weights_of(call *call, const reflectors *h, matrix x) {
    matrix weights = scratch_matrix(&call->scratch, x.type, h->v.cols, x.cols, h->batch);
    int64_t mark = call->scratch.used;
    matrix dots = scratch_matrix(&call->scratch, x.type, h->v.cols, x.cols, h->batch);
    multiply(call, h, 1, adjoint(h->v), x, 0, dots);
    multiply(call, h, 1, h->d, dots, 0, weights);
    call->scratch.used = mark;
    return weights;
}

static void reflect_block(call *call, const reflectors *h, matrix target, int64_t most_cols) {
    int64_t start = call->scratch.used;
    bool coupled = h->v.cols > 1;
    matrix coupling = coupled ? unit_triangle(weights_of(call, h, h->v), LOWER) : (matrix){0};
    for (int64_t col = 0; col < target.cols && call->status == SUCCESS; col += most_cols) {
        int64_t mark = call->scratch.used;
        matrix c = col_block(target, col, smaller(most_cols, target.cols - col));
        matrix y = weights_of(call, h, c);
        if (coupled)
            solve(call,
                  &(solve_op){.alpha = constant(1), .a = coupling, .b = y, .batch = h->batch});
        multiply(call, h, -1, h->v, y, 1, c);
        call->scratch.used = mark;
    }
    call->scratch.used = start;
}

static void reflect_in_blocks(call *call, const factor_op *op) {
    const matrix *target = &op->rhs;
    int64_t width = smaller(op->count, WIDEST_BLOCK), end = op->first + op->count;
    /* At the most, scratch holds the coupling and two matrices that are as wide as C or as it. */
    int64_t room = room_for(call, target->type) / width;
    int64_t cols = even_piece(target->cols, (room - width) / 2, 1);
    int64_t entries = even_piece(op->batch, room / (width + 2 * larger(cols, width)), 1);
    for (int64_t entry = 0; entry < op->batch; entry += entries)
        for (int64_t first = op->first; first < end; first += width) {
            reflectors h = some_reflectors(op, first, smaller(width, end - first), entry,
                                           smaller(entries, op->batch - entry));
            reflect_block(call, &h, row_block(from_entry(*target, entry), first, h.v.rows), cols);
        }
}

static bool reflected_singly(call *call, const factor_op *op) {
    return call->from.handle->backend->reflect && OFFER(call, reflect, op);
}

void reflect(call *call, const factor_op *op, const matrix *target) {
    factor_op rest = *op;
    rest.rhs = *target;
    if (reflected_singly(call, &rest)) return;
    factor_op leading = rest;
    leading.count = LEADING_REFLECTORS - op->first;
    if (leading.count > 0 && leading.count < op->count && reflected_singly(call, &leading)) {
        rest.first += leading.count;
        rest.count -= leading.count;
    }
    reflect_in_blocks(call, &rest);
}
