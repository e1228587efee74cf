/* Runs one block, a fiber per thread. A thread runs until it must wait, and a warp as far as it
 * can before another starts, in a seeded order: so any reliance on timing gives a wrong answer. */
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
enum { STACK_BYTES = (256 << 10) + 5 * 64, HOST = MOST_THREADS };

typedef struct {
    unsigned live, waiting, turn;
    /* Two sets, since a lane may make its next offer while others still read these. */
    sim_offer offers[2][WARP];
} warp;

static struct {
    const launch *launch;
    uint64_t *random;
    cu_result result;
    int live, at_barrier, votes, last_votes, barrier_line;
    int ready[MOST_THREADS], ready_count;
    void *suspended[MOST_THREADS + 1]; /* NULL for a thread that has not started */
    int stacks_used;
    warp warps[MOST_THREADS / WARP];
} block;

static char *stacks;
sim_position sim_here;
block_work work_done;

static void make_warp_ready(int index) {
    unsigned live = block.warps[index].live, flip = next_random(block.random) % WARP;
    for (unsigned i = 0; i < WARP; i++)
        if (live >> (i ^ flip) & 1)
            block.ready[block.ready_count++] = index * WARP + (int)(i ^ flip);
}

static void make_block_ready(void) {
    int count = (int)(block.launch->threads + WARP - 1) / WARP, order[MOST_THREADS / WARP] = {0};
    for (int i = 1; i < count; i++) {
        int other = (int)(next_random(block.random) % (i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < count; i++) make_warp_ready(order[i]);
}

static void open_barrier_if_full(void) {
    if (block.at_barrier == 0 || block.at_barrier < block.live) return;
    block.last_votes = block.votes;
    block.at_barrier = block.votes = 0;
    work_done.barriers++;
    make_block_ready();
}

static void finish_exchange_if_full(int index) {
    warp *w = &block.warps[index];
    if (w->waiting == 0 || w->waiting != w->live) return;
    for (unsigned ended = ~w->live; ended; ended &= ended - 1)
        memset(&w->offers[w->turn][__builtin_ctz(ended)], NAN_BYTE, sizeof(sim_offer));
    w->waiting = 0;
    w->turn ^= 1;
    make_warp_ready(index);
}

static int take_ready(void) {
    if (block.ready_count > 0) return (int)(sim_here.thread.x = block.ready[--block.ready_count]);
    if (block.live > 0)
        block.result = refuse(CU_LAUNCH_FAILED,
                              "%s hangs: some lanes wait for their warp, and others at a barrier",
                              block.launch->function->name);
    return HOST;
}

static void run_threads(transfer from);

/* Left without returning, so the sanitizer must not mark anything in these frames. */
#define UNMARKED_FRAME __attribute__((no_sanitize_address))

UNMARKED_FRAME static void switch_to(int next, int self) {
    if (next == self) return;
    void *to = block.suspended[next];
    if (!to)
        to = make_fcontext(stacks + (size_t)++block.stacks_used * STACK_BYTES, STACK_BYTES,
                           run_threads);
    transfer from = jump_fcontext(to, &block.suspended[self]);
    *(void **)from.data = from.context;
}

/* Threads that never wait follow one another on one stack, with no switch. */
UNMARKED_FRAME static void run_threads(transfer from) {
    *(void **)from.data = from.context;
    for (;;) {
        int self = (int)sim_here.thread.x;
        block.launch->function->code->run_thread(block.launch->params, &block.launch->work);
        block.live--;
        block.warps[self / WARP].live &= ~(1u << self % WARP);
        finish_exchange_if_full(self / WARP);
        open_barrier_if_full();
        int next = take_ready();
        if (block.suspended[next]) switch_to(next, self);
    }
}

cu_result run_block(const launch *launch, unsigned index, uint64_t *random) {
    if (!stacks)
        stacks = mmap(NULL, (size_t)MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) abort();
    block.launch = launch;
    block.random = random;
    block.result = CU_SUCCESS;
    block.live = (int)launch->threads;
    block.at_barrier = block.votes = block.ready_count = block.stacks_used = 0;
    memset(block.suspended, 0, launch->threads * sizeof *block.suspended);
    for (int first = 0; first < block.live; first += WARP) {
        block.warps[first / WARP].live = ~0u >> (WARP - smaller(block.live - first, WARP));
        block.warps[first / WARP].waiting = 0;
    }
    sim_here.block = (sim_index){index, 0, 0};
    sim_here.blocks = (sim_index){launch->blocks, 1, 1};
    sim_here.threads = (sim_index){launch->threads, 1, 1};
    work_done = (block_work){0};
    begin_block_traffic();

    make_block_ready();
    switch_to(take_ready(), HOST);
    work_done.arithmetic = launch->function->code->take_counts();
    if (block.result) ASAN_UNPOISON_MEMORY_REGION(stacks, (size_t)block.stacks_used * STACK_BYTES);
    return block.result;
}

void trap(cu_result error, const char *format, ...) {
    char what[sizeof sim_seen.report];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    block.result = refuse(error, "%s, block %u, thread %u: %s", block.launch->function->name,
                          sim_here.block.x, sim_here.thread.x, what);
    switch_to(HOST, (int)sim_here.thread.x);
}

int sim_barrier(int vote, int source_line) {
    int self = (int)sim_here.thread.x;
    if (block.at_barrier++ > 0 && block.barrier_line != source_line)
        trap(CU_LAUNCH_FAILED, "waits at the barrier on line %d, but others at that on line %d",
             source_line, block.barrier_line);
    block.barrier_line = source_line;
    block.votes += vote != 0;
    open_barrier_if_full();
    switch_to(take_ready(), self);
    return block.last_votes;
}

const sim_offer *sim_exchange(unsigned lanes, const void *offer, size_t bytes) {
    int self = (int)sim_here.thread.x;
    warp *w = &block.warps[self / WARP];
    if (w->live & ~lanes) trap(CU_LAUNCH_FAILED, "exchanges within part of a warp, %#x", lanes);
    sim_offer *offers = w->offers[w->turn];
    memcpy(&offers[self % WARP], offer, bytes);
    w->waiting |= 1u << self % WARP;
    finish_exchange_if_full(self / WARP);
    switch_to(take_ready(), self);
    return offers;
}
