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

static _Thread_local open_capture at_last_own_launch;

/* Few other kernels let the next one start early, and to follow one that does not costs a dependent
 * launch more than a plain one. */
static bool follows_own_launch(const gpu_run *run) {
    open_capture now;
    find_capture(run, &now);
    return now.last_node && now.last_node == at_last_own_launch.last_node &&
           now.id == at_last_own_launch.id;
}

/* Older drivers cannot put a dependent launch in a graph, and a watchdog would time the wait. */
bool may_launch_dependent(const gpu_run *run, const step *step, unsigned blocks) {
    return (step->is_dependent_launch || gains_from_overlap(run->planner.gpu, step, blocks)) &&
           !run->device->gpu.watchdog &&
           (!run->is_captured ||
            (driver.version >= DEPENDENT_LAUNCH_IN_GRAPHS && follows_own_launch(run)));
}

void note_launch_that_admits_next(const gpu_run *run) {
    if (run->is_captured) find_capture(run, &at_last_own_launch);
}
