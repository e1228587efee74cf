/* What Ballast holds of the GPU's memory, for how long, and what that does to graphs, streams and
 * other threads. It reads the free memory, so nothing else may use the GPU meanwhile. */
#include "target.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static const float one = 1, zero = 0;

/* A product that takes scratch: a GPU packs its operands, and the simulator shares its k. */
static int side, depth;
static float *a, *b, *expected;
static int64_t cap;

static size_t result_bytes(void) { return sizeof(float) * side * side; }

static int multiply(cublasHandle_t on, float *c) {
    return cublasSgemm(on, CUBLAS_OP_N, CUBLAS_OP_N, side, side, depth, &one, a, side, b, depth,
                       &zero, c, side);
}

static void assert_is_expected(const float *c) {
    float *found = malloc(result_bytes() + 1);
    fetch_bytes(found, c, result_bytes());
    assert_true(memcmp(found, expected, result_bytes()) == 0);
    free(found);
}

static float *varied_floats(size_t count) {
    float *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(scrambled(i + count) >> 40) * 0x1p-24f;
    void *array;
    SUCCEEDS(cuda.cuMemAlloc_v2(&array, count * sizeof *values));
    send_bytes(array, values, count * sizeof *values);
    free(values);
    return array;
}

static int64_t free_bytes(void) {
    size_t available, total;
    SUCCEEDS(cuda.cuMemGetInfo_v2(&available, &total));
    return (int64_t)available;
}

static cu_stream made_streams[64];
static size_t made_stream_count;

static cu_stream new_stream(void) {
    assert_true(made_stream_count < COUNT_OF(made_streams));
    SUCCEEDS(cuda.cuStreamCreate(&made_streams[made_stream_count], CU_STREAM_NON_BLOCKING));
    return made_streams[made_stream_count++];
}

/* The driver holds a little for streams and graphs. */
static int64_t slack(void) { return target == ON_GPU ? 48 * MIB : 0; }

static void await_free_bytes(int64_t wanted) {
    for (int tenths = 0; tenths < 300 && free_bytes() + slack() < wanted; tenths++)
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    assert_true(free_bytes() + slack() >= wanted);
}

static int64_t free_at_rest;

TEST(many_streams_share_twice_the_cap_and_it_is_given_back) {
    enum { STREAMS = 32 };
    float *c[STREAMS];
    cu_stream streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        c[i] = device_bytes(result_bytes());
        streams[i] = new_stream();
    }
    int64_t before = free_at_rest - STREAMS * (int64_t)result_bytes();
    for (int turn = 0; turn < 2 * STREAMS; turn++) {
        SUCCEEDS(cublasSetStream(handle, (cudaStream_t)streams[turn % STREAMS]));
        SUCCEEDS(multiply(handle, c[turn % STREAMS]));
        assert_in_range(larger(0, before - free_bytes()), 0, 2 * cap + slack());
    }
    assert_true(before - free_bytes() > slack());
    for (int i = 0; i < STREAMS; i++) assert_is_expected(c[i]);
    await_free_bytes(before);
}

TEST(destroy_waits_and_nothing_grows) {
    float *c = device_bytes(result_bytes());
    cu_stream stream = new_stream();
    cu_event end;
    SUCCEEDS(cuda.cuEventCreate(&end, 0));
    for (int turn = 0; turn < 50; turn++) {
        cublasHandle_t brief;
        SUCCEEDS(cublasCreate(&brief));
        SUCCEEDS(cublasSetStream(brief, (cudaStream_t)stream));
        SUCCEEDS(multiply(brief, c));
        SUCCEEDS(cuda.cuEventRecord(end, stream));
        SUCCEEDS(cublasDestroy(brief));
        SUCCEEDS(cuda.cuEventQuery(end));
        assert_true(free_at_rest - free_bytes() <= cap + (int64_t)result_bytes() + slack());
    }
    assert_is_expected(c);
}

