/* Handles among contexts, devices and threads, and what they leave behind. */
#include "program.h"

#include <pthread.h>

enum { ORDER = 40 };

/* It needs scratch, so it draws on everything that Ballast keeps for a context. */
static const workload *work;
static snapshot expected;

static void assert_works(cublasHandle_t handle, const operands *o) {
    complete(work, handle, o);
    assert_matches(o, expected, OTHER_PLAN);
}

static void assert_current(cu_context context) {
    cu_context found;
    SUCCEEDS(cuCtxGetCurrent(&found));
    assert_ptr_equal(found, context);
}

TEST(a_handle_stays_with_its_own_device) {
    cu_context contexts[2];
    cublasHandle_t handles[2];
    operands o[2];
    sim_resources held = sim_held();
    for (int device = 0; device < 2; device++) {
        contexts[device] = make_context(device);
        handles[device] = make_handle();
        o[device] = make_operands(ORDER, 0);
    }
    for (int turn = 0; turn < 4; turn++) {
        int own = turn % 2;
        cu_context other = turn < 2 ? contexts[!own] : NULL;
        reset_operands(&o[own]);
        SUCCEEDS(cuCtxSetCurrent(other));
        SUCCEEDS(work->run(handles[own], &o[own]));
        assert_current(other);
        assert_matches(&o[own], expected, OTHER_PLAN);
    }
    for (int device = 0; device < 2; device++) {
        SUCCEEDS(cublasDestroy(handles[device]));
        SUCCEEDS(cuCtxDestroy_v2(contexts[device]));
    }
    assert_nothing_leaked(held);
}

TEST(a_handle_may_outlive_its_context) {
    sim_resources held = sim_held();
    cu_context context = make_context(0);
    cublasHandle_t handle = make_handle();
    operands o = make_operands(ORDER, 0);
    assert_works(handle, &o);
    SUCCEEDS(cuCtxDestroy_v2(context));
    assert_int_not_equal(work->run(handle, &o), CUBLAS_STATUS_SUCCESS);
    assert_mentions(ballast_last_error(), "context");
    SUCCEEDS(cublasDestroy(handle));
    /* Only a live context can free a pool's memory. */
    context = make_context(0);
    SUCCEEDS(cublasDestroy(make_handle()));
    SUCCEEDS(cuCtxDestroy_v2(context));
    assert_nothing_leaked(held);
}

TEST(create_binds_the_primary_context_even_after_a_reset) {
    for (int round = 0; round < 2; round++) {
        SUCCEEDS(cuCtxSetCurrent(NULL));
        cublasHandle_t handle = make_handle();
        cu_context primary;
        SUCCEEDS(cuDevicePrimaryCtxRetain(&primary, 0));
        assert_current(primary);
        operands o = make_operands(ORDER, 0);
        assert_works(handle, &o);
        SUCCEEDS(cuDevicePrimaryCtxReset_v2(0));
        SUCCEEDS(cublasDestroy(handle));
    }
}

TEST(nothing_grows_over_create_and_destroy) {
    cu_context context = make_context(0);
    operands o = make_operands(ORDER, 0);
    sim_resources held = sim_held(), first = held;
    for (int round = 0; round < 20; round++) {
        cublasHandle_t handle = make_handle(), idle = make_handle();
        assert_works(handle, &o);
        SUCCEEDS(cublasDestroy(idle));
        assert_works(handle, &o);
        SUCCEEDS(cublasDestroy(handle));
        assert_nothing_leaked(held);
        if (round == 0) first = sim_held();
    }
    assert_int_equal(sim_held().pools, first.pools);
    assert_int_equal(sim_held().libraries, first.libraries);
    assert_int_equal(sim_held().context_references, first.context_references);
    SUCCEEDS(cuCtxDestroy_v2(context));
}

TEST(a_device_without_pools_still_has_scratch) {
    sim.without_pools = true;
    cu_context context = make_context(1);
    operands o = make_operands(ORDER, 0);
    sim_resources held = sim_held();
    cublasHandle_t handle = make_handle();
    assert_works(handle, &o);
    SUCCEEDS(cublasDestroy(handle));
    assert_nothing_leaked(held);
    SUCCEEDS(cuCtxDestroy_v2(context));
    sim.without_pools = false;
}

typedef struct {
    cublasHandle_t handle;
    operands operands;
    int failures;
} caller_thread;

static void *call_often(void *argument) {
    caller_thread *caller = argument;
    for (int round = 0; round < 20; round++) {
        reset_operands(&caller->operands);
        caller->failures += work->run(caller->handle, &caller->operands) != CUBLAS_STATUS_SUCCESS;
    }
    return NULL;
}

TEST(threads_with_no_context_share_a_handle) {
    enum { THREADS = 4 };
    cu_context context = make_context(0);
    cublasHandle_t handle = make_handle();
    caller_thread callers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (caller_thread){handle, make_operands(ORDER, 0), 0};
        SUCCEEDS(pthread_create(&threads[i], NULL, call_often, &callers[i]));
    }
    for (int i = 0; i < THREADS; i++) SUCCEEDS(pthread_join(threads[i], NULL));
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(callers[i].failures, 0);
        assert_matches(&callers[i].operands, expected, OTHER_PLAN);
    }
    SUCCEEDS(cublasDestroy(handle));
    SUCCEEDS(cuCtxDestroy_v2(context));
}

int main(void) {
    /* Loading the libraries must not start CUDA, or a program could not fork. */
    assert_int_equal(sim_seen.calls, 0);
    make_context(0);
    operands o = make_operands(ORDER, 0);
    work = workload_named("gemm_long");
    expected = result_of(work, &o);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_stays_with_its_own_device),
        cmocka_unit_test(a_handle_may_outlive_its_context),
        cmocka_unit_test(create_binds_the_primary_context_even_after_a_reset),
        cmocka_unit_test(nothing_grows_over_create_and_destroy),
        cmocka_unit_test(threads_with_no_context_share_a_handle),
        cmocka_unit_test(a_device_without_pools_still_has_scratch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
