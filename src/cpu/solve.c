/* Triangular solves by substitution. Wide systems arrive here as small leaves between products. */
#include "cpu/cpu.h"
#include "cpu/entries.h"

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

FOR_EACH_PROCESSOR static void substitute_complex(leaf *l) {
    for (int64_t i = 0; i < l->count; i++) {
        double re[LANES], im[LANES];
        memcpy(re, l->re[i], sizeof re);
        memcpy(im, l->im[i], sizeof im);
        for (int64_t k = larger(0, i - l->band); k < i; k++) {
            number by = l->triangle[i][k];
            for (int lane = 0; lane < LANES; lane++) {
                re[lane] -= by.re * l->re[k][lane] - by.im * l->im[k][lane];
                im[lane] -= by.re * l->im[k][lane] + by.im * l->re[k][lane];
            }
        }
        for (int64_t lane = 0; lane < l->lanes; lane++) {
            number x = quotient_of((number){re[lane], im[lane]}, l->triangle[i][i]);
            l->re[i][lane] = x.re;
            l->im[i][lane] = x.im;
        }
    }
}

/* Only band and packed triangles come with more than one leaf. */
static void subtract_earlier_leaves(const system_entry *s, leaf *l, int64_t col, int64_t lane) {
    for (int64_t i = 0, row = l->first; i < l->count; i++, row++) {
        number rest = {l->re[i][lane], l->im[i][lane]};
        for (int64_t k = larger(0, row - l->band); k < l->first; k++)
            rest = less_product(rest, coefficient(s, row, k),
                                read_arithmetic(s->op->b.type, unknown(s, k, col)));
        l->re[i][lane] = rest.re;
        l->im[i][lane] = rest.im;
    }
}

static void solve_columns(const system_entry *s, number alpha, leaf *l, int64_t col) {
    element_type type = s->op->b.type;
    int64_t count = l->count,
            step = s->op->b.row_stride * element_size(type) * (is_lower(&s->op->a) ? 1 : -1);
    for (int64_t lane = 0; lane < l->lanes; lane++) {
        const char *first = unknown(s, l->first, col + lane);
        for (int64_t i = 0; i < count; i++) {
            number x = product_of(alpha, read_arithmetic(type, first + i * step));
            l->re[i][lane] = x.re;
            l->im[i][lane] = x.im;
        }
        if (l->first > 0) subtract_earlier_leaves(s, l, col + lane, lane);
    }
    (is_complex(type) ? substitute_complex : substitute_real)(l);
    for (int64_t lane = 0; lane < l->lanes; lane++) {
        char *first = unknown(s, l->first, col + lane);
        for (int64_t i = 0; i < count; i++)
            write_arithmetic(type, first + i * step, (number){l->re[i][lane], l->im[i][lane]});
    }
}

static void solve_leaf(const system_entry *s, number alpha, int64_t first, int64_t count) {
    const matrix *a = &s->op->a, *b = &s->op->b;
    leaf l;
    l.first = first;
    l.count = count;
    l.band = is_lower(a) ? a->below : a->above;
    /* Lanes past the last column are computed too, and garbage there could be slow subnormals. */
    memset(l.re, 0, (size_t)count * sizeof l.re[0]);
    memset(l.im, 0, (size_t)count * sizeof l.im[0]);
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
