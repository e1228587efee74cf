/* Hands slices and copies to the driver. */
#include "cuda/run.h"

/* Windows gathers launches into batches, and its watchdog times the batch. */
static cu_result flush_if_long(const gpu_run *run, double seconds) {
    enum { FLUSHES_PER_BUDGET = 16 };
    seconds += run->device->unflushed_seconds;
    bool due = seconds * FLUSHES_PER_BUDGET >= run->budget.seconds;
    run->device->unflushed_seconds = due ? 0 : seconds;
    cu_result result = due ? driver.cuStreamQuery(run->stream) : CU_SUCCESS;
    return result == CU_NOT_READY ? CU_SUCCESS : result;
}

bool launch_step(void *consumer, const step *step) {
    const gpu_run *run = consumer;
    const gpu *gpu = &run->device->gpu;
    cu_function function = device_function(run->call, run->device, step);
    if (!function || run->call->rehearsing) return function != NULL;

    int64_t per_slice = items_per_slice(gpu, step, run->budget);
    cu_launch launch = {.grid = {1, 1, 1},
                        .block = {(unsigned)threads_of(step), 1, 1},
                        .shared_bytes = (unsigned)step->shared_bytes,
                        .stream = run->stream};
    cu_result result = CU_SUCCESS;
    for (int64_t first = 0; first < step->items && result == CU_SUCCESS; first += per_slice) {
        slice work = slice_at(step, first, per_slice);
        launch.grid[0] = (unsigned)blocks_for(step, work);
        void *parameters[] = {(void *)step->params, &work};
        result = driver.cuLaunchKernelEx(&launch, function, parameters, NULL);
        if (result == CU_SUCCESS && run->flushes)
            result = flush_if_long(
                run, launch_seconds(gpu, step, work.end - first, run->budget.across_pcie));
    }
    return driver_did(run->call, result, EXECUTION_FAILED, "run a kernel");
}

static cu_result start_transfer(const gpu_run *run, const copy_op *op) {
    size_t width = (size_t)op->run_bytes, count = (size_t)op->count;
    if (count == 1 || (op->to_pitch == op->run_bytes && op->from_pitch == op->run_bytes))
        return driver.cuMemcpyAsync(op->to, op->from, width * count, run->stream);
    if (larger(op->to_pitch, op->from_pitch) <= run->device->most_pitch) {
        cu_copy_2d copy = {
            {.memory_type = CU_MEMORY_UNIFIED, .device = op->from, .pitch = (size_t)op->from_pitch},
            {.memory_type = CU_MEMORY_UNIFIED, .device = op->to, .pitch = (size_t)op->to_pitch},
            width,
            count};
        return driver.cuMemcpy2DAsync_v2(&copy, run->stream);
    }
    cu_result result = CU_SUCCESS;
    for (int64_t i = 0; i < op->count && result == CU_SUCCESS; i++)
        result =
            driver.cuMemcpyAsync((char *)op->to + i * op->to_pitch,
                                 (const char *)op->from + i * op->from_pitch, width, run->stream);
    return result;
}

void transfer(const gpu_run *run, const copy_op *op) {
    if (run->call->rehearsing) {
        /* Refusing now leaves the capture intact. */
        if (op->wait && is_capturing(run))
            driver_did(run->call, CU_CAPTURE_UNSUPPORTED, NOT_SUPPORTED, "wait for a result");
        return;
    }
    cu_result result = start_transfer(run, op);
    if (result == CU_SUCCESS && op->wait) result = driver.cuStreamSynchronize(run->stream);
    driver_did(run->call, result, MAPPING_ERROR,
               op->to_host ? "copy to the host" : "copy to the GPU");
}
