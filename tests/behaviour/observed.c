/* What cuBLAS 13.1 computes in corner cases. Where Ballast differs on purpose, a comment says so.
 */
#include "behaviour.h"

#include <cublas_v2.h>
#include <math.h>

static void check_zero_scalars(const float *s) {
    const float *zero = s, *one = s + 1, *two = s + 2;
    float *nan = FLOATS(NAN), *c;
    SUCCEEDS(cublasSgemm(handle, N, N, 1, 1, 1, zero, nan, 1, nan, 1, two, c = FLOATS(3), 1));
    EXPECT(c, 6);
    SUCCEEDS(cublasSgemm(handle, N, N, 1, 1, 1, zero, nan, 1, nan, 1, zero, c = FLOATS(NAN), 1));
    EXPECT(c, 0);
    SUCCEEDS(cublasSgemm(handle, N, N, 1, 1, 0, one, NULL, 1, NULL, 1, two, c = FLOATS(3), 1));
    EXPECT(c, 6);
    SUCCEEDS(cublasSsyrk(handle, LOWER, N, 1, 0, one, nan, 1, two, c = FLOATS(3), 1));
    EXPECT(c, 6);
    SUCCEEDS(cublasSgemv(handle, N, 1, 1, zero, nan, 1, nan, 1, two, c = FLOATS(3), 1));
    EXPECT(c, 6);
    SUCCEEDS(cublasSgemv(handle, N, 1, 0, one, nan, 1, nan, 1, two, c = FLOATS(3), 1));
    EXPECT(c, 3);
    SUCCEEDS(cublasSaxpy(handle, 1, zero, nan, 1, c = FLOATS(3), 1));
    EXPECT(c, 3);
    SUCCEEDS(cublasSscal(handle, 3, zero, c = FLOATS(NAN, INFINITY, -1), 1));
    EXPECT(c, NAN, NAN, -0.f);
    SUCCEEDS(cublasStrsm(handle, LEFT, LOWER, N, NON_UNIT, 1, 1, zero, nan, 1, c = FLOATS(NAN), 1));
    EXPECT(c, 0); /* cuBLAS: NaN */
}

TEST(zero_scalars_leave_operands_unread) {
    check_zero_scalars((float[]){0, 1, 2});
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    check_zero_scalars(FLOATS(0, 1, 2));
}

TEST(increments_of_zero_and_less) {
    for (int inc = 0; inc >= -1; inc--) {
        float *x = FLOATS(1, 2, 3), *weights = FLOATS(1, 10, 100), *y, result;
        int place;
        SUCCEEDS(cublasSscal(handle, 3, HOST(2), x, inc));
        EXPECT(x, 1, 2, 3);
        SUCCEEDS(cublasSaxpy(handle, 3, HOST(1), x, inc, y = FLOATS(10, 20, 30), 1));
        EXPECT(y, inc ? 13 : 11, inc ? 22 : 21, 31);
        SUCCEEDS(cublasScopy(handle, 3, x, inc, y, 1));
        EXPECT(y, inc ? 3 : 1, inc ? 2 : 1, 1);
        SUCCEEDS(cublasSdot(handle, 3, x, inc, weights, 1, &result));
        assert_true(result == (inc ? 123 : 111));
        SUCCEEDS(cublasSnrm2(handle, 3, x, inc, &result));
        assert_true(result == 0);
        result = 9;
        place = 9;
        SUCCEEDS(cublasSasum(handle, 3, x, inc, &result));
        SUCCEEDS(cublasIsamax(handle, 3, x, inc, &place));
        assert_true(result == 0 && place == 0);
        SUCCEEDS(cublasSgemv(handle, N, 1, 3, HOST(1), weights, 1, x, inc, HOST(0), y, 1));
        EXPECT(y, inc ? 123 : 111);
        SUCCEEDS(cublasSdgmm(handle, LEFT, 3, 1, weights, 3, x, inc, y, 3));
        EXPECT(y, inc ? 3 : 1, inc ? 20 : 10, 100);
    }
}

TEST(an_output_increment_of_zero_acts_as_a_loop_would) {
    float *x = FLOATS(1, 2, 3), *y = FLOATS(10);
    SUCCEEDS(cublasSaxpy(handle, 3, HOST(2), x, 1, y, 0));
    EXPECT(y, 22);
    SUCCEEDS(cublasScopy(handle, 3, x, 1, y, 0));
    EXPECT(y, 3);
    REFUSED(cublasSswap(handle, 3, x, 1, y, 0), "incy is 0");
}

