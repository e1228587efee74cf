/* Usage: xt_sgemm ORDER BLOCK[p][f]...
 * cublasXtSgemm from host memory, to run on each library. A block of 0 is the default. With p, the
 * program has pinned its matrices beforehand; with f, it has left only 2 GiB of the GPU free. */
#include "benchmark.h"

#include <cublasXt.h>
#include <dlfcn.h>
#include <string.h>

static void *driver_function(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    require(function != NULL, "There is no NVIDIA driver");
    return function;
}

#define DRIVER(name, parameters, ...) \
    require(((int(*) parameters)driver_function(#name))(__VA_ARGS__) == 0, #name " failed")

static void use_first_gpu(void) {
    void *context;
    DRIVER(cuInit, (unsigned), 0);
    DRIVER(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    DRIVER(cuCtxSetCurrent, (void *), context);
}

static void leave_free(size_t bytes) {
    size_t available, total;
    void *taken;
    DRIVER(cuMemGetInfo_v2, (size_t *, size_t *), &available, &total);
    if (available > bytes) DRIVER(cuMemAlloc_v2, (void **, size_t), &taken, available - bytes);
}

static double best_seconds(int block, size_t n, float *const matrices[3]) {
    cublasXtHandle_t xt;
    require(!cublasXtCreate(&xt) && !cublasXtDeviceSelect(xt, 1, (int[]){0}) &&
                (block == 0 || !cublasXtSetBlockDim(xt, block)),
            "cublasXt does not start");
    double best = INFINITY;
    for (int run = 0; run < 2; run++) {
        double start = seconds();
        require(!cublasXtSgemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(float){1}, matrices[0], n,
                               matrices[1], n, &(float){0}, matrices[2], n),
                "cublasXtSgemm failed");
        best = fmin(best, seconds() - start);
    }
    cublasXtDestroy(xt);
    return best;
}

int main(int argc, char **argv) {
    size_t n = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
    require(n >= 1 && n <= 1 << 20, "Give an order from 1 to 2^20, and block sizes");
    float *const matrices[] = {random_square(n, 1), random_square(n, 2), random_square(n, 3)};
    use_first_gpu();
    for (int i = 2, is_pinned = 0; i < argc; i++) {
        for (; strchr(argv[i], 'p') && is_pinned < 3; is_pinned++)
            DRIVER(cuMemHostRegister_v2, (void *, size_t, unsigned), matrices[is_pinned],
                   n * n * sizeof(float), 1);
        if (strchr(argv[i], 'f')) leave_free((size_t)2 << 30);
        /* Among these are the entries that are checked. */
        for (size_t j = 0; j < 16; j++)
            memset(matrices[2] + j * (n - 1) / 15 * n, 0xFF, n * sizeof(float));
        double best = best_seconds((int)strtol(argv[i], NULL, 10), n, matrices);
        printf("block %s: %.3f s, error %.1e\n", argv[i], best,
               relative_error(n, matrices[0], matrices[1], matrices[2]));
        fflush(stdout);
    }
    for (int i = 0; i < 3; i++) free(matrices[i]);
    return 0;
}
