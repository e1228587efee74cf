/* Level 1: vectors. */
#include "api/face.h"
#include <cublas_v2.h>

#define INDEX(name, T, Int, routine)                                                      \
    cublasStatus_t name BALLAST_INDEX(T, Int) {                                           \
        return CALL(routine, .n = VALUE(n), .x = ARRAY(x, incx), .result = ITEM(result)); \
    }

INDEX(cublasIsamax_v2, float, int, ballast_amax)
INDEX(cublasIsamax_v2_64, float, int64_t, ballast_amax)
INDEX(cublasIdamax_v2, double, int, ballast_amax)
INDEX(cublasIdamax_v2_64, double, int64_t, ballast_amax)
INDEX(cublasIcamax_v2, cuComplex, int, ballast_amax)
INDEX(cublasIcamax_v2_64, cuComplex, int64_t, ballast_amax)
INDEX(cublasIzamax_v2, cuDoubleComplex, int, ballast_amax)
INDEX(cublasIzamax_v2_64, cuDoubleComplex, int64_t, ballast_amax)
INDEX(cublasIsamin_v2, float, int, ballast_amin)
INDEX(cublasIsamin_v2_64, float, int64_t, ballast_amin)
INDEX(cublasIdamin_v2, double, int, ballast_amin)
INDEX(cublasIdamin_v2_64, double, int64_t, ballast_amin)
INDEX(cublasIcamin_v2, cuComplex, int, ballast_amin)
INDEX(cublasIcamin_v2_64, cuComplex, int64_t, ballast_amin)
INDEX(cublasIzamin_v2, cuDoubleComplex, int, ballast_amin)
INDEX(cublasIzamin_v2_64, cuDoubleComplex, int64_t, ballast_amin)

#define NORM(name, T, R, Int, routine)                                                    \
    cublasStatus_t name BALLAST_NORM(T, R, Int) {                                         \
        return CALL(routine, .n = VALUE(n), .x = ARRAY(x, incx), .result = ITEM(result)); \
    }

NORM(cublasSasum_v2, float, float, int, ballast_asum)
NORM(cublasSasum_v2_64, float, float, int64_t, ballast_asum)
NORM(cublasDasum_v2, double, double, int, ballast_asum)
NORM(cublasDasum_v2_64, double, double, int64_t, ballast_asum)
NORM(cublasScasum_v2, cuComplex, float, int, ballast_asum)
NORM(cublasScasum_v2_64, cuComplex, float, int64_t, ballast_asum)
NORM(cublasDzasum_v2, cuDoubleComplex, double, int, ballast_asum)
NORM(cublasDzasum_v2_64, cuDoubleComplex, double, int64_t, ballast_asum)
NORM(cublasSnrm2_v2, float, float, int, ballast_nrm2)
NORM(cublasSnrm2_v2_64, float, float, int64_t, ballast_nrm2)
NORM(cublasDnrm2_v2, double, double, int, ballast_nrm2)
NORM(cublasDnrm2_v2_64, double, double, int64_t, ballast_nrm2)
NORM(cublasScnrm2_v2, cuComplex, float, int, ballast_nrm2)
NORM(cublasScnrm2_v2_64, cuComplex, float, int64_t, ballast_nrm2)
NORM(cublasDznrm2_v2, cuDoubleComplex, double, int, ballast_nrm2)
NORM(cublasDznrm2_v2_64, cuDoubleComplex, double, int64_t, ballast_nrm2)

#define DOT_PRODUCT(name, T, Int, routine)                                            \
    cublasStatus_t name BALLAST_DOT_PRODUCT(T, Int) {                                 \
        return CALL(routine, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                    .result = ITEM(result));                                          \
    }

DOT_PRODUCT(cublasSdot_v2, float, int, ballast_dot)
DOT_PRODUCT(cublasSdot_v2_64, float, int64_t, ballast_dot)
DOT_PRODUCT(cublasDdot_v2, double, int, ballast_dot)
DOT_PRODUCT(cublasDdot_v2_64, double, int64_t, ballast_dot)
DOT_PRODUCT(cublasCdotu_v2, cuComplex, int, ballast_dot)
DOT_PRODUCT(cublasCdotu_v2_64, cuComplex, int64_t, ballast_dot)
DOT_PRODUCT(cublasZdotu_v2, cuDoubleComplex, int, ballast_dot)
DOT_PRODUCT(cublasZdotu_v2_64, cuDoubleComplex, int64_t, ballast_dot)
DOT_PRODUCT(cublasCdotc_v2, cuComplex, int, ballast_dotc)
DOT_PRODUCT(cublasCdotc_v2_64, cuComplex, int64_t, ballast_dotc)
DOT_PRODUCT(cublasZdotc_v2, cuDoubleComplex, int, ballast_dotc)
DOT_PRODUCT(cublasZdotc_v2_64, cuDoubleComplex, int64_t, ballast_dotc)

#define SCAL(name, T, S, Int)                                                                \
    cublasStatus_t name BALLAST_SCAL(T, S, Int) {                                            \
        return CALL(ballast_scal, .n = VALUE(n), .alpha = ITEM(alpha), .x = ARRAY(x, incx)); \
    }

SCAL(cublasSscal_v2, float, float, int)
SCAL(cublasSscal_v2_64, float, float, int64_t)
SCAL(cublasDscal_v2, double, double, int)
SCAL(cublasDscal_v2_64, double, double, int64_t)
SCAL(cublasCscal_v2, cuComplex, cuComplex, int)
SCAL(cublasCscal_v2_64, cuComplex, cuComplex, int64_t)
SCAL(cublasZscal_v2, cuDoubleComplex, cuDoubleComplex, int)
SCAL(cublasZscal_v2_64, cuDoubleComplex, cuDoubleComplex, int64_t)
SCAL(cublasCsscal_v2, cuComplex, float, int)
SCAL(cublasCsscal_v2_64, cuComplex, float, int64_t)
SCAL(cublasZdscal_v2, cuDoubleComplex, double, int)
SCAL(cublasZdscal_v2_64, cuDoubleComplex, double, int64_t)

