/* Hands slices and copies to the driver. */
#include "core/watch/inspection.h"
#include "cuda/run.h"

#include <math.h>

/* Windows gathers launches into batches, and its watchdog times the batch. */
static cu_result flush_if_long(const gpu_run *run, double seconds) {
    enum { FLUSHES_PER_BUDGET = 16 };
    seconds += run->device->unflushed_seconds;
    bool due = seconds * FLUSHES_PER_BUDGET >= run->budget.seconds;
    run->device->unflushed_seconds = due ? 0 : seconds;
    cu_result result = due ? driver.cuStreamQuery(run->stream) : CU_SUCCESS;
    return result == CU_NOT_READY ? CU_SUCCESS : result;
}

/* Launches only queue work, so each report follows a wait. Short ones are gathered first. */
static cu_result report_progress(gpu_run *run, double seconds) {
    call *call = run->call;
    run->seconds.launched += seconds;
    if (2 * (run->seconds.launched - run->seconds.reported) < run->budget.seconds)
        return CU_SUCCESS;
    run->seconds.reported = run->seconds.launched;
    cu_result result = driver.cuStreamSynchronize(run->stream);
    double share = fmin(1, run->seconds.launched / run->seconds.planned);
    if (result == CU_SUCCESS && call->modes.progress(share, call->modes.progress_data))
        call_fail(call, EXECUTION_FAILED,
                  "the progress callback cancelled the call, so its output is incomplete");
    return result;
}

static cu_result fill_in(const tma_operand *b) {
    const matrix *m = &b->runs;
    uint64_t size = (uint64_t)element_size(m->type), pitch = (uint64_t)m->col_stride * size;
    int type = size == 1           ? CU_TENSOR_MAP_DATA_TYPE_UINT8
               : size == 2         ? CU_TENSOR_MAP_DATA_TYPE_UINT16
               : b->rounds_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
                                   : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    const uint64_t sides[] = {(uint64_t)m->rows, (uint64_t)m->cols, (uint64_t)b->batch};
    const uint64_t strides[] = {pitch, b->batch > 1 ? (uint64_t)m->batch_stride * size : pitch};
    const unsigned box[] = {(unsigned)b->box_length, (unsigned)b->box_runs,
                            1 + (unsigned)b->more_entries};
    const unsigned steps[] = {1, 1, 1};
    int swizzle = CU_TENSOR_MAP_SWIZZLE_32B + __builtin_ctzll(box[0] * size / 32);
    return driver.cuTensorMapEncodeTiled(b->map, type, COUNT_OF(sides),
                                         entry_address(m, m->address, 0, 0), sides, strides, box,
                                         steps, 0, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_256B, 0);
}

static unsigned attributes_for(const step *step, bool early, cu_launch_attribute *list) {
    unsigned count = 0;
    if (step->cluster > 1)
        list[count++] = (cu_launch_attribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                              .values = {(unsigned)step->cluster, 1, 1}};
    if (early)
        list[count++] = (cu_launch_attribute){CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                              .values = {1}};
    return count;
}

bool launch_step(void *consumer, const step *step) {
    gpu_run *run = consumer;
    const gpu *gpu = run->planner.gpu;
    loaded_kernel loaded = device_kernel(run->call, run->device, step);
    cu_function function = loaded.function;
    if (run->reports_progress && run->call->rehearsing)
        run->seconds.planned += launch_seconds(gpu, step, step->items, run->budget.across_pcie);
    if (run->is_captured && run->call->rehearsing)
        run->rehearsed_steps = scrambled(scrambled(run->rehearsed_steps + (uintptr_t)function) +
                                         (uint64_t)step->items);
    if (!function || run->call->rehearsing) return function != NULL;

    int64_t per_slice = items_per_slice(gpu, step, run->budget);
    cu_launch_attribute attributes[2];
    cu_launch launch = {.grid = {1, 1, 1},
                        .block = {(unsigned)threads_of(step), 1, 1},
                        .shared_bytes = (unsigned)step->shared_bytes,
                        .stream = run->stream,
                        .attributes = attributes};
    for (int i = 0; i < step->map_count; i++)
        driver_did(run->call, fill_in(&step->maps[i]), EXECUTION_FAILED,
                   "describe a matrix to the GPU");
    if (run->call->seen)
        note_launches(run->call, step->kernel->name,
                      step->label ? step->label : element_name(step->type),
                      divide_up(step->items, per_slice));
    for (int64_t first = 0; first < step->items && run->call->status == SUCCESS;
         first += per_slice) {
        slice work = slice_at(step, first, per_slice);
        launch.grid[0] = (unsigned)blocks_for(step, work);
        launch.attribute_count = attributes_for(
            step, loaded.awaits_prior_grids && may_launch_dependent(run, step, launch.grid[0]),
            attributes);
        void *parameters[] = {(void *)step->params, &work};
        cu_result result = driver.cuLaunchKernelEx(&launch, function, parameters, NULL);
        if (loaded.awaits_prior_grids) note_launch_that_admits_next(run);
        run->call->has_started_work |= result == CU_SUCCESS;
        double seconds = run->flushes || run->reports_progress
                             ? launch_seconds(gpu, step, work.end - first, run->budget.across_pcie)
                             : 0;
        if (result == CU_SUCCESS && run->flushes) result = flush_if_long(run, seconds);
        if (result == CU_SUCCESS && run->reports_progress) result = report_progress(run, seconds);
        driver_did(run->call, result, EXECUTION_FAILED, "run a kernel");
    }
    return run->call->status == SUCCESS;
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
        if (op->wait && run->is_captured)
            driver_did(run->call, CU_CAPTURE_UNSUPPORTED, NOT_SUPPORTED, "wait for a result");
        return;
    }
    cu_result result = start_transfer(run, op);
    if (result == CU_SUCCESS && op->wait) result = driver.cuStreamSynchronize(run->stream);
    driver_did(run->call, result, MAPPING_ERROR,
               op->to_host ? "copy to the host" : "copy to the GPU");
}
