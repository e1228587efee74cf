/* What a worker finds out about a case. */
#pragma once

#include "cli/case.h"
#include "cli/worker.h"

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
    bool compares_budgets, measures_bandwidth, of_peer;
    bool is_brief; /* times only one call */
} request;

#define SMALL_BUDGET_MS 5

/* Figures that were not measured are NaN. */
typedef struct {
    job_problem problem;
    request asked;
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

measurement nothing_measured(void);

/* A cold case gets a new process. */
measurement ask(worker *w, request r);

bool is_right(const measurement *m);
