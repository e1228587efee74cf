/* Runs one cluster of blocks, a fiber per thread. A thread runs until it must wait, and a warp as
 * far as it can before another starts, in a seeded order: so any reliance on timing gives a wrong
 * answer. */
#include "internal.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Boost.Context's primitives, which have C linkage but only a C++ header. */
typedef struct {
    void *context, *data;
} transfer;
transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*start)(transfer));

/* Stacks are a cache line off a power of two apart, or their tops would share one cache set. */
enum { STACK_BYTES = (256 << 10) + 5 * 64, HOST = MOST_FIBERS, NAMED_BARRIERS = 16 };

typedef struct {
    unsigned live, waiting, turn;
    /* Two sets, since a lane may make its next offer while others still read these. */
    sim_offer offers[2][WARP];
} warp;

typedef struct {
    int live, at_barrier, votes, last_votes, barrier_line;
    int at_named[NAMED_BARRIERS];
} block;

static struct {
    const launch *launch;
    uint64_t *random;
    cu_result result;
    unsigned first_block;
    int fibers_per_block;
    int live, at_barrier, phase;
    int ready[MOST_FIBERS], ready_count;
    void *suspended[MOST_FIBERS + 1]; /* NULL for a thread that has not started */
    const void *awaited[MOST_FIBERS];
    int phase_of_arrival[MOST_FIBERS];
    int stacks_used;
    block blocks[MOST_CLUSTER_BLOCKS];
    warp warps[MOST_FIBERS / WARP];
} cluster;

static char *stacks;
sim_position sim_here;
int running_fiber;
block_work work_done;

static int rank_of(int fiber) { return fiber / cluster.fibers_per_block; }

bool block_is_live(int rank) { return cluster.blocks[rank].live > 0; }

static void make_warp_ready(int index) {
    unsigned live = cluster.warps[index].live, flip = next_random(cluster.random) % WARP;
    for (unsigned i = 0; i < WARP; i++)
        if (live >> (i ^ flip) & 1)
            cluster.ready[cluster.ready_count++] = index * WARP + (int)(i ^ flip);
}

