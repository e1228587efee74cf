/* The GPUs that the simulator can present, from their datasheets. Needs no library. */
#pragma once

#include "cuda/plan/gpu.h"

typedef struct {
    const char *name;
    int major, minor, sms;
    int fp32_lanes, fp64_ratio; /* multiply-adds per SM and cycle; how much slower FP64 is */
    int tensor_lanes;           /* the same for 16-bit tensor cores; 0 where there are none */
    int clock_khz, memory_clock_khz, memory_bus_bits, memory_gib;
    int shared_per_block, shared_per_sm;
    bool watchdog;
} sim_device;

enum { SIM_MAXWELL, SIM_TURING, SIM_A100, SIM_H100, SIM_DEVICE_KINDS };

static const sim_device sim_devices[SIM_DEVICE_KINDS] = {
    /* GeForce GTX 750 Ti */
    {"maxwell", 5, 0, 5, 128, 32, 0, 1085000, 2700000, 128, 2, 48 << 10, 64 << 10, true},
    /* Quadro T1000 for laptops */
    {"turing", 7, 5, 14, 64, 32, 128, 1455000, 4001000, 128, 4, 64 << 10, 64 << 10, true},
    /* A100 SXM, whose shared memory holds fewer stages */
    {"a100", 8, 0, 108, 64, 2, 1024, 1410000, 1215000, 5120, 40, 163 << 10, 164 << 10, false},
    /* H100 SXM */
    {"h100", 9, 0, 132, 128, 2, 2048, 1980000, 2619000, 5120, 80, 227 << 10, 228 << 10, false},
};

static inline double sim_bytes_per_s(const sim_device *device) {
    return 2e3 * device->memory_clock_khz * device->memory_bus_bits / 8;
}

/* The device as the planner sees it. */
static inline gpu sim_gpu(const sim_device *device) {
    return (gpu){.capability = 10 * device->major + device->minor,
                 .sms = device->sms,
                 .clock_hz = 1e3 * device->clock_khz,
                 .memory_bytes_per_s = sim_bytes_per_s(device),
                 .fp64_ratio = device->fp64_ratio,
                 .shared_per_block = device->shared_per_block,
                 .shared_per_sm = device->shared_per_sm,
                 .watchdog = device->watchdog};
}