static cu_graph captured_product(cu_stream stream, void *workspace, size_t bytes, float *c) {
    cu_graph graph;
    SUCCEEDS(cublasSetStream(handle, (cudaStream_t)stream));
    SUCCEEDS(cublasSetWorkspace(handle, workspace, bytes));
    SUCCEEDS(cuda.cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    /* Smaller products come first, so the graph's scratch must grow under them. */
    for (int whole = depth, part = 4; part > 0; part /= 2, depth = whole) {
        depth = whole / part;
        SUCCEEDS(multiply(handle, c));
    }
    SUCCEEDS(cuda.cuStreamEndCapture(stream, &graph));
    return graph;
}

/* Only the clone's executable is left when it runs. */
static void run_clone(cu_graph graph, cu_stream stream) {
    cu_graph clone, executable;
    SUCCEEDS(cuda.cuGraphClone(&clone, graph));
    SUCCEEDS(cuda.cuGraphDestroy(graph));
    SUCCEEDS(cuda.cuGraphInstantiateWithFlags(&executable, clone, 0));
    SUCCEEDS(cuda.cuGraphDestroy(clone));
    SUCCEEDS(cuda.cuGraphLaunch(executable, stream));
    SUCCEEDS(cuda.cuStreamSynchronize(stream));
    SUCCEEDS(cuda.cuGraphExecDestroy(executable));
}

TEST(graphs_have_the_eager_bits_and_can_be_cloned_with_any_workspace) {
    static const size_t sizes[] = {0, 256, 1 << 20, 32 << 20};
    float *c = device_bytes(result_bytes());
    void *workspace = device_bytes(32 << 20);
    cu_stream stream = new_stream();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        SUCCEEDS(cuda.cuMemsetD8_v2(c, 0, result_bytes()));
        SUCCEEDS(cuda.cuCtxSynchronize());
        run_clone(captured_product(stream, sizes[i] ? workspace : NULL, sizes[i], c), stream);
        assert_is_expected(c);
    }
    tidy_up(NULL);
    await_free_bytes(free_at_rest);
}

TEST(graphs_with_one_workspace_share_their_scratch) {
    enum { GRAPHS = 12 };
    float *c = device_bytes(result_bytes());
    void *workspace = device_bytes(256);
    cu_stream stream = new_stream();
    cu_graph graphs[GRAPHS];
    for (int i = 0; i < GRAPHS; i++) graphs[i] = captured_product(stream, workspace, 256, c);
    assert_true(free_at_rest - free_bytes() <= cap + (int64_t)result_bytes() + slack());
    for (int i = GRAPHS - 1; i >= 0; i--) {
        run_clone(graphs[i], stream);
        assert_is_expected(c);
    }
}

static void *work_and_destroy(void *c) {
    cublasHandle_t own;
    float sum;
    cu_stream stream;
    cu_context context;
    int status = cuda.cuDevicePrimaryCtxRetain(&context, 0) || cuda.cuCtxSetCurrent(context) ||
                 cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) || cublasCreate(&own) ||
                 cublasSetStream(own, (cudaStream_t)stream) || multiply(own, c) ||
                 cublasSasum(own, side * depth, a, 1, &sum) || cublasDestroy(own) ||
                 cuda.cuStreamDestroy_v2(stream);
    return status ? NULL : c;
}

TEST(calls_on_one_thread_leave_the_capture_of_another_whole) {
    float *theirs = device_bytes(result_bytes()), *ours = device_bytes(result_bytes());
    /* Many slices, which a GPU with a watchdog flushes one by one. */
    SUCCEEDS(ballast_set_launch_budget_ms(1e-3));
    begin_capture();
    pthread_t thread;
    void *outcome;
    SUCCEEDS(pthread_create(&thread, NULL, work_and_destroy, theirs));
    SUCCEEDS(pthread_join(thread, &outcome));
    SUCCEEDS(multiply(handle, ours));
    end_capture();
    assert_non_null(outcome);
    assert_is_expected(theirs);
    assert_is_expected(ours);
}

static float squared_by_lt(cublasLtHandle_t lt, float value) {
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t layout;
    float *x;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SUCCEEDS(cublasLtMatrixLayoutInit(&layout, CUDA_R_32F, 1, 1, 1));
    SUCCEEDS(cuda.cuMemAlloc_v2((void **)&x, 2 * sizeof value));
    SUCCEEDS(cuda.cuMemcpyHtoD_v2(x, &value, sizeof value));
    SUCCEEDS(cublasLtMatmul(lt, &desc, &one, x, &layout, x, &layout, &zero, x + 1, &layout, x + 1,
                            &layout, NULL, NULL, 0, NULL));
    SUCCEEDS(cuda.cuMemcpyDtoH_v2(&value, x + 1, sizeof value));
    SUCCEEDS(cuda.cuMemFree_v2(x));
    return value;
}

