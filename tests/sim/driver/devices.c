/* Start-up, and the devices that the environment asks for. */
#include "internal.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool initialised;
static const sim_device *devices[2];
static int device_count;

const sim_device *device_at(cu_device ordinal) {
    return ordinal >= 0 && ordinal < device_count ? devices[ordinal] : NULL;
}

static cu_result choose_devices(const char *name) {
    if (strcmp(name, "none") == 0) return CU_NO_DEVICE;
    if (strcmp(name, "two") == 0) {
        /* Unlike each other, so that a plan for the wrong one shows. */
        devices[device_count++] = &sim_devices[SIM_TURING];
        devices[device_count++] = &sim_devices[SIM_MAXWELL];
    }
    for (int kind = 0; kind < SIM_DEVICE_KINDS; kind++)
        if (strcmp(name, sim_devices[kind].name) == 0) devices[device_count++] = &sim_devices[kind];
    if (device_count > 0) return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE,
                  "BALLAST_SIM_DEVICE is \"%s\", which is not in sim_devices.h, nor two or none",
                  name);
}

cu_result cuInit(unsigned flags) {
    ENTER(NEEDS_NOTHING);
    if (flags) return CU_INVALID_VALUE;
    if (initialised) return CU_SUCCESS;
    const char *name = getenv("BALLAST_SIM_DEVICE"), *seed = getenv("BALLAST_SIM_SEED");
    TRY(choose_devices(name ? name : "turing"));
    if (seed) sim.seed = strtoull(seed, NULL, 0);
    initialised = true;
    return CU_SUCCESS;
}

cu_result cuDriverGetVersion(int *version) {
    ENTER(NEEDS_NOTHING);
    *version = sim.driver_version;
    return CU_SUCCESS;
}

cu_result cuDeviceGetCount(int *count) {
    ENTER(NEEDS_INIT);
    *count = device_count;
    return CU_SUCCESS;
}

cu_result cuDeviceGet(cu_device *device, int ordinal) {
    ENTER(NEEDS_INIT);
    if (!device_at(ordinal)) return CU_INVALID_DEVICE;
    *device = ordinal;
    return CU_SUCCESS;
}

cu_result cuDeviceGetName(char *name, int size, cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    snprintf(name, size, "simulated %s", device_at(device)->name);
    return CU_SUCCESS;
}

cu_result cuDeviceTotalMem_v2(size_t *bytes, cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    *bytes = (size_t)device_at(device)->memory_gib << 30;
    return CU_SUCCESS;
}

static int attribute_of(const sim_device *device, int attribute) {
    switch (attribute) {
    case CU_DEVICE_MAX_PITCH: return INT_MAX;
    case CU_DEVICE_CLOCK_KHZ: return device->clock_khz;
    case CU_DEVICE_SM_COUNT: return device->sms;
    case CU_DEVICE_HAS_WATCHDOG: return device->watchdog;
    case CU_DEVICE_MEMORY_CLOCK_KHZ: return device->memory_clock_khz;
    case CU_DEVICE_MEMORY_BUS_BITS: return device->memory_bus_bits;
    case CU_DEVICE_L2_BYTES: return device->l2_kib << 10;
    case CU_DEVICE_MAJOR: return device->major;
    case CU_DEVICE_MINOR: return device->minor;
    case CU_DEVICE_SHARED_PER_SM: return device->shared_per_sm;
    case CU_DEVICE_FP64_RATIO: return device->fp64_ratio;
    case CU_DEVICE_SHARED_PER_BLOCK: return device->shared_per_block;
    case CU_DEVICE_READS_PAGEABLE: return false;
    case CU_DEVICE_HAS_POOLS: return !sim.without_pools;
    default: return -1;
    }
}

cu_result cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    *value = attribute_of(device_at(device), attribute);
    if (*value < 0) return refuse(CU_INVALID_VALUE, "attribute %d is not simulated", attribute);
    return CU_SUCCESS;
}
