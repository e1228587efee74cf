/* Picks a method, and has the plain loops for what none suits. */
#include "cpu/product/methods.h"

#include <string.h>

void epilogue_run(const product_entry *p, int64_t i, int64_t j, int64_t count, const number *sums) {
    const matrix *c = &p->op->c;
    row_span stored = stored_rows(c, j);
    int64_t first = larger(i, stored.first), end = smaller(i + count, stored.end);
    if (first >= end) return;
    number values[RUN];
    bool adds = !is_zero(p->beta);
    if (adds) read_run(c, p->c, first, j, end - first, values);
    for (int64_t e = 0; e < end - first; e++) {
        number term = product_of(p->alpha, sums[first - i + e]);
        values[e] = adds ? sum_of(term, product_of(p->beta, values[e])) : term;
    }
    int64_t diagonal = c->first_col + j - c->first_row;
    if (c->structure == HERMITIAN && diagonal >= first && diagonal < end)
        values[diagonal - first].im = 0;
    write_run(c, p->c, first, j, end - first, values);
}

static void add_columns(const product_entry *p, int64_t i, int64_t j, int64_t count, number *sums) {
    const matrix *a = &p->op->a, *b = &p->op->b, rows = transposed(*a);
    row_span of_b = nonzero_rows(b, j);
    int64_t end = smaller(of_b.end, nonzero_rows(&rows, i + count - 1).end);
    for (int64_t k = larger(of_b.first, nonzero_rows(&rows, i).first); k < end; k++) {
        row_span of_a = nonzero_rows(a, k);
        int64_t first = larger(i, of_a.first), length = smaller(i + count, of_a.end) - first;
        number column[RUN], weight = entry_of(b, p->b, k, j), *to = sums + (first - i);
        read_run(a, p->a, first, k, length, column);
        for (int64_t e = 0; e < length; e++) to[e] = sum_of(to[e], product_of(column[e], weight));
    }
}

static void multiply_by_loops(const product_entry *p, bool has_terms) {
    for (int64_t j = 0; j < p->op->c.cols; j++) {
        row_span rows = stored_rows(&p->op->c, j);
        for (int64_t i = rows.first; i < rows.end; i += RUN) {
            int64_t count = smaller(RUN, rows.end - i);
            number sums[RUN];
            memset(sums, 0, (size_t)count * sizeof *sums);
            if (has_terms) add_columns(p, i, j, count, sums);
            epilogue_run(p, i, j, count, sums);
        }
    }
}

static bool is_nan(number x) { return isnan(x.re) || isnan(x.im); }

/* It stops once nothing can change the sum. */
static number sum_of_stored_terms(const product_entry *p, int64_t i, int64_t j) {
    const product_op *op = p->op;
    matrix rows = transposed(op->a);
    row_span of_a = stored_rows(&rows, i), of_b = stored_rows(&op->b, j);
    number sum = {0, 0};
    for (int64_t k = larger(of_a.first, of_b.first); k < smaller(of_a.end, of_b.end); k++) {
        sum = sum_of(sum, product_of(entry_of(&op->a, p->a, i, k), entry_of(&op->b, p->b, k, j)));
        if (isnan(sum.re) && (isnan(sum.im) || !is_complex(op->compute))) break;
    }
    return sum;
}

/* The methods multiply a triangle's zeros too, which turns an Inf or a NaN of B into NaNs where
 * BLAS has none. */
static void mend_nans(const product_entry *p) {
    const matrix *c = &p->op->c;

    for (int64_t j = 0; j < c->cols; j++)
        for (int64_t first = 0; first < c->rows; first += RUN) {
            number values[RUN];
            int64_t count = smaller(RUN, c->rows - first);
            read_run(c, p->c, first, j, count, values);
            for (int64_t i = first; i < first + count; i++) {
                if (!is_nan(values[i - first])) continue;
                number sum = sum_of_stored_terms(p, i, j);
                epilogue_run(p, i, j, 1, &sum);
            }
        }
}

bool cpu_product(call *call, const product_op *op) {
    /* Only the plain loops sum every entry in the same order. */
    const cpu_method *method = op->is_invariant           ? NULL
                               : blocked_method.suits(op) ? &blocked_method
                               : skinny_method.suits(op)  ? &skinny_method
                               : dense_method.suits(op)   ? &dense_method
                                                          : NULL;
    int64_t held = call->scratch.used, bytes = method ? method->prepare(call, op) : 0;
    void *scratch = scratch_take(&call->scratch, larger(bytes, 0));
    call->scratch.used = held;
    if (call->rehearsing) return true;

    product_entry p = {.op = op, .alpha = value_of(&op->alpha), .beta = value_of(&op->beta)};
    bool has_terms = op->a.cols > 0 && !is_zero(p.alpha);
    if (!has_terms && p.beta.re == 1 && p.beta.im == 0) return true;
    for (int64_t entry = 0; entry < op->batch; entry++) {
        p.c = batch_address(&op->c, entry);
        if (has_terms) {
            p.a = batch_address(&op->a, entry);
            p.b = batch_address(&op->b, entry);
        }
        if (has_terms && method)
            method->multiply(&p, scratch);
        else
            multiply_by_loops(&p, has_terms);
        if (has_terms && method && multiplies_triangle(op)) mend_nans(&p);
    }
    return true;
}
