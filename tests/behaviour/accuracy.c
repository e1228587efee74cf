/* Long sums, and values at the ends of FP32's range. */
#include "behaviour.h"
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"
#include "values.h"

#include <cublas_v2.h>
#include <stdlib.h>

/* A float that adds ones stalls at 2^24, a half at 2^11. */
TEST(long_sums_of_ones_do_not_stall) {
    enum { LENGTH = 1 << 25, HALVES = 60000 };
    float *ones = filled(LENGTH, 1), *c = FLOATS(0), dot, sum, norm;
    SUCCEEDS(cublasSdot(handle, LENGTH, ones, 1, ones, 1, &dot));
    SUCCEEDS(cublasSasum(handle, LENGTH, ones, 1, &sum));
    SUCCEEDS(cublasSnrm2(handle, LENGTH, ones, 1, &norm));
    assert_true(dot == LENGTH && sum == LENGTH && norm == sqrtf(LENGTH));
    SUCCEEDS(cublasSsyrk(handle, LOWER, T, 1, LENGTH, HOST(1), ones, LENGTH, HOST(0), c, 1));
    EXPECT(c, LENGTH);
    SUCCEEDS(cublasSgemv(handle, N, 1, LENGTH, HOST(1), ones, 1, ones, 1, HOST(1), c, 1));
    EXPECT(c, 2 * LENGTH);

    _Float16 one = 1, zero = 0, found;
    __half *halves = device_bytes(sizeof one * (HALVES + 1));
    SUCCEEDS(cublasCopyEx(handle, HALVES, device_copy(&one, sizeof one), CUDA_R_16F, 0, halves,
                          CUDA_R_16F, 1));
    SUCCEEDS(cublasHgemm(handle, T, N, 1, 1, HALVES, (__half *)&one, halves, HALVES, halves, HALVES,
                         (__half *)&zero, halves + HALVES, 1));
    fetch_bytes(&found, halves + HALVES, sizeof found);
    assert_true(found == HALVES);
}

TEST(long_sums_of_tenths_do_not_drift) {
    const int widths[] = {3, 24}, length = target == ON_GPU ? 4000000 : 100000;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        int n = widths[i];
        float *x = filled((int64_t)n * length, 0.1f), *c = filled((int64_t)n * n, NAN);
        SUCCEEDS(cublasSsyrk(handle, LOWER, T, n, length, HOST(1), x, length, HOST(0), c, n));
        assert_true(fabs(float_at(c + n - 1) / ((double)0.1f * 0.1f * length) - 1) < 2e-5);
    }
}

/* A chain that starts with a one loses all its terms of 2^-54, and the other chains keep theirs. */
TEST(a_long_sum_of_doubles_for_a_small_c_has_several_chains) {
    enum { SIDE = 8, TERMS = 4096, UNSLICED_TILE = 2 };
    SKIP_UNLESS(has_fast_fp64(), "it needs tensor cores for FP64");
    static double a[TERMS * SIDE], b[TERMS * SIDE];
    for (size_t e = 0; e < COUNT_OF(a); e++) {
        a[e] = e % TERMS ? 0x1p-54 : 1;
        b[e] = 1;
    }
    double *c = device_bytes(sizeof(double[SIDE][SIDE])), found;
    ballast_steer(&(steering){.family = "mma_double", .variant = UNSLICED_TILE});
    SUCCEEDS(cublasDgemm(handle, T, N, SIDE, SIDE, TERMS, &(double){1}, device_copy(a, sizeof a),
                         TERMS, device_copy(b, sizeof b), TERMS, &(double){0}, c, SIDE));
    ballast_steer(NULL);
    fetch_bytes(&found, c, sizeof found);
    assert_true(found - 1 > 0.6 * TERMS * 0x1p-54);
}

/* L is the identity but for a row that starts with 16 entries of 2^-25. Taken from 1.5 one at a
 * time, each of those terms would be rounded away. */
