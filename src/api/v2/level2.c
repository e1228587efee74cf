/* Level 2: matrix-vector products and solves. */
#include "api/face.h"
#include <cublas_v2.h>

#define GEMV(name, T, Int)                                                             \
    cublasStatus_t name BALLAST_GEMV(T, Int) {                                         \
        return CALL(ballast_gemv, .transa = ENUM(trans), .m = VALUE(m), .n = VALUE(n), \
                    .alpha = ITEM(alpha), .a = ARRAY(A, lda), .x = ARRAY(x, incx),     \
                    .beta = ITEM(beta), .y = ARRAY(y, incy));                          \
    }

GEMV(cublasSgemv_v2, float, int)
GEMV(cublasSgemv_v2_64, float, int64_t)
GEMV(cublasDgemv_v2, double, int)
GEMV(cublasDgemv_v2_64, double, int64_t)
GEMV(cublasCgemv_v2, cuComplex, int)
GEMV(cublasCgemv_v2_64, cuComplex, int64_t)
GEMV(cublasZgemv_v2, cuDoubleComplex, int)
GEMV(cublasZgemv_v2_64, cuDoubleComplex, int64_t)

#define GBMV(name, T, Int)                                                                      \
    cublasStatus_t name BALLAST_GBMV(T, Int) {                                                  \
        return CALL(ballast_gemv, .transa = ENUM(trans), .m = VALUE(m), .n = VALUE(n),          \
                    .kl = VALUE(kl), .ku = VALUE(ku), .alpha = ITEM(alpha), .a = ARRAY(A, lda), \
                    .x = ARRAY(x, incx), .beta = ITEM(beta), .y = ARRAY(y, incy),               \
                    .storage = BAND);                                                           \
    }

GBMV(cublasSgbmv_v2, float, int)
GBMV(cublasSgbmv_v2_64, float, int64_t)
GBMV(cublasDgbmv_v2, double, int)
GBMV(cublasDgbmv_v2_64, double, int64_t)
GBMV(cublasCgbmv_v2, cuComplex, int)
GBMV(cublasCgbmv_v2_64, cuComplex, int64_t)
GBMV(cublasZgbmv_v2, cuDoubleComplex, int)
GBMV(cublasZgbmv_v2_64, cuDoubleComplex, int64_t)

#define SYMV(name, T, Int, kind)                                                           \
    cublasStatus_t name BALLAST_SYMV(T, Int) {                                             \
        return CALL(ballast_symv, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha), \
                    .a = ARRAY(A, lda), .x = ARRAY(x, incx), .beta = ITEM(beta),           \
                    .y = ARRAY(y, incy), .structure = kind);                               \
    }

SYMV(cublasSsymv_v2, float, int, SYMMETRIC)
SYMV(cublasSsymv_v2_64, float, int64_t, SYMMETRIC)
SYMV(cublasDsymv_v2, double, int, SYMMETRIC)
SYMV(cublasDsymv_v2_64, double, int64_t, SYMMETRIC)
SYMV(cublasCsymv_v2, cuComplex, int, SYMMETRIC)
SYMV(cublasCsymv_v2_64, cuComplex, int64_t, SYMMETRIC)
SYMV(cublasZsymv_v2, cuDoubleComplex, int, SYMMETRIC)
SYMV(cublasZsymv_v2_64, cuDoubleComplex, int64_t, SYMMETRIC)
SYMV(cublasChemv_v2, cuComplex, int, HERMITIAN)
SYMV(cublasChemv_v2_64, cuComplex, int64_t, HERMITIAN)
SYMV(cublasZhemv_v2, cuDoubleComplex, int, HERMITIAN)
SYMV(cublasZhemv_v2_64, cuDoubleComplex, int64_t, HERMITIAN)

#define SBMV(name, T, Int, kind)                                                                  \
    cublasStatus_t name BALLAST_SBMV(T, Int) {                                                    \
        return CALL(ballast_symv, .uplo = ENUM(uplo), .n = VALUE(n), .k = VALUE(k),               \
                    .alpha = ITEM(alpha), .a = ARRAY(A, lda), .x = ARRAY(x, incx),                \
                    .beta = ITEM(beta), .y = ARRAY(y, incy), .structure = kind, .storage = BAND); \
    }

SBMV(cublasSsbmv_v2, float, int, SYMMETRIC)
SBMV(cublasSsbmv_v2_64, float, int64_t, SYMMETRIC)
SBMV(cublasDsbmv_v2, double, int, SYMMETRIC)
SBMV(cublasDsbmv_v2_64, double, int64_t, SYMMETRIC)
SBMV(cublasChbmv_v2, cuComplex, int, HERMITIAN)
SBMV(cublasChbmv_v2_64, cuComplex, int64_t, HERMITIAN)
SBMV(cublasZhbmv_v2, cuDoubleComplex, int, HERMITIAN)
SBMV(cublasZhbmv_v2_64, cuDoubleComplex, int64_t, HERMITIAN)

#define SPMV(name, T, Int, kind)                                                                 \
    cublasStatus_t name BALLAST_SPMV(T, Int) {                                                   \
        return CALL(ballast_symv, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha),       \
                    .a = ITEM(AP), .x = ARRAY(x, incx), .beta = ITEM(beta), .y = ARRAY(y, incy), \
                    .structure = kind, .storage = PACKED);                                       \
    }

SPMV(cublasSspmv_v2, float, int, SYMMETRIC)
SPMV(cublasSspmv_v2_64, float, int64_t, SYMMETRIC)
SPMV(cublasDspmv_v2, double, int, SYMMETRIC)
SPMV(cublasDspmv_v2_64, double, int64_t, SYMMETRIC)
SPMV(cublasChpmv_v2, cuComplex, int, HERMITIAN)
SPMV(cublasChpmv_v2_64, cuComplex, int64_t, HERMITIAN)
SPMV(cublasZhpmv_v2, cuDoubleComplex, int, HERMITIAN)
SPMV(cublasZhpmv_v2_64, cuDoubleComplex, int64_t, HERMITIAN)

