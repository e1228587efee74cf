/* Which counters a call may use, of those that are kept at zero. Calls that have the same scratch
 * cannot run together, eagerly or in graphs, so counters belong to an address.
 *
 * The kernels' own sets are given out for good. After those, an eager call zeroes counters in its
 * scratch. A captured call gets a spare set, since one more launch would keep its graph from
 * updating an earlier one. */
#include "cuda/plan/counters.h"
#include "cuda/scratch/stores.h"

#include <stdlib.h>

enum { UNCLAIMED, RETIRED, MOST_PROBES = 16 };

static _Atomic uintptr_t owners[COUNTER_SETS];

/* Never freed: its memory goes with the context, and it serves again when its graphs are gone. */
typedef struct spare_set {
    uint32_t *counters;
    unsigned long long context_id;
    const void *scratch; /* NULL if its counters may not be zero */
    graph_ties ties;
    struct spare_set *next;
} spare_set;

static spare_set *spares;

static int set_for(const void *scratch, bool is_captured) {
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

static spare_set *add_spare(const device *d) {
    spare_set *spare = malloc(sizeof *spare);
    if (!spare) return NULL;
    *spare = (spare_set){.context_id = d->context_id, .next = spares};
    if (driver.cuMemAlloc_v2((void **)&spare->counters, ARRIVALS_BYTES) == CU_SUCCESS)
        return spares = spare;
    free(spare);
    return NULL;
}

static spare_set *spare_for(const device *d, const void *scratch) {
    spare_set *unused = NULL;
    for (spare_set *spare = spares; spare; spare = spare->next) {
        if (spare->context_id != d->context_id) continue;
        if (spare->scratch == scratch) return spare;
        if (spare->ties.graphs == 0) unused = spare;
    }
    return unused ? unused : add_spare(d);
}

/* On a stream of its own, which adds no node to the graph, and waits for none of the program's
 * work. */
static cu_result zero_at_once(uint32_t *counters) {
    static const uint32_t zeros[COUNTERS_IN_SET];
    cu_stream aside;
    cu_result result = driver.cuStreamCreate(&aside, CU_STREAM_NON_BLOCKING);
    if (result != CU_SUCCESS) return result;
    result = driver.cuMemcpyAsync(counters, zeros, sizeof zeros, aside);
    if (result == CU_SUCCESS) result = driver.cuStreamSynchronize(aside);
    driver.cuStreamDestroy_v2(aside);
    return result;
}

static uint32_t *claim_spare(const device *d, const void *scratch, open_capture capture) {
    spare_set *spare = spare_for(d, scratch);
    if (!spare || (!spare->scratch && zero_at_once(spare->counters) != CU_SUCCESS)) return NULL;
    spare->scratch = scratch;
    return tie_to_graph(&spare->ties, capture) == CU_SUCCESS ? spare->counters : NULL;
}

kept_counters counters_for(const gpu_run *run, const void *scratch) {
    kept_counters found = {set_for(scratch, run->is_captured), NULL};
    open_capture capture;
    if (found.set != NO_COUNTER_SET || !run->is_captured ||
        find_capture(run, &capture) != CU_SUCCESS)
        return found;
    os_acquire(&scratch_lock);
    found.spare = claim_spare(run->device, scratch, capture);
    os_release(&scratch_lock);
    return found;
}

void retire_counters(kept_counters counters) {
    if (counters.set != NO_COUNTER_SET) owners[counters.set] = RETIRED;
    if (!counters.spare) return;
    os_acquire(&scratch_lock);
    for (spare_set *spare = spares; spare; spare = spare->next)
        if (spare->counters == counters.spare) spare->scratch = NULL;
    os_release(&scratch_lock);
}