TEST(substitution_keeps_terms_that_are_small_beside_the_right_hand_side) {
    enum { TERMS = 16, BATCH = 2000 };
    static const struct {
        int order, row, sides, batch;
        const char *kernel;
    } cases[] = {{40, 39, 8, BATCH, "small_solve"},
                 {40, 39, 1, BATCH, "warp_solve"},
                 {40, 31, 1, BATCH, "warp_solve"},
                 {128, 127, 40, 1, "solve_leaf"},
                 {192, 63, 1, 1, "substitute"}};
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's choice of kernels");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int n = cases[i].order, cols = cases[i].sides, batch = cases[i].batch;
        int row = cases[i].row;
        float *a = filled((int64_t)n * n, 0), *b = filled((int64_t)n * cols * batch, 1.5f);
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-25f), 0, a + row, n));
        float *triangles[BATCH], *sides[BATCH];
        for (int entry = 0; entry < batch; entry++) {
            triangles[entry] = a;
            sides[entry] = b + (int64_t)entry * n * cols;
        }
        watch_kernels();
        SUCCEEDS(cublasStrsmBatched(handle, CUBLAS_SIDE_LEFT, LOWER, N, CUBLAS_DIAG_UNIT, n, cols,
                                    HOST(1), device_copy(triangles, batch * sizeof *triangles), n,
                                    device_copy(sides, batch * sizeof *sides), n, batch));
        assert_kernel_ran(cases[i].kernel);
        EXPECT(b + row, 1.5f - 1.5f * TERMS * 0x1p-25f);
    }
}

/* Widths off a multiple of 4, and lengths off a vector's and over several threads' shares. */
TEST(long_products_of_small_integers_are_exact) {
    SKIP_UNLESS(target != ON_SIMULATOR, "too slow on the simulator");
    generator g = {2};
    for (int trial = 0; trial < 8; trial++) {
        bool is_double = trial % 2, mirrored = trial / 2 % 2;
        int m = (int)draw_between(&g, 8, 30), n = mirrored ? m : (int)draw_between(&g, 8, 30);
        int k = (int)draw_between(&g, 16384, 50000), ld = k + 3, size = is_double ? 8 : 4;
        size_t count = (size_t)ld * (m + n) + (size_t)m * n;
        double *values = malloc(count * sizeof *values);
        for (size_t i = 0; i < count; i++) values[i] = (double)draw_between(&g, -4, 4);
        char *typed = memcpy(malloc(count * sizeof *values), values, count * sizeof *values);
        for (size_t i = 0; i < count && !is_double; i++) ((float *)typed)[i] = (float)values[i];
        size_t b_at = mirrored ? 0 : (size_t)ld * m, c_at = (size_t)ld * (m + n);
        char *a = device_copy(typed, count * size), *b = a + b_at * size, *c = a + c_at * size;
        SUCCEEDS(is_double ? cublasDgemm(handle, T, N, m, n, k, &(double){2}, (double *)a, ld,
                                         (double *)b, ld, &(double){3}, (double *)c, m)
                           : cublasSgemm(handle, T, N, m, n, k, HOST(2), (float *)a, ld, (float *)b,
                                         ld, HOST(3), (float *)c, m));
        fetch_bytes(typed, c, (size_t)m * n * size);
        for (size_t e = 0; e < (size_t)m * n; e++) {
            double sum = 3 * values[c_at + e];
            for (int p = 0; p < k; p++)
                sum += 2 * values[e % m * ld + p] * values[b_at + e / m * ld + p];
            assert_true((is_double ? ((double *)typed)[e] : ((float *)typed)[e]) == sum);
        }
        free(values);
        free(typed);
    }
}

/* Large enough on a GPU for its fastest kernel. */
static int order(void) { return target == ON_GPU ? 1500 : 70; }

static float *identity(int n, int reals) {
    float *matrix = filled((int64_t)reals * n * n, 0);
    SUCCEEDS(cublasScopy(handle, n, FLOATS(1), 0, matrix, reals * (n + 1)));
    return matrix;
}

/* A diagonal of ones, but for a last row and column that take 16 terms of 2^-26 from their corner.
 */
