#include "cuda/plan/counters.h"

#include "cuda/plan/operations.h"

arrivals plan_arrivals(planner *planner, int64_t blocks) {
    /* A rehearsal cannot know whether the call will get a set, so the room is always taken. */
    matrix spare = scratch_matrix(planner->scratch, F32, COUNTERS_IN_SET, 1, 1);
    planner->counts_arrivals = true;
    if (planner->counter_set != NO_COUNTER_SET)
        return (arrivals){NULL, planner->counter_set, (uint32_t)blocks};
    plan_map(planner, &(map_op){.kind = MAP_FILL, .z = spare, .batch = 1, .compute = F32});
    return (arrivals){spare.address, 0, (uint32_t)blocks};
}
