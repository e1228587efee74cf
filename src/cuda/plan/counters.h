#pragma once

#include "arrivals.h"
#include "cuda/plan/plan.h"

/* Counters for up to COUNTERS_IN_SET groups, of so many blocks each. */
arrivals plan_arrivals(planner *planner, int64_t blocks);

/* The scratch that that takes. */
enum { ARRIVALS_BYTES = COUNTERS_IN_SET * sizeof(uint32_t) };
