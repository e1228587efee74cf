/* Each library is measured in a child process of its own, which has loaded no other. */
#pragma once

#include "cli/case.h"

#include <sys/types.h>

enum { MOST_KERNELS = 12 };

/* What the profiler saw of one call. */
typedef struct {
    double longest_ms; /* NaN where there is no profiler */
    struct {
        char name[48];
        int launches;
        double ms;
    } kernels[MOST_KERNELS];
} launch_trace;

typedef struct {
    bench_case what;
    bool compares_budgets, measures_bandwidth;
} request;

#define SMALL_BUDGET_MS 5

/* Figures that were not measured are NaN. */
typedef struct {
    char problem[800]; /* empty if the case ran */
    char library[512]; /* the file that answered */
    char machine[128];
    bool on_gpu;
    double free_bytes, bytes_per_s;
    double flops, bytes; /* the least that the case takes */
    double ms, error, host_mib, scratch_mib;
    launch_trace trace;
    double small_budget_longest_ms, slicing_cost;
    bool same_bits;
} measurement;

typedef struct {
    bool is_peer;
    pid_t process; /* 0 until it is needed */
    int channel;
} worker;

/* A cold case gets a new process. */
measurement ask(worker *w, request r);
void dismiss(worker *w);

/* Far above what rounding gives, and far below what any mistake does. */
static inline bool is_right(const bench_case *c, const measurement *m) {
    element_type real = real_type(c->type);
    return !m->problem[0] && m->error <= (real == F64 ? 1e-13 : real == F32 ? 1e-5 : 1e-2);
}
