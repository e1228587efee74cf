/* Lets the last block of a group finish the group's sum, in the launch that began it. No block
 * waits for another, and the order of the sum does not depend on which one is last.
 *
 * Its counters must start at zero, which a caller's workspace does not. So each module has sets of
 * its own, which every launch leaves at zero, and calls that may run together get different sets.
 */
#pragma once

#include "params.h"

enum { COUNTER_SETS = 256, COUNTERS_IN_SET = 256, NO_COUNTER_SET = -1 };

typedef struct {
    uint32_t *outside; /* zeroed counters, for a call that got no set */
    int32_t set;
    uint32_t blocks; /* of a group; 0 if nothing is counted */
} arrivals;