#define AXPY(name, T, Int)                                                                  \
    cublasStatus_t name BALLAST_AXPY(T, Int) {                                              \
        return CALL(ballast_axpy, .n = VALUE(n), .alpha = ITEM(alpha), .x = ARRAY(x, incx), \
                    .y = ARRAY(y, incy));                                                   \
    }

AXPY(cublasSaxpy_v2, float, int)
AXPY(cublasSaxpy_v2_64, float, int64_t)
AXPY(cublasDaxpy_v2, double, int)
AXPY(cublasDaxpy_v2_64, double, int64_t)
AXPY(cublasCaxpy_v2, cuComplex, int)
AXPY(cublasCaxpy_v2_64, cuComplex, int64_t)
AXPY(cublasZaxpy_v2, cuDoubleComplex, int)
AXPY(cublasZaxpy_v2_64, cuDoubleComplex, int64_t)

#define COPY(name, T, Int)                                                                  \
    cublasStatus_t name BALLAST_COPY(T, Int) {                                              \
        return CALL(ballast_copy, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy)); \
    }

COPY(cublasScopy_v2, float, int)
COPY(cublasScopy_v2_64, float, int64_t)
COPY(cublasDcopy_v2, double, int)
COPY(cublasDcopy_v2_64, double, int64_t)
COPY(cublasCcopy_v2, cuComplex, int)
COPY(cublasCcopy_v2_64, cuComplex, int64_t)
COPY(cublasZcopy_v2, cuDoubleComplex, int)
COPY(cublasZcopy_v2_64, cuDoubleComplex, int64_t)

#define SWAP(name, T, Int)                                                                  \
    cublasStatus_t name BALLAST_SWAP(T, Int) {                                              \
        return CALL(ballast_swap, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy)); \
    }

SWAP(cublasSswap_v2, float, int)
SWAP(cublasSswap_v2_64, float, int64_t)
SWAP(cublasDswap_v2, double, int)
SWAP(cublasDswap_v2_64, double, int64_t)
SWAP(cublasCswap_v2, cuComplex, int)
SWAP(cublasCswap_v2_64, cuComplex, int64_t)
SWAP(cublasZswap_v2, cuDoubleComplex, int)
SWAP(cublasZswap_v2_64, cuDoubleComplex, int64_t)

#define ROT(name, T, R, S, Int)                                                           \
    cublasStatus_t name BALLAST_ROT(T, R, S, Int) {                                       \
        return CALL(ballast_rot, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                    .alpha = ITEM(c), .beta = ITEM(s));                                   \
    }

ROT(cublasSrot_v2, float, float, float, int)
ROT(cublasSrot_v2_64, float, float, float, int64_t)
ROT(cublasDrot_v2, double, double, double, int)
ROT(cublasDrot_v2_64, double, double, double, int64_t)
ROT(cublasCrot_v2, cuComplex, float, cuComplex, int)
ROT(cublasCrot_v2_64, cuComplex, float, cuComplex, int64_t)
ROT(cublasZrot_v2, cuDoubleComplex, double, cuDoubleComplex, int)
ROT(cublasZrot_v2_64, cuDoubleComplex, double, cuDoubleComplex, int64_t)
ROT(cublasCsrot_v2, cuComplex, float, float, int)
ROT(cublasCsrot_v2_64, cuComplex, float, float, int64_t)
ROT(cublasZdrot_v2, cuDoubleComplex, double, double, int)
ROT(cublasZdrot_v2_64, cuDoubleComplex, double, double, int64_t)

#define ROTM(name, T, Int)                                                                 \
    cublasStatus_t name BALLAST_ROTM(T, Int) {                                             \
        return CALL(ballast_rotm, .n = VALUE(n), .x = ARRAY(x, incx), .y = ARRAY(y, incy), \
                    .alpha = ITEM(param));                                                 \
    }

ROTM(cublasSrotm_v2, float, int)
ROTM(cublasSrotm_v2_64, float, int64_t)
ROTM(cublasDrotm_v2, double, int)
ROTM(cublasDrotm_v2_64, double, int64_t)

#define ROTG(name, T)                                                                             \
    cublasStatus_t name BALLAST_ROTG(T) {                                                         \
        return CALL(ballast_rotg, .a = ITEM(a), .b = ITEM(b), .alpha = ITEM(c), .beta = ITEM(s)); \
    }

ROTG(cublasSrotg_v2, float)
ROTG(cublasDrotg_v2, double)

#define COMPLEX_ROTG(name, T, R)                                                                  \
    cublasStatus_t name BALLAST_COMPLEX_ROTG(T, R) {                                              \
        return CALL(ballast_rotg, .a = ITEM(a), .b = ITEM(b), .alpha = ITEM(c), .beta = ITEM(s)); \
    }

COMPLEX_ROTG(cublasCrotg_v2, cuComplex, float)
COMPLEX_ROTG(cublasZrotg_v2, cuDoubleComplex, double)

#define ROTMG(name, T)                                                                         \
    cublasStatus_t name BALLAST_ROTMG(T) {                                                     \
        return CALL(ballast_rotmg, .a = ITEM(d1), .b = ITEM(d2), .x = ITEM(x1), .y = ITEM(y1), \
                    .alpha = ITEM(param));                                                     \
    }

ROTMG(cublasSrotmg_v2, float)
ROTMG(cublasDrotmg_v2, double)
