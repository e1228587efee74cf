/* The narrow panels of LU and QR, a column at a time. */
#include "cpu/cpu.h"
#include "cpu/panel.h"

/* Each LU panel's exchanges visit every column of A, so wider panels miss the cache less. */
enum { WIDEST_LU = 32, WIDEST_QR = 8 };

static int64_t largest_below(const panel *a, int64_t k) {
    int64_t chosen = k;
    double largest = -1;
    for (int64_t i = k; i < a->rows; i++) {
        number x = get(a, i, k);
        double size = fabs(x.re) + fabs(x.im);
        if (size > largest) {
            largest = size;
            chosen = i;
        }
    }
    return chosen;
}

static void divide_below(const panel *a, int64_t k, number divisor) {
    for (int64_t i = k + 1; i < a->rows; i++) put(a, i, k, quotient_of(get(a, i, k), divisor));
}

#define SUBTRACT(R, parts)                                                        \
    const R *x = (const R *)from;                                                 \
    R *y = (R *)to;                                                               \
    _Pragma("omp simd") for (int64_t i = 0; i < (parts) * count; i += (parts)) {  \
        double re = x[i], im = (parts) == 2 ? x[i + 1] : 0;                       \
        y[i] = (R)(y[i] - ((parts) == 2 ? re * by.re - im * by.im : re * by.re)); \
        if ((parts) == 2) y[i + 1] = (R)(y[i + 1] - (re * by.im + im * by.re));   \
    }

FOR_EACH_PROCESSOR static void subtract_multiple(element_type type, const char *from, number by,
                                                 char *to, int64_t count) {
    switch (type) {
    case F32: {
        SUBTRACT(float, 1)
    } break;
    case F64: {
        SUBTRACT(double, 1)
    } break;
    case C32: {
        SUBTRACT(float, 2)
    } break;
    default: {
        SUBTRACT(double, 2)
    } break;
    }
}

/* Subtracts a multiple of A's column k from column j of `to`, below row k. */
static void subtract_below(const panel *a, int64_t k, number multiple, const panel *to, int64_t j) {
    subtract_multiple(a->type, at(a, k + 1, k), multiple, at(to, k + 1, j), a->rows - k - 1);
}

static void factor_lu(const factor_op *op, int64_t entry) {
    int64_t end = op->first + op->count;
    panel a = panel_of(&op->a, entry), pivots = panel_of(&op->pivots, entry);
    panel own = columns_of(a, op->first, end);
    if (op->first == 0) op->info[entry] = 0;
    for (int64_t k = op->first; k < end; k++) {
        if (pivots.corner) {
            *(int32_t *)at(&pivots, k, 0) = (int32_t)largest_below(&a, k) + 1;
            exchange_rows(&own, &pivots, k, 1, false);
        }
        if (!is_zero(get(&a, k, k)))
            divide_below(&a, k, get(&a, k, k));
        else if (op->info[entry] == 0)
            op->info[entry] = (int32_t)k + 1;
        for (int64_t j = k + 1; j < end; j++) subtract_below(&a, k, get(&a, k, j), &a, j);
    }
    if (!pivots.corner) return;
    panel left = columns_of(a, 0, op->first), right = columns_of(a, end, a.cols);
    exchange_rows(&left, &pivots, op->first, op->count, false);
    exchange_rows(&right, &pivots, op->first, op->count, false);
}

/* Scaled by the largest part, so that no square overflows or vanishes. */
static double norm_below(const panel *a, int64_t k) {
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
static number make_reflector(const panel *a, int64_t k) {
    number alpha = get(a, k, k);
    double below = norm_below(a, k);
    if (below == 0 && alpha.im == 0) return (number){0, 0};
    double beta = -copysign(hypot(hypot(alpha.re, alpha.im), below), alpha.re);
    number divisor = {alpha.re - beta, alpha.im};
    divide_below(a, k, divisor);
    put(a, k, k, (number){beta, 0});
    return quotient_of(divisor, (number){-beta, 0});
}

static void reflect(const panel *a, int64_t k, number tau, const panel *columns) {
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
    panel a = panel_of(&op->a, entry), taus = panel_of(&op->tau, entry);
    panel rhs = panel_of(&op->rhs, entry);
    for (int64_t k = op->first; k < end; k++) {
        number tau = make_reflector(&a, k);
        put(&taus, k, 0, tau);
        if (is_zero(tau)) continue;
        panel later = columns_of(a, k + 1, end);
        reflect(&a, k, tau, &later);
        reflect(&a, k, tau, &rhs);
    }
}

bool cpu_factor(call *call, const factor_op *op) {
    if (larger(op->count, op->rhs.cols) > (op->kind == FACTOR_LU ? WIDEST_LU : WIDEST_QR))
        return false;
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++)
        (op->kind == FACTOR_LU ? factor_lu : factor_qr)(op, entry);
    return true;
}

/* Inverses are left to the solves that the routines layer composes. */
bool cpu_invert(call *call, const invert_op *op) {
    if (!is_empty(&op->inverse)) return false;
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++) {
        panel a = panel_of(&op->a, entry);
        int64_t k = 0;
        while (k < a.cols && !is_zero(get(&a, k, k))) k++;
        op->info[entry] = k < a.cols ? (int32_t)k + 1 : 0;
    }
    return true;
}
