/* device.cuh, in a kernel on the simulator, against plain loops. */
#include "cli/random.h"
#include "device_calls.h"
#include "expect.h"
#include "sim.h"

#include <complex.h>
#include <math.h>

enum { LD = DEVICE_CALL_LEADING, ELEMENTS = LD * LD };
typedef double complex value;

static device_call_params p;
static value a[ELEMENTS], b[ELEMENTS], c[ELEMENTS];
static generator dice;

static value entry(const void *m, int i, int j) {
    return p.is_complex ? ((const value *)m)[i + j * LD] : ((const float *)m)[i + j * LD];
}

/* Whatever lies outside the rows and columns is NaN. */
static void draw(value *m, int rows, int cols) {
    for (int i = 0; i < ELEMENTS; i++) {
        value x =
            (float)(draw_fraction(&dice) - 0.5) + (p.is_complex ? I * draw_fraction(&dice) : 0);
        m[i] = i % LD < rows && i / LD < cols ? x : NAN;
    }
}

static void run(void) {
    void *to[] = {p.a, p.b, p.c};
    const value *from[] = {a, b, c};
    for (int m = 0; m < 3; m++)
        for (int i = 0; i < ELEMENTS; i++)
            if (p.is_complex)
                ((value *)to[m])[i] = from[m][i];
            else
                ((float *)to[m])[i] = (float)creal(from[m][i]);
    cu_library library;
    cu_kernel kernel;
    cu_function function = NULL;
    SUCCEEDS(cuLibraryLoadData(&library, "", NULL, NULL, 0, NULL, NULL, 0) ||
             cuLibraryGetKernel(&kernel, library, "device_call_f32") ||
             cuKernelGetFunction(&function, kernel));
    cu_launch launch = {.grid = {1, 1, 1}, .block = {DEVICE_CALL_THREADS, 1, 1}};
    SUCCEEDS(cuLaunchKernelEx(&launch, function, (void *[]){&p, &(slice){0, 1}}, NULL) ||
             cuCtxSynchronize());
    assert_true(isnan(creal(entry(p.c, p.m, 0))) && isnan(creal(entry(p.c, 0, p.n))));
}

static void begin(int routine, int seed) {
    dice = (generator){(uint64_t)seed};
    sim.seed = (uint64_t)seed;
    p.routine = routine;
    p.is_complex = seed % 2;
    p.adjoint_a = seed / 2 % 2 && routine < CALL_GETRF;
    p.m = (int)draw_between(&dice, 1, DEVICE_CALL_THREADS);
    p.n = routine == CALL_GEMV ? 1 : (int)draw_between(&dice, 1, LD - 1);
    p.k = routine <= CALL_GEMV ? (int)draw_between(&dice, 0, LD - 1) : p.m;
    p.alpha = seed % 7 ? 1.5 : 0;
    p.beta = seed % 3 ? 0.5 : 0;
    draw(a, p.adjoint_a ? p.k : p.m, p.adjoint_a ? p.m : p.k);
    draw(b, p.k, p.n);
    draw(c, p.m, p.n);
}

static value *stored_a(int i, int j) { return p.adjoint_a ? &a[j + i * LD] : &a[i + j * LD]; }
static value op_a(int i, int j) { return p.adjoint_a ? conj(*stored_a(i, j)) : *stored_a(i, j); }
static value alpha(void) { return p.is_complex ? p.alpha * (1 + I / 2) : p.alpha; }

static void assert_close(value got, value right, double size) {
    assert_true(cabs(got - right) <= size * (p.is_complex ? 1e-13 : 2e-5));
}

TEST(products_are_right_and_read_only_what_they_must) {
    for (int seed = 0; seed < 42; seed++) {
        begin(seed < 21 ? CALL_GEMM : CALL_GEMV, seed);
        if (p.beta == 0) draw(c, 0, 0);
        if (p.alpha == 0) draw(a, 0, 0);
        run();
        for (int e = 0; e < p.m * p.n; e++) {
            int i = e % p.m, j = e / p.m;
            value sum = p.beta == 0 ? 0 : p.beta * (p.is_complex ? 1 - I : 1) * c[i + j * LD];
            for (int k = 0; k < p.k && p.alpha != 0; k++)
                sum += alpha() * op_a(i, k) * b[k + j * LD];
            assert_close(entry(p.c, i, j), sum, 1 + sqrt(p.k));
        }
    }
}

/* `matrix` times the result must give `scale` times the old C. */
static void assert_solved(value matrix(int, int), value scale) {
    for (int e = 0; e < p.m * p.n; e++) {
        value sum = 0;
        double size = 1;
        for (int k = 0; k < p.m; k++) {
            value term = matrix(e % p.m, k) * entry(p.c, k, e / p.m);
            sum += term;
            size += cabs(term);
        }
        assert_close(sum, scale * c[e % p.m + e / p.m * LD], size);
    }
}