TEST(elimination_keeps_terms_that_are_small_beside_the_diagonal) {
    enum { TERMS = 16 };
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's choice of kernels");
    static const struct {
        int order;
        const char *kernel;
    } cases[] = {
        {60, "whole_lu_64"}, {90, "whole_lu_96"}, {128, "whole_lu_128"}, {140, "lu_update"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int n = cases[i].order, last = n - 1, *info = device_bytes(sizeof *info);
        float *a = identity(n, 1), *inverse = filled((int64_t)n * n, NAN),
              **at = device_copy(&a, sizeof a);
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, a + last, n));
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, a + (int64_t)last * n, 1));
        watch_kernels();
        SUCCEEDS(cublasSgetrfBatched(handle, n, at, n, NULL, info, 1));
        assert_kernel_ran(cases[i].kernel);
        EXPECT(a + (int64_t)n * n - 1, 1 - TERMS * 0x1p-26f);
        if (n > 128) continue;

        /* These factors' inverse has the same terms in its first corner. */
        a = identity(n, 1);
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, a + n - TERMS, 1));
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, a + (int64_t)(n - TERMS) * n, n));
        watch_kernels();
        SUCCEEDS(cublasSgetriBatched(handle, n, device_copy(&a, sizeof a), n, NULL,
                                     device_copy(&inverse, sizeof inverse), n, info, 1));
        assert_kernel_ran("inverse_");
        EXPECT(inverse, 1 + TERMS * 0x1p-26f);
    }
}

/* The same corner, with the rows in reverse order. */
TEST(elimination_finds_a_heavy_diagonal_in_shuffled_rows) {
    enum { TERMS = 16 };
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's choice of kernels");
    for (int64_t n = 60; n <= 128; n += 34) {
        int *info = device_bytes(sizeof *info), *pivots = device_bytes(n * sizeof *pivots);
        float *a = filled(n * n, 0), *last_column = a + (n - 1) * n;
        SUCCEEDS(cublasScopy(handle, n, FLOATS(1), 0, a + n - 1, n - 1));
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, a + n, n));
        SUCCEEDS(cublasScopy(handle, TERMS, FLOATS(0x1p-13f), 0, last_column + n - 1 - TERMS, 1));
        watch_kernels();
        SUCCEEDS(cublasSgetrfBatched(handle, n, device_copy(&a, sizeof a), n, pivots, info, 1));
        assert_kernel_ran("whole_lu");
        EXPECT(last_column + n - 1, 1 - TERMS * 0x1p-26f);
    }
}

/* In units of roundoff, over the columns of Q R - A. */
static double error_of_qr(const double *a, const double *qr, const double *tau, int n) {
    long double *x = malloc(n * sizeof *x), wrong = 0, whole = 0;
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++) x[i] = i <= j ? qr[i + j * n] : 0;
        for (int k = j; k >= 0; k--) {
            long double dot = x[k];
            for (int i = k + 1; i < n; i++) dot += qr[i + k * n] * x[i];
            for (int i = k; i < n; i++) x[i] -= tau[k] * dot * (i == k ? 1 : qr[i + k * n]);
        }
        for (int i = 0; i < n; i++) {
            wrong += powl(x[i] - a[i + j * n], 2);
            whole += powl(a[i + j * n], 2);
        }
    }
    free(x);
    return (double)sqrtl(wrong / whole) / 0x1p-53;
}

/* With every reflector in a block, the error is 3.4. */
TEST(qr_is_not_swayed_by_a_mean_that_the_columns_share) {
    enum { ORDER = 100 };
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    generator g = {3};
    static double a[ORDER * ORDER], qr[ORDER * ORDER], tau[ORDER];
    for (size_t e = 0; e < COUNT_OF(a); e++) a[e] = 1 + draw_fraction(&g);
    double *factors = device_copy(a, sizeof a), *scalars = device_bytes(sizeof tau);
    SUCCEEDS(cublasDgeqrfBatched(handle, ORDER, ORDER, ON_DEVICE(double *, factors), ORDER,
                                 ON_DEVICE(double *, scalars), &(int){0}, 1));
    fetch_bytes(qr, factors, sizeof qr);
    fetch_bytes(tau, scalars, sizeof tau);
    assert_true(error_of_qr(a, qr, tau, ORDER) < 2.4);
}

static void multiply(int n, int reals, const float *a, const float *b, float *c) {
    cuComplex one = {1, 0}, zero = {0, 0};
    SUCCEEDS(reals == 1 ? cublasSgemm(handle, N, N, n, n, n, &one.x, a, n, b, n, &zero.x, c, n)
                        : cublasCgemm(handle, N, N, n, n, n, &one, (cuComplex *)a, n,
                                      (cuComplex *)b, n, &zero, (cuComplex *)c, n));
}

