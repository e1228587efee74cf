/* Stands for NVIDIA's library: it has the same names, and every call fails. */
#include <cublas_v2.h>

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    *handle = NULL;
    return CUBLAS_STATUS_LICENSE_ERROR;
}