static bool is_unstored(int i, int j) { return i == j ? p.half >= 2 : (i < j) != p.half % 2; }
static value triangle_entry(int i, int j) { return is_unstored(i, j) ? i == j : op_a(i, j); }

TEST(triangles_are_solved_without_their_other_half) {
    for (int seed = 0; seed < 32; seed++) {
        begin(CALL_TRSM, seed);
        p.half = seed / 4 % 4;
        for (int e = 0; e < p.m * p.m; e++) {
            value *x = stored_a(e % p.m, e / p.m);
            *x = is_unstored(e % p.m, e / p.m) ? NAN : e % p.m == e / p.m ? *x * 4 + 4 : *x / 8;
        }
        run();
        assert_solved(triangle_entry, alpha());
    }
}

TEST(systems_are_solved_with_pivoting) {
    for (int seed = 0; seed < 12; seed++) {
        begin(CALL_SOLVE, seed);
        if (p.m > 1) a[0] = 0;
        run();
        assert_int_equal(p.info[seed], 0);
        assert_solved(op_a, 1);
    }
}

static void begin_tall(int routine, int seed, double scale) {
    begin(routine, seed);
    p.k = (int)draw_between(&dice, 1, p.m < 40 ? p.m : 40);
    p.n = (int)draw_between(&dice, 1, 9);
    draw(a, p.m, p.k);
    draw(c, p.m, p.n);
    for (int i = 0; i < ELEMENTS; i++) a[i] *= scale;
}

/* Squares of these entries would overflow or vanish. */
TEST(reflectors_rebuild_a_matrix_of_any_magnitude) {
    for (int seed = 0; seed < 12; seed++) {
        double scale = ldexp(1, (seed % 3 - 1) * (seed % 2 ? 900 : 100));
        begin_tall(CALL_GEQRF, seed, scale);
        run();
        for (int j = 0; j < p.k; j++) {
            value x[LD] = {0};
            for (int i = 0; i <= j; i++) x[i] = entry(p.a, i, j) / scale;
            for (int k = j; k >= 0; k--) {
                value weight = x[k];
                for (int i = k + 1; i < p.m; i++) weight += conj(entry(p.a, i, k)) * x[i];
                weight *= entry(p.b, k, 0);
                for (int i = k; i < p.m; i++) x[i] -= weight * (i == k ? 1 : entry(p.a, i, k));
            }
            for (int i = 0; i < p.m; i++) assert_close(x[i], a[i + j * LD] / scale, 1);
        }
    }
}

TEST(a_least_squares_residual_is_orthogonal_to_a) {
    for (int seed = 0; seed < 8; seed++) {
        begin_tall(CALL_GELS, seed, 1);
        run();
        assert_int_equal(p.info[seed], 0);
        for (int e = 0; e < p.k * p.n; e++) {
            value dot = 0;
            double size = 1;
            for (int i = 0; i < p.m; i++)
                for (int k = 0; k <= p.k; k++) {
                    value term =
                        k < p.k ? op_a(i, k) * entry(p.c, k, e / p.k) : -c[i + e / p.k * LD];
                    dot += conj(op_a(i, e % p.k)) * term;
                    size += cabs(term) / p.m;
                }
            assert_close(dot, 0, size);
        }
    }
}

TEST(every_thread_learns_of_a_zero_pivot_or_a_matrix_too_large) {
    begin(CALL_GETRF, 0);
    p.m = p.k = 5;
    draw(a, 5, 5);
    draw(c, 0, 0);
    for (int i = 0; i < 5; i++) a[i + 2 * LD] = 0;
    run();
    for (int thread = 0; thread < DEVICE_CALL_THREADS; thread++)
        assert_int_equal(p.info[thread], 3);
    p.m = p.k = DEVICE_CALL_THREADS + 1;
    run();
    assert_int_equal(p.info[0], -1);
}

int main(void) {
    cu_context context;
    SUCCEEDS(cuInit(0) || cuCtxCreate_v2(&context, 0, 0));
    void **arrays[] = {&p.a, &p.b, &p.c, (void **)&p.pivots, (void **)&p.info};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        SUCCEEDS(cuMemAllocManaged(arrays[i], sizeof a, 0));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_right_and_read_only_what_they_must),
        cmocka_unit_test(triangles_are_solved_without_their_other_half),
        cmocka_unit_test(systems_are_solved_with_pivoting),
        cmocka_unit_test(reflectors_rebuild_a_matrix_of_any_magnitude),
        cmocka_unit_test(a_least_squares_residual_is_orthogonal_to_a),
        cmocka_unit_test(every_thread_learns_of_a_zero_pivot_or_a_matrix_too_large)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
