/* Which launches may start while the one before them ends. */
#include "cuda/run.h"

/* Blocks that start early go wherever the last kernel has left room, and not evenly. That costs
 * long arithmetic more than the overlap saves. */
static bool gains_from_overlap(const gpu *gpu, const step *step, unsigned blocks) {
    const double longest_s = 2 * gpu->seconds_per[LAUNCHES];
    double flops = blocks * step->cost.flops;
    if (step->needs_even_spread && 2 * (int)blocks > gpu->sms) return false;
    return blocks <= MOST_DEPENDENT_BLOCKS &&
           (step->cost.unit < UNIT_MMA_F16 || step->kernel->blocks_per_sm == 1 ||
            flops < longest_s * gpu->sms * sm_flops_per_s(gpu, step->cost.unit));
}

/* Where a capture has got to. It has no node if the next would follow none, or several. */
typedef struct {
    unsigned long long id;
    const void *node;
} capture_end;

static _Thread_local capture_end last_own_launch;

static capture_end end_of_capture(const gpu_run *run) {
    capture_end end = {0};
    const void **nodes;
    size_t count;
    int state;
    cu_graph graph;
    if (driver.cuStreamGetCaptureInfo_v2(run->stream, &state, &end.id, &graph, &nodes, &count) ==
            CU_SUCCESS &&
        count == 1)
        end.node = nodes[0];
    return end;
}

/* Few other kernels let the next one start early, and to follow one that does not costs a dependent
 * launch more than a plain one. */
static bool follows_own_launch(const gpu_run *run) {
    capture_end end = end_of_capture(run);
    return end.node && end.node == last_own_launch.node && end.id == last_own_launch.id;
}

/* Older drivers cannot put a dependent launch in a graph, and a watchdog would time the wait. */
bool may_launch_dependent(const gpu_run *run, const step *step, unsigned blocks) {
    return (step->is_dependent_launch || gains_from_overlap(run->planner.gpu, step, blocks)) &&
           !run->device->gpu.watchdog &&
           (!run->is_captured ||
            (driver.version >= DEPENDENT_LAUNCH_IN_GRAPHS && follows_own_launch(run)));
}

void note_launch_that_admits_next(const gpu_run *run) {
    if (run->is_captured) last_own_launch = end_of_capture(run);
}
