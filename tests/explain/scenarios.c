/* Programs that go wrong, one for each argument. `messages` has what each must be told. */
#include "target.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const float one = 1, zero = 0;

/* What a scenario does to the simulator. */
static void *in_simulator(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}
#define CONTROLS ((sim_controls *)in_simulator("sim"))

static float *ones(int count) {
    float *values = malloc((size_t)count * sizeof *values);
    for (int i = 0; i < count; i++) values[i] = 1;
    float *copy = device_copy(values, (size_t)count * sizeof *values);
    free(values);
    return copy;
}

static int multiply(int n, const float *a, int lda, float *c) {
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, lda, a, n, &zero, c, n);
}

static int square(int n) { return multiply(n, ones(n * n), n, ones(n * n)); }

static int watchdog(void) {
    float *x = ones(4);
    CONTROLS->watchdog_s = 1e-12;
    square(4);
    return cublasSscal(handle, 4, &one, x, 1);
}

static int old_driver(void) {
    CONTROLS->driver_version = 11040;
    return cublasCreate(&handle);
}

static int no_image(void) {
    CONTROLS->fault = (sim_fault){CU_NO_BINARY_FOR_GPU, "cuKernelGetFunction", 0, true};
    return square(8);
}

static int full_gpu(void) {
    float *x = ones(1 << 20), sum;
    void *taken;
    /* This loads the kernel, which takes GPU memory too, and needs no scratch. */
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasSasum(handle, 4, x + 1, 1, x));
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    if (target == ON_SIMULATOR) CONTROLS->memory_bytes = 16 << 20;
    for (size_t bytes = (size_t)1 << 36; bytes > 0; bytes /= 4)
        while (cuda.cuMemAlloc_v2(&taken, bytes) == CU_SUCCESS) continue;
    return cublasSasum(handle, 1 << 20, x, 1, &sum);
}

static int full_gpu_and_host(void) {
    CONTROLS->fault = (sim_fault){CU_OUT_OF_MEMORY, "cuMemAllocHost_v2", 0, true};
    return full_gpu();
}

static int forked(void) {
    float *x = ones(4);
    int status;
    if (fork() == 0) _exit(cublasSscal(handle, 4, &one, x, 1));
    wait(&status);
    return WEXITSTATUS(status);
}

static int host_pointer(void) {
    static float on_host[64];
    return multiply(8, on_host, 8, ones(64));
}

static int short_buffer(void) { return multiply(1024, ones(1 << 20), 1024, device_bytes(1 << 20)); }

static int short_entry(void) {
    float *entries[] = {ones(1 << 20), device_bytes(1 << 20)};
    return cublasSgetrfBatched(handle, 1024, device_copy((void *)entries, sizeof entries), 1024,
                               NULL, device_bytes(2 * sizeof(int)), 2);
}

static int device_scalar(void) { return cublasSscal(handle, 4, ones(1), ones(4), 1); }

static int earlier_fault(void) {
    float *x = ones(4), *nowhere = device_bytes(1 << 22);
    SUCCEEDS(cuda.cuMemFree_v2(nowhere));
    cublasSscal(handle, 1 << 20, &(float){2}, nowhere, 1);
    assert_int_equal(cuda.cuCtxSynchronize(), CU_ILLEGAL_ADDRESS);
    return cublasSaxpy(handle, 4, &one, x, 1, x, 1);
}

static int row_major(void) {
    float *a = ones(40);
    return cublasSgemv(handle, CUBLAS_OP_N, 10, 4, &one, a, 4, a, 1, &zero, ones(10), 1);
}

static int flood(void) {
    for (int i = 1; i < 2500; i++) cublasSscal(handle, 4, &one, NULL, 1);
    return cublasSscal(handle, 4, &one, NULL, 1);
}

static int overlap(void) {
    float *a = ones(9);
    return multiply(3, a, 3, a);
}

static int three_products(void) {
    int status = square(8);
    return status || square(12) || square(8);
}

static int report(double share, void *last) {
    assert_true(share > *(double *)last && share <= 1);
    *(double *)last = share;
    return getenv("CANCEL") != NULL;
}

static int progress(void) {
    double share = 0;
    SUCCEEDS(ballast_set_launch_budget_ms(1e-3) ||
             ballast_set_progress_callback(handle, report, &share));
    int status = square(600);
    puts(share > 0.9 ? "nearly all was reported" : share > 0 ? "a part was reported" : "none");
    return status;
}

#define SCENARIO(name) {#name, name}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(void);
    } scenarios[] = {SCENARIO(watchdog),       SCENARIO(old_driver),    SCENARIO(no_image),
                     SCENARIO(full_gpu),       SCENARIO(host_pointer),  SCENARIO(short_buffer),
                     SCENARIO(short_entry),    SCENARIO(device_scalar), SCENARIO(earlier_fault),
                     SCENARIO(row_major),      SCENARIO(flood),         SCENARIO(overlap),
                     SCENARIO(three_products), SCENARIO(progress),      SCENARIO(full_gpu_and_host),
                     SCENARIO(forked)};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0) continue;
        if (scenarios[i].run != old_driver) open_target();
        return scenarios[i].run();
    }
    return 100;
}
