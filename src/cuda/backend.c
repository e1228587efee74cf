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
    return driver_allocated(call, result, bytes, "allocate GPU memory") ? address : NULL;
}

static void cuda_release(call *call, void *address) {
    driver_did(call, driver.cuMemFree_v2(address), INTERNAL_ERROR, "free devicePtr");
}

/* If the driver cannot say, the address gets the benefit of the doubt. */
static place cuda_locate(call *call, const void *address) {
    const device *device = call->from.handle->device;
    int asked[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED, CU_POINTER_RANGE_START,
                   CU_POINTER_RANGE_BYTES};
    unsigned memory_type = 0, managed = 0;
    place where = {true, true, NULL, 0};
    void *answers[] = {&memory_type, &managed, (void *)&where.start, &where.bytes};
    if (driver.cuPointerGetAttributes(COUNT_OF(asked), asked, answers, address) != CU_SUCCESS)
        return (place){true, true, NULL, 0};
    if (memory_type == 0) {
        int reads_pageable = 0;
        driver.cuDeviceGetAttribute(&reads_pageable, CU_DEVICE_READS_PAGEABLE, device->ordinal);
        return (place){reads_pageable, true, NULL, 0};
    }
    where.host_can_reach = memory_type != CU_MEMORY_DEVICE || managed;
    return where;
}

/* False with the call failed. */
static bool begin_run(call *call, gpu_run *run) {
    *run = (gpu_run){.call = call, .device = device_for(call), .stream = call->modes.stream};
    if (call->status != SUCCESS || !device_enter(call, run->device, &run->outer)) return false;
    run->capture_mode = relax_capture();
    int capturing = 0;
    run->is_captured =
        driver.cuStreamIsCapturing(run->stream, &capturing) == CU_SUCCESS && capturing;
    return true;
}

static void end_run(const gpu_run *run) {
    restore_capture(run->capture_mode);
    device_leave(run->device, run->outer);
}

static bool cuda_settle(call *call) {
    gpu_run run;
    if (!begin_run(call, &run)) return false;
    bool waited = !run.is_captured && driver_did(call, driver.cuStreamSynchronize(run.stream),
                                                 EXECUTION_FAILED, "wait for the GPU");
    if (!call->has_started_work) call->began_idle = waited;
    end_run(&run);
    return waited;
}

static const _Atomic int64_t *cuda_count_launches(call *call) {
    gpu_run run;
    if (!begin_run(call, &run)) return NULL;
    const _Atomic int64_t *launches = graph_launches(&run);
    end_run(&run);
    return launches;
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
    gpu_run run;
    if (!begin_run(call, &run)) return;
    const device *device = run.device;
    settings now = current_settings();
    run.budget = (launch_budget){now.launch_budget_ms / 1e3,
                                 device->gpu.watchdog && any_buffer_is_remote(call)};
    run.flushes = device->gpu.watchdog && !run.is_captured;
    run.reports_progress = call->modes.progress && !run.is_captured;
    gpu fewer_sms;
    int target = call->modes.value[SM_COUNT_TARGET];
    bool has_target = target > 0 && target < device->gpu.sms;
    if (has_target) {
        fewer_sms = device->gpu;
        fewer_sms.sms = target;
    }
    run.planner = (planner){.gpu = has_target ? &fewer_sms : &device->gpu,
                            .emulation = emulation_rules_for(&call->modes),
                            .scratch = &call->scratch,
                            .consume = launch_step,
                            .consumer = &run};
    call->run_state = &run;
    perform_with_scratch(&run, work, arguments);
    call->run_state = NULL;
    end_run(&run);
}

static bool cuda_copy(call *call, const copy_op *op) {
    transfer(call->run_state, op);
    return true;
}

static gram_method cuda_gram_method(call *call, const product_op *op) {
    return choose_gram_method(&((gpu_run *)call->run_state)->planner, op);
}

static bool cuda_gains_from_grouping(call *call, const grouped_op *op, int group) {
    return gains_from_grouping(&((gpu_run *)call->run_state)->planner, op, group);
}

static void check_planned(call *call, const planner *planner, int64_t steps_before) {
    if (planner->steps == steps_before && !planner->stopped)
        call_fail(
            call, INTERNAL_ERROR,
            "its plan launches nothing, which is a fault in Ballast; please report the call's "
            "line from BALLAST_LOG=calls");
}

#define PLANNED(name, op_type, plan)                               \
    static bool name(call *call, const op_type *op) {              \
        planner *planner = &((gpu_run *)call->run_state)->planner; \
        int64_t held = call->scratch.used, steps = planner->steps; \
        bool taken = plan(planner, op);                            \
        call->scratch.used = held;                                 \
        if (taken) check_planned(call, planner, steps);            \
        return taken;                                              \
    }

PLANNED(cuda_map, map_op, plan_map)
PLANNED(cuda_reduce, reduce_op, plan_reduce)
PLANNED(cuda_make_rotation, rotation_op, plan_rotation)
PLANNED(cuda_product, product_op, plan_product)
PLANNED(cuda_epilogue, epilogue_op, plan_epilogue)
PLANNED(cuda_fused_product, fused_op, plan_fused_product)
PLANNED(cuda_recode, recode_op, plan_recode)
PLANNED(cuda_grouped, grouped_op, plan_grouped)
PLANNED(cuda_one_pass_product, one_pass_op, plan_one_pass_product)
PLANNED(cuda_quantised_product, quantised_op, plan_quantised)
PLANNED(cuda_solve, solve_op, plan_solve)
PLANNED(cuda_factor, factor_op, plan_factor)
PLANNED(cuda_reflect, factor_op, plan_reflect)
PLANNED(cuda_invert, invert_op, plan_invert)
PLANNED(cuda_solve_system, system_op, plan_system)
PLANNED(cuda_interchange, interchange_op, plan_interchange)

const backend cuda_backend = {.name = "cuda",
                              .cuts_triangles = true,
                              .open = cuda_open,
                              .close = cuda_close,
                              .drain = device_drain,
                              .allocate = cuda_allocate,
                              .release = cuda_release,
                              .locate = cuda_locate,
                              .settle = cuda_settle,
                              .count_launches = cuda_count_launches,
                              .run = cuda_run,
                              .copy = cuda_copy,
                              .map = cuda_map,
                              .reduce = cuda_reduce,
                              .make_rotation = cuda_make_rotation,
                              .product = cuda_product,
                              .gram_method = cuda_gram_method,
                              .epilogue = cuda_epilogue,
                              .fused_product = cuda_fused_product,
                              .recode = cuda_recode,
                              .grouped = cuda_grouped,
                              .gains_from_grouping = cuda_gains_from_grouping,
                              .one_pass_product = cuda_one_pass_product,
                              .quantised_product = cuda_quantised_product,
                              .solve = cuda_solve,
                              .factor = cuda_factor,
                              .reflect = cuda_reflect,
                              .invert = cuda_invert,
                              .solve_system = cuda_solve_system,
                              .interchange = cuda_interchange};
