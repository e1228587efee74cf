/* Each of the simulator's own checks passes what is right, and fires on what is wrong. */
#include "expect.h"
#include "probes.h"
#include "sim.h"
#include "sim_devices.h"

#include <math.h>

enum { VALUES = PROBE_THREADS, BYTES = VALUES * sizeof(float) };

static cu_context context;
static cu_stream stream;
static float *in, *out;
static sim_controls defaults;

static int set_up(void **state __attribute__((unused))) {
    sim = defaults;
    sim_seen = (sim_record){0};
    SUCCEEDS(cuCtxCreate_v2(&context, 0, 0));
    SUCCEEDS(cuStreamCreate(&stream, 0));
    SUCCEEDS(cuMemAlloc_v2((void **)&in, BYTES));
    SUCCEEDS(cuMemAlloc_v2((void **)&out, BYTES));
    for (int i = 0; i < VALUES; i++) in[i] = (float)i;
    return 0;
}

static int tear_down(void **state __attribute__((unused))) {
    return cuStreamDestroy_v2(stream) || cuCtxDestroy_v2(context);
}

static void start_afresh(void) {
    tear_down(NULL);
    set_up(NULL);
}

static cu_function function_named(const char *name) {
    cu_library library;
    cu_kernel kernel;
    cu_function function;
    SUCCEEDS(cuLibraryLoadData(&library, "", NULL, NULL, 0, NULL, NULL, 0));
    SUCCEEDS(cuLibraryGetKernel(&kernel, library, name));
    SUCCEEDS(cuKernelGetFunction(&function, kernel));
    return function;
}

static cu_launch blocks(unsigned count) {
    return (cu_launch){{count, 1, 1}, {PROBE_THREADS, 1, 1}, BYTES, stream, NULL, 0};
}

static cu_result launch(cu_function function, cu_launch config, probe_params params) {
    return cuLaunchKernelEx(&config, function, (void *[]){&params, &(slice){0, 1}}, NULL);
}

static cu_result run(const char *name, unsigned block_count, probe_params params) {
    SUCCEEDS(launch(function_named(name), blocks(block_count), params));
    return cuStreamSynchronize(stream);
}

static cu_result copy(const float *from, float *to, int count) {
    return run("probe_copy_f32", 1, (probe_params){from, to, count, false});
}

static int nans_out(void) {
    int count = 0;
    for (int i = 0; i < VALUES; i++) count += isnan(out[i]) != 0;
    return count;
}

TEST(fresh_memory_is_nan) {
    assert_int_equal(nans_out(), VALUES);
    const size_t count = (size_t)1 << 30;
    float *huge;
    SUCCEEDS(cuMemAllocManaged((void **)&huge, count * sizeof *huge, 1));
    huge[0] = 1;
    assert_true(isnan(huge[count / 2]) && isnan(huge[count - 1]));

    memset(out, 0, BYTES);
    SUCCEEDS(run("probe_shared_f32", VALUES, (probe_params){.out = out}));
    assert_int_equal(nans_out(), VALUES);
}

TEST(access_past_an_allocation_is_a_sticky_error) {
    SUCCEEDS(copy(in, out, VALUES));
    assert_memory_equal(in, out, BYTES);
    assert_int_equal(copy(in + 4, out, VALUES), CU_ILLEGAL_ADDRESS);
    assert_mentions(sim_seen.report, "probe_copy_f32, block 0, thread 15");
    assert_int_equal(cuMemFree_v2(in), CU_ILLEGAL_ADDRESS);
    start_afresh();
    assert_int_equal(copy(in, out + 4, VALUES), CU_ILLEGAL_ADDRESS);
}