static void make_block_ready(int rank) {
    int count = cluster.fibers_per_block / WARP, order[MOST_THREADS / WARP] = {0};
    for (int i = 1; i < count; i++) {
        int other = (int)(next_random(cluster.random) % (i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < count; i++) make_warp_ready(rank * count + order[i]);
}

void wake_waiters(const void *event) {
    int fibers = cluster.fibers_per_block * (int)cluster.launch->cluster;
    int first = (int)(next_random(cluster.random) % (fibers / WARP)) * WARP;
    for (int i = 0, fiber = first; i < fibers; i++, fiber = fiber + 1 == fibers ? 0 : fiber + 1) {
        if (cluster.awaited[fiber] != event) continue;
        cluster.awaited[fiber] = NULL;
        cluster.ready[cluster.ready_count++] = fiber;
    }
}

static void open_barrier_if_full(int rank) {
    block *b = &cluster.blocks[rank];
    if (b->at_barrier == 0 || b->at_barrier < b->live) return;
    b->last_votes = b->votes;
    b->at_barrier = b->votes = 0;
    work_done.barriers++;
    make_block_ready(rank);
}

static void open_cluster_barrier_if_full(void) {
    if (cluster.at_barrier == 0 || cluster.at_barrier < cluster.live) return;
    cluster.at_barrier = 0;
    cluster.phase++;
    wake_waiters(&cluster.phase);
}

static void finish_exchange_if_full(int index) {
    warp *w = &cluster.warps[index];
    if (w->waiting == 0 || w->waiting != w->live) return;
    for (unsigned ended = ~w->live; ended; ended &= ended - 1)
        memset(&w->offers[w->turn][__builtin_ctz(ended)], NAN_BYTE, sizeof(sim_offer));
    w->waiting = 0;
    w->turn ^= 1;
    make_warp_ready(index);
}

/* Asynchronous loads land only when no thread can run. */
static int take_ready(void) {
    while (cluster.ready_count == 0 && cluster.live > 0 && land_tma_load(cluster.random)) continue;
    if (cluster.ready_count == 0) {
        if (cluster.live > 0)
            cluster.result = refuse(CU_LAUNCH_FAILED, "%s hangs: its threads wait for each other",
                                    cluster.launch->function->name);
        return HOST;
    }
    running_fiber = cluster.ready[--cluster.ready_count];
    int rank = cluster.launch->cluster > 1 ? rank_of(running_fiber) : 0;
    sim_here.thread.x = (unsigned)(running_fiber - rank * cluster.fibers_per_block);
    sim_here.block.x = cluster.first_block + (unsigned)rank;
    sim_here.rank = rank;
    sim_here.shared = shared_memory_of(rank);
    return running_fiber;
}

static void run_threads(transfer from);

/* Left without returning, so the sanitizer must not mark anything in these frames. */
#define UNMARKED_FRAME __attribute__((no_sanitize_address))

UNMARKED_FRAME static void switch_to(int next, int self) {
    if (next == self) return;
    void *to = cluster.suspended[next];
    if (!to)
        to = make_fcontext(stacks + (size_t)++cluster.stacks_used * STACK_BYTES, STACK_BYTES,
                           run_threads);
    transfer from = jump_fcontext(to, &cluster.suspended[self]);
    *(void **)from.data = from.context;
}

static void let_others_run(void) {
    int self = running_fiber;
    switch_to(take_ready(), self);
}

/* Threads that never wait follow one another on one stack, with no switch. */
UNMARKED_FRAME static void run_threads(transfer from) {
    *(void **)from.data = from.context;
    for (;;) {
        int self = running_fiber, rank = sim_here.rank;
        cluster.launch->function->code->run_thread(cluster.launch->params, &cluster.launch->work);
        check_no_tma_store_is_pending();
        cluster.live--;
        cluster.blocks[rank].live--;
        cluster.warps[self / WARP].live &= ~(1u << self % WARP);
        finish_exchange_if_full(self / WARP);
        open_barrier_if_full(rank);
        open_cluster_barrier_if_full();
        int next = take_ready();
        if (cluster.suspended[next]) switch_to(next, self);
    }
}

static void start_block(int rank) {
    int threads = (int)cluster.launch->threads;
    cluster.blocks[rank] = (block){.live = threads};
    for (int first = 0; first < threads; first += WARP) {
        warp *w = &cluster.warps[(rank * cluster.fibers_per_block + first) / WARP];
        w->live = ~0u >> (WARP - smaller(threads - first, WARP));
        w->waiting = 0;
    }
    make_block_ready(rank);
}

cu_result run_cluster(const launch *launch, unsigned index, uint64_t *random) {
    if (!stacks)
        stacks = mmap(NULL, (size_t)MOST_FIBERS * STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) abort();
    cluster.launch = launch;
    cluster.random = random;
    cluster.result = CU_SUCCESS;
    cluster.first_block = index * launch->cluster;
    cluster.fibers_per_block = (int)round_up(launch->threads, WARP);
    cluster.live = (int)(launch->threads * launch->cluster);
    cluster.at_barrier = cluster.ready_count = cluster.stacks_used = 0;
    size_t fibers = (size_t)cluster.fibers_per_block * launch->cluster;
    memset((void *)cluster.suspended, 0, fibers * sizeof *cluster.suspended);
    memset((void *)cluster.awaited, 0, fibers * sizeof *cluster.awaited);
    sim_here.blocks = (sim_index){launch->blocks, 1, 1};
    sim_here.threads = (sim_index){launch->threads, 1, 1};
    work_done = (block_work){0};
    begin_cluster_traffic(fibers);
    begin_cluster_tma();

    unsigned first = launch->cluster > 1 ? next_random(random) % launch->cluster : 0;
    for (unsigned i = 0; i < launch->cluster; i++)
        start_block((int)((first + i) % launch->cluster));
    switch_to(take_ready(), HOST);
    work_done.arithmetic = launch->function->code->take_counts();
    if (!cluster.result && has_tma_loads())
        cluster.result =
            refuse(CU_LAUNCH_FAILED, "%s ends with a TMA load on its way", launch->function->name);
    if (cluster.result)
        ASAN_UNPOISON_MEMORY_REGION(stacks, (size_t)cluster.stacks_used * STACK_BYTES);
    return cluster.result;
}

void trap(cu_result error, const char *format, ...) {
    char what[sizeof sim_seen.report];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    cluster.result = refuse(error, "%s, block %u, thread %u: %s", cluster.launch->function->name,
                            sim_here.block.x, sim_here.thread.x, what);
    switch_to(HOST, running_fiber);
}

void wait_for_event(const void *event) {
    cluster.awaited[running_fiber] = event;
    let_others_run();
}

int sim_barrier(int vote, int source_line) {
    block *b = &cluster.blocks[sim_here.rank];
    if (b->at_barrier++ > 0 && b->barrier_line != source_line)
        trap(CU_LAUNCH_FAILED, "waits at the barrier on line %d, but others at that on line %d",
             source_line, b->barrier_line);
    b->barrier_line = source_line;
    b->votes += vote != 0;
    open_barrier_if_full(sim_here.rank);
    let_others_run();
    return b->last_votes;
}

void sim_named_barrier(int id, int threads, bool waits) {
    int *waiting = &cluster.blocks[sim_here.rank].at_named[id];
    if (++*waiting < threads) {
        if (waits) wait_for_event(waiting);
    } else {
        *waiting = 0;
        wake_waiters(waiting);
    }
}

void sim_cluster_arrive(void) {
    cluster.phase_of_arrival[running_fiber] = cluster.phase;
    cluster.at_barrier++;
    open_cluster_barrier_if_full();
}

void sim_cluster_wait(void) {
    while (cluster.phase_of_arrival[running_fiber] == cluster.phase) wait_for_event(&cluster.phase);
}

const sim_offer *sim_exchange(unsigned lanes, const void *offer, size_t bytes) {
    int self = running_fiber;
    warp *w = &cluster.warps[self / WARP];
    if (w->live & ~lanes) trap(CU_LAUNCH_FAILED, "exchanges within part of a warp, %#x", lanes);
    sim_offer *offers = w->offers[w->turn];
    memcpy(&offers[self % WARP], offer, bytes);
    w->waiting |= 1u << self % WARP;
    finish_exchange_if_full(self / WARP);
    let_others_run();
    return offers;
}
