/* Triangular solves by substitution. Wide systems arrive here as small leaves between products. */
#include "cpu/cpu.h"
#include "cpu/entries.h"

enum { LEAF = 32 };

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

static void solve_leaf(const system_entry *s, number alpha, int64_t first, int64_t count) {
    const matrix *a = &s->op->a, *b = &s->op->b;
    int64_t band = is_lower(a) ? a->below : a->above;
    number leaf[LEAF][LEAF], x[LEAF];
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k <= i; k++) leaf[i][k] = coefficient(s, first + i, first + k);

    for (int64_t col = 0; col < b->cols; col++)
        for (int64_t i = 0; i < count; i++) {
            int64_t row = first + i;
            number rest = product_of(alpha, read_element(b->type, unknown(s, row, col)));
            for (int64_t k = larger(0, row - band); k < first; k++)
                rest = less_product(rest, coefficient(s, row, k),
                                    read_element(b->type, unknown(s, k, col)));
            for (int64_t k = larger(0, i - band); k < i; k++)
                rest = less_product(rest, leaf[i][k], x[k]);
            x[i] = quotient_of(rest, leaf[i][i]);
            write_element(b->type, unknown(s, row, col), x[i]);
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
