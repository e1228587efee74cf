/* In a graph, a launch starts early only behind one of Ballast's own, which lets it. */
#include "program.h"

#include <stdlib.h>

enum { LENGTH = 100 };

static void do_nothing(void *data) { (void)data; }

static void only_launches_behind_our_own_are_dependent(void **state) {
    (void)state;
    static const struct {
        bool follows_other_work;
        int dependent;
    } calls[] = {{false, 0}, {false, 1}, {true, 0}, {false, 1}};
    cu_stream stream = CU_STREAM_PER_THREAD;
    cublasHandle_t handle = make_handle();
    void *x;
    SUCCEEDS(cuMemAlloc_v2(&x, LENGTH * sizeof(float)));
    SUCCEEDS(cublasSetStream(handle, (cudaStream_t)stream));
    for (int capture = 0; capture < 2; capture++) {
        cu_graph graph;
        SUCCEEDS(cuStreamBeginCapture_v2(stream, CU_CAPTURE_MODE_GLOBAL));
        for (size_t i = 0; i < COUNT_OF(calls); i++) {
            if (calls[i].follows_other_work) SUCCEEDS(cuLaunchHostFunc(stream, do_nothing, NULL));
            sim_seen.dependent_launches = 0;
            SUCCEEDS(cublasSscal(handle, LENGTH, &(float){2}, x, 1));
            assert_int_equal(sim_seen.dependent_launches, calls[i].dependent);
        }
        SUCCEEDS(cuStreamEndCapture(stream, &graph));
        SUCCEEDS(cuGraphDestroy(graph));
    }
    SUCCEEDS(cublasDestroy(handle));
    SUCCEEDS(cuMemFree_v2(x));
}

int main(void) {
    unsetenv("BALLAST_KERNELS"); /* the portable ones never start early */
    sim.driver_version = DEPENDENT_LAUNCH_IN_GRAPHS;
    make_context(0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_launches_behind_our_own_are_dependent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
