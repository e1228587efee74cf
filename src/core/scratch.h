/* The stack of temporary memory that one call draws on. While the call is rehearsed, the stack only
 * measures: its addresses are aligned like real ones, but lead nowhere. */
#pragma once

#include "core/view.h"

enum {
    SCRATCH_ALIGNMENT = 256,
    /* Every operation has a plan within this: 4 MiB, less what aligning a workspace can cost. */
    LEAST_SCRATCH = (4 << 20) - SCRATCH_ALIGNMENT
};

/* To give memory back, restore `used` to an earlier value. */
typedef struct {
    char *base;
    int64_t limit, used, peak;
} scratch;

static inline scratch measuring_scratch(int64_t limit) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced, but must not be NULL */
    return (scratch){.base = (char *)(uintptr_t)SCRATCH_ALIGNMENT,
                     .limit = round_down(limit, SCRATCH_ALIGNMENT)};
}

static inline int64_t scratch_left(const scratch *s) { return s->limit - s->used; }

/* Callers size their requests by scratch_left(); each is rounded up to the alignment. */
static inline void *scratch_take(scratch *s, int64_t bytes) {
    char *address = s->base + s->used;
    s->used += round_up(bytes, SCRATCH_ALIGNMENT);
    s->peak = larger(s->peak, s->used);
    return address;
}

static inline matrix scratch_matrix(scratch *s, element_type type, int64_t rows, int64_t cols,
                                    int64_t batch) {
    void *address = scratch_take(s, rows * cols * batch * element_size(type));
    matrix m = column_major(type, address, rows, cols, rows);
    m.batch_stride = rows * cols;
    return m;
}