TEST(an_lt_handle_serves_every_context_of_its_gpu) {
    cu_context primary, other;
    cublasLtHandle_t lt;
    SUCCEEDS(cuda.cuCtxGetCurrent(&primary));
    SUCCEEDS(cuda.cuCtxCreate_v2(&other, 0, 0));
    SUCCEEDS(cublasLtCreate(&lt));
    assert_true(squared_by_lt(lt, 2) == 4);
    assert_true(squared_by_lt((cublasLtHandle_t)handle, 3) == 9);
    SUCCEEDS(cuda.cuCtxDestroy_v2(other));
    SUCCEEDS(cuda.cuCtxSetCurrent(primary));
    assert_true(squared_by_lt(lt, 4) == 16);
    SUCCEEDS(cublasLtDestroy(lt));
}

/* Their kernels are loaded only now, too. */
TEST(small_calls_work_with_two_mib_free) {
    enum { ORDER = 300, MOST_TAKEN = 200 };
    float *ones = device_bytes(sizeof(float) << 20), *y = device_bytes(ORDER * sizeof(float)), sum;
    SUCCEEDS(cublasScopy(handle, 1 << 20, device_copy(&one, sizeof one), 0, ones, 1));
    await_free_bytes(free_at_rest - 8 * MIB);
    cu_stream stream = new_stream();
    void *taken[MOST_TAKEN];
    int count = 0;
    for (int64_t bytes = 64 * KIB * MIB; bytes >= MIB; bytes /= 2)
        while (free_bytes() - bytes >= 2 * MIB && count < MOST_TAKEN &&
               cuda.cuMemAlloc_v2(&taken[count], (size_t)bytes) == CU_SUCCESS)
            count++;
    assert_true(free_bytes() < 8 * MIB);

    SUCCEEDS(cublasSdot(handle, 1 << 20, ones, 1, ones, 1, &sum));
    assert_true(sum == 1 << 20);
    SUCCEEDS(
        cublasSgemv(handle, CUBLAS_OP_N, ORDER, 3000, &one, ones, ORDER, ones, 1, &zero, y, 1));
    SUCCEEDS(cublasStrsv(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, ORDER,
                         ones, ORDER, y, 1));
    SUCCEEDS(cublasSasum(handle, ORDER, y, 1, &sum));
    assert_true(sum == 3000);

    /* A real driver needs memory of its own to capture. */
    while (target != ON_GPU && count < MOST_TAKEN &&
           cuda.cuMemAlloc_v2(&taken[count], 64 * KIB) == CU_SUCCESS)
        count++;
    cu_graph graph;
    SUCCEEDS(cublasSetStream(handle, (cudaStream_t)stream) ||
             cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cuda.cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    SUCCEEDS(cublasSdot(handle, 1 << 20, ones, 1, ones, 1, y));
    SUCCEEDS(cuda.cuStreamEndCapture(stream, &graph));
    while (count > 0) SUCCEEDS(cuda.cuMemFree_v2(taken[--count]));
    run_clone(graph, stream);
    fetch_bytes(&sum, y, sizeof sum);
    assert_true(sum == 1 << 20);
}

static int run_scratch_tests(void) {
    RUN_TESTS(TIDY_TEST(many_streams_share_twice_the_cap_and_it_is_given_back),
              TIDY_TEST(destroy_waits_and_nothing_grows),
              TIDY_TEST(graphs_have_the_eager_bits_and_can_be_cloned_with_any_workspace),
              TIDY_TEST(graphs_with_one_workspace_share_their_scratch),
              TIDY_TEST(calls_on_one_thread_leave_the_capture_of_another_whole),
              TIDY_TEST(small_calls_work_with_two_mib_free),
              TIDY_TEST(an_lt_handle_serves_every_context_of_its_gpu));
}

int main(void) {
    /* The simulator's products are small, and so is its cap. */
    setenv("BALLAST_SCRATCH_MB", getenv("BALLAST_SIM_DEVICE") ? "4" : "512", 1);
    open_target();
    cap = (target == ON_GPU ? 512 : 4) * MIB;
    side = target == ON_GPU ? 4096 : 8;
    depth = target == ON_GPU ? 4096 : 20000;
    a = varied_floats((size_t)side * depth);
    b = varied_floats((size_t)side * depth + 1);
    expected = malloc(result_bytes());
    float *c = device_bytes(result_bytes());
    SUCCEEDS(multiply(handle, c));
    fetch_bytes(expected, c, result_bytes());
    tidy_up(NULL);
    /* The last handle takes the scratch with it. */
    SUCCEEDS(cublasDestroy(handle));
    SUCCEEDS(cublasCreate(&handle));
    free_at_rest = free_bytes();
    int failures = run_scratch_tests();
    while (made_stream_count) SUCCEEDS(cuda.cuStreamDestroy_v2(made_streams[--made_stream_count]));
    return failures;
}
