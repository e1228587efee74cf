/* A call that is captured again keeps its launches, so that it can update an executable graph. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

/* The arenas' cap holds two products of ORDER. */
enum { CAP_MIB = 32, ORDER = 512, OTHER_ORDER = 640, GRAPHS = 30, WORKSPACE_BYTES = 256 };
enum { TERMS = 200000, LARGE_WORKSPACE = 4 << 20 };

typedef struct {
    cu_graph graph;
    char launches[1000];
} captured;

static cublasHandle_t handle;
static double *matrices;
static char *next_workspace;
static captured latest;

static void note_launches(const char *line) {
    const char *kernels = strchr(line, '#');
    if (kernels) snprintf(latest.launches, sizeof latest.launches, "%s", kernels);
}

/* Each has a workspace of its own, so no two graphs may share scratch. */
static captured capture(int n) {
    const double one = 1, zero = 0;
    ptrdiff_t entries = (ptrdiff_t)n * n;
    SUCCEEDS(cublasSetWorkspace(handle, next_workspace, WORKSPACE_BYTES));
    next_workspace += WORKSPACE_BYTES;
    SUCCEEDS(cuStreamBeginCapture_v2(CU_STREAM_PER_THREAD, CU_CAPTURE_MODE_GLOBAL));
    SUCCEEDS(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, matrices, n,
                         matrices + entries, n, &zero, matrices + 2 * entries, n));
    SUCCEEDS(cuStreamEndCapture(CU_STREAM_PER_THREAD, &latest.graph));
    return latest;
}

static size_t free_bytes(void) {
    size_t free, total;
    SUCCEEDS(cuMemGetInfo_v2(&free, &total));
    return free;
}

TEST(a_repeated_call_keeps_its_scratch_up_to_eight_times_the_cap) {
    size_t before = free_bytes();
    captured all[GRAPHS];
    for (int i = 0; i < GRAPHS; i++) {
        all[i] = capture(ORDER);
        if (i < 16) assert_string_equal(all[i].launches, all[0].launches);
    }
    assert_string_not_equal(all[GRAPHS - 1].launches, all[0].launches);
    assert_in_range(before - free_bytes(), (size_t)7 * CAP_MIB << 20, (size_t)10 * CAP_MIB << 20);
    for (int i = 0; i < GRAPHS; i++) SUCCEEDS(cuGraphDestroy(all[i].graph));
}

TEST(a_call_that_was_short_of_scratch_stays_so_while_a_graph_holds_it) {
    captured with_room = capture(OTHER_ORDER);
    SUCCEEDS(cuGraphDestroy(with_room.graph));
    captured others[] = {capture(ORDER), capture(ORDER)}, cramped = capture(OTHER_ORDER);
    assert_string_not_equal(cramped.launches, with_room.launches);

    SUCCEEDS(cuGraphDestroy(others[0].graph) || cuGraphDestroy(others[1].graph));
    captured again = capture(OTHER_ORDER);
    assert_string_equal(again.launches, cramped.launches);

    SUCCEEDS(cuGraphDestroy(cramped.graph) || cuGraphDestroy(again.graph));
    captured afresh = capture(OTHER_ORDER);
    assert_string_equal(afresh.launches, with_room.launches);
    SUCCEEDS(cuGraphDestroy(afresh.graph));
}

/* Calls that count nothing must leave the sets of counters to those that do. */
TEST(a_long_sum_keeps_its_one_launch_after_many_other_workspaces) {
    enum { WORKSPACES = 2000, SIDE = 128 };
    const double one = 1, zero = 0;
    char *workspaces = (char *)matrices;
    cu_graph graph;
    SUCCEEDS(cuStreamBeginCapture_v2(CU_STREAM_PER_THREAD, CU_CAPTURE_MODE_GLOBAL));
    for (ptrdiff_t i = 0; i < WORKSPACES; i++) {
        SUCCEEDS(cublasSetWorkspace(handle, workspaces + i * WORKSPACE_BYTES, LARGE_WORKSPACE));
        SUCCEEDS(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, matrices,
                             SIDE, matrices, SIDE, &zero, matrices + TERMS, SIDE));
    }
    assert_mentions(latest.launches, "of scratch");
    SUCCEEDS(cublasSetWorkspace(handle, workspaces + LARGE_WORKSPACE, LARGE_WORKSPACE));
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasDasum(handle, TERMS, matrices, 1, matrices + TERMS));
    assert_mentions(latest.launches, "# cuda, reduce_sum_f64 x1,");
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    SUCCEEDS(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph) || cuGraphDestroy(graph));
}