TEST(kernels_cannot_reach_host_freed_or_foreign_memory) {
    _Alignas(16) float host[4] = {0};
    assert_int_equal(copy(host, out, 4), CU_ILLEGAL_ADDRESS);
    start_afresh();
    SUCCEEDS(cuMemFree_v2(in));
    assert_int_equal(copy(in, out, 4), CU_ILLEGAL_ADDRESS);
    start_afresh();
    cu_context other;
    SUCCEEDS(cuCtxCreate_v2(&other, 0, 1));
    SUCCEEDS(cuMemAlloc_v2((void **)&in, BYTES));
    SUCCEEDS(cuCtxSetCurrent(context));
    assert_int_equal(copy(in, out, 4), CU_ILLEGAL_ADDRESS);
    assert_mentions(sim_seen.report, "another device");
    SUCCEEDS(cuCtxDestroy_v2(other));
}

TEST(vector_access_must_be_aligned) {
    assert_int_equal(copy(in + 1, out, 4), CU_MISALIGNED_ADDRESS);
}

TEST(shared_memory_has_an_end) {
#ifdef __SANITIZE_ADDRESS__
    print_message("skipped: AddressSanitizer would stop the process at the access\n");
    skip();
#endif
    SUCCEEDS(run("probe_shared_f32", 1, (probe_params){.out = out, .count = VALUES - 1}));
    assert_int_equal(run("probe_shared_f32", 1, (probe_params){.out = out, .count = VALUES}),
                     CU_ILLEGAL_ADDRESS);
}

TEST(a_missing_wait_gives_nan) {
    static const struct {
        const char *kernel;
        int distance;
    } probes[] = {{"probe_barrier_f32", WARP},
                  {"probe_warp_barrier_f32", 1},
                  {"probe_late_copy_f32", 0},
                  {"probe_shuffle_f32", 1}};
    for (size_t p = 0; p < sizeof probes / sizeof *probes; p++) {
        SUCCEEDS(run(probes[p].kernel, 1, (probe_params){in, out, 0, false}));
        for (int i = 0; i < VALUES; i++) assert_true(out[i] == in[i ^ probes[p].distance]);
        SUCCEEDS(run(probes[p].kernel, 1, (probe_params){in, out, 0, true}));
        assert_in_range(nans_out(), VALUES / 2, VALUES);
    }
}

TEST(threads_that_wait_apart_fail_the_launch) {
    assert_int_equal(run("probe_hang_f32", 1, (probe_params){0}), CU_LAUNCH_FAILED);
    assert_mentions(sim_seen.report, "hangs");
    start_afresh();
    assert_int_equal(run("probe_two_barriers_f32", 1, (probe_params){0}), CU_LAUNCH_FAILED);
    assert_mentions(sim_seen.report, "barrier on line");
}

TEST(the_seed_orders_the_blocks) {
    static const uint64_t seeds[] = {1, 2, 1};
    float orders[3][VALUES];
    for (int s = 0; s < 3; s++) {
        sim.seed = seeds[s];
        out[0] = 0;
        SUCCEEDS(run("probe_order_f32", VALUES - 1, (probe_params){.out = out}));
        uint64_t seen = 0;
        for (int i = 1; i < VALUES; i++) seen |= (uint64_t)1 << (int)out[i];
        assert_int_equal(seen, UINT64_MAX >> 1);
        memcpy(orders[s], out, BYTES);
    }
    assert_memory_not_equal(orders[0], orders[1], BYTES);
    assert_memory_equal(orders[0], orders[2], BYTES);
}

TEST(launches_keep_to_the_limits) {
    cu_function function = function_named("probe_copy_f32");
    cu_launch wide = blocks(1), hungry = blocks(1);
    wide.block[0] = PROBE_THREADS + 1;
    hungry.shared_bytes = (48 << 10) + 1;
    const cu_launch refused[] = {blocks(0), blocks(1u << 31), wide, hungry};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_equal(launch(function, refused[i], (probe_params){0}), CU_INVALID_VALUE);

    int most = sim_devices[SIM_TURING].shared_per_block;
    assert_int_equal(cuFuncSetAttribute(function, CU_FUNCTION_MAX_DYNAMIC_SHARED, most + 1),
                     CU_INVALID_VALUE);
    SUCCEEDS(cuFuncSetAttribute(function, CU_FUNCTION_MAX_DYNAMIC_SHARED, most));
    SUCCEEDS(launch(function, hungry, (probe_params){0}));
    start_afresh();
    assert_int_equal(launch(function, blocks(1), (probe_params){0}), CU_INVALID_HANDLE);
}

