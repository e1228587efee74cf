#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps a child's results apart from the exit statuses of sanitizers. */
enum { FIRST_RESULT = 100 };

cu_context make_context(cu_device device) {
    cu_context context;
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuCtxCreate_v2(&context, 0, device));
    return context;
}

cublasHandle_t make_handle(void) {
    cublasHandle_t handle;
    SUCCEEDS(cublasCreate(&handle));
    return handle;
}

void launch_graph(cu_graph graph, cu_stream stream) {
    cu_graph executable;
    SUCCEEDS(cuGraphInstantiateWithFlags(&executable, graph, 0));
    SUCCEEDS(cuGraphLaunch(executable, stream) || cuGraphExecDestroy(executable));
}

void complete(const workload *work, cublasHandle_t handle, const operands *o) {
    reset_operands(o);
    if (work->run(handle, o)) fail_msg("%s", ballast_last_error());
    SUCCEEDS(cuCtxSynchronize());
}

int in_child(int (*body)(const void *argument), const void *argument) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        /* Otherwise cmocka would go on to the remaining tests in the child too. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        sim.allows_forks = true;
        static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
        for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) signal(caught[i], SIG_DFL);
        exit(FIRST_RESULT + body(argument));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) && WEXITSTATUS(status) >= FIRST_RESULT
               ? WEXITSTATUS(status) - FIRST_RESULT
               : CHILD_FAILED;
}

typedef struct {
    const workload *work;
    const operands *operands;
    snapshot result;
} plain_run;

static int run_plainly(const void *argument) {
    const plain_run *run = argument;
    cublasHandle_t handle = make_handle();
    complete(run->work, handle, run->operands);
    take_snapshot(run->result, run->operands);
    return cublasDestroy(handle);
}

snapshot result_of(const workload *work, const operands *o) {
    snapshot before = make_snapshot(o);
    plain_run run = {work, o, make_snapshot(o)};
    SUCCEEDS(in_child(run_plainly, &run));
    assert_memory_not_equal(before.values, run.result.values, before.count * sizeof(float));
    free_snapshot(before);
    return run.result;
}

void assert_nothing_leaked(sim_resources before) {
    assert_int_equal(sim_held().allocations, before.allocations);
}
