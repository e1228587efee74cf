/* cublasXt on two simulated devices. The numerical suite judges each routine's answers. */
#include "expect.h"
#include "sim.h"

#include <ballast.h>
#include <cublasXt.h>
#include <pthread.h>
#include <stdlib.h>

enum { N = 96, BLOCK = 24 };

static float a[N * N], b[N * N], c[N * N];
static cublasXtHandle_t xt;
static sim_resources before;

static int set_up(void **state) {
    (void)state;
    SUCCEEDS(cuInit(0));
    before = sim_held();
    sim_seen = (sim_record){0};
    for (int i = 0; i < N * N; i++) {
        a[i] = (float)(i % 7);
        b[i] = (float)(i % 5);
        c[i] = 1;
    }
    return cublasXtCreate(&xt) || cublasXtDeviceSelect(xt, 2, (int[]){0, 1}) ||
           cublasXtSetBlockDim(xt, BLOCK);
}

static int tear_down(void **state) {
    (void)state;
    sim.fault = (sim_fault){0};
    sim.memory_bytes = 0;
    SUCCEEDS(cublasXtDestroy(xt));
    sim_resources now = sim_held();
    cu_context current;
    SUCCEEDS(cuCtxGetCurrent(&current));
    assert_null(current);
    return now.allocations != before.allocations || now.pools != before.pools ||
           now.context_references != before.context_references;
}

static int multiply(const float *left, float *result) {
    return cublasXtSgemm(xt, CUBLAS_OP_N, CUBLAS_OP_T, N, N, N, &(float){2}, left, N, b, N,
                         &(float){3}, result, N);
}

static void assert_product(const float *result) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float sum = 3;
            for (int k = 0; k < N; k++) sum += 2 * a[i + k * N] * b[j + k * N];
            assert_true(result[i + j * N] == sum);
        }
}

static void assert_untouched(void) {
    for (int i = 0; i < N * N; i++) assert_true(c[i] == 1);
}

TEST(both_devices_work_and_each_tile_reaches_each_at_most_once) {
    SUCCEEDS(multiply(a, c));
    assert_product(c);
    assert_true(sim_seen.launches_on[0] > 0 && sim_seen.launches_on[1] > 0);
    assert_in_range(sim_seen.bytes_copied, 4 * sizeof a, 6 * sizeof a);
}

TEST(operands_may_exceed_the_memory_of_a_gpu) {
    sim.memory_bytes = 2 * sizeof a;
    SUCCEEDS(multiply(a, c));
    assert_product(c);
}

TEST(a_block_that_does_not_fit_is_made_smaller) {
    sim.memory_bytes = 2 * sizeof a;
    SUCCEEDS(cublasXtSetBlockDim(xt, INT32_MAX) || multiply(a, c));
    assert_product(c);
}

TEST(operands_may_be_pinned_or_on_either_gpu) {
    cu_context context;
    float *on_gpu = NULL, *pinned = c;
    SUCCEEDS(cuCtxCreate_v2(&context, 0, 1) || cuMemAlloc_v2((void **)&on_gpu, sizeof a) ||
             cuMemAllocHost_v2((void **)&pinned, sizeof c));
    SUCCEEDS(cuMemcpy(on_gpu, a, sizeof a) || cuMemcpy(pinned, c, sizeof c) ||
             multiply(on_gpu, pinned));
    assert_product(pinned);
    SUCCEEDS(cuCtxDestroy_v2(context));
}

TEST(pinning_lasts_for_the_call_and_may_fail) {
    cublasXtPinnedMemMode_t mode;
    SUCCEEDS(cublasXtGetPinningMemMode(xt, &mode) || mode);
    SUCCEEDS(cublasXtSetPinningMemMode(xt, CUBLASXT_PINNING_ENABLED) ||
             cublasXtGetPinningMemMode(xt, &mode) || !mode);
    sim.fault = (sim_fault){CU_OUT_OF_MEMORY, "cuMemHostRegister_v2", 1, false};
    SUCCEEDS(multiply(a, c));
    assert_product(c);
    assert_int_equal(sim_seen.registrations, 2);
}

TEST(a_lack_of_memory_is_named_and_leaves_the_output) {
    sim.fault = (sim_fault){CU_OUT_OF_MEMORY, "cuMemAllocHost_v2", 5, true};
    assert_int_equal(multiply(a, c), CUBLAS_STATUS_ALLOC_FAILED);
    assert_mentions(ballast_last_error(), "cannot get 8 MiB of pinned host memory");
    sim.fault = (sim_fault){0};
    sim.memory_bytes = 4096;
    assert_int_equal(multiply(a, c), CUBLAS_STATUS_ALLOC_FAILED);
    assert_mentions(ballast_last_error(), "4 KiB of the GPU's 0 MiB are free");
    assert_untouched();
    sim.memory_bytes = 0;
    SUCCEEDS(multiply(a, c));
    assert_product(c);
}

