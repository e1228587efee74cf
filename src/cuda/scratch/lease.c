/* Where a call's scratch comes from, and what it does when there is too little. */
#include "cuda/scratch/stores.h"

typedef enum { WORKSPACE, BLOCK, ARENA, GRAPH_NODE, PLAIN_MEMORY, HOST_MEMORY, HOST_ARENA } source;

typedef struct {
    void *memory;
    source source;
    scratch_block *block;
} lease;

static bool is_on_host(lease held) {
    return held.source == HOST_MEMORY || held.source == HOST_ARENA;
}

/* Past the arenas' cap, a caller who gave no workspace gets an allocation node, as from cuBLAS. */
static cu_result lease_for_graph(const gpu_run *run, int64_t bytes, bool last_try, bool is_repeat,
                                 lease *lease) {
    /* By default that is a quarter of the GPU, which is what JAX leaves free. */
    enum { CAPS_FOR_REPEATS = 8 };
    bool has_workspace = run->call->modes.workspace && run->call->modes.workspace_bytes > 0;
    double caps = has_workspace && last_try ? INFINITY : is_repeat ? CAPS_FOR_REPEATS : 1;
    int64_t most_held = (int64_t)fmin(caps * (double)scratch_cap(run->device), 0x1p62);
    lease->source = ARENA;
    cu_result result = take_from_arena(run, bytes, most_held, &lease->memory);
    if (result == CU_SUCCESS || result == CU_CAPTURE_UNSUPPORTED) return result;
    if (has_workspace && !last_try) return CU_OUT_OF_MEMORY;
    /* A node takes its memory at the launch, which a full GPU would fail. */
    bool suits_a_node = run->device->has_pools && result != CU_OUT_OF_MEMORY;
    lease->source = GRAPH_NODE;
    result = suits_a_node ? allocate_in_stream(run, bytes, &lease->memory) : CU_OUT_OF_MEMORY;
    if (result != CU_OUT_OF_MEMORY || !last_try) return result;
    lease->source = HOST_ARENA;
    return take_from_host_arena(run, bytes, &lease->memory);
}

/* A pool grows in large steps. So the last tries are a plain allocation and then the host's memory,
 * each of which costs a wait. */
static cu_result lease_for_stream(const gpu_run *run, int64_t bytes, bool last_try, lease *lease) {
    if (run->device->has_pools) {
        lease->source = BLOCK;
        cu_result result = take_block(run, bytes, &lease->block, &lease->memory);
        if (result != CU_OUT_OF_MEMORY || !last_try) return result;
    }
    lease->source = PLAIN_MEMORY;
    cu_result result = driver.cuMemAlloc_v2(&lease->memory, (size_t)bytes);
    if (result != CU_OUT_OF_MEMORY || !last_try) return result;
    lease->source = HOST_MEMORY;
    return driver.cuMemAllocHost_v2(&lease->memory, (size_t)bytes);
}

static cu_result give_back(const gpu_run *run, lease lease) {
    if (lease.source == BLOCK) return return_block(run, lease.block);
    if (lease.source == GRAPH_NODE) return driver.cuMemFreeAsync(lease.memory, run->stream);
    if (lease.source != PLAIN_MEMORY && lease.source != HOST_MEMORY) return CU_SUCCESS;
    cu_result result = driver.cuStreamSynchronize(run->stream);
    (lease.source == HOST_MEMORY ? driver.cuMemFreeHost : driver.cuMemFree_v2)(lease.memory);
    return result;
}

/* The aligned part of the caller's workspace. */
static int64_t workspace_of(const call *call, void **start) {
    char *address = call->modes.workspace;
    int64_t skipped = (int64_t)(-(uintptr_t)address % SCRATCH_ALIGNMENT);
    *start = address ? address + skipped : NULL;
    return address ? round_down(larger(0, call->modes.workspace_bytes - skipped), SCRATCH_ALIGNMENT)
                   : 0;
}

/* Only matinv and gels have a least need, of a few columns, that grows with their size. */
static int64_t rehearse(gpu_run *run, call_work *work, const void *arguments, int64_t limit) {
    call *call = run->call;
    run->seconds.planned = 0;
    run->planner.gave_up_invariance = false;
    int64_t need = call_rehearse(call, work, arguments, limit);
    if (need > limit)
        call_fail(call, ALLOC_FAILED,
                  "this size needs more than %.0f MiB of scratch memory; free some GPU memory, or "
                  "raise BALLAST_SCRATCH_MB or the workspace",
                  (double)limit / (double)MIB);
    return need;
}

static void warn_of_shortage(const gpu_run *run, lease held, int64_t need, int64_t wanted) {
    if (run->planner.gave_up_invariance)
        call_warn(
            run->call,
            "k is too long for the scratch memory, so this product is not batch invariant; align "
            "its operands to 16 bytes, free some GPU memory or raise BALLAST_SCRATCH_MB");
    if (is_on_host(held))
        call_warn(run->call, "the GPU's memory is full, so scratch is kept on the host, which is "
                             "slow; free some GPU memory");
    else if (need < wanted)
        call_warn(run->call, "%s, so a slower plan uses %.0f MiB of scratch, not %.0f",
                  run->is_captured ? "GPU memory is short, or graphs hold all of BALLAST_SCRATCH_MB"
                                   : "GPU memory is short",
                  (double)need / (double)MIB, (double)wanted / (double)MIB);
}

void perform_with_scratch(gpu_run *run, call_work *work, const void *arguments) {
    call *call = run->call;
    lease held = {0};
    int64_t workspace = workspace_of(call, &held.memory);
    int64_t least = larger(workspace, LEAST_SCRATCH);
    int64_t limit = larger(run->device->scratch_bytes, least);
    int64_t wanted = rehearse(run, work, arguments, limit);
    bool keeps_its_limit = run->is_captured && workspace > 0 && wanted > least;
    uint64_t identity = scrambled(run->rehearsed_steps + (uint64_t)wanted) + (uint64_t)least;
    int64_t earlier = keeps_its_limit ? earlier_limit(identity) : 0, need = wanted;
    if (earlier && earlier < limit) {
        limit = earlier;
        need = rehearse(run, work, arguments, limit);
    }
    while (need > workspace && call->status == SUCCESS) {
        lease found = {0};
        cu_result result = run->is_captured
                               ? lease_for_graph(run, need, need <= least, earlier, &found)
                               : lease_for_stream(run, need, need <= least, &found);
        if (result == CU_SUCCESS) {
            held = found;
            break;
        }
        if (result != CU_OUT_OF_MEMORY || need <= least) {
            driver_allocated(call, result, need, "get scratch memory");
            break;
        }
        limit = larger(least, need / 4);
        need = rehearse(run, work, arguments, limit);
    }
    if (call->status != SUCCESS) return;
    if (keeps_its_limit) remember_limit(run, identity, limit);
    warn_of_shortage(run, held, need, wanted);
    run->budget.across_pcie |= is_on_host(held);
    run->planner.counters = need > 0 && run->planner.counts_arrivals
                                ? counters_for(run, held.memory)
                                : (kept_counters){NO_COUNTER_SET, NULL};
    call_perform(call, work, arguments, held.memory);
    if (call->status != SUCCESS) retire_counters(run->planner.counters);
    driver_did(call, give_back(run, held), EXECUTION_FAILED, "release scratch memory");
}
