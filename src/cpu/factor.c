/* The narrow panels of LU and QR, a column at a time, and the exchanges of rows that go with LU. */
#include "cpu/cpu.h"
#include "cpu/entries.h"

#include <string.h>

enum { WIDEST_PANEL = 8 };

/* One dense matrix of a batch. */
typedef struct {
    char *corner;
    int64_t rows, cols, row_bytes, col_bytes;
    element_type type;
} dense;

static dense dense_entry(const matrix *m, int64_t entry) {
    if (!m->address || is_empty(m)) return (dense){0};
    int64_t size = element_size(m->type);
    return (dense){entry_address(m, batch_address(m, entry), 0, 0),
                   m->rows,
                   m->cols,
                   m->row_stride * size,
                   m->col_stride * size,
                   m->type};
}

static char *at(const dense *m, int64_t i, int64_t j) {
    return m->corner + i * m->row_bytes + j * m->col_bytes;
}
static number get(const dense *m, int64_t i, int64_t j) {
    return read_element(m->type, at(m, i, j));
}
static void put(const dense *m, int64_t i, int64_t j, number x) {
    write_element(m->type, at(m, i, j), x);
}

/* By words, as a copy of unknown length would be a call. */
static void swap_elements(char *x, char *y, int64_t size) {
    for (int64_t offset = 0; offset < size; offset += sizeof(uint32_t)) {
        uint32_t held;
        memcpy(&held, x + offset, sizeof held);
        memcpy(x + offset, y + offset, sizeof held);
        memcpy(y + offset, &held, sizeof held);
    }
}

/* Takes the exchanges of `count` steps from `first` through one column before the next. */
static void exchange_rows(const dense *a, const dense *pivots, int64_t first, int64_t count,
                          bool undo) {
    int64_t size = element_size(a->type);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t done = 0; done < count; done++) {
            int64_t k = first + (undo ? count - 1 - done : done);
            int64_t other = pivot_row(*(const int32_t *)at(pivots, k, 0), k, a->rows);
            if (other != k) swap_elements(at(a, k, j), at(a, other, j), size);
        }
}

static dense columns_of(dense m, int64_t first, int64_t end) {
    m.corner = first < end ? at(&m, 0, first) : NULL;
    m.cols = end - first;
    return m;
}

static int64_t largest_below(const dense *a, int64_t k) {
    int64_t chosen = k;
    double largest = -1;
    for (int64_t i = k; i < a->rows; i++) {
        number x = get(a, i, k);
        double size = fabs(x.re) + fabs(x.im);
        if (size > largest) largest = size, chosen = i;
    }
    return chosen;
}

static void divide_below(const dense *a, int64_t k, number divisor) {
    for (int64_t i = k + 1; i < a->rows; i++) put(a, i, k, quotient_of(get(a, i, k), divisor));
}

/* Subtracts a multiple of A's column k from column j of `to`, below row k. */
static void subtract_below(const dense *a, int64_t k, number multiple, const dense *to, int64_t j) {
    for (int64_t i = k + 1; i < a->rows; i++)
        put(to, i, j, less_product(get(to, i, j), get(a, i, k), multiple));
}

static void factor_lu(const factor_op *op, int64_t entry) {
    int64_t end = op->first + op->count;
    dense a = dense_entry(&op->a, entry), pivots = dense_entry(&op->pivots, entry);
    dense panel = columns_of(a, op->first, end);
    if (op->first == 0) op->info[entry] = 0;
    for (int64_t k = op->first; k < end; k++) {
        if (pivots.corner) {
            *(int32_t *)at(&pivots, k, 0) = (int32_t)largest_below(&a, k) + 1;
            exchange_rows(&panel, &pivots, k, 1, false);
        }
        if (!is_zero(get(&a, k, k)))
            divide_below(&a, k, get(&a, k, k));
        else if (op->info[entry] == 0)
            op->info[entry] = (int32_t)k + 1;
        for (int64_t j = k + 1; j < end; j++) subtract_below(&a, k, get(&a, k, j), &a, j);
    }
    if (!pivots.corner) return;
    dense left = columns_of(a, 0, op->first), right = columns_of(a, end, a.cols);
    exchange_rows(&left, &pivots, op->first, op->count, false);
    exchange_rows(&right, &pivots, op->first, op->count, false);
}

/* Scaled by the largest part, so that no square overflows or vanishes. */
static double norm_below(const dense *a, int64_t k) {
    double unit = 0, squares = 0;
    for (int64_t i = k + 1; i < a->rows; i++)
        unit = fmax(unit, fmax(fabs(get(a, i, k).re), fabs(get(a, i, k).im)));
    if (unit == 0) unit = 1;
    for (int64_t i = k + 1; i < a->rows; i++) {
        number x = quotient_of(get(a, i, k), (number){unit, 0});
        squares += x.re * x.re + x.im * x.im;
    }
    return unit * sqrt(squares);
}

/* Turns column k into R's entry and the vector v of I - tau v v^H, and returns tau. */
static number make_reflector(const dense *a, int64_t k) {
    number alpha = get(a, k, k);
    double below = norm_below(a, k);
    if (below == 0 && alpha.im == 0) return (number){0, 0};
    double beta = -copysign(hypot(hypot(alpha.re, alpha.im), below), alpha.re);
    number divisor = {alpha.re - beta, alpha.im};
    divide_below(a, k, divisor);
    put(a, k, k, (number){beta, 0});
    return quotient_of(divisor, (number){-beta, 0});
}

static void reflect(const dense *a, int64_t k, number tau, const dense *columns) {
    for (int64_t j = 0; j < columns->cols; j++) {
        number dot = get(columns, k, j);
        for (int64_t i = k + 1; i < a->rows; i++)
            dot = sum_of(dot, product_of(conjugate_if(true, get(a, i, k)), get(columns, i, j)));
        number weight = product_of(conjugate_if(true, tau), dot);
        put(columns, k, j, less_product(get(columns, k, j), (number){1, 0}, weight));
        subtract_below(a, k, weight, columns, j);
    }
}

static void factor_qr(const factor_op *op, int64_t entry) {
    int64_t end = op->first + op->count;
    dense a = dense_entry(&op->a, entry), taus = dense_entry(&op->tau, entry);
    dense rhs = dense_entry(&op->rhs, entry);
    for (int64_t k = op->first; k < end; k++) {
        number tau = make_reflector(&a, k);
        put(&taus, k, 0, tau);
        if (is_zero(tau)) continue;
        dense later = columns_of(a, k + 1, end);
        reflect(&a, k, tau, &later);
        reflect(&a, k, tau, &rhs);
    }
}

bool cpu_factor(call *call, const factor_op *op) {
    if (larger(op->count, op->rhs.cols) > WIDEST_PANEL) return false;
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++)
        (op->kind == FACTOR_LU ? factor_lu : factor_qr)(op, entry);
    return true;
}

bool cpu_interchange(call *call, const interchange_op *op) {
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++) {
        dense a = dense_entry(&op->a, entry), pivots = dense_entry(&op->pivots, entry);
        exchange_rows(&a, &pivots, 0, pivots.rows, op->undo);
    }
    return true;
}

/* Inverses are left to the solves that the routines layer composes. */
bool cpu_invert(call *call, const invert_op *op) {
    if (!is_empty(&op->inverse)) return false;
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++) {
        dense a = dense_entry(&op->a, entry);
        int64_t k = 0;
        while (k < a.cols && !is_zero(get(&a, k, k))) k++;
        op->info[entry] = k < a.cols ? (int32_t)k + 1 : 0;
    }
    return true;
}
