/* What the parts of the simulated driver share. One lock guards all of it. */
#pragma once

#include "params.h"
#include "sim.h"
#include "sim_devices.h"
#include "sim_kernel.h"

/* All bits set is a NaN in every floating-point type. */
enum { NAN_BYTE = 0xff };

/* calls.c */

typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } call_needs;

cu_result enter(const char *function, call_needs needs);
void leave(const cu_result *entered);

#define TRY(call)                    \
    do {                             \
        cu_result failure = (call);  \
        if (failure) return failure; \
    } while (0)

/* Opens each driver function: holds the lock until it returns, and injects faults. */
#define ENTER(needs)                                                            \
    __attribute__((cleanup(leave))) cu_result entered = enter(__func__, needs); \
    TRY(entered)

/* Reports a broken rule, and returns `error`. */
__attribute__((format(printf, 2, 3))) cu_result refuse(cu_result error, const char *format, ...);

void *zeroed(size_t bytes);
uint64_t next_random(uint64_t *state);

/* devices.c */

extern bool initialised;
/* NULL if there is no such device. */
const sim_device *device_at(cu_device ordinal);

/* contexts.c */

struct cu_context {
    struct cu_context *next;
    unsigned long long id; /* 0 once destroyed; a primary context gets a new one when revived */
    cu_device device;
    bool primary;
    int references;
    cu_result sticky;
};

extern _Thread_local cu_context current;
int64_t context_references(void);

/* events.c */

/* A point in a stream's work. With no stream, it is one that the host knows to have passed. */
typedef struct {
    unsigned long long stream_id, turn;
} stream_position;

/* What is up to `end`, in its stream or with none in all, is from now on as if at `later`. */
void order_after(stream_position end, stream_position later);
void host_waits_for(stream_position end);
#define EVERY_STREAM ((stream_position){0, ~0ULL})

/* memory.c */

typedef enum { ON_DEVICE, MANAGED, PINNED } memory_kind;

typedef struct allocation {
    struct allocation *next;
    char *start;
    size_t bytes;
    memory_kind kind;
    cu_device device;
    cu_context context; /* NULL for a pool's memory, which outlives contexts */
    cu_graph graph;     /* that owns the address, if it was allocated under capture */
    bool is_registered; /* the program's own memory, pinned */
    bool dormant;       /* a graph's memory, outside its allocation and free nodes */
    size_t reserved;    /* of a range of addresses, of which `bytes` are mapped */
    cu_pool pool;
    stream_position last_use; /* of a pool's memory */
} allocation;

/* The latest comes first. */
extern allocation *allocations;

size_t free_bytes(cu_device device);
cu_result allocate(void **address, allocation wanted);
cu_result find_to_free(void *address, allocation **found);
void release(allocation *gone);
allocation *allocation_at(const void *address);
void release_memory_of(cu_context context, cu_graph graph);

/* pools.c */

extern int64_t pool_count;
/* False if another stream may still be using the memory. */
bool use_in_order(allocation *memory, stream_position now);

/* streams.c */

/* Something that a stream does in its turn. Graphs keep copies, so each kind is one flat struct
 * that starts with this. */
typedef struct task {
    void (*run)(const struct task *task);
    size_t size;
    struct task *next;
} task;

/* Checks that work can go to the stream. `*capture` is the graph that it is recording, or NULL. */
cu_result open_stream(cu_stream stream, cu_graph *capture);
cu_result submit(cu_stream stream, const task *task);
stream_position next_position(cu_stream stream);
/* Of the task that is running. */
extern stream_position running_position;
/* For calls that a capture in progress forbids, unless the thread's mode is relaxed. */
cu_result unsafe_under_capture(const char *act);

/* modules.c */

struct cu_function {
    struct cu_function *next;
    const sim_kernel *code;
    unsigned long long context_id; /* 0 for a cu_kernel, which suits any context */
    unsigned shared_limit;
    char name[96];
};

extern int64_t library_count;

/* block.c and traffic.c */

enum { LINE_BYTES = 128 };
enum { MOST_THREADS = 1024, MOST_PARAMS_BYTES = 4096, MOST_SHARED_BYTES = 256 << 10 };
enum { MOST_CLUSTER_BLOCKS = 8, MOST_FIBERS = 4096 };

typedef struct {
    task task;
    cu_function function;
    unsigned blocks, threads, shared_bytes, cluster;
    bool is_dependent; /* it may start before the prior grid ends */
    slice work;
    double bound_s;
    _Alignas(64) char params[MOST_PARAMS_BYTES];
} launch;

typedef struct {
    sim_arithmetic arithmetic;
    int64_t device_bytes, host_bytes, barriers;
    int64_t lines; /* of the device's memory that it reads, and that it writes */
    int64_t conversions;
    bool drew_tickets;
} block_work;

/* Of the cluster that is running, which without Hopper's attribute is one block. */
extern block_work work_done;
extern int running_fiber;

cu_result run_cluster(const launch *launch, unsigned index, uint64_t *random);
bool block_is_live(int rank);
/* Ends the launch from inside a thread, and does not return. */
__attribute__((format(printf, 2, 3))) void trap(cu_result error, const char *format, ...);

/* An event is any address. */
void wait_for_event(const void *event);
void wake_waiters(const void *event);

void begin_traffic(const launch *launch);
void begin_cluster_traffic(size_t fibers);
cu_result end_traffic(const launch *launch);
char *shared_memory_of(int rank);

/* tma.c and wgmma.c */

/* Where a swizzle with runs of that many bytes, or none with 0, puts a shared address. */
uint32_t swizzled(uint32_t address, int swizzle_bytes);
void begin_cluster_tma(void);
bool has_tma_loads(void);
/* Any one of them. False if there is none. */
bool land_tma_load(uint64_t *random);
void check_no_tma_store_is_pending(void);
/* After a failed launch. */
void forget_wgmma(void);
