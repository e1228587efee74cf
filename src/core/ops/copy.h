/* Moving bytes between the host and the back end's memory. Never declined. */
#pragma once

#include "core/integer.h"

/* `count` runs of `run_bytes` bytes. Pitches, the distances between runs, are at least a run. */
typedef struct {
    void *to;
    const void *from;
    int64_t to_pitch, from_pitch;
    int64_t run_bytes, count;
    bool to_host;
    bool wait; /* return only when the bytes have arrived */
} copy_op;
