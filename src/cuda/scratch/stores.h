/* The device memory that Ballast holds for scratch. Graphs may hold up to the scratch cap, or
 * more for calls that they repeat, and eager calls the rest of twice the cap. One lock guards all
 * of it. */
#pragma once

#include "arrivals.h"
#include "core/settings.h"
#include "cuda/run.h"

extern os_lock scratch_lock;

/* The driver maps device memory in pages of this size. */
#define SCRATCH_PAGE (2 * MIB)

/* Scratch goes back to the driver when no call has needed it for this long. */
#define SCRATCH_IDLE_S 2.0

static inline int64_t scratch_cap(const device *d) {
    return round_up(d->scratch_bytes, SCRATCH_PAGE);
}

/* blocks.c: for eager calls. A block is the stream's alone from take to return. */

typedef struct scratch_block scratch_block;

cu_result take_block(const gpu_run *run, int64_t bytes, scratch_block **block, void **memory);
cu_result return_block(const gpu_run *run, scratch_block *block);

/* Under capture, the graph gets an allocation node. */
cu_result allocate_in_stream(const gpu_run *run, int64_t bytes, void **memory);

/* Frees the blocks that no work uses, and that no call has needed for `idle_s`. Needs the lock. */
void free_idle_blocks(device *device, double idle_s);
/* False if some memory cannot be freed yet. Needs the lock. */
bool free_blocks_of_dead_context(device *device);

/* graph_ties.c */

typedef struct {
    atomic_int graphs;
    unsigned long long capture_id; /* of the latest */
} graph_ties;

/* Counts the capture's graph until it, its copies and its launches are all gone. Needs the lock. */
cu_result tie_to_graph(graph_ties *ties, open_capture capture);

/* arenas.c: for captured calls. The memory lasts as long as the graph, or any copy of it. */

/* CU_NOT_PERMITTED if the device's arenas would then hold more than `most_held`. */
cu_result take_from_arena(const gpu_run *run, int64_t bytes, int64_t most_held, void **memory);
/* Up to LEAST_SCRATCH, for a GPU that has no room at all. */
cu_result take_from_host_arena(const gpu_run *run, int64_t bytes, void **memory);

/* These two need the lock. */
int64_t bytes_in_arenas(cu_device ordinal);
void free_unused_arenas(const device *device);

/* precedents.c: the scratch limit that a captured call was planned for. */

/* 0 if no graph holds such a call. */
int64_t earlier_limit(uint64_t call);
void remember_limit(const gpu_run *run, uint64_t call, int64_t limit);

/* counter_sets.c */

/* Those of the calls whose scratch starts there. An eager call may get none. */
kept_counters counters_for(const gpu_run *run, const void *scratch);
/* After a call that stopped halfway, and may have left its counters above zero. */
void retire_counters(kept_counters counters);

/* janitor.c */

/* Has a thread free scratch as it falls idle. Makes no driver call, and waits for nothing. */
void wake_janitor(void);