static cu_graph capture_long_sum(char *workspace, double *result) {
    SUCCEEDS(cublasSetWorkspace(handle, workspace, LARGE_WORKSPACE));
    SUCCEEDS(cuStreamBeginCapture_v2(CU_STREAM_PER_THREAD, CU_CAPTURE_MODE_GLOBAL));
    SUCCEEDS(cublasDasum(handle, TERMS, matrices, 1, result));
    SUCCEEDS(cuStreamEndCapture(CU_STREAM_PER_THREAD, &latest.graph));
    assert_mentions(latest.launches, "# cuda, reduce_sum_f64 x1,");
    return latest.graph;
}

/* XLA's workspace moves with its buffers. The second round has new ones, and needs no more memory.
 */
TEST(a_long_sum_keeps_its_one_launch_when_the_sets_of_counters_run_out) {
    enum { WORKSPACES = 600, LAUNCHED = 3 };
    static cu_graph graphs[WORKSPACES];
    static double ones[TERMS];
    for (int i = 0; i < TERMS; i++) ones[i] = 1;
    SUCCEEDS(cuMemcpyHtoD_v2(matrices, ones, sizeof ones));
    double *result = matrices + TERMS, sum;
    char *workspace = (char *)(matrices + (ptrdiff_t)2 * TERMS);
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    size_t free_after[2];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < WORKSPACES; i++, workspace += WORKSPACE_BYTES)
            graphs[i] = capture_long_sum(workspace, result);
        for (int i = 0; i < 2 * LAUNCHED; i++) {
            SUCCEEDS(cuMemsetD8_v2(result, 0, sizeof sum));
            launch_graph(graphs[WORKSPACES - 1 - i % LAUNCHED], CU_STREAM_PER_THREAD);
            SUCCEEDS(cuMemcpyDtoH_v2(&sum, result, sizeof sum));
            assert_true(sum == TERMS);
        }
        free_after[round] = free_bytes();
        for (int i = 0; i < WORKSPACES; i++) SUCCEEDS(cuGraphDestroy(graphs[i]));
    }
    assert_in_range(free_after[0] - free_after[1], 0, WORKSPACES / 2 << 10);
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
}

/* Destroying the last handle frees a test's arenas. Else the janitor would, at a moment of its own,
 * while the next test reads free memory. */
static int close_handle(void **state) {
    (void)state;
    return cublasDestroy(handle);
}

static int open_handle(void **state) {
    (void)state;
    handle = make_handle();
    return cublasSetStream(handle, (cudaStream_t)CU_STREAM_PER_THREAD);
}

#define WITH_HANDLE(test) cmocka_unit_test_setup_teardown(test, open_handle, close_handle)

int main(void) {
    setenv("BALLAST_SCRATCH_MB", "32", 1);
    setenv("BALLAST_EMULATION", "always", 1);
    make_context(0);
    SUCCEEDS(cuMemAlloc_v2((void **)&matrices, sizeof *matrices * 3 * OTHER_ORDER * OTHER_ORDER));
    SUCCEEDS(cuMemAlloc_v2((void **)&next_workspace, (size_t)2 * GRAPHS * WORKSPACE_BYTES));
    SUCCEEDS(cublasSetLoggerCallback(note_launches));
    const struct CMUnitTest tests[] = {
        WITH_HANDLE(a_repeated_call_keeps_its_scratch_up_to_eight_times_the_cap),
        WITH_HANDLE(a_call_that_was_short_of_scratch_stays_so_while_a_graph_holds_it),
        WITH_HANDLE(a_long_sum_keeps_its_one_launch_after_many_other_workspaces),
        WITH_HANDLE(a_long_sum_keeps_its_one_launch_when_the_sets_of_counters_run_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
