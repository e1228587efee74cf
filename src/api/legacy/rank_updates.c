/* Level 2: updates of rank one and two, in the legacy interface. */
#include "api/face.h"
#include <cublas.h>

#define GER(name, T, routine)                                                              \
    void name BALLAST_LEGACY_GER(T) {                                                      \
        (void)CALL_LEGACY(routine, .m = VALUE(m), .n = VALUE(n), .alpha = BY_VALUE(alpha), \
                          .x = ARRAY(x, incx), .y = ARRAY(y, incy), .a = ARRAY(A, lda));   \
    }

GER(cublasSger, float, ballast_ger)
GER(cublasDger, double, ballast_ger)
GER(cublasCgeru, cuComplex, ballast_ger)
GER(cublasZgeru, cuDoubleComplex, ballast_ger)
GER(cublasCgerc, cuComplex, ballast_gerc)
GER(cublasZgerc, cuDoubleComplex, ballast_gerc)

#define SYR(name, T, S, kind)                                                                \
    void name BALLAST_LEGACY_SYR(T, S) {                                                     \
        (void)CALL_LEGACY(ballast_syr, .uplo = VALUE(uplo), .n = VALUE(n),                   \
                          .alpha = BY_VALUE(alpha), .x = ARRAY(x, incx), .a = ARRAY(A, lda), \
                          .structure = kind);                                                \
    }

SYR(cublasSsyr, float, float, SYMMETRIC)
SYR(cublasDsyr, double, double, SYMMETRIC)
SYR(cublasCher, cuComplex, float, HERMITIAN)
SYR(cublasZher, cuDoubleComplex, double, HERMITIAN)

#define SPR(name, T, S, kind)                                                           \
    void name BALLAST_LEGACY_SPR(T, S) {                                                \
        (void)CALL_LEGACY(ballast_syr, .uplo = VALUE(uplo), .n = VALUE(n),              \
                          .alpha = BY_VALUE(alpha), .x = ARRAY(x, incx), .a = ITEM(AP), \
                          .structure = kind, .storage = PACKED);                        \
    }

SPR(cublasSspr, float, float, SYMMETRIC)
SPR(cublasDspr, double, double, SYMMETRIC)
SPR(cublasChpr, cuComplex, float, HERMITIAN)
SPR(cublasZhpr, cuDoubleComplex, double, HERMITIAN)

#define SYR2(name, T, kind)                                                                   \
    void name BALLAST_LEGACY_SYR2(T) {                                                        \
        (void)CALL_LEGACY(ballast_syr2, .uplo = VALUE(uplo), .n = VALUE(n),                   \
                          .alpha = BY_VALUE(alpha), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                          .a = ARRAY(A, lda), .structure = kind);                             \
    }

SYR2(cublasSsyr2, float, SYMMETRIC)
SYR2(cublasDsyr2, double, SYMMETRIC)
SYR2(cublasCher2, cuComplex, HERMITIAN)
SYR2(cublasZher2, cuDoubleComplex, HERMITIAN)

#define SPR2(name, T, kind)                                                                   \
    void name BALLAST_LEGACY_SPR2(T) {                                                        \
        (void)CALL_LEGACY(ballast_syr2, .uplo = VALUE(uplo), .n = VALUE(n),                   \
                          .alpha = BY_VALUE(alpha), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                          .a = ITEM(AP), .structure = kind, .storage = PACKED);               \
    }

SPR2(cublasSspr2, float, SYMMETRIC)
SPR2(cublasDspr2, double, SYMMETRIC)
SPR2(cublasChpr2, cuComplex, HERMITIAN)
SPR2(cublasZhpr2, cuDoubleComplex, HERMITIAN)
