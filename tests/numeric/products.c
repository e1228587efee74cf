/* The shapes and the right answers of the products of levels 2 and 3. */
#include "trial.h"

enum { N = CUBLAS_OP_N };

typedef struct {
    slot slot;
    int op;
} factor;

static void add_product(expectation *sum, const trial *t, wide scale, factor left, factor right,
                        int64_t entry, int64_t i, int64_t j) {
    const operand *o = &t->operands[left.slot];
    int64_t depth = left.op == N ? o->cols : o->rows;
    expectation terms = {0};
    for (int64_t k = 0; k < depth && scale != 0; k++)
        add_term(&terms, input_at(t, left.slot, left.op, entry, i, k),
                 input_at(t, right.slot, right.op, entry, k, j));
    sum->value += times(scale, terms.value);
    sum->size += magnitude(scale) * terms.size;
    sum->terms += terms.terms;
}

static int mirror_op(const trial *t) {
    return has_trait(t, CONJUGATES) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static symmetry symmetry_of(const trial *t) {
    return has_trait(t, CONJUGATES) ? HERMITIAN : SYMMETRIC;
}

/* alpha left right + beta out, with the product's mirror image if the routine adds it. */
static expectation update(const trial *t, factor left, factor right, slot out, int64_t entry,
                          int64_t i, int64_t j) {
    expectation sum = {0};
    add_product(&sum, t, t->alpha, left, right, entry, i, j);
    if (has_trait(t, MIRRORS))
        add_product(&sum, t, has_trait(t, CONJUGATES) ? conj(t->alpha) : t->alpha,
                    (factor){right.slot, left.op}, (factor){left.slot, right.op}, entry, i, j);
    if (t->beta != 0) add_term(&sum, t->beta, input_at(t, out, N, entry, i, j));
    return sum;
}

#define PRODUCT(name, ...)                                                                   \
    static expectation name(const trial *t, slot out, int64_t entry, int64_t i, int64_t j) { \
        return update(t, __VA_ARGS__, out, entry, i, j);                                     \
    }
#define OF(slot, op) ((factor){slot, op})
#define ON_LEFT (t->side == CUBLAS_SIDE_LEFT)

PRODUCT(a_times_x, OF(A, t->transa), OF(X, N))
PRODUCT(x_times_y, OF(X, N), OF(takes(t->export, "y") ? Y : X, mirror_op(t)))
PRODUCT(a_times_b, OF(A, t->transa), OF(B, t->transb))
PRODUCT(a_times_a, OF(A, t->transa), OF(A, t->transb))
PRODUCT(a_beside_b, ON_LEFT ? OF(A, t->transa) : OF(B, N), ON_LEFT ? OF(B, N) : OF(A, t->transa))

static void add_x_and_y(trial *t, int64_t rows, int64_t cols) {
    add_vector(t, X, INPUT, cols);
    add_vector(t, Y, UPDATED, rows);
    add_alpha(t, A, X);
    /* With no columns, y is left alone. */
    if (cols == 0) t->beta = 1;
    add_beta(t, Y);
}

static void gemv(trial *t) {
    add_matrix(t, A, INPUT, N, t->m, t->n);
    add_x_and_y(t, t->transa ? t->n : t->m, t->transa ? t->m : t->n);
}

static void symv(trial *t) {
    t->transa = N;
    add_half(t, A, INPUT, t->n)->symmetry = symmetry_of(t);
    add_x_and_y(t, t->n, t->n);
}

static void trmv(trial *t) {
    t->beta = 0;
    add_half(t, A, INPUT, t->n)->unit = t->diag;
    add_vector(t, X, UPDATED, t->n);
}

static void rank_update(trial *t) {
    bool general = takes(t->export, "m");
    t->beta = 1;
    add_vector(t, X, INPUT, general ? t->m : t->n);
    if (takes(t->export, "y")) add_vector(t, Y, INPUT, t->n);
    if (general)
        add_matrix(t, A, UPDATED, N, t->m, t->n);
    else
        add_half(t, A, UPDATED, t->n)->symmetry = symmetry_of(t);
    add_alpha(t, X, Y);
}

static void gemm(trial *t) {
    add_matrix(t, A, INPUT, t->transa, t->m, t->k);
    add_matrix(t, B, INPUT, t->transb, t->k, t->n);
    add_matrix(t, C, UPDATED, N, t->m, t->n);
    add_alpha(t, A, B);
    add_beta(t, C);
}

static void symm(trial *t) {
    t->transa = N;
    add_half(t, A, INPUT, ON_LEFT ? t->m : t->n)->symmetry = symmetry_of(t);
    add_matrix(t, B, INPUT, N, t->m, t->n);
    add_matrix(t, C, UPDATED, N, t->m, t->n);
    add_alpha(t, A, B);
    add_beta(t, C);
}

static void syrk(trial *t) {
    t->transa = t->transa ? mirror_op(t) : N;
    t->transb = t->transa ? N : mirror_op(t);
    add_matrix(t, A, INPUT, t->transa, t->n, t->k);
    if (takes(t->export, "B")) add_matrix(t, B, INPUT, t->transa, t->n, t->k);
    add_half(t, C, UPDATED, t->n)->symmetry = symmetry_of(t);
    add_alpha(t, A, B);
    add_beta(t, C);
}

/* A and B are unrelated here, so the diagonal's imaginary part is not zero until it is dropped. */
static expectation herkx(const trial *t, slot out, int64_t entry, int64_t i, int64_t j) {
    expectation sum = a_times_b(t, out, entry, i, j);
    if (i == j) sum.value = creall(sum.value);
    return sum;
}

static void trmm(trial *t) {
    t->beta = 0;
    t->in_place = one_in(&t->random, 2) || t->export->legacy;
    add_half(t, A, INPUT, ON_LEFT ? t->m : t->n)->unit = t->diag;
    add_matrix(t, B, t->in_place ? UPDATED : INPUT, N, t->m, t->n);
    if (!t->in_place) add_matrix(t, C, UPDATED, N, t->m, t->n)->contents = UNREAD;
    add_alpha(t, A, B);
}

#define SYMV "alpha A x beta y"
#define SYMM "side uplo m n alpha A B beta C"
#define SYR2K "uplo transa n k alpha A B beta C"
#define HERK (CUBIC | CONJUGATES | REAL_BETA)

const routine product_routines[] = {
    {"gemv", "transa m n " SYMV " count", 0, gemv, a_times_x, NULL},
    {"gbmv", "transa m n kl ku " SYMV, BANDED, gemv, a_times_x, NULL},
    {"symv", "uplo n " SYMV, 0, symv, a_times_x, NULL},
    {"hemv", "uplo n " SYMV, CONJUGATES, symv, a_times_x, NULL},
    {"sbmv", "uplo n k " SYMV, BANDED, symv, a_times_x, NULL},
    {"hbmv", "uplo n k " SYMV, BANDED | CONJUGATES, symv, a_times_x, NULL},
    {"spmv", "uplo n " SYMV, IS_PACKED, symv, a_times_x, NULL},
    {"hpmv", "uplo n " SYMV, IS_PACKED | CONJUGATES, symv, a_times_x, NULL},
    {"trmv", "uplo transa diag n A x", 0, trmv, a_times_x, NULL},
    {"tbmv", "uplo transa diag n k A x", BANDED, trmv, a_times_x, NULL},
    {"tpmv", "uplo transa diag n A x", IS_PACKED, trmv, a_times_x, NULL},
    {"ger", "m n alpha x y A", 0, rank_update, x_times_y, NULL},
    {"geru", "m n alpha x y A", 0, rank_update, x_times_y, NULL},
    {"gerc", "m n alpha x y A", CONJUGATES, rank_update, x_times_y, NULL},
    {"syr", "uplo n alpha x A", 0, rank_update, x_times_y, NULL},
    {"her", "uplo n alpha x A", CONJUGATES | REAL_ALPHA, rank_update, x_times_y, NULL},
    {"spr", "uplo n alpha x A", IS_PACKED, rank_update, x_times_y, NULL},
    {"hpr", "uplo n alpha x A", IS_PACKED | CONJUGATES | REAL_ALPHA, rank_update, x_times_y, NULL},
    {"syr2", "uplo n alpha x y A", MIRRORS, rank_update, x_times_y, NULL},
    {"her2", "uplo n alpha x y A", MIRRORS | CONJUGATES, rank_update, x_times_y, NULL},
    {"spr2", "uplo n alpha x y A", MIRRORS | IS_PACKED, rank_update, x_times_y, NULL},
    {"hpr2", "uplo n alpha x y A", MIRRORS | IS_PACKED | CONJUGATES, rank_update, x_times_y, NULL},
    {"gemm", "transa transb m n k alpha A B beta C count compute algo", CUBIC, gemm, a_times_b,
     NULL},
    {"symm", SYMM, CUBIC, symm, a_beside_b, NULL},
    {"spmm", SYMM, CUBIC | IS_PACKED, symm, a_beside_b, NULL},
    {"hemm", SYMM, CUBIC | CONJUGATES, symm, a_beside_b, NULL},
    {"syrk", "uplo transa n k alpha A beta C", CUBIC, syrk, a_times_a, NULL},
    {"herk", "uplo transa n k alpha A beta C", HERK | REAL_ALPHA, syrk, a_times_a, NULL},
    {"syrkx", SYR2K, CUBIC, syrk, a_times_b, NULL},
    {"herkx", SYR2K, HERK, syrk, herkx, NULL},
    {"syr2k", SYR2K, CUBIC | MIRRORS, syrk, a_times_b, NULL},
    {"her2k", SYR2K, HERK | MIRRORS, syrk, a_times_b, NULL},
    {"trmm", "side uplo transa diag m n alpha A B C", CUBIC, trmm, a_beside_b, NULL},
    {0}};
