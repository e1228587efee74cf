/* A program for `ballast compare`, whose calls are known. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 24, LONGEST = 1000 };

static float *x, *y;

static void multiply(float alpha) {
    SUCCEEDS(cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &alpha, x, N, x, N,
                            &(float){0}, y, N));
}

static void add(int n) { SUCCEEDS(cublasSaxpy_v2(handle, n, &(float){1}, x, 1, y, 1)); }

static void launch_a_graph_of_two_sums(int launches) {
    cu_stream stream;
    cu_graph graph, executable;
    SUCCEEDS(cuda.cuStreamCreate(&stream, 0));
    SUCCEEDS(cublasSetStream_v2(handle, (cudaStream_t)stream));
    SUCCEEDS(cuda.cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    add(N);
    add(N);
    SUCCEEDS(cuda.cuStreamEndCapture(stream, &graph));
    SUCCEEDS(cuda.cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (int i = 0; i < launches; i++) SUCCEEDS(cuda.cuGraphLaunch(executable, stream));
    SUCCEEDS(cuda.cuStreamSynchronize(stream));
    SUCCEEDS(cublasSetStream_v2(handle, NULL));
    SUCCEEDS(cuda.cuGraphExecDestroy(executable));
    SUCCEEDS(cuda.cuGraphDestroy(graph));
    SUCCEEDS(cuda.cuStreamDestroy_v2(stream));
}

int main(int argc, char **argv) {
    const char *extra = argc > 1 ? argv[1] : "";
    static float ones[LONGEST];
    for (int i = 0; i < LONGEST; i++) ones[i] = 1;
    open_target();
    x = device_copy(ones, sizeof ones);
    y = device_copy(ones, sizeof ones);
    for (int i = 0; i < 7; i++) multiply(2.0F + (float)i);
    add(N);
    for (int i = 0; i < 3 && target != ON_CPU; i++) launch_a_graph_of_two_sums(5 * i);
    if (strcmp(extra, "refused") == 0) cublasSger_v2(handle, 3, 1, ones, x, 1, x, 1, y, 2);
    for (int n = LONGEST / 2; n < LONGEST && strcmp(extra, "many") == 0; n++) add(n);
    puts("the program's own output");
    if (strcmp(extra, "abrupt") == 0) _Exit(0);
    tidy_up(NULL);
    return strcmp(extra, "failing") == 0;
}
