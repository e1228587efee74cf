/* Which of the kernels' sets of counters a call may use. Calls that have the same scratch cannot
 * run together, eagerly or in graphs, so a set belongs to an address, for good. */
#include "arrivals.h"
#include "cuda/scratch/stores.h"

enum { UNCLAIMED, RETIRED, MOST_PROBES = 16 };

static _Atomic uintptr_t owners[COUNTER_SETS];

int counter_set_for(const void *scratch, bool is_captured) {
    /* Graphs keep apart from eager calls, which can be cancelled halfway. */
    uintptr_t key = (uintptr_t)scratch | is_captured;
    uint64_t start = scrambled(key);
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        int set = (int)((start + (uint64_t)probe) % COUNTER_SETS);
        uintptr_t owner = owners[set];
        if (owner == UNCLAIMED && atomic_compare_exchange_strong(&owners[set], &owner, key))
            return set;
        if (owner == key) return set;
    }
    return NO_COUNTER_SET;
}

void retire_counter_set(int set) {
    if (set != NO_COUNTER_SET) owners[set] = RETIRED;
}
