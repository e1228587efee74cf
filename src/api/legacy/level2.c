/* Level 2: matrix-vector products and solves, in the legacy interface. */
#include "api/face.h"
#include <cublas.h>

#define GEMV(name, T)                                                                         \
    void name BALLAST_LEGACY_GEMV(T) {                                                        \
        (void)CALL_LEGACY(ballast_gemv, .transa = VALUE(trans), .m = VALUE(m), .n = VALUE(n), \
                          .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda), .x = ARRAY(x, incx),  \
                          .beta = BY_VALUE(beta), .y = ARRAY(y, incy));                       \
    }

GEMV(cublasSgemv, float)
GEMV(cublasDgemv, double)
GEMV(cublasCgemv, cuComplex)
GEMV(cublasZgemv, cuDoubleComplex)

#define GBMV(name, T)                                                                         \
    void name BALLAST_LEGACY_GBMV(T) {                                                        \
        (void)CALL_LEGACY(ballast_gemv, .transa = VALUE(trans), .m = VALUE(m), .n = VALUE(n), \
                          .kl = VALUE(kl), .ku = VALUE(ku), .alpha = BY_VALUE(alpha),         \
                          .a = ARRAY(A, lda), .x = ARRAY(x, incx), .beta = BY_VALUE(beta),    \
                          .y = ARRAY(y, incy), .storage = BAND);                              \
    }

GBMV(cublasSgbmv, float)
GBMV(cublasDgbmv, double)
GBMV(cublasCgbmv, cuComplex)
GBMV(cublasZgbmv, cuDoubleComplex)

#define SYMV(name, T, kind)                                                                  \
    void name BALLAST_LEGACY_SYMV(T) {                                                       \
        (void)CALL_LEGACY(ballast_symv, .uplo = VALUE(uplo), .n = VALUE(n),                  \
                          .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda), .x = ARRAY(x, incx), \
                          .beta = BY_VALUE(beta), .y = ARRAY(y, incy), .structure = kind);   \
    }

SYMV(cublasSsymv, float, SYMMETRIC)
SYMV(cublasDsymv, double, SYMMETRIC)
SYMV(cublasChemv, cuComplex, HERMITIAN)
SYMV(cublasZhemv, cuDoubleComplex, HERMITIAN)

#define SBMV(name, T, kind)                                                                  \
    void name BALLAST_LEGACY_SBMV(T) {                                                       \
        (void)CALL_LEGACY(ballast_symv, .uplo = VALUE(uplo), .n = VALUE(n), .k = VALUE(k),   \
                          .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda), .x = ARRAY(x, incx), \
                          .beta = BY_VALUE(beta), .y = ARRAY(y, incy), .structure = kind,    \
                          .storage = BAND);                                                  \
    }

SBMV(cublasSsbmv, float, SYMMETRIC)
SBMV(cublasDsbmv, double, SYMMETRIC)
SBMV(cublasChbmv, cuComplex, HERMITIAN)
SBMV(cublasZhbmv, cuDoubleComplex, HERMITIAN)

#define SPMV(name, T, kind)                                                               \
    void name BALLAST_LEGACY_SPMV(T) {                                                    \
        (void)CALL_LEGACY(ballast_symv, .uplo = VALUE(uplo), .n = VALUE(n),               \
                          .alpha = BY_VALUE(alpha), .a = ITEM(AP), .x = ARRAY(x, incx),   \
                          .beta = BY_VALUE(beta), .y = ARRAY(y, incy), .structure = kind, \
                          .storage = PACKED);                                             \
    }

SPMV(cublasSspmv, float, SYMMETRIC)
SPMV(cublasDspmv, double, SYMMETRIC)
SPMV(cublasChpmv, cuComplex, HERMITIAN)
SPMV(cublasZhpmv, cuDoubleComplex, HERMITIAN)

#define TRMV(name, T, routine)                                                    \
    void name BALLAST_LEGACY_TRMV(T) {                                            \
        (void)CALL_LEGACY(routine, .uplo = VALUE(uplo), .transa = VALUE(trans),   \
                          .diag = VALUE(diag), .n = VALUE(n), .a = ARRAY(A, lda), \
                          .x = ARRAY(x, incx));                                   \
    }

TRMV(cublasStrmv, float, ballast_trmm)
TRMV(cublasDtrmv, double, ballast_trmm)
TRMV(cublasCtrmv, cuComplex, ballast_trmm)
TRMV(cublasZtrmv, cuDoubleComplex, ballast_trmm)
TRMV(cublasStrsv, float, ballast_trsm)
TRMV(cublasDtrsv, double, ballast_trsm)
TRMV(cublasCtrsv, cuComplex, ballast_trsm)
TRMV(cublasZtrsv, cuDoubleComplex, ballast_trsm)

#define TBMV(name, T, routine)                                                                   \
    void name BALLAST_LEGACY_TBMV(T) {                                                           \
        (void)CALL_LEGACY(routine, .uplo = VALUE(uplo), .transa = VALUE(trans),                  \
                          .diag = VALUE(diag), .n = VALUE(n), .k = VALUE(k), .a = ARRAY(A, lda), \
                          .x = ARRAY(x, incx), .storage = BAND);                                 \
    }

TBMV(cublasStbmv, float, ballast_trmm)
TBMV(cublasDtbmv, double, ballast_trmm)
TBMV(cublasCtbmv, cuComplex, ballast_trmm)
TBMV(cublasZtbmv, cuDoubleComplex, ballast_trmm)
TBMV(cublasStbsv, float, ballast_trsm)
TBMV(cublasDtbsv, double, ballast_trsm)
TBMV(cublasCtbsv, cuComplex, ballast_trsm)
TBMV(cublasZtbsv, cuDoubleComplex, ballast_trsm)

#define TPMV(name, T, routine)                                                                    \
    void name BALLAST_LEGACY_TPMV(T) {                                                            \
        (void)CALL_LEGACY(routine, .uplo = VALUE(uplo), .transa = VALUE(trans),                   \
                          .diag = VALUE(diag), .n = VALUE(n), .a = ITEM(AP), .x = ARRAY(x, incx), \
                          .storage = PACKED);                                                     \
    }

TPMV(cublasStpmv, float, ballast_trmm)
TPMV(cublasDtpmv, double, ballast_trmm)
TPMV(cublasCtpmv, cuComplex, ballast_trmm)
TPMV(cublasZtpmv, cuDoubleComplex, ballast_trmm)
TPMV(cublasStpsv, float, ballast_trsm)
TPMV(cublasDtpsv, double, ballast_trsm)
TPMV(cublasCtpsv, cuComplex, ballast_trsm)
TPMV(cublasZtpsv, cuDoubleComplex, ballast_trsm)
