/* A launch: the hardware's limits, the order of its blocks, and the watchdog. */
#include "internal.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static const double PCIE_BYTES_PER_S = 12e9, CYCLES_PER_BARRIER = 20;
/* Of an SM's, as an H100 takes them in a pedantic bfloat16 product. */
static const double CYCLES_PER_CONVERSION = 4;

_Thread_local double sim_launch_bound_s;

/* How long one SM takes over a block, at the datasheet's rate for whatever bounds it. */
static double block_seconds(const sim_device *device, const block_work *work) {
    const sim_arithmetic *done = &work->arithmetic;
    double cycles = (double)(done->fp32 + done->fp64 * device->fp64_ratio) / device->fp32_lanes +
                    (double)work->barriers * CYCLES_PER_BARRIER +
                    (double)work->conversions * CYCLES_PER_CONVERSION;
    cycles += (double)done->tensor_f64 / device->fp32_lanes;
    if (done->tensor) cycles += (double)done->tensor / device->tensor_lanes;
    double bytes = (double)larger(work->device_bytes, work->lines * LINE_BYTES);
    return fmax(cycles / (1e3 * device->clock_khz), bytes * device->sms / sim_bytes_per_s(device));
}

__attribute__((visibility("default"))) int sim_capability(void);
int sim_capability(void) {
    const sim_device *device = device_at(current->device);
    return 10 * device->major + device->minor;
}

void sim_needs_capability(int capability) {
    if (sim_capability() < capability || !device_at(current->device)->tensor_lanes)
        trap(CU_LAUNCH_FAILED, "needs the tensor cores of sm_%d", capability);
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static cu_result run_grid(const launch *launch) {
    const sim_device *device = device_at(current->device);
    /* Seeded by the launch's shape, not its history, so that a failing case reruns alone. */
    uint64_t random = sim.seed ^ (uint64_t)launch->blocks << 32;
    unsigned clusters = launch->blocks / launch->cluster;
    uint64_t index = next_random(&random), stride = next_random(&random) % clusters;
    while (common_divisor(stride, clusters) != 1) stride++;

    double total_s = 0, longest_s = 0, bus_s = 0;
    sim_seen.launches++;
    sim_seen.launches_on[current->device]++;
    begin_traffic(launch);
    for (unsigned i = 0; i < clusters; i++) {
        index = (index % clusters + stride) % clusters;
        TRY(run_cluster(launch, index, &random));
        double block_s = block_seconds(device, &work_done) / launch->cluster;
        total_s += block_s * launch->cluster;
        /* Here the first block draws every ticket, where on a GPU all would share them. */
        if (!work_done.drew_tickets) longest_s = fmax(longest_s, block_s);
        bus_s += (double)work_done.host_bytes / PCIE_BYTES_PER_S;
        if (launch->bound_s > 0 && fmax(total_s / device->sms, longest_s) > launch->bound_s)
            return refuse(CU_LAUNCH_TIMEOUT, "%s takes %.3g s or more, but was planned for %.3g",
                          launch->function->name, fmax(total_s / device->sms, longest_s),
                          launch->bound_s);
        double launch_s = fmax(fmax(total_s / device->sms, longest_s), bus_s);
        sim_seen.longest_launch_s = fmax(sim_seen.longest_launch_s, launch_s);
        if (device->watchdog && launch_s > sim.watchdog_s)
            return refuse(CU_LAUNCH_TIMEOUT, "%s ran past the watchdog's %g s",
                          launch->function->name, sim.watchdog_s);
    }
    return end_traffic(launch);
}

/* As on hardware, the launch itself succeeds, and later calls report what became of it. */
static void run_launch(const task *task) {
    current->sticky = run_grid((const launch *)task);
    if (current->sticky) forget_wgmma();
}

static cu_result read_attributes(const cu_launch *config, launch *l) {
    for (const cu_launch_attribute *a = config->attributes;
         a && a < config->attributes + config->attribute_count; a++) {
        if (device_at(current->device)->major < 9)
            return refuse(CU_INVALID_VALUE, "%s has launch attributes before sm_90",
                          l->function->name);
        if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) l->cluster = a->values[0];
        if (a->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) l->is_dependent = true;
    }
    sim_seen.dependent_launches += l->is_dependent;
    if (l->cluster - 1 < MOST_CLUSTER_BLOCKS && l->blocks % l->cluster == 0 &&
        l->cluster * l->threads <= MOST_FIBERS)
        return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE, "%s has %u blocks in clusters of %u", l->function->name,
                  l->blocks, l->cluster);
}

static cu_result check_launch(const cu_launch *config, cu_function function) {
    const char *name = function->name;
    const unsigned *grid = config->grid, *block = config->block;
    if (function->context_id && function->context_id != current->id)
        return refuse(CU_INVALID_HANDLE, "%s was loaded in another context", name);
    if (grid[0] == 0 || grid[0] > INT_MAX || grid[1] != 1 || grid[2] != 1)
        return refuse(CU_INVALID_VALUE, "%s has a grid of %u x %u x %u", name, grid[0], grid[1],
                      grid[2]);
    if (block[0] == 0 || block[0] > smaller(function->code->most_threads, MOST_THREADS) ||
        block[1] != 1 || block[2] != 1)
        return refuse(CU_INVALID_VALUE, "%s has blocks of %u x %u x %u threads", name, block[0],
                      block[1], block[2]);
    if (config->shared_bytes > function->shared_limit)
        return refuse(CU_INVALID_VALUE, "%s has %u bytes of shared memory, above its limit of %u",
                      name, config->shared_bytes, function->shared_limit);
    if (function->code->params_size + sizeof(slice) > MOST_PARAMS_BYTES)
        return refuse(CU_INVALID_VALUE, "%s has over 4 KiB of parameters", name);
    return CU_SUCCESS;
}

cu_result cuLaunchKernelEx(const cu_launch *config, cu_function function, void **arguments,
                           void **extra) {
    ENTER(NEEDS_CONTEXT);
    if (!function || extra || (!arguments && function->code->params_size > 0))
        return CU_INVALID_VALUE;
    TRY(check_launch(config, function));
    launch l = {.task = {.run = run_launch, .size = sizeof l},
                .function = function,
                .blocks = config->grid[0],
                .threads = config->block[0],
                .shared_bytes = config->shared_bytes,
                .cluster = 1,
                .bound_s = sim_launch_bound_s};
    TRY(read_attributes(config, &l));
    if (arguments) {
        memcpy(l.params, arguments[0], function->code->params_size);
        l.work = *(const slice *)arguments[1];
    }
    return submit(config->stream, &l.task);
}
