/* Computes with the cuBLAS that it was linked to, or with each one that an argument names. */
#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>

#define FOUND(name) ((__typeof__(name) *)dlsym(library, #name))

static int compute(void *library, __typeof__(cublasCreate_v2) *create) {
    cublasHandle_t handle;
    if (create(&handle) == CUBLAS_STATUS_LICENSE_ERROR) return puts("the rival answered");
    float x[] = {3, 4}, norm = 0;
    int major = 0;
    FOUND(cublasGetProperty)(MAJOR_VERSION, &major);
    FOUND(cublasSetPointerMode_v2)(handle, CUBLAS_POINTER_MODE_HOST);
    FOUND(cublasSnrm2_v2)(handle, 2, x, 1, &norm);
    FOUND(cublasDestroy_v2)(handle);
    return printf("release %d computed %g\n", major, norm);
}

int main(int argc, char **argv) {
#ifdef LINKED
    compute(RTLD_DEFAULT, cublasCreate_v2);
#endif
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library) {
            puts(dlerror());
            return 1;
        }
        if (FOUND(cublasCreate_v2)) compute(library, FOUND(cublasCreate_v2));
    }
    return 0;
}
