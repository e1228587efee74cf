/* What Ballast keeps for one CUDA context. All the handles of a context share it. */
#pragma once

#include "cuda/failure.h"
#include "cuda/plan/plan.h"

#include <stdatomic.h>

typedef struct {
    const kernel *kernel;
    element_type type;
    cu_function function;
    bool has_large_shared, awaits_prior_grids;
} loaded_kernel;

/* Several times the number of kernels, so the table never fills. */
enum { KERNEL_SLOTS = 2048 };

typedef struct device {
    cu_context context;
    unsigned long long context_id; /* an address may be reused, but this never is */
    cu_device ordinal;
    gpu gpu;
    price_list prices;
    int64_t scratch_bytes; /* the most for one call */
    int64_t most_pitch;
    bool has_pools;
    _Atomic double unflushed_seconds;

    os_lock kernels_lock;
    loaded_kernel kernels[KERNEL_SLOTS];

    /* The scratch lock guards these two. */
    cu_pool pool;
    struct scratch_block *blocks;

    int handles;
    struct device *next;
} device;

/* That of the current context; with none, the primary context is made current, as the runtime
 * would. NULL with the call failed. */
device *device_open(call *call);
void device_close(device *device);

/* The handle's own; but cuBLASLt works in whichever context of that GPU is current. NULL with the
 * call failed. */
device *device_for(call *call);

/* Waits for all the work in the context, and breaks no capture. */
void device_drain(call *call);

/* In every context. True if eager calls still hold some. */
bool free_idle_scratch(void);

/* Makes the device's context current, if it still exists. After true, pass `*outer` to leave. */
bool device_enter(call *call, const device *device, cu_context *outer);
void device_leave(const device *device, cu_context outer);

/* The step's kernel, loaded on first use. It has no function if the call failed. */
loaded_kernel device_kernel(call *call, device *device, const step *step);

/* Around driver calls that are harmless to a capture on any thread, but that its global mode would
 * refuse, and so break it. */
static inline int relax_capture(void) {
    int mode = CU_CAPTURE_MODE_RELAXED;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}
static inline void restore_capture(int mode) { driver.cuThreadExchangeStreamCaptureMode(&mode); }
