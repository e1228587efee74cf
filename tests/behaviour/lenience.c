/* Calls that the manual forbids and cuBLAS serves. */
#include "behaviour.h"

#include <cublas_v2.h>
#include <math.h>
#include <stdlib.h>

TEST(gemv_of_a_negative_size_does_nothing) {
    float *y = FLOATS(7);
    SUCCEEDS(cublasSgemv(handle, N, -1, 1, HOST(1), y, 1, y, 1, HOST(0), y, 1));
    SUCCEEDS(cublasSgemv(handle, T, 1, -1, HOST(1), y, -1, y, 0, HOST(0), y, 0));
    SUCCEEDS(cublasSgemvStridedBatched(handle, N, 1, 1, HOST(1), y, 1, 0, y, 1, 0, HOST(0), y, 1, 0,
                                       -1));
    EXPECT(y, 7);
}

TEST(gemv_with_one_result_takes_any_increment) {
    float *y = FLOATS(7);
    SUCCEEDS(
        cublasSgemv(handle, T, 2, 1, HOST(1), FLOATS(2, 3), 0, FLOATS(5, 1), 1, HOST(1), y, 0));
    EXPECT(y, 20);
}

/* Overlapping columns are how programs write a convolution as a product. */
TEST(gemv_reads_overlapping_columns) {
    static const int sides[] = {3, 40, 700};
    for (size_t s = 0; s < 2 * COUNT_OF(sides); s++)
        for (int lda = 0, n = sides[s / 2]; lda < n; lda = 4 * lda + (lda == 0)) {
            int length = lda * (n - 1) + n;
            float *a = malloc((size_t)length * sizeof *a),
                  *right = calloc((size_t)n, sizeof *right);
            for (int i = 0; i < length; i++) a[i] = (float)(i % 11);
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++) right[s % 2 ? j : i] += a[i + j * lda];
            float *y = filled(n, NAN);
            SUCCEEDS(cublasSgemv(handle, s % 2 ? T : N, n, n, HOST(1),
                                 device_copy(a, (size_t)length * sizeof *a), lda, filled(n, 1), 1,
                                 HOST(0), y, 1));
            expect_floats(y, right, (size_t)n);
            free(a);
            free(right);
        }
}

TEST(empty_batches_have_any_types) {
    SUCCEEDS(cublasGemmStridedBatchedEx(handle, N, N, 1, 1, 1, NULL, NULL, CUDA_R_8I, 1, 0, NULL,
                                        CUDA_R_8I, 1, 0, NULL, NULL, CUDA_R_8I, 1, 0, 0,
                                        CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

int test_lenience(void) {
    RUN_TESTS(TIDY_TEST(gemv_of_a_negative_size_does_nothing),
              TIDY_TEST(gemv_with_one_result_takes_any_increment),
              TIDY_TEST(gemv_reads_overlapping_columns), TIDY_TEST(empty_batches_have_any_types));
}
