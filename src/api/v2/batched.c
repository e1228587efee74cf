/* Batches of products and solves. */
#include "api/face.h"
#include <cublas_v2.h>

#define GEMV_BATCHED(name, T, S, Y, Int)                                                      \
    cublasStatus_t name BALLAST_GEMV_BATCHED(T, S, Y, Int) {                                  \
        return CALL(ballast_gemv, .transa = ENUM(trans), .m = VALUE(m), .n = VALUE(n),        \
                    .alpha = ITEM(alpha), .a = ARRAY(Aarray, lda), .x = ARRAY(xarray, incx),  \
                    .beta = ITEM(beta), .y = ARRAY(yarray, incy), .count = VALUE(batchCount), \
                    .pointer_batch = true);                                                   \
    }

GEMV_BATCHED(cublasSgemvBatched, float, float, float, int)
GEMV_BATCHED(cublasSgemvBatched_64, float, float, float, int64_t)
GEMV_BATCHED(cublasDgemvBatched, double, double, double, int)
GEMV_BATCHED(cublasDgemvBatched_64, double, double, double, int64_t)
GEMV_BATCHED(cublasCgemvBatched, cuComplex, cuComplex, cuComplex, int)
GEMV_BATCHED(cublasCgemvBatched_64, cuComplex, cuComplex, cuComplex, int64_t)
GEMV_BATCHED(cublasZgemvBatched, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex, int)
GEMV_BATCHED(cublasZgemvBatched_64, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex, int64_t)
GEMV_BATCHED(cublasHSHgemvBatched, __half, float, __half, int)
GEMV_BATCHED(cublasHSHgemvBatched_64, __half, float, __half, int64_t)
GEMV_BATCHED(cublasHSSgemvBatched, __half, float, float, int)
GEMV_BATCHED(cublasHSSgemvBatched_64, __half, float, float, int64_t)
GEMV_BATCHED(cublasTSTgemvBatched, __nv_bfloat16, float, __nv_bfloat16, int)
GEMV_BATCHED(cublasTSTgemvBatched_64, __nv_bfloat16, float, __nv_bfloat16, int64_t)
GEMV_BATCHED(cublasTSSgemvBatched, __nv_bfloat16, float, float, int)
GEMV_BATCHED(cublasTSSgemvBatched_64, __nv_bfloat16, float, float, int64_t)

#define GEMV_STRIDED(name, T, S, Y, Int)                                               \
    cublasStatus_t name BALLAST_GEMV_STRIDED(T, S, Y, Int) {                           \
        return CALL(ballast_gemv, .transa = ENUM(trans), .m = VALUE(m), .n = VALUE(n), \
                    .alpha = ITEM(alpha), .a = STRIDED(A, lda, strideA),               \
                    .x = STRIDED(x, incx, stridex), .beta = ITEM(beta),                \
                    .y = STRIDED(y, incy, stridey), .count = VALUE(batchCount));       \
    }

GEMV_STRIDED(cublasSgemvStridedBatched, float, float, float, int)
GEMV_STRIDED(cublasSgemvStridedBatched_64, float, float, float, int64_t)
GEMV_STRIDED(cublasDgemvStridedBatched, double, double, double, int)
GEMV_STRIDED(cublasDgemvStridedBatched_64, double, double, double, int64_t)
GEMV_STRIDED(cublasCgemvStridedBatched, cuComplex, cuComplex, cuComplex, int)
GEMV_STRIDED(cublasCgemvStridedBatched_64, cuComplex, cuComplex, cuComplex, int64_t)
GEMV_STRIDED(cublasZgemvStridedBatched, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex, int)
GEMV_STRIDED(cublasZgemvStridedBatched_64, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex,
             int64_t)
GEMV_STRIDED(cublasHSHgemvStridedBatched, __half, float, __half, int)
GEMV_STRIDED(cublasHSHgemvStridedBatched_64, __half, float, __half, int64_t)
GEMV_STRIDED(cublasHSSgemvStridedBatched, __half, float, float, int)
GEMV_STRIDED(cublasHSSgemvStridedBatched_64, __half, float, float, int64_t)
GEMV_STRIDED(cublasTSTgemvStridedBatched, __nv_bfloat16, float, __nv_bfloat16, int)
GEMV_STRIDED(cublasTSTgemvStridedBatched_64, __nv_bfloat16, float, __nv_bfloat16, int64_t)
GEMV_STRIDED(cublasTSSgemvStridedBatched, __nv_bfloat16, float, float, int)
GEMV_STRIDED(cublasTSSgemvStridedBatched_64, __nv_bfloat16, float, float, int64_t)

#define GEMM_BATCHED(name, T, Int)                                                               \
    cublasStatus_t name BALLAST_GEMM_BATCHED(T, Int) {                                           \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .k = VALUE(k), .alpha = ITEM(alpha), .a = ARRAY(Aarray, lda), \
                    .b = ARRAY(Barray, ldb), .beta = ITEM(beta), .c = ARRAY(Carray, ldc),        \
                    .count = VALUE(batchCount), .pointer_batch = true);                          \
    }

