/* A program as it was linked against one major release. The argument is that release. */
#include <cublas.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (cublasInit()) return 1;
    float values[] = {3, 5, 7}, *on_device;
    int major = 0;
    cublasHandle_t handle;
    /* Before CUDA 11, the compute type was a data type. */
    int failed =
        cublasGetProperty(MAJOR_VERSION, &major) || cublasCreate_v2(&handle) ||
        cublasAlloc(3, sizeof(float), (void **)&on_device) ||
        cublasSetVector(3, sizeof(float), values, 1, on_device, 1) ||
        cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &(float){2}, on_device, CUDA_R_32F,
                     1, on_device + 1, CUDA_R_32F, 1, &(float){1}, on_device + 2, CUDA_R_32F, 1,
                     (cublasComputeType_t)CUDA_R_32F, CUBLAS_GEMM_DEFAULT) ||
        cublasDestroy_v2(handle);
    if (failed || argc < 2) return 1;
    float sum = cublasSasum(3, on_device, 1);
    printf("release %d computes %g\n", major, sum);
    return cublasFree(on_device) || cublasShutdown() || major != strtol(argv[1], NULL, 10) ||
           sum != 3 + 5 + 37;
}
