/* Fails each driver call of each workload in turn. Every case is a process's first use of Ballast,
 * so the calls that start the driver, load kernels and create the pool are among them. */
#include "program.h"

enum { ORDER = 40 };

/* One of each kind that Ballast tells apart: a shortage, a sticky error, and any other. */
static const cu_result errors[] = {CU_OUT_OF_MEMORY, CU_LAUNCH_TIMEOUT, CU_NO_BINARY_FOR_GPU};

typedef struct {
    const workload *work;
    operands operands;
    snapshot before, after;
    sim_fault fault;
} trial;

enum { STRUCK, OUTLASTED };

static void assert_explained(void) {
    assert_mentions(ballast_last_error(), "cublas");
    assert_in_range(strlen(ballast_last_error()), 30, 1000);
}

/* Nothing can return what the driver itself refuses to take back. */
static bool struck_a_release(void) {
    const char *function = sim_seen.failed_function;
    return strstr(function, "Free") || strstr(function, "Destroy");
}

static void recover_in_a_new_context(const trial *t) {
    make_context(0);
    operands o = make_operands(ORDER, 0);
    cublasHandle_t handle = make_handle();
    complete(t->work, handle, &o);
    assert_matches(&o, t->after, SAME_BITS);
    SUCCEEDS(cublasDestroy(handle));
}

static int fail_in_the_call(const void *argument) {
    const trial *t = argument;
    const operands *o = &t->operands;
    sim_resources held = sim_held();
    cublasHandle_t handle = make_handle();
    sim.fault = t->fault;
    cublasStatus_t status = t->work->run(handle, o);
    sim.fault = (sim_fault){0};
    if (!sim_seen.failed_function) return cublasDestroy(handle) ? CHILD_FAILED : OUTLASTED;

    if (status == CUBLAS_STATUS_SUCCESS)
        assert_matches(o, t->after, OTHER_PLAN);
    else
        assert_explained();
    if (status && strstr(sim_seen.failed_function, "Alloc"))
        assert_matches(o, t->before, SAME_BITS);

    if (t->fault.error == CU_LAUNCH_TIMEOUT) {
        assert_int_not_equal(t->work->run(handle, o), CUBLAS_STATUS_SUCCESS);
        assert_explained();
        cublasDestroy(handle);
        recover_in_a_new_context(t);
        return STRUCK;
    }
    complete(t->work, handle, o);
    assert_matches(o, t->after, SAME_BITS);
    SUCCEEDS(cublasDestroy(handle));
    if (!struck_a_release()) assert_nothing_leaked(held);
    return STRUCK;
}

/* Under ASan a fork is slow, so there the sweeps take the errors in turn. */
#ifdef __SANITIZE_ADDRESS__
enum { ERRORS_IN_SWEEP = 1 };
#else
enum { ERRORS_IN_SWEEP = sizeof errors / sizeof *errors };
#endif

static void sweep(int (*body)(const void *), trial *t) {
    static size_t turn;
    for (int done = 0; done < ERRORS_IN_SWEEP; done++) {
        size_t e = turn++ % (sizeof errors / sizeof *errors);
        int outcome = STRUCK;
        for (t->fault = (sim_fault){.error = errors[e]}; outcome == STRUCK; t->fault.after++)
            outcome = in_child(body, t);
        if (outcome != OUTLASTED)
            fail_msg("with error %d at driver call %d", errors[e], (int)t->fault.after);
        assert_true(t->fault.after > 1);
    }
}

static trial begin_trial(const workload *work) {
    trial t = {.work = work, .operands = make_operands(ORDER, 0)};
    t.before = make_snapshot(&t.operands);
    t.after = result_of(work, &t.operands);
    return t;
}

static void end_trial(const trial *t) {
    free_snapshot(t->before);
    free_snapshot(t->after);
    free_operands(&t->operands);
}

static void survives_each_failure(void **state) {
    trial t = begin_trial(*state);
    sweep(fail_in_the_call, &t);
    end_trial(&t);
}