TEST(a_negative_length_is_empty) {
    float *x = FLOATS(1), result = 9;
    SUCCEEDS(cublasSaxpy(handle, -1, HOST(1), x, 1, x, 1));
    SUCCEEDS(cublasSdot(handle, -1, x, 1, x, 1, &result));
    assert_true(result == 0);
    EXPECT(x, 1);
}

TEST(searches_skip_nan_and_take_the_first_of_a_tie) {
    static const struct {
        float x[3];
        int largest, least;
    } rows[] = {{{0, NAN, 2}, 3, 1},     {{NAN, 0, 2}, 3, 2},        {{2, 0, NAN}, 1, 2},
                {{NAN, NAN, NAN}, 1, 1}, {{1, INFINITY, NAN}, 2, 1}, {{-2, 2, 1}, 1, 3}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        float *x = device_copy(rows[i].x, sizeof rows[i].x);
        int largest, least;
        SUCCEEDS(cublasIsamax(handle, 3, x, 1, &largest));
        SUCCEEDS(cublasIsamin(handle, 3, x, 1, &least));
        assert_int_equal(largest, rows[i].largest);
        assert_int_equal(least, rows[i].least);
    }
}

TEST(norms_neither_overflow_nor_underflow) {
    /* cuBLAS gives 0 for the subnormal. */
    static const float rows[][2] = {
        {INFINITY, NAN}, {-INFINITY, 1}, {2e20f, 2e20f}, {2e-28f, 2e-28f}, {1e-44f, 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        float norm, right = hypotf(rows[i][0], rows[i][1]);
        SUCCEEDS(cublasSnrm2(handle, 2, device_copy(rows[i], sizeof rows[i]), 1, &norm));
        assert_true(norm == right || fabsf(norm / right - 1) < 2e-7f);
    }
    for (int exponent = -1070; exponent <= 1020; exponent += 209) {
        double norm;
        SUCCEEDS(cublasDnrm2(handle, 2, ON_DEVICE(double, ldexp(3, exponent), ldexp(4, exponent)),
                             1, &norm));
        assert_true(norm == ldexp(5, exponent));
    }
}

TEST(either_transpose_suits_a_rank_k_update) {
    float *a = FLOATS(1, 2, 3, 5), *c = filled(8, 0);
    cuComplex one = {1, 0}, zero = {0, 0};
    SUCCEEDS(cublasSsyrk(handle, LOWER, CUBLAS_OP_C, 2, 1, HOST(1), a, 1, HOST(0), c, 2));
    EXPECT(c + 1, 2);
    SUCCEEDS(cublasCsyrk(handle, LOWER, CUBLAS_OP_C, 2, 1, &one, (cuComplex *)a, 1, &zero,
                         (cuComplex *)c, 2));
    EXPECT(c + 2, -7, 11);
    SUCCEEDS(cublasCherk(handle, LOWER, T, 2, 1, HOST(1), (cuComplex *)a, 1, HOST(0),
                         (cuComplex *)c, 2));
    EXPECT(c + 2, 13, 1);
}

TEST(hermitian_updates_make_the_diagonal_real) {
    float *x = FLOATS(1, 2), *c = FLOATS(3, 7);
    SUCCEEDS(cublasCher(handle, LOWER, 1, HOST(1), (cuComplex *)x, 1, (cuComplex *)c, 1));
    EXPECT(c, 8, 0);
    SUCCEEDS(cublasCherk(handle, LOWER, N, 1, 0, HOST(1), NULL, 1, HOST(2),
                         (cuComplex *)(c = FLOATS(3, 7)), 1));
    EXPECT(c, 6, 0);
}

TEST(lu_reports_pivots_and_singularity) {
    static const struct {
        int n;
        float a[9], factors[9];
        int pivots[3], info;
    } rows[] = {{2, {1, 3, 2, 4}, {3, 1.f / 3, 4, 0.666666627f}, {2, 2}, 0},
                /* cuBLAS stops at the zero pivot, and gives NaN for the subnormal one. */
                {3, {0, 0, 0, 1, 3, 6, 2, 4, 9}, {0, 0, 0, 1, 6, 0.5f, 2, 9, -0.5f}, {1, 3, 3}, 1},
                {2, {1e-40f, 0, 1, 1}, {1e-40f, 0, 1, 1}, {1, 2}, 0},
                {2, {1, 2, 2, 4}, {2, 0.5f, 4, 0}, {2, 2}, 2},
                {2, {1, -1, 2, 3}, {1, -1, 2, 5}, {1, 2}, 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int n = rows[i].n, *pivots = device_bytes(sizeof rows[i].pivots),
            *info = ON_DEVICE(int, -9, -9);
        float *a = device_copy(rows[i].a, sizeof rows[i].a),
              **each = ON_DEVICE(float *, a, filled(9, NAN));
        SUCCEEDS(cublasSgetrfBatched(handle, n, each, n, pivots, info, 1));
        SUCCEEDS(cublasSgetriBatched(handle, n, (const float **)each, n, pivots, each + 1, n,
                                     info + 1, 1));
        for (int e = 0; e < n * n; e++)
            assert_true(fabsf(float_at(a + e) - rows[i].factors[e]) <=
                        1e-7f * fabsf(rows[i].factors[e]));
        for (int k = 0; k < n; k++) assert_int_equal(int_at(pivots + k), rows[i].pivots[k]);
        assert_int_equal(int_at(info), rows[i].info);
        assert_int_equal(int_at(info + 1), rows[i].info);
    }
}

TEST(lu_without_pivots_or_rows) {
    float **each = ON_DEVICE(float *, FLOATS(0, 1, 1, 0));
    int *info = ON_DEVICE(int, -9);
    SUCCEEDS(cublasSgetrfBatched(handle, 0, each, 1, NULL, info, 1));
    assert_int_equal(int_at(info), -9);
    SUCCEEDS(cublasSgetrfBatched(handle, 2, each, 2, NULL, info, 1));
    assert_int_equal(int_at(info), 1);
}

TEST(a_singular_matrix_of_any_order_names_its_first_zero_pivot) {
    static const int orders[] = {4, 8, 13, 30, 50, 120, 200};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        int n = orders[i], zero_column = n / 2, *info = device_bytes(sizeof(int) * (2 + n));
        float *a = random_floats((size_t)n * n, 1);
        float **each = ON_DEVICE(float *, a, filled((int64_t)n * n, 0));
        SUCCEEDS(cublasSscal(handle, 2 * n, HOST(0), a + (ptrdiff_t)zero_column * n, 1));
        SUCCEEDS(cublasSgetrfBatched(handle, n, each, n, info + 2, info, 1));
        SUCCEEDS(cublasSgetriBatched(handle, n, (const float **)each, n, info + 2, each + 1, n,
                                     info + 1, 1));
        assert_int_equal(int_at(info), zero_column + 1);
        assert_int_equal(int_at(info + 1), zero_column + 1);
        tidy_up(NULL);
    }
}

/* cuBLAS refuses orders past 32. */
TEST(matinv_takes_any_order) {
    float *a = filled(33L * 33, 0), *inverse = filled(33L * 33, NAN),
          **each = ON_DEVICE(float *, a, inverse);
    SUCCEEDS(cublasScopy(handle, 33, FLOATS(4), 0, a, 34));
    SUCCEEDS(cublasSmatinvBatched(handle, 33, (const float **)each, 33, each + 1, 33,
                                  ON_DEVICE(int, 0), 1));
    EXPECT(inverse + 33L * 33 - 1, 0.25f);
}

TEST(modes_are_only_permissions) {
    float *c = FLOATS(0);
    SUCCEEDS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    SUCCEEDS(cublasSgemm(handle, N, N, 1, 1, 1, HOST(1), FLOATS(1024.5f), 1, FLOATS(1), 1, HOST(0),
                         c, 1));
    EXPECT(c, 1024.5f);
    SUCCEEDS(cublasSetMathMode(handle, (cublasMath_t)7));
}

int test_observed(void) {
    RUN_TESTS(TIDY_TEST(zero_scalars_leave_operands_unread), TIDY_TEST(increments_of_zero_and_less),
              TIDY_TEST(an_output_increment_of_zero_acts_as_a_loop_would),
              TIDY_TEST(a_negative_length_is_empty),
              TIDY_TEST(searches_skip_nan_and_take_the_first_of_a_tie),
              TIDY_TEST(norms_neither_overflow_nor_underflow),
              TIDY_TEST(either_transpose_suits_a_rank_k_update),
              TIDY_TEST(hermitian_updates_make_the_diagonal_real),
              TIDY_TEST(lu_reports_pivots_and_singularity), TIDY_TEST(lu_without_pivots_or_rows),
              TIDY_TEST(a_singular_matrix_of_any_order_names_its_first_zero_pivot),
              TIDY_TEST(matinv_takes_any_order), TIDY_TEST(modes_are_only_permissions));
}
