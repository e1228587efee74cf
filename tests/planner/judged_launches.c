/* Sets the simulator's watchdog, for each launch, to the time that the slicer allowed it. The
 * linker puts these two in the place of the slicer's own. */
#include "core/os/os.h"
#include "cuda/plan/slicer.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(items_per_slice) __real_items_per_slice, __wrap_items_per_slice;
__typeof__(blocks_for) __real_blocks_for, __wrap_blocks_for;

static _Thread_local const gpu *planned_for;

int64_t __wrap_items_per_slice(const gpu *gpu, const step *step, launch_budget budget) {
    planned_for = gpu;
    return __real_items_per_slice(gpu, step, budget);
}

int64_t __wrap_blocks_for(const step *step, slice work) {
    double *bound_s;
    if (os_find_function(os_open_library(OS_CUDA_DRIVER), "sim_launch_bound_s", (void *)&bound_s))
        *bound_s = launch_seconds(planned_for, step, work.end - work.first, false);
    return __real_blocks_for(step, work);
}
/* NOLINTEND(bugprone-reserved-identifier) */
