/* Which operands TMA takes as they are, and repacking the others. */
#pragma once

#include "cuda/plan/plan.h"

static inline bool is_batch(const matrix *m, int64_t batch) {
    return batch > 1 && (m->indirect || m->batch_stride != 0);
}

bool fits_tma(const matrix *runs, int64_t batch);

/* `lines` is A, or B transposed. */
bool needs_repacking(const matrix *lines, int64_t batch);
/* The scratch that repacked() takes. */
double repacked_bytes(const matrix *lines, int64_t batch);
matrix repacked(planner *planner, matrix lines, int64_t batch);
