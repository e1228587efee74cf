/* What a program called, from its census. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Calls that one of them stands for. */
typedef struct {
    const char *call;
    bool in_graph;
    int64_t count, variants;
    double guessed_seconds; /* for all of them */
    double equivalents;     /* how many of `call` would take as long as they do */

    bool is_timed, differs;
    double ms, peer_ms; /* of one `call`; NaN where it failed */
    char *problem, *peer_problem;
} call_kind;

typedef struct {
    call_kind *kinds; /* by falling guessed time */
    size_t kind_count;
    json_t *failures; /* each sentence's count */
    int64_t uncounted;
    int begun, reported; /* processes */
    double seconds;      /* from each process's first call on */
    char *displaced;     /* the cuBLAS that the program would have loaded; NULL if unknown */
    json_t *texts;       /* holds the calls' lines */
} census;

census read_census(FILE *file);
void free_census(census *c);
