/* The simulated driver as a test sees it: the driver's own functions, and the controls. */
#pragma once

#include "cuda/client.h"

enum { CU_INVALID_DEVICE = 101, CU_ILLEGAL_STATE = 401 };
enum { CU_NOT_SUPPORTED = 801, CU_MEMORY_HOST = 1 };
enum { CU_CAPTURE_MODE_GLOBAL, CU_CAPTURE_MODE_THREAD_LOCAL };

/* NOLINTBEGIN(performance-no-int-to-ptr): the driver's own values */
#define CU_STREAM_LEGACY ((cu_stream)1)
/* NOLINTEND(performance-no-int-to-ptr) */

#pragma GCC visibility push(default)

#define DECLARE_DRIVER_FUNCTION(name, parameters) cu_result name parameters;
DRIVER_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
CLIENT_FUNCTIONS(DECLARE_DRIVER_FUNCTION)

/* A failure to inject. An error that is sticky on hardware sticks to the current context. */
typedef struct {
    cu_result error;      /* CU_SUCCESS for none */
    const char *function; /* NULL for any */
    int64_t after;        /* matching calls that succeed first */
    bool repeats;         /* later matching calls fail too */
} sim_fault;

typedef struct {
    sim_fault fault;
    int driver_version;
    double watchdog_s;    /* on devices that have one */
    int64_t memory_bytes; /* of each device; 0 for its datasheet's */
    bool without_pools;
    bool allows_forks; /* so that a test can give each case a process */
    uint64_t seed;     /* of the order of blocks and threads */
    bool quiet;        /* keeps reports off stderr */
} sim_controls;

typedef struct {
    int64_t calls, launches, host_waits, flushes, allocations;
    int64_t launches_on[2], dependent_launches, bytes_copied, registrations;
    double longest_launch_s;
    const char *failed_function; /* where the injected fault last struck */
    char report[256];            /* about the latest broken rule */
} sim_record;

/* What exists now. */
typedef struct {
    int64_t allocations, bytes, pools, libraries, context_references;
} sim_resources;

/* Tests read and write these two directly, while no other thread is in the driver. */
extern sim_controls sim;
extern sim_record sim_seen;

sim_resources sim_held(void);

/* If positive, this thread's next launches time out after it, on any device. */
extern _Thread_local double sim_launch_bound_s;

#pragma GCC visibility pop
