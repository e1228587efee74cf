/* Kernels that each lean on one behaviour of the simulator, rightly or with one rule broken. */
#pragma once

#include "params.h"

typedef struct {
    const float *in;
    float *out;
    int64_t count;
    bool broken;
} probe_params;

enum { PROBE_THREADS = 64 };

#define PROBE_KERNELS(KERNEL)                                          \
    KERNEL(probes, probe_copy, probe_params, PROBE_THREADS, 1)         \
    KERNEL(probes, probe_barrier, probe_params, PROBE_THREADS, 1)      \
    KERNEL(probes, probe_warp_barrier, probe_params, PROBE_THREADS, 1) \
    KERNEL(probes, probe_late_copy, probe_params, PROBE_THREADS, 1)    \
    KERNEL(probes, probe_shared, probe_params, PROBE_THREADS, 1)       \
    KERNEL(probes, probe_shuffle, probe_params, PROBE_THREADS, 1)      \
    KERNEL(probes, probe_hang, probe_params, PROBE_THREADS, 1)         \
    KERNEL(probes, probe_two_barriers, probe_params, PROBE_THREADS, 1) \
    KERNEL(probes, probe_order, probe_params, PROBE_THREADS, 1)        \
    KERNEL(probes, probe_fp32, probe_params, PROBE_THREADS, 1)         \
    KERNEL(probes, probe_fp64, probe_params, PROBE_THREADS, 1)
