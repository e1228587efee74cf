/* The one mechanism that bounds launches: it cuts a step into slices that fit the budget. */
#pragma once

#include "cuda/plan/plan.h"

#define MOST_BLOCKS ((int64_t)INT32_MAX)

typedef struct {
    double seconds;
    bool across_pcie; /* some operand is not in the GPU's own memory */
} launch_budget;

/* A pessimistic time for one launch of `items` of the step's items. */
double launch_seconds(const gpu *gpu, const step *step, int64_t items, bool across_pcie);

/* Items in each slice but the last. Where no slice can meet the budget, the shortest is taken. */
int64_t items_per_slice(const gpu *gpu, const step *step, launch_budget budget);

/* The slice that starts at item `first`; empty past the end. */
static inline slice slice_at(const step *step, int64_t first, int64_t items_per_slice) {
    return (slice){first, smaller(first + items_per_slice, step->items)};
}

int64_t blocks_for(const step *step, slice work);