TEST(the_watchdog_times_counted_work) {
    /* Two blocks for each of Turing's 14 SMs, and a thread for each of an SM's 64 lanes. */
    probe_params work = {.out = out, .count = 1455};
    sim.watchdog_s = 1e-5;
    SUCCEEDS(run("probe_fp32_f32", 28, work));
    assert_true(fabs(sim_seen.longest_launch_s - 2e-6) < 1e-12);
    assert_int_equal(run("probe_fp64_f32", 28, work), CU_LAUNCH_TIMEOUT);
    start_afresh();
    work.out = out;
    SUCCEEDS(run("probe_fp64_f32", 28, work));
    assert_true(fabs(sim_seen.longest_launch_s - 64e-6) < 1e-12);
}

TEST(the_watchdog_times_traffic) {
    SUCCEEDS(copy(in, out, VALUES));
    double expected_s = 2.0 * BYTES / (128.032e9 / 14);
    assert_true(fabs(sim_seen.longest_launch_s - expected_s) < 1e-12);
}

TEST(captured_work_runs_only_when_instantiated_and_launched) {
    cu_graph graph, executable;
    SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    SUCCEEDS(
        launch(function_named("probe_copy_f32"), blocks(1), (probe_params){in, out, VALUES, 0}));
    SUCCEEDS(cuStreamEndCapture(stream, &graph));
    assert_int_equal(cuGraphLaunch(graph, stream), CU_INVALID_VALUE);
    SUCCEEDS(cuGraphInstantiateWithFlags(&executable, graph, 0));
    assert_int_equal(nans_out(), VALUES);
    SUCCEEDS(cuGraphLaunch(executable, stream));
    assert_memory_equal(in, out, BYTES);
    SUCCEEDS(cuGraphExecDestroy(executable) || cuGraphDestroy(graph));
}

static void assert_broke_capture(cu_result result, cu_result expected) {
    cu_graph graph;
    assert_int_equal(result, expected);
    assert_int_equal(cuStreamEndCapture(stream, &graph), CU_CAPTURE_INVALIDATED);
    SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
}

TEST(capture_forbids_waiting_and_allocating) {
    const cu_pool_properties properties = {.allocation_type = CU_POOL_PINNED,
                                           .location_type = CU_POOL_ON_DEVICE};
    cu_pool pool;
    cu_graph graph;
    void *memory;
    SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    assert_broke_capture(cuStreamSynchronize(stream), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuStreamQuery(stream), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuCtxSynchronize(), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuMemAlloc_v2(&memory, 1), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuMemFree_v2(in), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuMemPoolCreate(&pool, &properties), CU_CAPTURE_UNSUPPORTED);
    assert_broke_capture(cuMemcpyAsync(out, in, BYTES, NULL), CU_CAPTURE_IMPLICIT);

    int mode = CU_CAPTURE_MODE_RELAXED;
    SUCCEEDS(cuThreadExchangeStreamCaptureMode(&mode));
    SUCCEEDS(cuMemPoolCreate(&pool, &properties));
    SUCCEEDS(cuThreadExchangeStreamCaptureMode(&mode));
    SUCCEEDS(cuStreamEndCapture(stream, &graph));
    SUCCEEDS(cuGraphDestroy(graph));
    SUCCEEDS(cuMemPoolDestroy(pool));
}

static cu_pool new_pool(void) {
    cu_pool pool;
    SUCCEEDS(cuMemPoolCreate(&pool, &(cu_pool_properties){.allocation_type = CU_POOL_PINNED,
                                                          .location_type = CU_POOL_ON_DEVICE}));
    return pool;
}

