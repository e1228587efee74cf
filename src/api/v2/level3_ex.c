/* Level 3, with the types as arguments. */
#include "api/face.h"
#include <cublas_v2.h>

#define TYPED_GEMM_EX(name, S, Int)                                                              \
    cublasStatus_t name BALLAST_TYPED_GEMM_EX(S, Int) {                                          \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .k = VALUE(k), .alpha = ITEM(alpha),                          \
                    .a = ARRAY_EX(A, Atype, lda), .b = ARRAY_EX(B, Btype, ldb),                  \
                    .beta = ITEM(beta), .c = ARRAY_EX(C, Ctype, ldc));                           \
    }

TYPED_GEMM_EX(cublasSgemmEx, float, int)
TYPED_GEMM_EX(cublasSgemmEx_64, float, int64_t)
TYPED_GEMM_EX(cublasCgemmEx, cuComplex, int)
TYPED_GEMM_EX(cublasCgemmEx_64, cuComplex, int64_t)
TYPED_GEMM_EX(cublasCgemm3mEx, cuComplex, int)
TYPED_GEMM_EX(cublasCgemm3mEx_64, cuComplex, int64_t)

#define GEMM_EX(name, Int)                                                                       \
    cublasStatus_t name BALLAST_GEMM_EX(Int) {                                                   \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .k = VALUE(k), .alpha = UNTYPED(alpha),                       \
                    .a = ARRAY_EX(A, Atype, lda), .b = ARRAY_EX(B, Btype, ldb),                  \
                    .beta = UNTYPED(beta), .c = ARRAY_EX(C, Ctype, ldc),                         \
                    .compute = ENUM(computeType), .algo = ENUM(algo));                           \
    }

GEMM_EX(cublasGemmEx, int)
GEMM_EX(cublasGemmEx_64, int64_t)

#define GEMM_BATCHED_EX(name, Int)                                                                \
    cublasStatus_t name BALLAST_GEMM_BATCHED_EX(Int) {                                            \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m),  \
                    .n = VALUE(n), .k = VALUE(k), .alpha = UNTYPED(alpha),                        \
                    .a = ARRAY_EX(Aarray, Atype, lda), .b = ARRAY_EX(Barray, Btype, ldb),         \
                    .beta = UNTYPED(beta), .c = ARRAY_EX(Carray, Ctype, ldc),                     \
                    .count = VALUE(batchCount), .compute = ENUM(computeType), .algo = ENUM(algo), \
                    .pointer_batch = true);                                                       \
    }

GEMM_BATCHED_EX(cublasGemmBatchedEx, int)
GEMM_BATCHED_EX(cublasGemmBatchedEx_64, int64_t)

#define GEMM_STRIDED_EX(name, Int)                                                               \
    cublasStatus_t name BALLAST_GEMM_STRIDED_EX(Int) {                                           \
        return CALL(ballast_gemm, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .k = VALUE(k), .alpha = UNTYPED(alpha),                       \
                    .a = STRIDED_EX(A, Atype, lda, strideA),                                     \
                    .b = STRIDED_EX(B, Btype, ldb, strideB), .beta = UNTYPED(beta),              \
                    .c = STRIDED_EX(C, Ctype, ldc, strideC), .count = VALUE(batchCount),         \
                    .compute = ENUM(computeType), .algo = ENUM(algo));                           \
    }

GEMM_STRIDED_EX(cublasGemmStridedBatchedEx, int)
GEMM_STRIDED_EX(cublasGemmStridedBatchedEx_64, int64_t)

#define SYRK_EX(name, S, Int, kind)                                                         \
    cublasStatus_t name BALLAST_SYRK_EX(S, Int) {                                           \
        return CALL(ballast_syrk, .uplo = ENUM(uplo), .transa = ENUM(trans), .n = VALUE(n), \
                    .k = VALUE(k), .alpha = ITEM(alpha), .a = ARRAY_EX(A, Atype, lda),      \
                    .beta = ITEM(beta), .c = ARRAY_EX(C, Ctype, ldc), .structure = kind);   \
    }

SYRK_EX(cublasCsyrkEx, cuComplex, int, SYMMETRIC)
SYRK_EX(cublasCsyrkEx_64, cuComplex, int64_t, SYMMETRIC)
SYRK_EX(cublasCsyrk3mEx, cuComplex, int, SYMMETRIC)
SYRK_EX(cublasCsyrk3mEx_64, cuComplex, int64_t, SYMMETRIC)
SYRK_EX(cublasCherkEx, float, int, HERMITIAN)
SYRK_EX(cublasCherkEx_64, float, int64_t, HERMITIAN)
SYRK_EX(cublasCherk3mEx, float, int, HERMITIAN)
SYRK_EX(cublasCherk3mEx_64, float, int64_t, HERMITIAN)

#define GEMM_GROUPED_EX(name, Int)                                                                 \
    cublasStatus_t name BALLAST_GEMM_GROUPED_EX(Int) {                                             \
        return CALL(                                                                               \
            ballast_gemm_grouped, .alpha = UNTYPED(alpha_array), .a = ITEM_EX(Aarray, Atype),      \
            .b = ITEM_EX(Barray, Btype), .beta = UNTYPED(beta_array), .c = ITEM_EX(Carray, Ctype), \
            .compute = ENUM(computeType), .count = VALUE(group_count), .pointer_batch = true,      \
            .more = &(group_arguments){transa_array, transb_array, m_array, n_array, k_array,      \
                                       lda_array, ldb_array, ldc_array, group_size,                \
                                       sizeof(Int) == sizeof(int64_t)});                           \
    }

GEMM_GROUPED_EX(cublasGemmGroupedBatchedEx, int)
GEMM_GROUPED_EX(cublasGemmGroupedBatchedEx_64, int64_t)

#define GEMM_QUANTISED(name)                                                                     \
    cublasStatus_t name BALLAST_GEMM_QUANTISED {                                                 \
        return CALL(ballast_gemm_quantised, .transa = ENUM(transa), .transb = ENUM(transb),      \
                    .m = VALUE(m), .n = VALUE(n), .k = VALUE(k), .a = ARRAY(A, lda),             \
                    .b = ARRAY(B, ldb), .c = ARRAY(C, ldc),                                      \
                    .more = &(quantised_arguments){ENUM(transc), A_bias, B_bias, C_bias, C_mult, \
                                                   C_shift});                                    \
    }

GEMM_QUANTISED(cublasUint8gemmBias)
