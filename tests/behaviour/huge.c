/* More than 2^31 elements, and more than 65,535 tiles in one direction. The array is zeros and a
 * last entry of 3, which only a 64-bit offset finds. */
#include "behaviour.h"

#include <cublas_v2.h>

static float *zeros_then_three(int64_t count) {
    size_t available = 0, total;
    if (target == ON_GPU) SUCCEEDS(cuda.cuMemGetInfo_v2(&available, &total));
    SKIP_UNLESS(available > 3 * sizeof(float) * (size_t)count / 2,
                "it needs a GPU with 16 GB free");
    float *x = device_bytes(sizeof(float) * (size_t)count);
    SUCCEEDS(cuda.cuMemsetD8_v2(x, 0, sizeof(float) * (size_t)count));
    send_bytes(x + count - 1, HOST(3), sizeof(float));
    return x;
}

TEST(a_vector_past_two_billion) {
    const int64_t n = (1LL << 31) + 1001;
    float *x = zeros_then_three(n), dot, norm, sum;
    int64_t place;
    SUCCEEDS(cublasSscal_64(handle, n, HOST(2), x, 1));
    SUCCEEDS(cublasSaxpy_64(handle, n, HOST(1), x, 1, x, 1));
    SUCCEEDS(cublasIsamax_64(handle, n, x, 1, &place));
    SUCCEEDS(cublasSdot_64(handle, n, x, -1, x, -1, &dot));
    SUCCEEDS(cublasSnrm2_64(handle, n, x, 1, &norm));
    SUCCEEDS(cublasSasum(handle, (int)(n / 4) + 1, x, 4, &sum));
    assert_true(place == n && dot == 144 && norm == 12 && sum == 12);
}

TEST(a_square_past_two_billion) {
    enum { ORDER = 47000, WIDTH = 300 };
    const int64_t last = (int64_t)ORDER * ORDER - 1, last_of_b = (int64_t)ORDER * WIDTH - 1;
    float *a = zeros_then_three(last + 1), *b = filled(last_of_b + 1, 1),
          *c = filled(last_of_b + 1, 0), *one = HOST(1);
    SUCCEEDS(cublasSgemv(handle, N, ORDER, ORDER, one, a, ORDER, b, 1, one, c, 1));
    SUCCEEDS(cublasSgemv(handle, T, ORDER, ORDER, one, a, ORDER, b, 1, one, c, 1));
    SUCCEEDS(cublasSsymv(handle, LOWER, ORDER, one, a, ORDER, b, 1, one, c, 1));
    SUCCEEDS(cublasStrmv(handle, LOWER, N, NON_UNIT, ORDER, a, ORDER, c, 1));
    EXPECT(c + ORDER - 2, 0, 27);
    SUCCEEDS(
        cublasSgemm(handle, N, N, ORDER, WIDTH, ORDER, one, a, ORDER, b, ORDER, one, c, ORDER));
    SUCCEEDS(
        cublasSsymm(handle, LEFT, LOWER, ORDER, WIDTH, one, a, ORDER, b, ORDER, one, c, ORDER));
    EXPECT(c + last_of_b - 1, 0, 6);
    SUCCEEDS(cublasSsyrk(handle, LOWER, N, ORDER, WIDTH, one, b, ORDER, one, a, ORDER));
    SUCCEEDS(cublasSger(handle, ORDER, ORDER, one, b, 1, b, 1, a, ORDER));
    SUCCEEDS(
        cublasSgeam(handle, N, N, ORDER, ORDER, HOST(2), a, ORDER, HOST(0), NULL, ORDER, a, ORDER));
    EXPECT(a + last - 1, 2, 2 * (3 + WIDTH + 1));
}

TEST(packed_storage_past_two_billion) {
    enum { ORDER = 66000 };
    const int64_t count = (int64_t)ORDER * (ORDER + 1) / 2;
    float *a = zeros_then_three(count), *x = filled(ORDER, 1), *y = filled(ORDER, 0);
    SUCCEEDS(cublasSspmv(handle, LOWER, ORDER, HOST(1), a, x, 1, HOST(1), y, 1));
    SUCCEEDS(cublasStpmv(handle, CUBLAS_FILL_MODE_UPPER, N, NON_UNIT, ORDER, a, y, 1));
    EXPECT(y + ORDER - 2, 0, 9);
    SUCCEEDS(cublasSspr(handle, LOWER, ORDER, HOST(1), x, 1, a));
    EXPECT(a + count - 2, 1, 4);
    /* Ones below a unit diagonal: each sum of the leading unknowns is 1. */
    SUCCEEDS(cublasStpsv(handle, LOWER, N, CUBLAS_DIAG_UNIT, ORDER, a, x, 1));
    EXPECT(x + ORDER - 1, 0);
}

TEST(tens_of_millions_of_columns_and_of_matrices) {
    enum { ROWS = 64, COLS = 36000000 };
    const int64_t count = (int64_t)ROWS * COLS;
    float *b = zeros_then_three(count), *ones = filled(20L * ROWS, 1), *c = filled(20L * COLS, 0),
          *one = HOST(1);
    SUCCEEDS(cublasSgemm(handle, N, N, 20, COLS, ROWS, one, ones, 20, b, ROWS, one, c, 20));
    EXPECT(c + 20L * COLS - 21, 0, 3);
    SUCCEEDS(cublasSgemmStridedBatched(handle, N, N, 2, 8, 8, one, ones, 2, 0, b, 8, ROWS, one,
                                       c + 4, 2, 20, COLS));
    EXPECT(c + 20L * COLS - 3, 3, 6, 6);
}

int test_huge(void) {
    RUN_TESTS(TIDY_TEST(a_vector_past_two_billion), TIDY_TEST(a_square_past_two_billion),
              TIDY_TEST(packed_storage_past_two_billion),
              TIDY_TEST(tens_of_millions_of_columns_and_of_matrices));
}
