/* The same bits on any stream, with any budget, and from a graph; with work in flight. */
#include "behaviour.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"

#include <cublas_v2.h>
#include <math.h>
#include <stdlib.h>

static int n;
static float *a, *scalars;

/* Each of these takes scratch, and each feeds the next. */
static void mixed_work(cublasHandle_t on, float *c) {
    const float *small = scalars, *zero = scalars + 1;
    SUCCEEDS(cublasSetPointerMode(on, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasSgemm(on, N, T, n, n, n, small, a, n, a, n, zero, c, n));
    SUCCEEDS(cublasStrsv(on, LOWER, N, CUBLAS_DIAG_UNIT, n - 1, c + n + 1, n, c, 1));
    SUCCEEDS(cublasSsymv(on, LOWER, n, small, a, n, c, 1, zero, c + n, 1));
    SUCCEEDS(cublasStrmm(on, LEFT, LOWER, N, NON_UNIT, n, n, small, a, n, c, n, c, n));
    SUCCEEDS(cublasSsyrk(on, LOWER, T, 3, n * n / 4, small, c + n, n * n / 4, zero, c, 3));
    SUCCEEDS(cublasSdot(on, n * n - 1, a, 1, c + 1, 1, c));
    SUCCEEDS(cublasSetPointerMode(on, CUBLAS_POINTER_MODE_HOST));
}

static float *output(void) { return device_bytes(sizeof(float) * n * n); }

static float *expected_result(void) {
    n = target == ON_GPU ? 2000 : 200;
    a = random_floats((size_t)n * n, 1);
    scalars = FLOATS(1.f / 4096, 0);
    float *c = output(), *expected = malloc(sizeof(float) * n * n);
    mixed_work(handle, c);
    fetch_bytes(expected, c, sizeof(float) * n * n);
    assert_true(expected[0] > 0 || expected[0] < 0);
    return expected;
}

TEST(one_handle_moves_between_busy_streams) {
    SKIP_UNLESS(target != ON_CPU, "the CPU has no streams");
    cu_stream streams[] = {CU_STREAM_PER_THREAD, NULL, NULL, CU_STREAM_LEGACY};
    SUCCEEDS(cuda.cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING) ||
             cuda.cuStreamCreate(&streams[2], CU_STREAM_NON_BLOCKING));
    float *expected = expected_result(), *c[] = {output(), output(), output(), output()};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        SUCCEEDS(cublasSetStream(handle, (cudaStream_t)streams[i]));
        SUCCEEDS(ballast_set_launch_budget_ms(i % 2 ? 1e-3 : 100));
        mixed_work(handle, c[i]);
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++) expect_floats(c[i], expected, (size_t)n * n);
    SUCCEEDS(cuda.cuStreamDestroy_v2(streams[1]) || cuda.cuStreamDestroy_v2(streams[2]));
    free(expected);
}

TEST(a_graph_outlives_the_handle_that_made_it) {
    SKIP_UNLESS(target != ON_CPU, "the CPU has no graphs");
    float *expected = expected_result(), *c = output();
    cudaStream_t stream;
    cublasHandle_t brief;
    begin_capture();
    SUCCEEDS(cublasGetStream(handle, &stream));
    SUCCEEDS(cublasCreate(&brief) || cublasSetStream(brief, stream));
    mixed_work(brief, c);
    FAILS(cublasSnrm2(brief, n, a, 1, HOST(0)), CUBLAS_STATUS_NOT_SUPPORTED, "device pointer mode");
    SUCCEEDS(cublasDestroy(brief));
    end_capture();
    expect_floats(c, expected, (size_t)n * n);
    free(expected);
}

TEST(a_workspace_of_any_size_or_alignment_changes_nothing) {
    float *expected = expected_result(), *c = output();
    const size_t sizes[] = {0, 100, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        SUCCEEDS(cublasSetWorkspace(handle, (char *)device_bytes(sizes[i] + 1) + 1, sizes[i]));
        mixed_work(handle, c);
        expect_floats(c, expected, (size_t)n * n);
    }
    free(expected);
}

TEST(a_new_stream_drops_the_workspace) {
    float *expected = expected_result(), *workspace = filled(1 << 20, 7);
    SUCCEEDS(cublasSetWorkspace(handle, workspace, 4 << 20));
    SUCCEEDS(cublasSetStream(handle, NULL));
    mixed_work(handle, output());
    EXPECT(workspace, 7, 7, 7, 7);
    free(expected);
}

enum { TERMS = 20000, SUMS = 7 };

static void long_sums(const float *x, float *sums, int count) {
    const float *one = scalars, *zero = scalars + 1;
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasSdot(handle, TERMS, x, 1, x + TERMS, 1, sums));
    if (count == SUMS) {
        SUCCEEDS(cublasSnrm2(handle, TERMS, x, 1, sums + 1));
        ballast_steer(&(steering){.family = "gemv_t", .variant = ANY_VARIANT});
        SUCCEEDS(cublasSgemv(handle, T, TERMS, 1, one, x, TERMS, x + TERMS, 1, zero, sums + 2, 1));
        ballast_steer(&(steering){.family = "small_mn", .variant = ANY_VARIANT});
        SUCCEEDS(cublasSgemm(handle, T, N, 2, 2, TERMS, one, x, TERMS, x + TERMS, TERMS, zero,
                             sums + 3, 2));
        ballast_steer(NULL);
    }
    SUCCEEDS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
}

/* More workspaces than there are sets of counters, and each starts as NaNs. */
TEST(long_sums_end_in_their_launch_with_the_same_bits_in_any_workspace) {
    enum { WORKSPACES = 300, APART = 64, FLOATS_IN_EACH = 1 << 14 };
    SKIP_UNLESS(target != ON_CPU, "the CPU has no launches");
    scalars = FLOATS(1, 0);
    float *x = random_floats((size_t)3 * TERMS, 2), *sums = filled(SUMS, NAN), expected[SUMS];
    watch_kernels();
    long_sums(x, sums, SUMS);
    assert_kernel_never_ran("reduce_split");
    fetch_bytes(expected, sums, sizeof expected);
    assert_true(expected[1] > 0);

    float *workspaces = filled(WORKSPACES * APART + FLOATS_IN_EACH, NAN);
    for (int64_t i = 0; i <= WORKSPACES; i++) {
        int count = i % 100 ? 1 : SUMS;
        send_bytes(sums, (float[SUMS]){0}, sizeof expected);
        if (count == SUMS) begin_capture();
        SUCCEEDS(cublasSetWorkspace(handle, workspaces + i * APART, FLOATS_IN_EACH * sizeof *x));
        long_sums(x, sums, count);
        if (count == SUMS) end_capture();
        expect_floats(sums, expected, (size_t)count);
    }
}

int test_streams(void) {
    RUN_TESTS(TIDY_TEST(one_handle_moves_between_busy_streams),
              TIDY_TEST(a_graph_outlives_the_handle_that_made_it),
              TIDY_TEST(a_workspace_of_any_size_or_alignment_changes_nothing),
              TIDY_TEST(a_new_stream_drops_the_workspace),
              TIDY_TEST(long_sums_end_in_their_launch_with_the_same_bits_in_any_workspace));
}
