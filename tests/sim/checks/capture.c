/* Calls do not wait for the device, and a process's first call can be captured and replayed. */
#include "program.h"

enum { ORDER = 70, WORKSPACE_BYTES = 4 << 20 };

typedef struct {
    const workload *work;
    operands operands;
    snapshot before, after;
    bool with_workspace;
} trial;

static int capture_and_replay(const void *argument) {
    const trial *t = argument;
    void *workspace = NULL;
    if (t->with_workspace) SUCCEEDS(cuMemAlloc_v2(&workspace, WORKSPACE_BYTES));
    operands with_room = t->operands, *o = &with_room;
    if (workspace) {
        o->workspace = workspace;
        o->workspace_bytes = WORKSPACE_BYTES;
    }
    sim_resources held = sim_held();
    sim_seen = (sim_record){0};
    /* A call of many slices must not flush between them here. */
    SUCCEEDS(ballast_set_launch_budget_ms(1e-6));

    cu_stream stream = CU_STREAM_PER_THREAD;
    cu_graph graph;
    SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
    cublasHandle_t handle = make_handle();
    SUCCEEDS(cublasSetStream(handle, (cudaStream_t)stream));
    if (workspace) SUCCEEDS(cublasSetWorkspace(handle, workspace, WORKSPACE_BYTES));
    SUCCEEDS(t->work->run(handle, o));
    SUCCEEDS(cuStreamEndCapture(stream, &graph));
    assert_matches(o, t->before, SAME_BITS);
    assert_int_equal(sim_seen.allocations, 0);

    /* The graph owns all that it needs. */
    SUCCEEDS(cublasDestroy(handle));
    for (int replay = 0; replay < 2; replay++) {
        reset_operands(o);
        launch_graph(graph, stream);
        SUCCEEDS(cuStreamSynchronize(stream));
        assert_matches(o, t->after, SAME_BITS);
    }
    SUCCEEDS(cuGraphDestroy(graph));
    SUCCEEDS(cublasDestroy(make_handle()));
    assert_nothing_leaked(held);
    return 0;
}

static int count_waits(const void *argument) {
    const trial *t = argument;
    cublasHandle_t handle = make_handle();
    sim_seen.host_waits = 0;
    SUCCEEDS(t->work->run(handle, &t->operands));
    assert_int_equal(sim_seen.host_waits > 0, t->work->waits);
    return cublasDestroy(handle);
}

static void is_asynchronous_and_capturable(void **state) {
    trial t = {.work = *state, .operands = make_operands(ORDER, 0)};
    t.before = make_snapshot(&t.operands);
    t.after = result_of(t.work, &t.operands);
    SUCCEEDS(in_child(count_waits, &t));
    if (!t.work->waits) {
        SUCCEEDS(in_child(capture_and_replay, &t));
        t.with_workspace = true;
        SUCCEEDS(in_child(capture_and_replay, &t));
    }
    free_snapshot(t.before);
    free_snapshot(t.after);
    free_operands(&t.operands);
}

int main(void) {
    make_context(0);
    return TEST_EACH_WORKLOAD(is_asynchronous_and_capturable);
}
