#include "cuda/plan/counters.h"

#include "cuda/plan/operations.h"

arrivals plan_arrivals(planner *planner, int64_t blocks) {
    /* A rehearsal cannot know whether the call will get a set, so the room is always taken. */
    matrix room = scratch_matrix(planner->scratch, F32, COUNTERS_IN_SET, 1, 1);
    kept_counters kept = planner->counters;
    planner->counts_arrivals = true;
    if (kept.set != NO_COUNTER_SET || kept.spare)
        return (arrivals){kept.spare, kept.set, (uint32_t)blocks};
    plan_map(planner, &(map_op){.kind = MAP_FILL, .z = room, .batch = 1, .compute = F32});
    return (arrivals){room.address, NO_COUNTER_SET, (uint32_t)blocks};
}
