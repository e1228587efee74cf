/* Solvers overflow only where their results do, however the rows and columns are scaled. */
#include "behaviour.h"

#include <cublas_v2.h>
#include <math.h>

static float *identity(int n) {
    float *a = filled((int64_t)n * n, 0);
    SUCCEEDS(cublasScopy(handle, n, FLOATS(1), 0, a, n + 1));
    return a;
}

static void put(float *to, float value) { send_bytes(to, &value, sizeof value); }

/* A[1,0] over A[1,1] overflows; then it underflows; then b[1] over A[1,1] overflows. */
TEST(substitution_divides_last) {
    static const struct {
        float beside, diagonal, b[2], x;
    } systems[] = {{0x1p65f, 0x1p-65f, {0x1p-65f, 0}, -0x1p65f},
                   {0x1p-100f, 0x1p100f, {0x1p120f, 0}, -0x1p-80f},
                   {1, 0x1p-40f, {0x1p100f, 0x1.000002p100f}, 0x1p117f}};
    for (int n = 4; n <= 256; n *= 4)
        for (size_t i = 0; i < COUNT_OF(systems); i++) {
            float *a = identity(n), *x = filled(n, 0);
            put(a + 1, systems[i].beside);
            put(a + n + 1, systems[i].diagonal);
            send_bytes(x, systems[i].b, sizeof systems[i].b);
            SUCCEEDS(cublasStrsv(handle, LOWER, N, NON_UNIT, n, a, n, x, 1));
            EXPECT(x, systems[i].b[0], systems[i].x, 0, 0);
        }
}

/* U[0,1] over U[1,1] is 2^130, but the inverse has only that over U[0,0], 2^70. */
TEST(inverses_of_middling_order_keep_their_range) {
    static const int orders[] = {33, 64, 100, 128};
    /* With less shared memory, the larger ones take plain substitution. */
    int shared = INT32_MAX;
    if (target != ON_CPU)
        SUCCEEDS(cuda.cuDeviceGetAttribute(&shared, CU_DEVICE_SHARED_PER_BLOCK, 0));
    for (size_t i = 0; i < (shared > 64 * KIB ? COUNT_OF(orders) : 2); i++) {
        int n = orders[i], *info = ON_DEVICE(int, -1);
        float *a = identity(n), *inverse = filled((int64_t)n * n, NAN);
        put(a, 0x1p60f);
        put(a + n, 0x1p100f);
        put(a + n + 1, 0x1p-30f);
        SUCCEEDS(cublasSgetriBatched(handle, n, ON_DEVICE(const float *, a), n, NULL,
                                     ON_DEVICE(float *, inverse), n, info, 1));
        assert_int_equal(int_at(info), 0);
        assert_true(float_at(inverse) == 0x1p-60f && float_at(inverse + n) == -0x1p70f);
        assert_true(float_at(inverse + (int64_t)n * n - 1) == 1);
    }
}

/* The reciprocal of the first is infinite, and that of the second subnormal. */
TEST(substitution_divides_by_any_finite_number) {
    static const float divisors[] = {0x3p-149f, 0x1.8p127f, 3};
    for (int n = 4; n <= 100; n *= 5)
        for (size_t i = 0; i < COUNT_OF(divisors); i++) {
            float *a = identity(n), *x = filled(n, 0);
            put(a, divisors[i]);
            put(x, divisors[i]);
            SUCCEEDS(cublasStrsv(handle, LOWER, N, NON_UNIT, n, a, n, x, 1));
            EXPECT(x, 1, 0, 0, 0);
        }
}

/* A triangle of ones counts the entries of a B of ones, but for the sums that hold B's odd one. */
static void check_triangle_times(float odd, int n, bool left, bool lower, bool in_place) {
    int at = n / 2 + 1, line = n / 3;
    int64_t entries = (int64_t)n * n, along = left ? 1 : n, across = left ? n : 1;
    float *a = filled(entries, 1), *b = filled(entries, 1),
          *c = in_place ? b : filled(entries, NAN);
    put(b + at * along + line * across, odd);
    SUCCEEDS(cublasStrmm(handle, left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                         lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, N, NON_UNIT, n, n,
                         HOST(1), a, n, b, n, c, n));
    for (int i = 0; i < n; i++) {
        bool sums_earlier = left == lower, holds_odd = sums_earlier ? i >= at : i <= at;
        float count = (float)(sums_earlier ? i + 1 : n - i), wanted = holds_odd ? odd : count;
        float got = float_at(c + i * along + line * across);
        if (got != wanted && !(isnan(got) && isnan(wanted)))
            fail_msg("entry %d of %d is %g, not %g", i, n, got, wanted);
        assert_true(float_at(c + i * along + (line + 1) * across) == count);
    }
}

TEST(a_triangle_s_zeros_spread_no_nan) {
    const int orders[] = {9, 150, target == ON_GPU ? 1100 : 260};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        for (int form = 0; form < 8; form++)
            check_triangle_times(form % 3 ? INFINITY : NAN, orders[i], form & 1, form & 2,
                                 form & 4);
}

int test_range(void) {
    RUN_TESTS(TIDY_TEST(substitution_divides_by_any_finite_number),
              TIDY_TEST(a_triangle_s_zeros_spread_no_nan), TIDY_TEST(substitution_divides_last),
              TIDY_TEST(inverses_of_middling_order_keep_their_range));
}
