/* The shapes and the right answers of level 1, and of the routines that work entry by entry. */
#include "trial.h"

#define ENTRY(name)                                                           \
    static expectation name(const trial *t, slot out __attribute__((unused)), \
                            int64_t entry __attribute__((unused)),            \
                            int64_t i __attribute__((unused)), int64_t j __attribute__((unused)))

static wide at(const trial *t, slot s, int64_t i) { return input_at(t, s, CUBLAS_OP_N, 0, i, 0); }

/* A zero factor leaves its term unread. */
static expectation combination(wide a, wide x, wide b, wide y) {
    expectation sum = {0};
    add_term(&sum, a, a == 0 ? 0 : x);
    add_term(&sum, b, b == 0 ? 0 : y);
    return sum;
}

static void reduction(trial *t) {
    add_vector(t, X, INPUT, t->n);
    if (takes(t->export, "y")) add_vector(t, Y, INPUT, t->n);
    add_scalars(t, RESULT, UPDATED, has_trait(t, REAL_RESULT) ? facts_of(t->input)->real : t->input,
                1);
    if (has_trait(t, REAL_RESULT)) t->compute = (int)facts_of((cudaDataType)t->compute)->real;
}

static void search(trial *t) {
    add_vector(t, X, INPUT, t->n);
    add_scalars(t, RESULT, UPDATED, t->export->wide_integers ? CUDA_R_64I : CUDA_R_32I, 1);
}

ENTRY(dot) {
    expectation sum = {0};
    for (int64_t k = 0; k < t->n; k++)
        add_term(&sum, has_trait(t, CONJUGATES) ? conjl(at(t, X, k)) : at(t, X, k), at(t, Y, k));
    return sum;
}

ENTRY(asum) {
    expectation sum = {0};
    for (int64_t k = 0; k < t->n; k++) add_term(&sum, 1, magnitude(at(t, X, k)));
    return sum;
}

ENTRY(nrm2) {
    expectation sum = {0};
    for (int64_t k = 0; k < t->n; k++) add_term(&sum, conjl(at(t, X, k)), at(t, X, k));
    long double norm = sqrtl(creall(sum.value));
    return (expectation){norm, norm, 0};
}

ENTRY(extreme) {
    cudaDataType real = facts_of(facts_of(t->input)->arithmetic)->real;
    double sign = has_trait(t, SEEKS_LEAST) ? -1 : 1, best = -INFINITY;
    expectation place = {0};
    for (int64_t k = 0; k < t->n; k++) {
        value x = (value)at(t, X, k);
        double size = sign * creal(rounded(real, fabs(creal(x)) + fabs(cimag(x))));
        if (size > best) {
            best = size;
            place.value = k + 1;
        }
    }
    return place;
}

static void scaling(trial *t) {
    add_vector(t, X, UPDATED, t->n);
    add_alpha(t, A, A);
}

ENTRY(scal) { return combination(t->alpha, at(t, X, i), 0, 0); }

static void one_way(trial *t) {
    add_vector(t, X, INPUT, t->n);
    add_vector(t, Y, UPDATED, t->n)->contents = takes(t->export, "alpha") ? RANDOM : UNREAD;
    add_alpha(t, X, X);
}

ENTRY(axpy) { return combination(t->alpha, at(t, X, i), 1, at(t, Y, i)); }
ENTRY(copy) { return (expectation){at(t, X, i), 0, 0}; }

static void two_way(trial *t) {
    add_vector(t, X, UPDATED, t->n);
    add_vector(t, Y, UPDATED, t->n);
}

ENTRY(swap) { return (expectation){at(t, out == X ? Y : X, i), 0, 0}; }

static void rotation(trial *t) {
    two_way(t);
    if (t->export->stated) t->scalar = t->input;
    cudaDataType cosine = t->export->stated ? t->scalar : facts_of(t->scalar)->real;
    add_scalars(t, ALPHA, INPUT, cosine, 1)->given[0] = creal(t->alpha);
    add_scalars(t, BETA, INPUT, t->scalar, 1)->given[0] = t->beta;
}

