/* What a cublasHandle_t points to. */
#pragma once

#include "core/integer.h"
#include "core/os/os.h"

typedef enum {
    POINTER_MODE,
    MATH_MODE,
    ATOMICS_MODE,
    SM_COUNT_TARGET,
    ENVIRONMENT_MODE,
    EMULATION_STRATEGY,
    EMULATION_SPECIAL_VALUES,
    MANTISSA_CONTROL,
    MAX_MANTISSA_BITS,
    MANTISSA_BIT_OFFSET,
    MODE_COUNT
} handle_mode;

enum { ALL_SPECIAL_VALUES = 0xFFFF };

/* Modes keep the caller's own values, so that they read back unchanged. */
typedef struct {
    void *stream;
    void *workspace;
    int64_t workspace_bytes;
    int *mantissa_bit_count;
    int implied_math; /* bits of the math mode that a call's compute type adds */
    int (*progress)(double share_done, void *data);
    void *progress_data;
    bool follows_context; /* a cuBLASLt call, whose handle stands only for a GPU */
    int value[MODE_COUNT];
} handle_modes;

typedef struct handle {
    const struct backend *backend;
    void *device; /* the back end's own state */
    handle_modes modes;
} handle;

/* It guards the handle's modes. */
os_lock *lock_of(const handle *handle);

static inline bool scalars_on_device(const handle_modes *modes) {
    return modes->value[POINTER_MODE] != 0;
}
