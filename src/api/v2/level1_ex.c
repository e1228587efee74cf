/* Level 1, with the types as arguments. */
#include "api/face.h"
#include <cublas_v2.h>

#define INDEX_EX(name, Int, routine)                                       \
    cublasStatus_t name BALLAST_INDEX_EX(Int) {                            \
        return CALL(routine, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx), \
                    .result = ITEM(result));                               \
    }

INDEX_EX(cublasIamaxEx, int, ballast_amax)
INDEX_EX(cublasIamaxEx_64, int64_t, ballast_amax)
INDEX_EX(cublasIaminEx, int, ballast_amin)
INDEX_EX(cublasIaminEx_64, int64_t, ballast_amin)

#define NORM_EX(name, Int, routine)                                                         \
    cublasStatus_t name BALLAST_NORM_EX(Int) {                                              \
        return CALL(routine, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx),                  \
                    .result = ITEM_EX(result, resultType), .compute = ENUM(executionType)); \
    }

NORM_EX(cublasAsumEx, int, ballast_asum)
NORM_EX(cublasAsumEx_64, int64_t, ballast_asum)
NORM_EX(cublasNrm2Ex, int, ballast_nrm2)
NORM_EX(cublasNrm2Ex_64, int64_t, ballast_nrm2)

#define DOT_EX(name, Int, routine)                                                        \
    cublasStatus_t name BALLAST_DOT_EX(Int) {                                             \
        return CALL(routine, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx),                \
                    .y = ARRAY_EX(y, yType, incy), .result = ITEM_EX(result, resultType), \
                    .compute = ENUM(executionType));                                      \
    }

DOT_EX(cublasDotEx, int, ballast_dot)
DOT_EX(cublasDotEx_64, int64_t, ballast_dot)
DOT_EX(cublasDotcEx, int, ballast_dotc)
DOT_EX(cublasDotcEx_64, int64_t, ballast_dotc)

#define SCAL_EX(name, Int)                                                           \
    cublasStatus_t name BALLAST_SCAL_EX(Int) {                                       \
        return CALL(ballast_scal, .n = VALUE(n), .alpha = ITEM_EX(alpha, alphaType), \
                    .x = ARRAY_EX(x, xType, incx), .compute = ENUM(executionType));  \
    }

SCAL_EX(cublasScalEx, int)
SCAL_EX(cublasScalEx_64, int64_t)

#define AXPY_EX(name, Int)                                                           \
    cublasStatus_t name BALLAST_AXPY_EX(Int) {                                       \
        return CALL(ballast_axpy, .n = VALUE(n), .alpha = ITEM_EX(alpha, alphaType), \
                    .x = ARRAY_EX(x, xType, incx), .y = ARRAY_EX(y, yType, incy),    \
                    .compute = ENUM(executionType));                                 \
    }

AXPY_EX(cublasAxpyEx, int)
AXPY_EX(cublasAxpyEx_64, int64_t)

#define COPY_EX(name, Int)                                                      \
    cublasStatus_t name BALLAST_COPY_EX(Int) {                                  \
        return CALL(ballast_copy, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx), \
                    .y = ARRAY_EX(y, yType, incy));                             \
    }

COPY_EX(cublasCopyEx, int)
COPY_EX(cublasCopyEx_64, int64_t)

#define SWAP_EX(name, Int)                                                      \
    cublasStatus_t name BALLAST_SWAP_EX(Int) {                                  \
        return CALL(ballast_swap, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx), \
                    .y = ARRAY_EX(y, yType, incy));                             \
    }

SWAP_EX(cublasSwapEx, int)
SWAP_EX(cublasSwapEx_64, int64_t)

#define ROT_EX(name, Int)                                                        \
    cublasStatus_t name BALLAST_ROT_EX(Int) {                                    \
        return CALL(ballast_rot, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx),   \
                    .y = ARRAY_EX(y, yType, incy), .alpha = ITEM_EX(c, csType),  \
                    .beta = ITEM_EX(s, csType), .compute = ENUM(executionType)); \
    }

ROT_EX(cublasRotEx, int)
ROT_EX(cublasRotEx_64, int64_t)

#define ROTM_EX(name, Int)                                                             \
    cublasStatus_t name BALLAST_ROTM_EX(Int) {                                         \
        return CALL(ballast_rotm, .n = VALUE(n), .x = ARRAY_EX(x, xType, incx),        \
                    .y = ARRAY_EX(y, yType, incy), .alpha = ITEM_EX(param, paramType), \
                    .compute = ENUM(executionType));                                   \
    }

ROTM_EX(cublasRotmEx, int)
ROTM_EX(cublasRotmEx_64, int64_t)

#define ROTG_EX(name)                                                               \
    cublasStatus_t name BALLAST_ROTG_EX {                                           \
        return CALL(ballast_rotg, .a = ITEM_EX(a, abType), .b = ITEM_EX(b, abType), \
                    .alpha = ITEM_EX(c, csType), .beta = ITEM_EX(s, csType),        \
                    .compute = ENUM(executionType));                                \
    }

ROTG_EX(cublasRotgEx)

#define ROTMG_EX(name)                                                                   \
    cublasStatus_t name BALLAST_ROTMG_EX {                                               \
        return CALL(ballast_rotmg, .a = ITEM_EX(d1, d1Type), .b = ITEM_EX(d2, d2Type),   \
                    .x = ITEM_EX(x1, x1Type), .y = ITEM_EX(y1, y1Type),                  \
                    .alpha = ITEM_EX(param, paramType), .compute = ENUM(executionType)); \
    }

ROTMG_EX(cublasRotmgEx)