TEST(a_failure_in_any_lane_reaches_the_caller) {
    static const char *const functions[] = {"cuLaunchKernelEx", "cuMemcpyAsync",
                                            "cuStreamSynchronize"};
    for (int i = 0; i < 30; i++) {
        sim.fault = (sim_fault){CU_INVALID_VALUE, functions[i % 3], 2L * i, false};
        assert_int_not_equal(multiply(a, c), 0);
        assert_mentions(ballast_last_error(), "cublasXtSgemm: cannot");
    }
}

static int columns_on_cpu;

static void own_gemm(const char *ta, const char *tb, const int *m, const int *n, const int *k,
                     const float *alpha, const float *x, const int *ldx, const float *y,
                     const int *ldy, const float *beta, float *z, const int *ldz) {
    columns_on_cpu += *ta == 'N' && *tb == 'T' ? *n : -1;
    for (int i = 0; i < *m; i++)
        for (int j = 0; j < *n; j++) {
            z[i + j * *ldz] *= *beta;
            for (int p = 0; p < *k; p++)
                z[i + j * *ldz] += *alpha * x[i + p * *ldx] * y[j + p * *ldy];
        }
}

TEST(the_programs_own_gemm_takes_its_share) {
    SUCCEEDS(cublasXtSetCpuRoutine(xt, CUBLASXT_GEMM, CUBLASXT_FLOAT, own_gemm));
    for (int quarters = 0; quarters <= 4; quarters++) {
        for (int i = 0; i < N * N; i++) c[i] = 1;
        columns_on_cpu = 0;
        SUCCEEDS(cublasXtSetCpuRatio(xt, CUBLASXT_GEMM, CUBLASXT_FLOAT, (float)quarters / 4) ||
                 multiply(a, c));
        assert_product(c);
        assert_int_equal(columns_on_cpu, N * quarters / 4);
    }
}

static void *multiply_into(void *result) { return multiply(a, result) ? result : NULL; }

TEST(threads_may_share_a_handle) {
    static float second[N * N];
    memcpy(second, c, sizeof c);
    pthread_t other;
    void *failed;
    SUCCEEDS(pthread_create(&other, NULL, multiply_into, second) || multiply(a, c) ||
             pthread_join(other, &failed) || failed);
    assert_product(c);
    assert_product(second);
}

#define REFUSED(call, status, words)                  \
    do {                                              \
        assert_int_equal(call, status);               \
        assert_mentions(ballast_last_error(), words); \
    } while (0)

TEST(settings_read_back_or_are_refused_by_name) {
    int value;
    SUCCEEDS(cublasXtGetBlockDim(xt, &value) || value != BLOCK || cublasXtMaxBoards(&value) ||
             value < 2);
    SUCCEEDS(cublasXtGetNumBoards(3, (int[]){1, 0, 1}, &value) || value != 2);
    REFUSED(cublasXtDeviceSelect(xt, 2, (int[]){0, 2}), 7,
            "deviceId[1] is 2, but must be from 0 to 1");
    REFUSED(cublasXtDeviceSelect(xt, 0, &value), 7, "nbDevices is 0");
    REFUSED(cublasXtSetBlockDim(xt, 0), 7, "blockDim is 0");
    REFUSED(cublasXtSetPinningMemMode(xt, 2), 7, "mode is 2");
    REFUSED(cublasXtSetCpuRatio(xt, CUBLASXT_GEMM, CUBLASXT_FLOAT, 1.5f), 7, "ratio is 1.5");
    REFUSED(cublasXtSetCpuRoutine(xt, CUBLASXT_SYRK, CUBLASXT_FLOAT, own_gemm), 15,
            "only CUBLASXT_GEMM");
    SUCCEEDS(cublasXtDeviceSelect(xt, 2, (int[]){1, 1}) || multiply(a, c));
    assert_product(c);
    assert_int_equal(sim_seen.launches_on[0], 0);
}

#define ON_TWO_GPUS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_TWO_GPUS(both_devices_work_and_each_tile_reaches_each_at_most_once),
        ON_TWO_GPUS(operands_may_exceed_the_memory_of_a_gpu),
        ON_TWO_GPUS(a_block_that_does_not_fit_is_made_smaller),
        ON_TWO_GPUS(operands_may_be_pinned_or_on_either_gpu),
        ON_TWO_GPUS(pinning_lasts_for_the_call_and_may_fail),
        ON_TWO_GPUS(a_lack_of_memory_is_named_and_leaves_the_output),
        ON_TWO_GPUS(a_failure_in_any_lane_reaches_the_caller),
        ON_TWO_GPUS(the_programs_own_gemm_takes_its_share),
        ON_TWO_GPUS(threads_may_share_a_handle),
        ON_TWO_GPUS(settings_read_back_or_are_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