static int run_on_a_full_gpu(const void *argument) {
    const trial *t = argument;
    sim.memory_bytes = sim_held().bytes;
    cublasHandle_t handle = make_handle();
    complete(t->work, handle, &t->operands);
    assert_matches(&t->operands, t->after, OTHER_PLAN);

    reset_operands(&t->operands);
    sim.fault = (sim_fault){CU_OUT_OF_MEMORY, "cuMemAllocHost_v2", 0, true};
    cublasStatus_t status = t->work->run(handle, &t->operands);
    if (status) {
        assert_int_equal(status, CUBLAS_STATUS_ALLOC_FAILED);
        assert_mentions(ballast_last_error(), "memory");
    }
    assert_matches(&t->operands, status ? t->before : t->after, status ? SAME_BITS : OTHER_PLAN);

    sim.memory_bytes += 4 << 20;
    complete(t->work, handle, &t->operands);
    assert_matches(&t->operands, t->after, OTHER_PLAN);
    return cublasDestroy(handle);
}

static void is_whole_or_undone_on_a_full_gpu(void **state) {
    trial t = begin_trial(*state);
    SUCCEEDS(in_child(run_on_a_full_gpu, &t));
    end_trial(&t);
}

static int fail_in_create_or_destroy(const void *argument) {
    const trial *t = argument;
    sim_resources held = sim_held();
    cublasHandle_t handle;
    sim.fault = t->fault;
    cublasStatus_t status = cublasCreate(&handle);
    if (!status) {
        sim_fault paused = sim.fault;
        sim.fault = (sim_fault){0};
        if (!sim_seen.failed_function) complete(t->work, handle, &t->operands);
        sim.fault = paused;
        status = cublasDestroy(handle);
    }
    if (!sim_seen.failed_function) return OUTLASTED;
    if (status) assert_explained();
    /* What one destroy could not free, the next does. */
    if (!status && t->fault.error != CU_LAUNCH_TIMEOUT) SUCCEEDS(cublasDestroy(make_handle()));
    if (!struck_a_release() && t->fault.error != CU_LAUNCH_TIMEOUT) assert_nothing_leaked(held);
    return STRUCK;
}

TEST(create_and_destroy_survive_each_failure) {
    trial t = begin_trial(workload_named("gemm_long"));
    sweep(fail_in_create_or_destroy, &t);
    end_trial(&t);
}

typedef struct {
    sim_fault fault;
    int driver_version;
    const char *explanation;
} mishap;

static int meet_mishap(const void *argument) {
    const mishap *m = argument;
    operands o = make_operands(ORDER, 0);
    sim.fault = m->fault;
    sim.driver_version = m->driver_version;
    cublasHandle_t handle;
    if (cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS) {
        assert_int_not_equal(workload_named("gemm")->run(handle, &o), CUBLAS_STATUS_SUCCESS);
        assert_mentions(ballast_last_error(), m->explanation);
        cublasDestroy(handle);
    } else {
        assert_mentions(ballast_last_error(), m->explanation);
    }
    return 0;
}

TEST(well_known_failures_name_their_remedy) {
    static const mishap mishaps[] = {
        {{0}, 11080, "525"},
        {{CU_NO_DEVICE, "cuInit", 0, true}, OLDEST_DRIVER, "BALLAST_BACKEND=cpu"},
        {{CU_NO_BINARY_FOR_GPU, "cuKernelGetFunction", 0, true}, OLDEST_DRIVER, "ARCHITECTURES"},
        {{CU_LAUNCH_TIMEOUT, "cuLaunchKernelEx", 0, true}, OLDEST_DRIVER, "LAUNCH_BUDGET_MS"},
    };
    for (size_t i = 0; i < sizeof mishaps / sizeof *mishaps; i++)
        SUCCEEDS(in_child(meet_mishap, &mishaps[i]));
}

int main(void) {
    make_context(0);
    const struct CMUnitTest tests[] = {cmocka_unit_test(create_and_destroy_survive_each_failure),
                                       cmocka_unit_test(well_known_failures_name_their_remedy)};
    return cmocka_run_group_tests(tests, NULL, NULL) + TEST_EACH_WORKLOAD(survives_each_failure) +
           TEST_EACH_WORKLOAD(is_whole_or_undone_on_a_full_gpu);
}
