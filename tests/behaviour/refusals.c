/* cuBLAS 13.1's statuses for doubtful arguments, and Ballast's sentences. */
#include "behaviour.h"

#include <cublas_v2.h>

TEST(gemm_checks_before_it_returns_early) {
    float *a = filled(4, 1), *c = filled(4, 7), *one = HOST(1);
    REFUSED(cublasSgemm(handle, N, N, 0, 2, 2, one, a, 0, a, 0, one, c, 0), "lda is 0");
    REFUSED(cublasSgemm(handle, N, N, 0, 2, 2, one, a, 0, a, 2, one, c, 0), "lda is 0");
    REFUSED(cublasSgemm(handle, N, N, -1, 2, 2, one, a, 2, a, 2, one, c, 2), "m is -1");
    REFUSED(cublasSgemm(handle, N, N, 2, 2, 2, one, a, 1, a, 2, one, c, 2),
            "cublasSgemm_v2: lda is 1, but must be at least 2, since A has 2 rows");
    REFUSED(cublasSgemm(handle, N, N, 2, 2, 2, one, a, 2, a, 2, one, c, 1), "ldc is 1");
    REFUSED(cublasSgemm(handle, N, N, 2, 2, 0, one, a, 2, a, 0, one, c, 2), "ldb is 0");
    REFUSED(cublasSgemm(handle, CUBLAS_OP_CONJG, N, 2, 2, 2, one, a, 2, a, 2, one, c, 2),
            "transa is 3");
    REFUSED(cublasSgemm(handle, (cublasOperation_t)9, N, 2, 2, 2, one, a, 2, a, 2, one, c, 2),
            "transa is 9");
    REFUSED(cublasSgemm(handle, N, N, 2, 2, 2, NULL, a, 2, a, 2, one, c, 2), "alpha is NULL");
    FAILS(cublasSgemm(NULL, N, N, -1, 2, 2, one, a, 2, a, 2, one, c, 2), 1, "handle is NULL");
    REFUSED(cublasSsyrk(handle, CUBLAS_FILL_MODE_FULL, N, 2, 2, one, a, 2, one, c, 2), "uplo is 2");
    SUCCEEDS(
        cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, one, a, 2, 0, a, 2, 0, one, c, 2, 4, 0));
    REFUSED(
        cublasSgemmStridedBatched(handle, N, N, 2, 2, 2, one, a, 2, 0, a, 2, 0, one, c, 2, 4, -1),
        "batchCount is -1");
    EXPECT(c, 7, 7, 7, 7);
}

static int gemm_ex(int input, int output, int compute, int algo) {
    float *a = filled(4, 0);
    return cublasGemmEx(handle, N, N, 1, 1, 1, (double[]){0}, a, input, 1, a, input, 1,
                        (double[]){0}, a + 2, output, 1, compute, algo);
}

TEST(gemm_ex_knows_its_types) {
    SUCCEEDS(gemm_ex(CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, -1));
    SUCCEEDS(gemm_ex(CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, -1));
    FAILS(gemm_ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_64F, -1), 15,
          "computeType is COMPUTE_64F");
    FAILS(gemm_ex(CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F, -1), 15, "Ctype is R_16F");
    REFUSED(gemm_ex(999, CUDA_R_32F, CUBLAS_COMPUTE_32F, -1), "Atype is 999");
    REFUSED(gemm_ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 50), "algo is 50");
    SUCCEEDS(gemm_ex(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 115));
}

#define BLAMES(call, position)    \
    REFUSED(call, "but must be"); \
    assert_int_equal(info, -(position))

TEST(solvers_blame_an_argument_in_info) {
    float **a = ON_DEVICE(float *, filled(4, 1));
    int info;
    REFUSED(cublasSgetrfBatched(handle, 2, a, 1, NULL, ON_DEVICE(int, 0), 1), "lda is 1");
    REFUSED(cublasSgetrfBatched(handle, 2, a, 2, NULL, NULL, 1), "info is NULL");
    BLAMES(cublasSgetrsBatched(handle, N, -1, 1, (const float **)a, 2, NULL, a, 2, &info, 1), 2);
    BLAMES(cublasSgetrsBatched(handle, N, 2, 1, (const float **)a, 1, NULL, a, 2, &info, 1), 5);
    BLAMES(cublasSgetrsBatched(handle, N, 2, 1, (const float **)a, 2, NULL, a, 1, &info, 1), 8);
    BLAMES(cublasSgeqrfBatched(handle, -1, 1, a, 2, a, &info, 1), 1);
    BLAMES(cublasSgeqrfBatched(handle, 2, 1, a, 1, a, &info, 1), 4);
    BLAMES(cublasSgelsBatched(handle, N, 2, 1, 1, a, 1, a, 2, &info, NULL, 1), 5);
    BLAMES(cublasSgelsBatched(handle, N, 2, 1, 1, a, 2, a, 1, &info, NULL, 1), 7);
    FAILS(cublasSgelsBatched(handle, N, 1, 2, 1, a, 2, a, 2, &info, NULL, 1), 15, "m >= n");
    assert_int_equal(info, 0);
}

TEST(what_would_fault_on_a_gpu_is_refused) {
    float *x = filled(4, 1);
    REFUSED(cublasSscal(handle, 2, HOST(2), (float *)((char *)x + 1), 1),
            "must be aligned to 4 bytes");
    REFUSED(cublasSscal_64(handle, INT64_MAX, HOST(2), x, 1), "2^50");
    REFUSED(cublasSscal_64(handle, 4, HOST(2), x, INT64_MAX), "2^50");
    REFUSED(cublasSgeam(handle, T, N, 2, 2, HOST(1), x, 2, HOST(0), NULL, 2, x, 2), "C is A");
    EXPECT(x, 1, 1, 1, 1);
}

int test_refusals(void) {
    RUN_TESTS(TIDY_TEST(gemm_checks_before_it_returns_early), TIDY_TEST(gemm_ex_knows_its_types),
              TIDY_TEST(solvers_blame_an_argument_in_info),
              TIDY_TEST(what_would_fault_on_a_gpu_is_refused));
}