ENTRY(rot) {
    wide c = at(t, ALPHA, 0), s = at(t, BETA, 0);
    return combination(c, at(t, out, i), out == X ? s : -conjl(s), at(t, out == X ? Y : X, i));
}

/* The flag, then H by columns. Entries that the flag implies hold NaN. */
static void modified_rotation(trial *t) {
    static const value params[][5] = {
        {-1, 2, -3, 4, 5}, {0, NAN, -3, 4, NAN}, {1, 2, NAN, NAN, 5}, {-2, NAN, NAN, NAN, NAN}};
    two_way(t);
    operand *param = add_scalars(t, ALPHA, INPUT, t->input, 5);
    int64_t kind = draw_between(&t->random, 0, 3);
    for (int i = 0; i < 5; i++) param->given[i] = params[kind][i];
}

static double entry_of_h(const value *param, int row, int col) {
    double flag = creal(param[0]);
    if (flag == -2) return row == col;
    if (flag == 0 && row == col) return 1;
    if (flag == 1 && row != col) return col - row;
    return creal(param[1 + row + 2 * col]);
}

ENTRY(rotm) {
    const value *param = t->operands[ALPHA].before;
    return combination(entry_of_h(param, out == Y, 0), at(t, X, i), entry_of_h(param, out == Y, 1),
                       at(t, Y, i));
}

static void expect_near(trial *t, const char *what, wide got, wide right, long double size) {
    if (!(magnitude(got - right) <= 16 * facts_of(t->input)->roundoff * size))
        object(t, "%s is %Lg%+Lgi, not %Lg%+Lgi", what, creall(got), cimagl(got), creall(right),
               cimagl(right));
}

static wide answer(const trial *t, slot s) { return t->operands[s].after[0]; }

static void givens(trial *t) {
    add_scalars(t, A, UPDATED, t->input, 1)->contents = RANDOM;
    add_scalars(t, B, UPDATED, t->input, 1)->contents = RANDOM;
    add_scalars(t, ALPHA, UPDATED, t->export->stated ? t->input : facts_of(t->input)->real, 1);
    add_scalars(t, BETA, UPDATED, t->input, 1);
}

static void judge_givens(trial *t, int64_t entry) {
    wide a = at(t, A, entry), b = at(t, B, entry), c = answer(t, ALPHA), s = answer(t, BETA);
    long double size = magnitude(a) + magnitude(b);
    expect_near(t, "r", answer(t, A), c * a + s * b, size);
    expect_near(t, "the rotated b", c * b - conjl(s) * a, 0, size);
    expect_near(t, "the determinant", c * c + s * conjl(s), 1, 1);
    if (has_imaginary_part(t->input)) return;
    wide z = cabsl(a) > cabsl(b) || b == 0 ? s : c == 0 ? 1 : 1 / c;
    expect_near(t, "z", answer(t, B), z, magnitude(z));
}

static void modified_givens(trial *t) {
    const slot inputs[] = {A, B, X, Y};
    for (int i = 0; i < 4; i++) {
        operand *o = add_scalars(t, inputs[i], inputs[i] == Y ? INPUT : UPDATED, t->input, 1);
        o->contents = GIVEN;
        o->given[0] = 0.25 + draw_fraction(&t->random);
    }
    add_scalars(t, ALPHA, UPDATED, t->input, 5);
}

static void judge_modified_givens(trial *t, int64_t entry) {
    const value *param = t->operands[ALPHA].after;
    const slot weights[] = {A, B};
    for (int i = 0; i < 2; i++) {
        expectation row = combination(entry_of_h(param, i, 0), at(t, X, entry),
                                      entry_of_h(param, i, 1), at(t, Y, entry));
        expect_near(t, "the rotated vector", row.value, i ? 0 : answer(t, X), row.size);
        expectation weight = combination(answer(t, A), pow(entry_of_h(param, 0, i), 2),
                                         answer(t, B), pow(entry_of_h(param, 1, i), 2));
        expect_near(t, "the diagonal of H' D H", weight.value, at(t, weights[i], 0), weight.size);
    }
}

