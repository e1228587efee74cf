#include "target.h"

#include "core/os/os.h"

#include <cublas.h>
#include <stdio.h>
#include <stdlib.h>

client_table cuda;
target_kind target;
cublasHandle_t handle;

enum { MOST_BLOCKS = 256 };
static void *blocks[MOST_BLOCKS];
static int block_count;
static cu_stream capture_stream;

void open_target(void) {
    if (cublasCreate_v2(&handle)) {
        puts(ballast_last_error());
        exit(1);
    }
    if (strcmp(ballast_backend_name(handle), "cpu") == 0) return;
    void *library = os_open_library(OS_CUDA_DRIVER), *record;
    target = os_find_function(library, "sim_seen", (void *)&record) ? ON_SIMULATOR : ON_GPU;
#define FIND(name, parameters) os_find_function(library, #name, (void *)&cuda.name);
    DRIVER_FUNCTIONS(FIND)
    CLIENT_FUNCTIONS(FIND)
    SUCCEEDS(cuda.cuStreamCreate(&capture_stream, 0));
}

void *device_bytes(size_t bytes) {
    int unit = bytes >> 30 ? 4096 : 1;
    assert_true(block_count < MOST_BLOCKS);
    SUCCEEDS(cublasAlloc((int)(bytes / unit) + (unit > 1 || !bytes), unit, &blocks[block_count]));
    return blocks[block_count++];
}

void send_bytes(void *to, const void *from, size_t bytes) {
    SUCCEEDS(cublasSetVector_64((int64_t)bytes, 1, from, 1, to, 1));
}

void *device_copy(const void *values, size_t bytes) {
    void *copy = device_bytes(bytes);
    send_bytes(copy, values, bytes);
    return copy;
}

void fetch_bytes(void *to, const void *from, size_t bytes) {
    if (target != ON_CPU) SUCCEEDS(cuda.cuCtxSynchronize());
    SUCCEEDS(cublasGetVector_64((int64_t)bytes, 1, from, 1, to, 1));
}

int tidy_up(void **state) {
    (void)state;
    while (block_count > 0) SUCCEEDS(cublasFree(blocks[--block_count]));
    SUCCEEDS(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_HOST));
    SUCCEEDS(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
    SUCCEEDS(cublasSetStream_v2(handle, NULL));
    return ballast_set_launch_budget_ms(100);
}

void begin_capture(void) {
    SUCCEEDS(cublasSetStream_v2(handle, (cudaStream_t)capture_stream));
    SUCCEEDS(cuda.cuStreamBeginCapture_v2(capture_stream, CU_CAPTURE_MODE_GLOBAL));
}

void end_capture(void) {
    cu_graph graph, executable;
    SUCCEEDS(cuda.cuStreamEndCapture(capture_stream, &graph));
    SUCCEEDS(cuda.cuGraphInstantiateWithFlags(&executable, graph, 0));
    SUCCEEDS(cuda.cuGraphLaunch(executable, capture_stream));
    SUCCEEDS(cuda.cuStreamSynchronize(capture_stream));
    SUCCEEDS(cuda.cuGraphExecDestroy(executable));
    SUCCEEDS(cuda.cuGraphDestroy(graph));
}