TEST(pools_outlast_their_work_and_streams_take_turns) {
    for (int waits = 0; waits < 2; waits++, start_afresh()) {
        cu_pool pool = new_pool();
        cu_stream other;
        cu_event done = NULL;
        float *memory;
        SUCCEEDS(cuStreamCreate(&other, 0) || cuEventCreate(&done, 0));
        SUCCEEDS(cuMemAllocFromPoolAsync((void **)&memory, BYTES, pool, other));
        assert_int_equal(cuMemPoolDestroy(pool), CU_INVALID_VALUE);
        if (waits) SUCCEEDS(cuEventRecord(done, other) || cuStreamWaitEvent(stream, done, 0));
        assert_int_equal(copy(in, memory, VALUES), waits ? CU_SUCCESS : CU_ILLEGAL_ADDRESS);
        if (waits) SUCCEEDS(cuMemFreeAsync(memory, stream) || cuMemPoolDestroy(pool));
        SUCCEEDS(cuEventDestroy_v2(done) || cuStreamDestroy_v2(other));
    }
}

TEST(a_graph_that_allocates_cannot_be_cloned) {
    cu_pool pool = new_pool();
    cu_graph graph = NULL, clone;
    void *memory;
    SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    SUCCEEDS(cuMemAllocFromPoolAsync(&memory, BYTES, pool, stream));
    SUCCEEDS(cuMemFreeAsync(memory, stream) || cuStreamEndCapture(stream, &graph));
    assert_int_equal(cuGraphClone(&clone, graph), CU_NOT_SUPPORTED);
    SUCCEEDS(cuGraphDestroy(graph) || cuMemPoolDestroy(pool));
}

TEST(a_fault_strikes_the_chosen_call) {
    sim.fault = (sim_fault){CU_UNKNOWN, "cuStreamQuery", .after = 1};
    SUCCEEDS(cuStreamQuery(stream));
    SUCCEEDS(cuStreamSynchronize(stream));
    assert_int_equal(cuStreamQuery(stream), CU_UNKNOWN);
    SUCCEEDS(cuStreamQuery(stream));

    sim.fault = (sim_fault){.error = CU_LAUNCH_TIMEOUT};
    assert_int_equal(cuStreamQuery(stream), CU_LAUNCH_TIMEOUT);
    assert_int_equal(cuStreamSynchronize(stream), CU_LAUNCH_TIMEOUT);
}

TEST(memory_runs_out_and_is_counted) {
    void *memory;
    sim_resources before = sim_held();
    sim.memory_bytes = before.bytes + 100;
    assert_int_equal(cuMemAlloc_v2(&memory, 101), CU_OUT_OF_MEMORY);
    SUCCEEDS(cuMemAlloc_v2(&memory, 100));
    assert_int_equal(sim_held().bytes, before.bytes + 100);
    SUCCEEDS(cuMemFree_v2(memory));
    assert_int_equal(sim_held().allocations, before.allocations);
    assert_int_equal(cuMemFree_v2(memory), CU_INVALID_VALUE);
}

#define ISOLATED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    if (cuInit(0)) return 1;
    sim.quiet = true;
    defaults = sim;
    const struct CMUnitTest tests[] = {
        ISOLATED(fresh_memory_is_nan),
        ISOLATED(access_past_an_allocation_is_a_sticky_error),
        ISOLATED(vector_access_must_be_aligned),
        ISOLATED(shared_memory_has_an_end),
        ISOLATED(a_missing_wait_gives_nan),
        ISOLATED(threads_that_wait_apart_fail_the_launch),
        ISOLATED(the_seed_orders_the_blocks),
        ISOLATED(launches_keep_to_the_limits),
        ISOLATED(the_watchdog_times_counted_work),
        ISOLATED(the_watchdog_times_traffic),
        ISOLATED(captured_work_runs_only_when_instantiated_and_launched),
        ISOLATED(capture_forbids_waiting_and_allocating),
        ISOLATED(pools_outlast_their_work_and_streams_take_turns),
        ISOLATED(a_graph_that_allocates_cannot_be_cloned),
        ISOLATED(a_fault_strikes_the_chosen_call),
        ISOLATED(memory_runs_out_and_is_counted),
        ISOLATED(kernels_cannot_reach_host_freed_or_foreign_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
