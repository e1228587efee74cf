/* The CUDA back end: each operation goes to its planner, and each step to the launcher. */
#include "core/settings.h"
#include "cuda/plan/operations.h"
#include "cuda/run.h"

const char *cuda_absence(void) {
    const char *reason;
    return start_driver(&reason) == DRIVER_NO_GPU ? reason : NULL;
}

static void *cuda_open(call *call) { return device_open(call); }
static void cuda_close(void *device) { device_close(device); }

static void *cuda_allocate(call *call, int64_t bytes) {
    void *address = NULL;
    cu_result result = driver.cuMemAlloc_v2(&address, (size_t)bytes);
    return driver_did(call, result, ALLOC_FAILED, "allocate GPU memory") ? address : NULL;
}

static void cuda_release(call *call, void *address) {
    driver_did(call, driver.cuMemFree_v2(address), INTERNAL_ERROR, "free devicePtr");
}

static bool any_buffer_is_remote(const call *call) {
    for (int i = 0; i < call->buffer_count; i++) {
        int asked[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED};
        unsigned memory_type = 0, managed = 0;
        void *answers[] = {&memory_type, &managed};
        driver.cuPointerGetAttributes(2, asked, answers, call->buffers[i].address);
        if (memory_type != CU_MEMORY_DEVICE || managed) return true;
    }
    return false;
}

static void cuda_run(call *call, call_work *work, const void *arguments) {
    device *device = call->from.handle->device;
    cu_context outer = NULL;
    if (!device_enter(call, device, &outer)) return;
    settings now = current_settings();
    gpu_run run = {.call = call, .device = device, .stream = call->modes.stream};
    run.budget = (launch_budget){now.launch_budget_ms / 1e3,
                                 device->gpu.watchdog && any_buffer_is_remote(call)};
    run.flushes = device->gpu.watchdog && !is_capturing(&run);
    run.planner = (planner){.gpu = &device->gpu,
                            .hopper = device->gpu.capability == 90 && !now.portable_kernels,
                            .scratch = &call->scratch,
                            .consume = launch_step,
                            .consumer = &run};
    call->run_state = &run;
    perform_with_scratch(&run, work, arguments);
    call->run_state = NULL;
    device_leave(device, outer);
}

static bool cuda_copy(call *call, const copy_op *op) {
    transfer(call->run_state, op);
    return true;
}

#define PLANNED(name, op_type, plan)                                   \
    static bool name(call *call, const op_type *op) {                  \
        int64_t held = call->scratch.used;                             \
        bool taken = plan(&((gpu_run *)call->run_state)->planner, op); \
        call->scratch.used = held;                                     \
        return taken;                                                  \
    }

PLANNED(cuda_map, map_op, plan_map)
PLANNED(cuda_reduce, reduce_op, plan_reduce)
PLANNED(cuda_make_rotation, rotation_op, plan_rotation)
PLANNED(cuda_product, product_op, plan_product)
PLANNED(cuda_solve, solve_op, plan_solve)
PLANNED(cuda_factor, factor_op, plan_factor)
PLANNED(cuda_invert, invert_op, plan_invert)
PLANNED(cuda_interchange, interchange_op, plan_interchange)

const backend cuda_backend = {.name = "cuda",
                              .open = cuda_open,
                              .close = cuda_close,
                              .allocate = cuda_allocate,
                              .release = cuda_release,
                              .run = cuda_run,
                              .copy = cuda_copy,
                              .map = cuda_map,
                              .reduce = cuda_reduce,
                              .make_rotation = cuda_make_rotation,
                              .product = cuda_product,
                              .solve = cuda_solve,
                              .factor = cuda_factor,
                              .invert = cuda_invert,
                              .interchange = cuda_interchange};
