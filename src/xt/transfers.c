/* A GPU copies to and from pinned, managed and device memory by itself. Pageable memory passes
 * through the lane's pinned buffer, so that each lane's thread does a share of that copying. */
#include "routines/operations.h"
#include "xt/xt.h"

#include <string.h>

typedef struct {
    lane *lane;
    const matrix *home;
    char *in_slot;
    int64_t leading, size;
    bool to_home;
} transfer;

static char *at_home(const transfer *t, int64_t row, int64_t col) {
    return entry_address(t->home, t->home->address, row, col);
}

static void copy_work(call *call, const void *op) { copy_bytes(call, op); }

static void copy_runs(const transfer *t, char *outside, int64_t outside_pitch, int64_t index,
                      int64_t length, int64_t count, bool wait) {
    char *inside = t->in_slot + index * t->size;
    int64_t pitch = t->leading * t->size;
    copy_op op = t->to_home ? (copy_op){outside, inside, outside_pitch, pitch, .to_host = true}
                            : (copy_op){inside, outside, pitch, outside_pitch, .to_host = false};
    op.run_bytes = length * t->size;
    op.count = count;
    op.wait = wait;
    if (t->lane->call.status == SUCCESS) cuda_backend.run(&t->lane->call, copy_work, &op);
}

static void move_directly(const transfer *t) {
    const matrix *m = t->home;
    if (is_dense(m))
        copy_runs(t, at_home(t, 0, 0), m->col_stride * t->size, 0, m->rows, m->cols, true);
    for (int64_t col = 0; col < m->cols && !is_dense(m); col++) {
        row_span r = stored_rows(m, col);
        copy_runs(t, at_home(t, r.first, col), 0, col * t->leading + r.first, r.end - r.first, 1,
                  col == m->cols - 1);
    }
}

/* The buffer stands for the slot's elements from `first` to `end`. */
static void copy_with_buffer(const transfer *t, int64_t first, int64_t end) {
    for (int64_t col = first / t->leading; col * t->leading < end; col++) {
        row_span r = stored_rows(t->home, col);
        int64_t top = col * t->leading, row = larger(r.first, first - top);
        int64_t bytes = (smaller(r.end, end - top) - row) * t->size;
        if (bytes <= 0) continue;
        char *home = at_home(t, row, col),
             *staged = t->lane->staging + (top + row - first) * t->size;
        memcpy(t->to_home ? home : staged, t->to_home ? staged : home, (size_t)bytes);
    }
}

static void move_in_stages(const transfer *t) {
    int64_t total = t->leading * t->home->cols, stage = STAGING_BYTES / t->size;
    for (int64_t first = 0; first < total && t->lane->call.status == SUCCESS; first += stage) {
        int64_t end = smaller(total, first + stage);
        if (!t->to_home) copy_with_buffer(t, first, end);
        copy_runs(t, t->lane->staging, 0, first, end - first, 1, true);
        if (t->to_home && t->lane->call.status == SUCCESS) copy_with_buffer(t, first, end);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the GPU writes it */
void move_tile(lane *lane, const matrix *home, char *in_slot, int64_t leading, bool to_home) {
    transfer t = {lane, home, in_slot, leading, element_size(home->type), to_home};
    const char *first = at_home(&t, 0, 0), *last = at_home(&t, home->rows - 1, home->cols - 1);
    place where = cuda_backend.locate(&lane->call, first);
    bool is_pageable = where.host_can_reach && (!where.bytes || last >= where.start + where.bytes);
    is_pageable ? move_in_stages(&t) : move_directly(&t);
}
