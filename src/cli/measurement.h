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
    bool is_brief;   /* times only one call */
    char family[16]; /* of kernels, which then takes each product that it can */
} request;

#define SMALL_BUDGET_MS 5

/* How a program makes its calls: one by one; in a graph; or in a graph, between its own kernels. */
typedef enum { EAGERLY, IN_A_GRAPH, AMONG_OTHERS, PACINGS } pacing;
extern const char *const pacing_names[PACINGS];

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
    double paced_ms[PACINGS]; /* of a logged call */
    launch_trace trace;
    double small_budget_longest_ms, slicing_cost;
    bool same_bits;
} measurement;

measurement nothing_measured(void);

/* A cold case gets a new process. */
measurement ask(worker *w, request r);

bool is_right(const measurement *m);
