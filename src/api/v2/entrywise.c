/* Sums, scalings and packing of matrices. */
#include "api/face.h"
#include <cublas_v2.h>

#define GEAM(name, T, Int)                                                                       \
    cublasStatus_t name BALLAST_GEAM(T, Int) {                                                   \
        return CALL(ballast_geam, .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), \
                    .n = VALUE(n), .alpha = ITEM(alpha), .a = ARRAY(A, lda), .beta = ITEM(beta), \
                    .b = ARRAY(B, ldb), .c = ARRAY(C, ldc));                                     \
    }

GEAM(cublasSgeam, float, int)
GEAM(cublasSgeam_64, float, int64_t)
GEAM(cublasDgeam, double, int)
GEAM(cublasDgeam_64, double, int64_t)
GEAM(cublasCgeam, cuComplex, int)
GEAM(cublasCgeam_64, cuComplex, int64_t)
GEAM(cublasZgeam, cuDoubleComplex, int)
GEAM(cublasZgeam_64, cuDoubleComplex, int64_t)

#define DGMM(name, T, Int)                                                          \
    cublasStatus_t name BALLAST_DGMM(T, Int) {                                      \
        return CALL(ballast_dgmm, .side = ENUM(mode), .m = VALUE(m), .n = VALUE(n), \
                    .a = ARRAY(A, lda), .x = ARRAY(x, incx), .c = ARRAY(C, ldc));   \
    }

DGMM(cublasSdgmm, float, int)
DGMM(cublasSdgmm_64, float, int64_t)
DGMM(cublasDdgmm, double, int)
DGMM(cublasDdgmm_64, double, int64_t)
DGMM(cublasCdgmm, cuComplex, int)
DGMM(cublasCdgmm_64, cuComplex, int64_t)
DGMM(cublasZdgmm, cuDoubleComplex, int)
DGMM(cublasZdgmm_64, cuDoubleComplex, int64_t)

#define TPTTR(name, T)                                                               \
    cublasStatus_t name BALLAST_TPTTR(T) {                                           \
        return CALL(ballast_tpttr, .uplo = ENUM(uplo), .n = VALUE(n), .b = ITEM(AP), \
                    .a = ARRAY(A, lda));                                             \
    }

TPTTR(cublasStpttr, float)
TPTTR(cublasDtpttr, double)
TPTTR(cublasCtpttr, cuComplex)
TPTTR(cublasZtpttr, cuDoubleComplex)

#define TRTTP(name, T)                                                                    \
    cublasStatus_t name BALLAST_TRTTP(T) {                                                \
        return CALL(ballast_trttp, .uplo = ENUM(uplo), .n = VALUE(n), .a = ARRAY(A, lda), \
                    .b = ITEM(AP));                                                       \
    }

TRTTP(cublasStrttp, float)
TRTTP(cublasDtrttp, double)
TRTTP(cublasCtrttp, cuComplex)
TRTTP(cublasZtrttp, cuDoubleComplex)
