/* What a cublasHandle_t points to. */
#pragma once

#include "core/integer.h"
#include "core/os/os.h"

/* Modes keep the caller's own values, so that they read back unchanged. All start as zero. */
typedef struct {
    void *stream;
    void *workspace;
    int64_t workspace_bytes;
    bool scalars_on_device;
    int math_mode, atomics_mode, sm_count_target, environment_mode;
    struct {
        int strategy, special_values, mantissa_control, max_mantissa_bits, mantissa_bit_offset;
        int *mantissa_bit_count;
    } emulation;
} handle_modes;

typedef struct handle {
    const struct backend *backend;
    void *device; /* the back end's own state */
    os_lock lock; /* guards `modes` */
    handle_modes modes;
} handle;
