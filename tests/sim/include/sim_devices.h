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
    int l2_kib;
    bool watchdog;
} sim_device;

enum {
    SIM_MAXWELL,
    SIM_TURING,
    SIM_V100,
    SIM_T4,
    SIM_A100,
    SIM_RTX3060,
    SIM_RTX4090,
    SIM_H100,
    SIM_B200,
    SIM_RTX5090,
    SIM_DEVICE_KINDS
};

static const sim_device sim_devices[SIM_DEVICE_KINDS] = {
    /* GeForce GTX 750 Ti */
    {"maxwell", 5, 0, 5, 128, 32, 0, 1085000, 2700000, 128, 2, 48 << 10, 64 << 10, 2048, true},
    /* Quadro T1000 for laptops, which has no tensor cores */
    {"turing", 7, 5, 14, 64, 32, 0, 1455000, 4001000, 128, 4, 64 << 10, 64 << 10, 1024, true},
    {"v100", 7, 0, 80, 64, 2, 512, 1530000, 877000, 4096, 16, 96 << 10, 96 << 10, 6144, false},
    {"t4", 7, 5, 40, 64, 32, 512, 1590000, 5001000, 256, 15, 64 << 10, 64 << 10, 4096, false},
    {"a100", 8, 0, 108, 64, 2, 1024, 1410000, 1215000, 5120, 40, 163 << 10, 164 << 10, 40960,
     false},
    {"rtx3060", 8, 6, 28, 128, 64, 256, 1777000, 7501000, 192, 12, 99 << 10, 100 << 10, 2304, true},
    {"rtx4090", 8, 9, 128, 128, 64, 256, 2520000, 10501000, 384, 24, 99 << 10, 100 << 10, 73728,
     true},
    {"h100", 9, 0, 132, 128, 2, 2048, 1980000, 2619000, 5120, 80, 227 << 10, 228 << 10, 51200,
     false},
    /* at the rate of mma.sync */
    {"b200", 10, 0, 148, 128, 2, 750, 1965000, 3996000, 7680, 179, 227 << 10, 228 << 10, 129536,
     false},
    {"rtx5090", 12, 0, 170, 128, 64, 256, 2407000, 14001000, 512, 32, 99 << 10, 100 << 10, 98304,
     true},
};

static inline double sim_bytes_per_s(const sim_device *device) {
    return 2e3 * device->memory_clock_khz * device->memory_bus_bits / 8;
}

/* What the driver tells the planner. */
static inline gpu sim_gpu(const sim_device *device) {
    return (gpu){.capability = 10 * device->major + device->minor,
                 .sms = device->sms,
                 .clock_hz = 1e3 * device->clock_khz,
                 .memory_bytes_per_s = sim_bytes_per_s(device),
                 .fp64_ratio = device->fp64_ratio,
                 .shared_per_block = device->shared_per_block,
                 .shared_per_sm = device->shared_per_sm,
                 .l2_bytes = device->l2_kib * KIB,
                 .watchdog = device->watchdog,
                 .memory_bytes = device->memory_gib * KIB * MIB};
}