GEMM_BATCHED(cublasSgemmBatched, float, int)
GEMM_BATCHED(cublasSgemmBatched_64, float, int64_t)
GEMM_BATCHED(cublasDgemmBatched, double, int)
GEMM_BATCHED(cublasDgemmBatched_64, double, int64_t)
GEMM_BATCHED(cublasCgemmBatched, cuComplex, int)
GEMM_BATCHED(cublasCgemmBatched_64, cuComplex, int64_t)
GEMM_BATCHED(cublasZgemmBatched, cuDoubleComplex, int)
GEMM_BATCHED(cublasZgemmBatched_64, cuDoubleComplex, int64_t)
GEMM_BATCHED(cublasHgemmBatched, __half, int)
GEMM_BATCHED(cublasHgemmBatched_64, __half, int64_t)
GEMM_BATCHED(cublasCgemm3mBatched, cuComplex, int)
GEMM_BATCHED(cublasCgemm3mBatched_64, cuComplex, int64_t)

#define GEMM_STRIDED(name, T, Int)                                                               \
    cublasStatus_t name BALLAST_GEMM_STRIDED(T, Int) {                                           \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .k = VALUE(k), .alpha = ITEM(alpha),                          \
                    .a = STRIDED(A, lda, strideA), .b = STRIDED(B, ldb, strideB),                \
                    .beta = ITEM(beta), .c = STRIDED(C, ldc, strideC),                           \
                    .count = VALUE(batchCount));                                                 \
    }

GEMM_STRIDED(cublasSgemmStridedBatched, float, int)
GEMM_STRIDED(cublasSgemmStridedBatched_64, float, int64_t)
GEMM_STRIDED(cublasDgemmStridedBatched, double, int)
GEMM_STRIDED(cublasDgemmStridedBatched_64, double, int64_t)
GEMM_STRIDED(cublasCgemmStridedBatched, cuComplex, int)
GEMM_STRIDED(cublasCgemmStridedBatched_64, cuComplex, int64_t)
GEMM_STRIDED(cublasZgemmStridedBatched, cuDoubleComplex, int)
GEMM_STRIDED(cublasZgemmStridedBatched_64, cuDoubleComplex, int64_t)
GEMM_STRIDED(cublasHgemmStridedBatched, __half, int)
GEMM_STRIDED(cublasHgemmStridedBatched_64, __half, int64_t)
GEMM_STRIDED(cublasCgemm3mStridedBatched, cuComplex, int)
GEMM_STRIDED(cublasCgemm3mStridedBatched_64, cuComplex, int64_t)

#define TRSM_BATCHED(name, T, Int)                                                               \
    cublasStatus_t name BALLAST_TRSM_BATCHED(T, Int) {                                           \
        return CALL(ballast_trsm, .side = ENUM(side), .uplo = ENUM(uplo), .transa = ENUM(trans), \
                    .diag = ENUM(diag), .m = VALUE(m), .n = VALUE(n), .alpha = ITEM(alpha),      \
                    .a = ARRAY(A, lda), .b = ARRAY(B, ldb), .count = VALUE(batchCount),          \
                    .pointer_batch = true);                                                      \
    }

TRSM_BATCHED(cublasStrsmBatched, float, int)
TRSM_BATCHED(cublasStrsmBatched_64, float, int64_t)
TRSM_BATCHED(cublasDtrsmBatched, double, int)
TRSM_BATCHED(cublasDtrsmBatched_64, double, int64_t)
TRSM_BATCHED(cublasCtrsmBatched, cuComplex, int)
TRSM_BATCHED(cublasCtrsmBatched_64, cuComplex, int64_t)
TRSM_BATCHED(cublasZtrsmBatched, cuDoubleComplex, int)
TRSM_BATCHED(cublasZtrsmBatched_64, cuDoubleComplex, int64_t)

#define GEMM_GROUPED(name, T, Int)                                                           \
    cublasStatus_t name BALLAST_GEMM_GROUPED(T, Int) {                                       \
        return CALL(ballast_gemm_grouped, .alpha = ITEM(alpha_array), .a = ITEM(Aarray),     \
                    .b = ITEM(Barray), .beta = ITEM(beta_array), .c = ITEM(Carray),          \
                    .count = VALUE(group_count), .pointer_batch = true,                      \
                    .more = &(group_arguments){transa_array, transb_array, m_array, n_array, \
                                               k_array, lda_array, ldb_array, ldc_array,     \
                                               group_size, sizeof(Int) == sizeof(int64_t)}); \
    }

GEMM_GROUPED(cublasSgemmGroupedBatched, float, int)
GEMM_GROUPED(cublasSgemmGroupedBatched_64, float, int64_t)
GEMM_GROUPED(cublasDgemmGroupedBatched, double, int)
GEMM_GROUPED(cublasDgemmGroupedBatched_64, double, int64_t)
