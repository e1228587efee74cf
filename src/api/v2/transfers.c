/* Copies between the host and the device. */
#include "api/face.h"
#include <cublas_v2.h>

#define TRANSFER_VECTOR(name, Int, to_host)                                               \
    cublasStatus_t name BALLAST_TRANSFER_VECTOR(Int) {                                    \
        return CALL_BRIEFLY(ballast_transfer_vector, .n = VALUE(n), .k = VALUE(elemSize), \
                            .a = BYTES(x, incx), .b = BYTES(y, incy),                     \
                            .more = &(transfer_arguments){to_host, false, NULL});         \
    }

TRANSFER_VECTOR(cublasSetVector, int, false)
TRANSFER_VECTOR(cublasSetVector_64, int64_t, false)
TRANSFER_VECTOR(cublasGetVector, int, true)
TRANSFER_VECTOR(cublasGetVector_64, int64_t, true)

#define TRANSFER_VECTOR_ASYNC(name, Int, to_host)                                         \
    cublasStatus_t name BALLAST_TRANSFER_VECTOR_ASYNC(Int) {                              \
        return CALL_BRIEFLY(ballast_transfer_vector, .n = VALUE(n), .k = VALUE(elemSize), \
                            .a = BYTES(x, incx), .b = BYTES(y, incy),                     \
                            .more = &(transfer_arguments){to_host, true, stream});        \
    }

TRANSFER_VECTOR_ASYNC(cublasSetVectorAsync, int, false)
TRANSFER_VECTOR_ASYNC(cublasSetVectorAsync_64, int64_t, false)
TRANSFER_VECTOR_ASYNC(cublasGetVectorAsync, int, true)
TRANSFER_VECTOR_ASYNC(cublasGetVectorAsync_64, int64_t, true)

#define TRANSFER_MATRIX(name, Int, to_host)                                               \
    cublasStatus_t name BALLAST_TRANSFER_MATRIX(Int) {                                    \
        return CALL_BRIEFLY(ballast_transfer_matrix, .m = VALUE(rows), .n = VALUE(cols),  \
                            .k = VALUE(elemSize), .a = BYTES(A, lda), .b = BYTES(B, ldb), \
                            .more = &(transfer_arguments){to_host, false, NULL});         \
    }

TRANSFER_MATRIX(cublasSetMatrix, int, false)
TRANSFER_MATRIX(cublasSetMatrix_64, int64_t, false)
TRANSFER_MATRIX(cublasGetMatrix, int, true)
TRANSFER_MATRIX(cublasGetMatrix_64, int64_t, true)

#define TRANSFER_MATRIX_ASYNC(name, Int, to_host)                                         \
    cublasStatus_t name BALLAST_TRANSFER_MATRIX_ASYNC(Int) {                              \
        return CALL_BRIEFLY(ballast_transfer_matrix, .m = VALUE(rows), .n = VALUE(cols),  \
                            .k = VALUE(elemSize), .a = BYTES(A, lda), .b = BYTES(B, ldb), \
                            .more = &(transfer_arguments){to_host, true, stream});        \
    }

TRANSFER_MATRIX_ASYNC(cublasSetMatrixAsync, int, false)
TRANSFER_MATRIX_ASYNC(cublasSetMatrixAsync_64, int64_t, false)
TRANSFER_MATRIX_ASYNC(cublasGetMatrixAsync, int, true)
TRANSFER_MATRIX_ASYNC(cublasGetMatrixAsync_64, int64_t, true)
