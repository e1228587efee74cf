/* The shapes of the solvers, which are judged by their residuals, a column at a time. */
#include "trial.h"

#include <stdlib.h>

enum { N = CUBLAS_OP_N, CONJUGATED = CUBLAS_OP_CONJG };
typedef enum { WHOLE, UNIT_LOWER, UPPER } part;

/* op(part of one matrix of an operand). */
typedef struct {
    const value *values;
    int64_t leading, rows, cols;
    int op;
    part part;
} view;

static view view_of(const trial *t, slot s, bool after, int64_t entry, int op, part part) {
    const operand *o = &t->operands[s];
    bool turned = op == CUBLAS_OP_T || op == CUBLAS_OP_C;
    return (view){(after ? o->after : o->before) + place_of(o, entry, 0, 0),
                  o->rows,
                  turned ? o->cols : o->rows,
                  turned ? o->rows : o->cols,
                  op,
                  part};
}

static wide at(view v, int64_t i, int64_t j) {
    bool turned = v.op == CUBLAS_OP_T || v.op == CUBLAS_OP_C;
    int64_t row = turned ? j : i, col = turned ? i : j;
    if (v.part == UNIT_LOWER && row <= col) return row == col;
    if (v.part == UPPER && row > col) return 0;
    value x = v.values[row + col * v.leading];
    return v.op >= CUBLAS_OP_C ? conj(x) : x;
}

/* Each function below frees the columns that it takes. */
typedef struct {
    int64_t length;
    expectation *at;
} column;

static column zeros(int64_t length) {
    return (column){length, calloc((size_t)length + 1, sizeof(expectation))};
}

static column column_of(view v, int64_t j, wide scale) {
    column x = zeros(v.rows);
    for (int64_t i = 0; i < v.rows && scale != 0; i++) add_term(&x.at[i], scale, at(v, i, j));
    return x;
}

static column unit_column(int64_t length, int64_t j) {
    column x = zeros(length);
    add_term(&x.at[j], 1, 1);
    return x;
}

static column applied(view v, column x) {
    column y = zeros(v.rows);
    for (int64_t k = 0; k < v.cols; k++)
        for (int64_t i = 0; i < v.rows; i++) {
            y.at[i].value += times(at(v, i, k), x.at[k].value);
            y.at[i].size += magnitude(at(v, i, k)) * x.at[k].size;
        }
    free(x.at);
    return y;
}

static column pivoted(trial *t, view pivots, column x) {
    for (int64_t k = 0; k < x.length; k++) {
        int64_t row = (int64_t)creall(at(pivots, k, 0)) - 1;
        if (row < k || row >= x.length) {
            object(t, "pivot %lld is %lld", (long long)k, (long long)row + 1);
            row = k;
        }
        expectation held = x.at[k];
        x.at[k] = x.at[row];
        x.at[row] = held;
    }
    return x;
}

static void expect_equal(trial *t, column got, column right, int64_t j) {
    long double size = 0;
    for (int64_t i = 0; i < got.length; i++) size = fmaxl(size, got.at[i].size + right.at[i].size);
    for (int64_t i = 0; i < got.length; i++) {
        long double residual = magnitude(got.at[i].value - right.at[i].value);
        if (!(residual <= tolerance(t, size, t->operands[A].rows)) || isinf(size))
            object(t, "the residual at (%lld, %lld) is %.2Lg, of %.2Lg", (long long)i, (long long)j,
                   residual, size);
    }
    free(got.at);
    free(right.at);
}

static bool is_sampled(trial *t, int64_t j, int64_t cols) {
    double work = (double)(t->operands[A].rows * t->operands[A].cols) * (double)(cols * t->count);
    return draw_fraction(&t->random) < (j == cols - 1 ? (double)cols : 1) * ORACLE_TERMS / work;
}

#define EACH_SAMPLED(j, cols)                \
    for (int64_t j = 0; (j) < (cols); (j)++) \
        if (is_sampled(t, j, cols))

static void trsv(trial *t) {
    operand *a = add_half(t, A, INPUT, t->n);
    a->unit = t->diag;
    a->contents = DOMINANT;
    add_vector(t, X, UPDATED, t->n);
    t->side = CUBLAS_SIDE_LEFT;
}

static void trsm(trial *t) {
    operand *a = add_half(t, A, INPUT, t->side == CUBLAS_SIDE_LEFT ? t->m : t->n);
    a->unit = t->diag;
    a->contents = DOMINANT;
    add_matrix(t, B, UPDATED, N, t->m, t->n);
    add_alpha(t, A, B);
}