TEST(the_identity_keeps_every_bit_at_every_magnitude) {
    static const int exponents[][2] = {{-1, 0}, {-148, -100}, {-148, 60}, {-148, 127}};
    generator g = {1};
    for (size_t trial = 0; trial < 2 * COUNT_OF(exponents); trial++) {
        int n = order(), reals = 1 + (int)trial % 2;
        const int *range = exponents[trial / 2];
        size_t count = (size_t)reals * n * n;
        float *values = malloc(count * sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = (float)ldexp((one_in(&g, 2) ? -1 : 1) * (0.5 + draw_fraction(&g) / 2),
                                     (int)draw_between(&g, range[0], range[1]));
        float *a = device_copy(values, count * sizeof *values), *unit = identity(n, reals),
              *c = filled((int64_t)count, NAN);
        multiply(n, reals, a, unit, c);
        expect_floats(c, values, count);
        multiply(n, reals, unit, a, c);
        expect_floats(c, values, count);
        free(values);
    }
}

TEST(the_cpu_widens_every_16_bit_value_exactly) {
    enum { VALUES = 1 << 16 };
    SKIP_UNLESS(target == ON_CPU, "it is about the CPU's conversions");
    static uint16_t codes[VALUES];
    static float expected[VALUES];
    for (int i = 0; i < VALUES; i++) codes[i] = (uint16_t)i;
    for (int is_half = 0; is_half < 2; is_half++) {
        cudaDataType type = is_half ? CUDA_R_16F : CUDA_R_16BF;
        char one[sizeof *codes];
        encode(type, 1, one);
        /* A sum starts from zero, which takes the sign from -0. */
        for (int i = 0; i < VALUES; i++)
            expected[i] = 0 + (float)creal(decode(type, (char *)&codes[i]));
        float *c = filled(VALUES, 7);
        SUCCEEDS(cublasGemmEx(handle, N, N, VALUES, 1, 1, HOST(1), device_copy(codes, sizeof codes),
                              type, VALUES, device_copy(one, sizeof one), type, 1, HOST(0), c,
                              CUDA_R_32F, VALUES, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
        expect_floats(c, expected, VALUES);
    }
}

TEST(infinities_and_nans_reach_only_their_own_rows_and_columns) {
    int n = order();
    size_t count = (size_t)n * n;
    float *a = filled((int64_t)count, 1), *b = filled((int64_t)count, 3),
          *c = filled((int64_t)count, 0);
    float *expected = malloc(count * sizeof *expected);
    send_bytes(a + 5 + 7L * n, HOST(INFINITY), sizeof *a);
    send_bytes(a + 40 + 9L * n, HOST(NAN), sizeof *a);
    send_bytes(b + 7 + 2L * n, HOST(0), sizeof *b);
    send_bytes(b + 20 + 66L * n, HOST(-INFINITY), sizeof *b);
    for (size_t i = 0; i < count; i++) {
        size_t row = i % n, col = i / n;
        float special =
            (row == 5 ? INFINITY : 1) * (col == 2 ? 0.f : 3.f) + (col == 66 ? -INFINITY : 3);
        expected[i] = row == 40 ? NAN : special + 3.f * (float)(n - 2);
    }
    multiply(n, 1, a, b, c);
    expect_floats(c, expected, count);
    free(expected);
}

int test_accuracy(void) {
    RUN_TESTS(TIDY_TEST(long_sums_of_ones_do_not_stall),
              TIDY_TEST(long_sums_of_tenths_do_not_drift),
              TIDY_TEST(a_long_sum_of_doubles_for_a_small_c_has_several_chains),
              TIDY_TEST(substitution_keeps_terms_that_are_small_beside_the_right_hand_side),
              TIDY_TEST(elimination_keeps_terms_that_are_small_beside_the_diagonal),
              TIDY_TEST(elimination_finds_a_heavy_diagonal_in_shuffled_rows),
              TIDY_TEST(qr_is_not_swayed_by_a_mean_that_the_columns_share),
              TIDY_TEST(long_products_of_small_integers_are_exact),
              TIDY_TEST(the_identity_keeps_every_bit_at_every_magnitude),
              TIDY_TEST(the_cpu_widens_every_16_bit_value_exactly),
              TIDY_TEST(infinities_and_nans_reach_only_their_own_rows_and_columns));
}
