/* Triangular solves by substitution. Wide systems arrive here as small leaves between products. */
#include "cpu/cpu.h"
#include "cpu/runs.h"

#include <string.h>

enum { LEAF = 32, LANES = 16 };

typedef struct {
    const solve_op *op;
    char *a, *b;
} system_entry;

/* An upper triangle is a lower one with its rows and columns numbered from the end. */
static int64_t in_solving_order(const system_entry *s, int64_t i) {
    return is_lower(&s->op->a) ? i : s->op->b.rows - 1 - i;
}

static number coefficient(const system_entry *s, int64_t i, int64_t k) {
    return entry_of(&s->op->a, s->a, in_solving_order(s, i), in_solving_order(s, k));
}

static char *unknown(const system_entry *s, int64_t i, int64_t col) {
    return entry_address(&s->op->b, s->b, in_solving_order(s, i), col);
}

/* Rows `first` to `first + count` of the triangle, and `lanes` right-hand sides of theirs. */
typedef struct {
    int64_t first, count, band, lanes;
    number triangle[LEAF][LEAF];
    double re[LEAF][LANES], im[LEAF][LANES];
} leaf;

FOR_EACH_PROCESSOR static void substitute_real(leaf *l) {
    for (int64_t i = 0; i < l->count; i++) {
        double rest[LANES];
        memcpy(rest, l->re[i], sizeof rest);
        for (int64_t k = larger(0, i - l->band); k < i; k++)
            for (int lane = 0; lane < LANES; lane++)
                rest[lane] -= l->triangle[i][k].re * l->re[k][lane];
        for (int lane = 0; lane < LANES; lane++) l->re[i][lane] = rest[lane] / l->triangle[i][i].re;
    }
}

static void substitute_complex(leaf *l) {
    for (int64_t i = 0; i < l->count; i++)
        for (int64_t lane = 0; lane < l->lanes; lane++) {
            number rest = {l->re[i][lane], l->im[i][lane]};
            for (int64_t k = larger(0, i - l->band); k < i; k++)
                rest =
                    less_product(rest, l->triangle[i][k], (number){l->re[k][lane], l->im[k][lane]});
            rest = quotient_of(rest, l->triangle[i][i]);
            l->re[i][lane] = rest.re, l->im[i][lane] = rest.im;
        }
}

static void solve_columns(const system_entry *s, number alpha, leaf *l, int64_t col) {
    const matrix *b = &s->op->b;
    int64_t top =
        smaller(in_solving_order(s, l->first), in_solving_order(s, l->first + l->count - 1));
    number run[LEAF];
    for (int64_t lane = 0; lane < l->lanes; lane++) {
        read_run(b, s->b, top, col + lane, l->count, run);
        for (int64_t i = 0, row = l->first; i < l->count; i++, row++) {
            number rest = product_of(alpha, run[in_solving_order(s, row) - top]);
            for (int64_t k = larger(0, row - l->band); k < l->first; k++)
                rest = less_product(rest, coefficient(s, row, k),
                                    read_element(b->type, unknown(s, k, col + lane)));
            l->re[i][lane] = rest.re, l->im[i][lane] = rest.im;
        }
    }
    (is_complex(b->type) ? substitute_complex : substitute_real)(l);
    for (int64_t lane = 0; lane < l->lanes; lane++) {
        for (int64_t i = 0; i < l->count; i++)
            run[in_solving_order(s, l->first + i) - top] = (number){l->re[i][lane], l->im[i][lane]};
        write_run(b, s->b, top, col + lane, l->count, run);
    }
}

static void solve_leaf(const system_entry *s, number alpha, int64_t first, int64_t count) {
    const matrix *a = &s->op->a, *b = &s->op->b;
    leaf l;
    l.first = first, l.count = count, l.band = is_lower(a) ? a->below : a->above;
    /* Lanes past the last column are computed too, and garbage there could be slow subnormals. */
    memset(l.re, 0, (size_t)count * sizeof l.re[0]);
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k <= i; k++) l.triangle[i][k] = coefficient(s, first + i, first + k);
    for (int64_t col = 0; col < b->cols; col += LANES) {
        l.lanes = smaller(LANES, b->cols - col);
        solve_columns(s, alpha, &l, col);
    }
}

static void clear_solution(const system_entry *s) {
    for (int64_t col = 0; col < s->op->b.cols; col++)
        for (int64_t i = 0; i < s->op->b.rows; i++)
            write_element(s->op->b.type, unknown(s, i, col), (number){0, 0});
}

bool cpu_solve(call *call, const solve_op *op) {
    int64_t n = op->b.rows;
    matrix far_corner =
        is_lower(&op->a) ? block(op->a, n - 1, 0, 1, 1) : block(op->a, 0, n - 1, 1, 1);
    if (n > LEAF && is_dense(&far_corner)) return false;
    if (call->rehearsing) return true;

    number alpha = value_of(&op->alpha);
    for (int64_t entry = 0; entry < op->batch; entry++) {
        system_entry s = {op, NULL, batch_address(&op->b, entry)};
        if (is_zero(alpha)) {
            clear_solution(&s);
            continue;
        }
        s.a = batch_address(&op->a, entry);
        for (int64_t first = 0; first < n; first += LEAF)
            solve_leaf(&s, alpha, first, smaller(LEAF, n - first));
    }
    return true;
}