static void judge_triangular(trial *t, int64_t entry) {
    slot b = t->operands[X].role == ABSENT ? B : X;
    int turn = t->side == CUBLAS_SIDE_LEFT ? N : CUBLAS_OP_T;
    view a = view_of(t, A, false, entry, t->transa ^ turn, WHOLE),
         x = view_of(t, b, true, entry, turn, WHOLE);
    EACH_SAMPLED(j, x.cols) {
        column solution = column_of(x, j, 1);
        expect_equal(t, t->alpha == 0 ? solution : applied(a, solution),
                     column_of(view_of(t, b, false, entry, turn, WHOLE), j, t->alpha), j);
    }
}

static void add_integers(trial *t, slot s, role role, int64_t length, contents contents) {
    operand *o = add_scalars(t, s, role, CUDA_R_32I, length);
    o->on_host = s == HOST_INFO;
    o->entries = o->on_host ? 1 : t->count;
    o->contents = contents;
}

static void expect_no_complaint(trial *t, int64_t entry) {
    const operand *info = &t->operands[INFO], *host_info = &t->operands[HOST_INFO];
    if (info->role != ABSENT && t->n > 0 && t->k > 0 && info->after[entry] != 0)
        object(t, "info is %g", creal(info->after[entry]));
    if (host_info->role != ABSENT && host_info->after[0] != 0)
        object(t, "the host's info is %g", creal(host_info->after[0]));
}

static void getrf(trial *t) {
    t->small_integers = false; /* which are often singular */
    add_matrix(t, A, UPDATED, N, t->n, t->n);
    add_integers(t, PIVOT, UPDATED, t->n, UNREAD);
    add_integers(t, INFO, UPDATED, 1, UNREAD);
}

static void judge_getrf(trial *t, int64_t entry) {
    view l = view_of(t, A, true, entry, N, UNIT_LOWER), u = view_of(t, A, true, entry, N, UPPER);
    EACH_SAMPLED(j, t->n) {
        expect_equal(t, applied(l, column_of(u, j, 1)),
                     pivoted(t, view_of(t, PIVOT, true, entry, N, WHOLE),
                             column_of(view_of(t, A, false, entry, N, WHOLE), j, 1)),
                     j);
        /* Pivots are chosen by |re| + |im|. */
        for (int64_t i = j; i < t->n; i++)
            if (!(cabsl(at(l, i, j)) <= (has_imaginary_part(t->input) ? 1.415 : 1.00001)))
                object(t, "column %lld did not take its largest entry as the pivot", (long long)j);
    }
    expect_no_complaint(t, entry);
}

static void add_factors(trial *t) {
    add_matrix(t, A, INPUT, N, t->n, t->n)->contents = DOMINANT;
    add_integers(t, PIVOT, INPUT, t->n, PIVOTS);
}

static void getrs(trial *t) {
    add_factors(t);
    add_matrix(t, B, UPDATED, N, t->n, t->k);
    add_integers(t, HOST_INFO, UPDATED, 1, UNREAD);
}

static void add_inverse(trial *t) {
    t->transa = N;
    add_matrix(t, B, UPDATED, N, t->n, t->n)->contents = UNREAD;
    add_integers(t, INFO, UPDATED, 1, UNREAD);
}

static void getri(trial *t) {
    add_factors(t);
    add_inverse(t);
}

/* With P A = L U: L U x = P b, or op(U) op(L) P x = b. */
static void judge_lu_solution(trial *t, int64_t entry) {
    view l = view_of(t, A, false, entry, t->transa, UNIT_LOWER),
         u = view_of(t, A, false, entry, t->transa, UPPER);
    view pivots = view_of(t, PIVOT, false, entry, N, WHOLE),
         solution = view_of(t, B, true, entry, N, WHOLE);
    EACH_SAMPLED(j, solution.cols) {
        column x = column_of(solution, j, 1);
        column b = t->operands[B].contents == UNREAD
                       ? unit_column(t->n, j)
                       : column_of(view_of(t, B, false, entry, N, WHOLE), j, 1);
        if (t->transa == N)
            expect_equal(t, applied(l, applied(u, x)), pivoted(t, pivots, b), j);
        else
            expect_equal(t, applied(u, applied(l, pivoted(t, pivots, x))), b, j);
    }
    expect_no_complaint(t, entry);
}

static void matinv(trial *t) {
    add_matrix(t, A, INPUT, N, t->n, t->n)->contents = SHUFFLED;
    add_inverse(t);
}

