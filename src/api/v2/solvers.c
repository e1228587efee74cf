/* Batched LU and QR. */
#include "api/face.h"
#include <cublas_v2.h>

#define GETRF(name, T)                                                                           \
    cublasStatus_t name BALLAST_GETRF(T) {                                                       \
        return CALL(ballast_getrf, .n = VALUE(n), .a = ARRAY(A, lda), .count = VALUE(batchSize), \
                    .pointer_batch = true, .y = ITEM(P), .result = ITEM(info));                  \
    }

GETRF(cublasSgetrfBatched, float)
GETRF(cublasDgetrfBatched, double)
GETRF(cublasCgetrfBatched, cuComplex)
GETRF(cublasZgetrfBatched, cuDoubleComplex)

#define GETRS(name, T)                                                                           \
    cublasStatus_t name BALLAST_GETRS(T) {                                                       \
        return CALL(ballast_getrs, .transa = ENUM(trans), .n = VALUE(n), .k = VALUE(nrhs),       \
                    .a = ARRAY(Aarray, lda), .b = ARRAY(Barray, ldb), .count = VALUE(batchSize), \
                    .pointer_batch = true, .y = ITEM(devIpiv), .result = ITEM(info));            \
    }

GETRS(cublasSgetrsBatched, float)
GETRS(cublasDgetrsBatched, double)
GETRS(cublasCgetrsBatched, cuComplex)
GETRS(cublasZgetrsBatched, cuDoubleComplex)

#define GETRI(name, T)                                                                    \
    cublasStatus_t name BALLAST_GETRI(T) {                                                \
        return CALL(ballast_getri, .n = VALUE(n), .a = ARRAY(A, lda), .c = ARRAY(C, ldc), \
                    .count = VALUE(batchSize), .pointer_batch = true, .y = ITEM(P),       \
                    .result = ITEM(info));                                                \
    }

GETRI(cublasSgetriBatched, float)
GETRI(cublasDgetriBatched, double)
GETRI(cublasCgetriBatched, cuComplex)
GETRI(cublasZgetriBatched, cuDoubleComplex)

#define MATINV(name, T)                                                                           \
    cublasStatus_t name BALLAST_MATINV(T) {                                                       \
        return CALL(ballast_matinv, .n = VALUE(n), .a = ARRAY(A, lda), .c = ARRAY(Ainv, lda_inv), \
                    .count = VALUE(batchSize), .pointer_batch = true, .result = ITEM(info));      \
    }

MATINV(cublasSmatinvBatched, float)
MATINV(cublasDmatinvBatched, double)
MATINV(cublasCmatinvBatched, cuComplex)
MATINV(cublasZmatinvBatched, cuDoubleComplex)

#define GEQRF(name, T)                                                                     \
    cublasStatus_t name BALLAST_GEQRF(T) {                                                 \
        return CALL(ballast_geqrf, .m = VALUE(m), .n = VALUE(n), .a = ARRAY(Aarray, lda),  \
                    .x = ITEM(TauArray), .count = VALUE(batchSize), .pointer_batch = true, \
                    .result = ITEM(info));                                                 \
    }

GEQRF(cublasSgeqrfBatched, float)
GEQRF(cublasDgeqrfBatched, double)
GEQRF(cublasCgeqrfBatched, cuComplex)
GEQRF(cublasZgeqrfBatched, cuDoubleComplex)

#define GELS(name, T)                                                                          \
    cublasStatus_t name BALLAST_GELS(T) {                                                      \
        return CALL(ballast_gels, .transa = ENUM(trans), .m = VALUE(m), .n = VALUE(n),         \
                    .k = VALUE(nrhs), .a = ARRAY(Aarray, lda), .c = ARRAY(Carray, ldc),        \
                    .count = VALUE(batchSize), .pointer_batch = true, .y = ITEM(devInfoArray), \
                    .result = ITEM(info));                                                     \
    }

GELS(cublasSgelsBatched, float)
GELS(cublasDgelsBatched, double)
GELS(cublasCgelsBatched, cuComplex)
GELS(cublasZgelsBatched, cuDoubleComplex)