static void matrix_sum(trial *t) {
    add_matrix(t, A, INPUT, t->transa, t->m, t->n);
    add_matrix(t, B, INPUT, t->transb, t->m, t->n);
    add_matrix(t, C, UPDATED, CUBLAS_OP_N, t->m, t->n)->contents = UNREAD;
    add_alpha(t, A, A);
    add_beta(t, B);
}

ENTRY(geam) {
    return combination(t->alpha, input_at(t, A, t->transa, 0, i, j), t->beta,
                       input_at(t, B, t->transb, 0, i, j));
}

static void diagonal_product(trial *t) {
    add_matrix(t, A, INPUT, CUBLAS_OP_N, t->m, t->n);
    add_vector(t, X, INPUT, t->side == CUBLAS_SIDE_LEFT ? t->m : t->n);
    add_matrix(t, C, UPDATED, CUBLAS_OP_N, t->m, t->n)->contents = UNREAD;
}

ENTRY(dgmm) {
    return combination(at(t, X, t->side == CUBLAS_SIDE_LEFT ? i : j),
                       input_at(t, A, CUBLAS_OP_N, 0, i, j), 0, 0);
}

static void conversion(trial *t, slot packed) {
    add_half(t, A, INPUT, t->n);
    add_half(t, C, UPDATED, t->n)->contents = UNREAD;
    t->operands[packed].storage = PACKED;
}

static void unpacking(trial *t) { conversion(t, A); }
static void packing(trial *t) { conversion(t, C); }
ENTRY(same) { return (expectation){input_at(t, A, CUBLAS_OP_N, 0, i, j), 0, 0}; }

#define REDUCES "result result:type compute"

const routine vector_routines[] = {
    {"amax", "n x result", ON_VECTORS | FORWARD_ONLY, search, extreme, NULL},
    {"amin", "n x result", ON_VECTORS | FORWARD_ONLY | SEEKS_LEAST, search, extreme, NULL},
    {"asum", "n x " REDUCES, ON_VECTORS | FORWARD_ONLY | REAL_RESULT, reduction, asum, NULL},
    {"nrm2", "n x " REDUCES, ON_VECTORS | FORWARD_ONLY | REAL_RESULT, reduction, nrm2, NULL},
    {"dot", "n x y " REDUCES, ON_VECTORS, reduction, dot, NULL},
    {"dotu", "n x y " REDUCES, ON_VECTORS, reduction, dot, NULL},
    {"dotc", "n x y " REDUCES, ON_VECTORS | CONJUGATES, reduction, dot, NULL},
    {"scal", "n alpha alpha:type x compute", ON_VECTORS | FORWARD_ONLY, scaling, scal, NULL},
    {"axpy", "n alpha alpha:type x y compute", ON_VECTORS, one_way, axpy, NULL},
    {"copy", "n x y", ON_VECTORS, one_way, copy, NULL},
    {"swap", "n x y", ON_VECTORS, two_way, swap, NULL},
    {"rot", "n x y alpha beta beta:type compute", ON_VECTORS, rotation, rot, NULL},
    {"rotm", "n x y alpha alpha:type compute", ON_VECTORS | REAL_ONLY, modified_rotation, rotm,
     NULL},
    /* The legacy interface takes a complex b by value. */
    {"rotg", "A B! B:type alpha beta beta:type compute", ON_VECTORS, givens, NULL, judge_givens},
    {"rotmg", "A A:type B B:type x x:type y y:type alpha alpha:type compute",
     ON_VECTORS | REAL_ONLY, modified_givens, NULL, judge_modified_givens},
    {"geam", "transa transb m n alpha A beta B C", 0, matrix_sum, geam, NULL},
    {"dgmm", "side m n A x C", 0, diagonal_product, dgmm, NULL},
    {"tpttr", "uplo n A C", 0, unpacking, same, NULL},
    {"trttp", "uplo n A C", 0, packing, same, NULL},
    {0}};