#define TRMV(name, T, Int, routine)                                                         \
    cublasStatus_t name BALLAST_TRMV(T, Int) {                                              \
        return CALL(routine, .uplo = ENUM(uplo), .transa = ENUM(trans), .diag = ENUM(diag), \
                    .n = VALUE(n), .a = ARRAY(A, lda), .x = ARRAY(x, incx));                \
    }

TRMV(cublasStrmv_v2, float, int, ballast_trmm)
TRMV(cublasStrmv_v2_64, float, int64_t, ballast_trmm)
TRMV(cublasDtrmv_v2, double, int, ballast_trmm)
TRMV(cublasDtrmv_v2_64, double, int64_t, ballast_trmm)
TRMV(cublasCtrmv_v2, cuComplex, int, ballast_trmm)
TRMV(cublasCtrmv_v2_64, cuComplex, int64_t, ballast_trmm)
TRMV(cublasZtrmv_v2, cuDoubleComplex, int, ballast_trmm)
TRMV(cublasZtrmv_v2_64, cuDoubleComplex, int64_t, ballast_trmm)
TRMV(cublasStrsv_v2, float, int, ballast_trsm)
TRMV(cublasStrsv_v2_64, float, int64_t, ballast_trsm)
TRMV(cublasDtrsv_v2, double, int, ballast_trsm)
TRMV(cublasDtrsv_v2_64, double, int64_t, ballast_trsm)
TRMV(cublasCtrsv_v2, cuComplex, int, ballast_trsm)
TRMV(cublasCtrsv_v2_64, cuComplex, int64_t, ballast_trsm)
TRMV(cublasZtrsv_v2, cuDoubleComplex, int, ballast_trsm)
TRMV(cublasZtrsv_v2_64, cuDoubleComplex, int64_t, ballast_trsm)

#define TBMV(name, T, Int, routine)                                                         \
    cublasStatus_t name BALLAST_TBMV(T, Int) {                                              \
        return CALL(routine, .uplo = ENUM(uplo), .transa = ENUM(trans), .diag = ENUM(diag), \
                    .n = VALUE(n), .k = VALUE(k), .a = ARRAY(A, lda), .x = ARRAY(x, incx),  \
                    .storage = BAND);                                                       \
    }

TBMV(cublasStbmv_v2, float, int, ballast_trmm)
TBMV(cublasStbmv_v2_64, float, int64_t, ballast_trmm)
TBMV(cublasDtbmv_v2, double, int, ballast_trmm)
TBMV(cublasDtbmv_v2_64, double, int64_t, ballast_trmm)
TBMV(cublasCtbmv_v2, cuComplex, int, ballast_trmm)
TBMV(cublasCtbmv_v2_64, cuComplex, int64_t, ballast_trmm)
TBMV(cublasZtbmv_v2, cuDoubleComplex, int, ballast_trmm)
TBMV(cublasZtbmv_v2_64, cuDoubleComplex, int64_t, ballast_trmm)
TBMV(cublasStbsv_v2, float, int, ballast_trsm)
TBMV(cublasStbsv_v2_64, float, int64_t, ballast_trsm)
TBMV(cublasDtbsv_v2, double, int, ballast_trsm)
TBMV(cublasDtbsv_v2_64, double, int64_t, ballast_trsm)
TBMV(cublasCtbsv_v2, cuComplex, int, ballast_trsm)
TBMV(cublasCtbsv_v2_64, cuComplex, int64_t, ballast_trsm)
TBMV(cublasZtbsv_v2, cuDoubleComplex, int, ballast_trsm)
TBMV(cublasZtbsv_v2_64, cuDoubleComplex, int64_t, ballast_trsm)

#define TPMV(name, T, Int, routine)                                                         \
    cublasStatus_t name BALLAST_TPMV(T, Int) {                                              \
        return CALL(routine, .uplo = ENUM(uplo), .transa = ENUM(trans), .diag = ENUM(diag), \
                    .n = VALUE(n), .a = ITEM(AP), .x = ARRAY(x, incx), .storage = PACKED);  \
    }

TPMV(cublasStpmv_v2, float, int, ballast_trmm)
TPMV(cublasStpmv_v2_64, float, int64_t, ballast_trmm)
TPMV(cublasDtpmv_v2, double, int, ballast_trmm)
TPMV(cublasDtpmv_v2_64, double, int64_t, ballast_trmm)
TPMV(cublasCtpmv_v2, cuComplex, int, ballast_trmm)
TPMV(cublasCtpmv_v2_64, cuComplex, int64_t, ballast_trmm)
TPMV(cublasZtpmv_v2, cuDoubleComplex, int, ballast_trmm)
TPMV(cublasZtpmv_v2_64, cuDoubleComplex, int64_t, ballast_trmm)
TPMV(cublasStpsv_v2, float, int, ballast_trsm)
TPMV(cublasStpsv_v2_64, float, int64_t, ballast_trsm)
TPMV(cublasDtpsv_v2, double, int, ballast_trsm)
TPMV(cublasDtpsv_v2_64, double, int64_t, ballast_trsm)
TPMV(cublasCtpsv_v2, cuComplex, int, ballast_trsm)
TPMV(cublasCtpsv_v2_64, cuComplex, int64_t, ballast_trsm)
TPMV(cublasZtpsv_v2, cuDoubleComplex, int, ballast_trsm)
TPMV(cublasZtpsv_v2_64, cuDoubleComplex, int64_t, ballast_trsm)
