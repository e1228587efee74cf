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

int test_range(void) {
    RUN_TESTS(TIDY_TEST(substitution_divides_last),
              TIDY_TEST(inverses_of_middling_order_keep_their_range));
}