static void judge_matinv(trial *t, int64_t entry) {
    view a = view_of(t, A, false, entry, N, WHOLE), x = view_of(t, B, true, entry, N, WHOLE);
    EACH_SAMPLED(j, t->n) expect_equal(t, applied(a, column_of(x, j, 1)), unit_column(t->n, j), j);
    expect_no_complaint(t, entry);
}

static void geqrf(trial *t) {
    add_matrix(t, A, UPDATED, N, t->m, t->n);
    operand *tau = add_scalars(t, X, UPDATED, t->input, t->m < t->n ? t->m : t->n);
    tau->batching = POINTERS;
    tau->entries = t->count;
    tau->on_host = false;
    add_integers(t, HOST_INFO, UPDATED, 1, UNREAD);
}

/* x = (I - tau v v^H) x, which must keep its length. */
static void reflect(trial *t, view v, int64_t k, wide tau, column x) {
    wide dot = 0, square = 0;
    for (int64_t i = k; i < x.length; i++) {
        dot += times(conjl(at(v, i, k)), x.at[i].value);
        square += times(conjl(at(v, i, k)), at(v, i, k));
    }
    for (int64_t i = k; i < x.length; i++) x.at[i].value -= times(times(tau, dot), at(v, i, k));
    if (!(magnitude(tau * conjl(tau) * square - 2 * creall(tau)) <= tolerance(t, 4, t->m)))
        object(t, "reflector %lld is not unitary", (long long)k);
}

static void judge_geqrf(trial *t, int64_t entry) {
    view v = view_of(t, A, true, entry, N, UNIT_LOWER), tau = view_of(t, X, true, entry, N, WHOLE);
    EACH_SAMPLED(j, t->n) {
        column x = column_of(view_of(t, A, true, entry, N, UPPER), j, 1);
        for (int64_t k = tau.rows - 1; k >= 0; k--) reflect(t, v, k, at(tau, k, 0), x);
        expect_equal(t, x, column_of(view_of(t, A, false, entry, N, WHOLE), j, 1), j);
    }
    expect_no_complaint(t, entry);
}

static void gels(trial *t) {
    int64_t rows = t->m < t->n ? t->n : t->m;
    t->transa = N;
    t->n = t->m + t->n - rows;
    t->m = rows;
    add_matrix(t, A, CLOBBERED, N, t->m, t->n)->contents = SHUFFLED;
    add_matrix(t, B, UPDATED, N, t->m, t->k);
    add_integers(t, HOST_INFO, UPDATED, 1, UNREAD);
    add_integers(t, INFO, UPDATED, 1, UNREAD);
}

/* The normal equations. */
static void judge_gels(trial *t, int64_t entry) {
    view a = view_of(t, A, false, entry, N, WHOLE),
         adjoint = view_of(t, A, false, entry, CUBLAS_OP_C, WHOLE);
    EACH_SAMPLED(j, t->k) {
        column b = column_of(view_of(t, B, false, entry, N, WHOLE), j, 1);
        /* Reflections spread each entry's error over the column. */
        long double largest = 0;
        for (int64_t i = 0; i < b.length; i++) largest = fmaxl(largest, b.at[i].size);
        for (int64_t i = 0; i < b.length; i++) b.at[i].size = largest;
        expect_equal(
            t, applied(adjoint, applied(a, column_of(view_of(t, B, true, entry, N, WHOLE), j, 1))),
            applied(adjoint, b), j);
    }
    expect_no_complaint(t, entry);
}

const routine solver_routines[] = {
    {"trsv", "uplo transa diag n A x", 0, trsv, NULL, judge_triangular},
    {"tbsv", "uplo transa diag n k A x", BANDED, trsv, NULL, judge_triangular},
    {"tpsv", "uplo transa diag n A x", IS_PACKED, trsv, NULL, judge_triangular},
    {"trsm", "side uplo transa diag m n alpha A B count", CUBIC, trsm, NULL, judge_triangular},
    {"getrf", "n A pivots info count", CUBIC, getrf, NULL, judge_getrf},
    {"getrs", "transa n k A pivots B hostinfo count", CUBIC, getrs, NULL, judge_lu_solution},
    {"getri", "n A pivots B info count", CUBIC, getri, NULL, judge_lu_solution},
    {"matinv", "n A B info count", CUBIC, matinv, NULL, judge_matinv},
    {"geqrf", "m n A x hostinfo count", CUBIC, geqrf, NULL, judge_geqrf},
    /* This info may be NULL. */
    {"gels", "transa m n k A B hostinfo info? count", CUBIC, gels, NULL, judge_gels},
    {0}};
