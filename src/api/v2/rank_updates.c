/* Level 2: updates of rank one and two. */
#include "api/face.h"
#include <cublas_v2.h>

#define GER(name, T, Int, routine)                                                 \
    cublasStatus_t name BALLAST_GER(T, Int) {                                      \
        return CALL(routine, .m = VALUE(m), .n = VALUE(n), .alpha = ITEM(alpha),   \
                    .x = ARRAY(x, incx), .y = ARRAY(y, incy), .a = ARRAY(A, lda)); \
    }

GER(cublasSger_v2, float, int, ballast_ger)
GER(cublasSger_v2_64, float, int64_t, ballast_ger)
GER(cublasDger_v2, double, int, ballast_ger)
GER(cublasDger_v2_64, double, int64_t, ballast_ger)
GER(cublasCgeru_v2, cuComplex, int, ballast_ger)
GER(cublasCgeru_v2_64, cuComplex, int64_t, ballast_ger)
GER(cublasZgeru_v2, cuDoubleComplex, int, ballast_ger)
GER(cublasZgeru_v2_64, cuDoubleComplex, int64_t, ballast_ger)
GER(cublasCgerc_v2, cuComplex, int, ballast_gerc)
GER(cublasCgerc_v2_64, cuComplex, int64_t, ballast_gerc)
GER(cublasZgerc_v2, cuDoubleComplex, int, ballast_gerc)
GER(cublasZgerc_v2_64, cuDoubleComplex, int64_t, ballast_gerc)

#define SYR(name, T, S, Int, kind)                                                        \
    cublasStatus_t name BALLAST_SYR(T, S, Int) {                                          \
        return CALL(ballast_syr, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha), \
                    .x = ARRAY(x, incx), .a = ARRAY(A, lda), .structure = kind);          \
    }

SYR(cublasSsyr_v2, float, float, int, SYMMETRIC)
SYR(cublasSsyr_v2_64, float, float, int64_t, SYMMETRIC)
SYR(cublasDsyr_v2, double, double, int, SYMMETRIC)
SYR(cublasDsyr_v2_64, double, double, int64_t, SYMMETRIC)
SYR(cublasCsyr_v2, cuComplex, cuComplex, int, SYMMETRIC)
SYR(cublasCsyr_v2_64, cuComplex, cuComplex, int64_t, SYMMETRIC)
SYR(cublasZsyr_v2, cuDoubleComplex, cuDoubleComplex, int, SYMMETRIC)
SYR(cublasZsyr_v2_64, cuDoubleComplex, cuDoubleComplex, int64_t, SYMMETRIC)
SYR(cublasCher_v2, cuComplex, float, int, HERMITIAN)
SYR(cublasCher_v2_64, cuComplex, float, int64_t, HERMITIAN)
SYR(cublasZher_v2, cuDoubleComplex, double, int, HERMITIAN)
SYR(cublasZher_v2_64, cuDoubleComplex, double, int64_t, HERMITIAN)

#define SPR(name, T, S, Int, kind)                                                             \
    cublasStatus_t name BALLAST_SPR(T, S, Int) {                                               \
        return CALL(ballast_syr, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha),      \
                    .x = ARRAY(x, incx), .a = ITEM(AP), .structure = kind, .storage = PACKED); \
    }

SPR(cublasSspr_v2, float, float, int, SYMMETRIC)
SPR(cublasSspr_v2_64, float, float, int64_t, SYMMETRIC)
SPR(cublasDspr_v2, double, double, int, SYMMETRIC)
SPR(cublasDspr_v2_64, double, double, int64_t, SYMMETRIC)
SPR(cublasChpr_v2, cuComplex, float, int, HERMITIAN)
SPR(cublasChpr_v2_64, cuComplex, float, int64_t, HERMITIAN)
SPR(cublasZhpr_v2, cuDoubleComplex, double, int, HERMITIAN)
SPR(cublasZhpr_v2_64, cuDoubleComplex, double, int64_t, HERMITIAN)

#define SYR2(name, T, Int, kind)                                                           \
    cublasStatus_t name BALLAST_SYR2(T, Int) {                                             \
        return CALL(ballast_syr2, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha), \
                    .x = ARRAY(x, incx), .y = ARRAY(y, incy), .a = ARRAY(A, lda),          \
                    .structure = kind);                                                    \
    }

SYR2(cublasSsyr2_v2, float, int, SYMMETRIC)
SYR2(cublasSsyr2_v2_64, float, int64_t, SYMMETRIC)
SYR2(cublasDsyr2_v2, double, int, SYMMETRIC)
SYR2(cublasDsyr2_v2_64, double, int64_t, SYMMETRIC)
SYR2(cublasCsyr2_v2, cuComplex, int, SYMMETRIC)
SYR2(cublasCsyr2_v2_64, cuComplex, int64_t, SYMMETRIC)
SYR2(cublasZsyr2_v2, cuDoubleComplex, int, SYMMETRIC)
SYR2(cublasZsyr2_v2_64, cuDoubleComplex, int64_t, SYMMETRIC)
SYR2(cublasCher2_v2, cuComplex, int, HERMITIAN)
SYR2(cublasCher2_v2_64, cuComplex, int64_t, HERMITIAN)
SYR2(cublasZher2_v2, cuDoubleComplex, int, HERMITIAN)
SYR2(cublasZher2_v2_64, cuDoubleComplex, int64_t, HERMITIAN)

#define SPR2(name, T, Int, kind)                                                                \
    cublasStatus_t name BALLAST_SPR2(T, Int) {                                                  \
        return CALL(ballast_syr2, .uplo = ENUM(uplo), .n = VALUE(n), .alpha = ITEM(alpha),      \
                    .x = ARRAY(x, incx), .y = ARRAY(y, incy), .a = ITEM(AP), .structure = kind, \
                    .storage = PACKED);                                                         \
    }

SPR2(cublasSspr2_v2, float, int, SYMMETRIC)
SPR2(cublasSspr2_v2_64, float, int64_t, SYMMETRIC)
SPR2(cublasDspr2_v2, double, int, SYMMETRIC)
SPR2(cublasDspr2_v2_64, double, int64_t, SYMMETRIC)
SPR2(cublasChpr2_v2, cuComplex, int, HERMITIAN)
SPR2(cublasChpr2_v2_64, cuComplex, int64_t, HERMITIAN)
SPR2(cublasZhpr2_v2, cuDoubleComplex, int, HERMITIAN)
SPR2(cublasZhpr2_v2_64, cuDoubleComplex, int64_t, HERMITIAN)
