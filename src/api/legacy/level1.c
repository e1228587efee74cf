/* Level 1: vectors, in the legacy interface. */
#include "api/face.h"
#include <cublas.h>

#define INDEX(name, T, routine)                                        \
    int name BALLAST_LEGACY_INDEX(T) {                                 \
        int result = {0};                                              \
        (void)CALL_LEGACY(routine, .n = VALUE(n), .x = ARRAY(x, incx), \
                          .result = BY_VALUE(result));                 \
        return result;                                                 \
    }

INDEX(cublasIsamax, float, ballast_amax)
INDEX(cublasIdamax, double, ballast_amax)
INDEX(cublasIcamax, cuComplex, ballast_amax)
INDEX(cublasIzamax, cuDoubleComplex, ballast_amax)
INDEX(cublasIsamin, float, ballast_amin)
INDEX(cublasIdamin, double, ballast_amin)
INDEX(cublasIcamin, cuComplex, ballast_amin)
INDEX(cublasIzamin, cuDoubleComplex, ballast_amin)

#define NORM(name, T, R, routine)                                      \
    R name BALLAST_LEGACY_NORM(T) {                                    \
        R result = {0};                                                \
        (void)CALL_LEGACY(routine, .n = VALUE(n), .x = ARRAY(x, incx), \
                          .result = BY_VALUE(result));                 \
        return result;                                                 \
    }

NORM(cublasSasum, float, float, ballast_asum)
NORM(cublasDasum, double, double, ballast_asum)
NORM(cublasScasum, cuComplex, float, ballast_asum)
NORM(cublasDzasum, cuDoubleComplex, double, ballast_asum)
NORM(cublasSnrm2, float, float, ballast_nrm2)
NORM(cublasDnrm2, double, double, ballast_nrm2)
NORM(cublasScnrm2, cuComplex, float, ballast_nrm2)
NORM(cublasDznrm2, cuDoubleComplex, double, ballast_nrm2)

#define DOT_PRODUCT(name, T, routine)                                                       \
    T name BALLAST_LEGACY_DOT_PRODUCT(T) {                                                  \
        T result = {0};                                                                     \
        (void)CALL_LEGACY(routine, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                          .result = BY_VALUE(result));                                      \
        return result;                                                                      \
    }

DOT_PRODUCT(cublasSdot, float, ballast_dot)
DOT_PRODUCT(cublasDdot, double, ballast_dot)
DOT_PRODUCT(cublasCdotu, cuComplex, ballast_dot)
DOT_PRODUCT(cublasZdotu, cuDoubleComplex, ballast_dot)
DOT_PRODUCT(cublasCdotc, cuComplex, ballast_dotc)
DOT_PRODUCT(cublasZdotc, cuDoubleComplex, ballast_dotc)

#define SCAL(name, T, S)                                                         \
    void name BALLAST_LEGACY_SCAL(T, S) {                                        \
        (void)CALL_LEGACY(ballast_scal, .n = VALUE(n), .alpha = BY_VALUE(alpha), \
                          .x = ARRAY(x, incx));                                  \
    }

SCAL(cublasSscal, float, float)
SCAL(cublasDscal, double, double)
SCAL(cublasCscal, cuComplex, cuComplex)
SCAL(cublasZscal, cuDoubleComplex, cuDoubleComplex)
SCAL(cublasCsscal, cuComplex, float)
SCAL(cublasZdscal, cuDoubleComplex, double)

#define AXPY(name, T)                                                            \
    void name BALLAST_LEGACY_AXPY(T) {                                           \
        (void)CALL_LEGACY(ballast_axpy, .n = VALUE(n), .alpha = BY_VALUE(alpha), \
                          .x = ARRAY(x, incx), .y = ARRAY(y, incy));             \
    }

AXPY(cublasSaxpy, float)
AXPY(cublasDaxpy, double)
AXPY(cublasCaxpy, cuComplex)
AXPY(cublasZaxpy, cuDoubleComplex)

#define COPY(name, T)                                                                             \
    void name BALLAST_LEGACY_COPY(T) {                                                            \
        (void)CALL_LEGACY(ballast_copy, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy)); \
    }

COPY(cublasScopy, float)
COPY(cublasDcopy, double)
COPY(cublasCcopy, cuComplex)
COPY(cublasZcopy, cuDoubleComplex)

#define SWAP(name, T)                                                                             \
    void name BALLAST_LEGACY_SWAP(T) {                                                            \
        (void)CALL_LEGACY(ballast_swap, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy)); \
    }

SWAP(cublasSswap, float)
SWAP(cublasDswap, double)
SWAP(cublasCswap, cuComplex)
SWAP(cublasZswap, cuDoubleComplex)

#define ROT(name, T, R, S)                                                                      \
    void name BALLAST_LEGACY_ROT(T, R, S) {                                                     \
        (void)CALL_LEGACY(ballast_rot, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                          .alpha = BY_VALUE(c), .beta = BY_VALUE(s));                           \
    }

ROT(cublasSrot, float, float, float)
ROT(cublasDrot, double, double, double)
ROT(cublasCrot, cuComplex, float, cuComplex)
ROT(cublasZrot, cuDoubleComplex, double, cuDoubleComplex)
ROT(cublasCsrot, cuComplex, float, float)
ROT(cublasZdrot, cuDoubleComplex, double, double)

#define ROTM(name, T)                                                                            \
    void name BALLAST_LEGACY_ROTM(T) {                                                           \
        (void)CALL_LEGACY(ballast_rotm, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                          .alpha = ITEM(param));                                                 \
    }

ROTM(cublasSrotm, float)
ROTM(cublasDrotm, double)

#define ROTG(name, T)                                                                 \
    void name BALLAST_LEGACY_ROTG(T) {                                                \
        (void)CALL_LEGACY(ballast_rotg, .a = ITEM(a), .b = ITEM(b), .alpha = ITEM(c), \
                          .beta = ITEM(s));                                           \
    }

ROTG(cublasSrotg, float)
ROTG(cublasDrotg, double)

#define COMPLEX_ROTG(name, T, R)                                                          \
    void name BALLAST_LEGACY_COMPLEX_ROTG(T, R) {                                         \
        (void)CALL_LEGACY(ballast_rotg, .a = ITEM(a), .b = BY_VALUE(b), .alpha = ITEM(c), \
                          .beta = ITEM(s));                                               \
    }

COMPLEX_ROTG(cublasCrotg, cuComplex, float)
COMPLEX_ROTG(cublasZrotg, cuDoubleComplex, double)

#define ROTMG(name, T)                                                                \
    void name BALLAST_LEGACY_ROTMG(T) {                                               \
        (void)CALL_LEGACY(ballast_rotmg, .a = ITEM(d1), .b = ITEM(d2), .x = ITEM(x1), \
                          .y = ITEM(y1), .alpha = ITEM(param));                       \
    }

ROTMG(cublasSrotmg, float)
ROTMG(cublasDrotmg, double)
