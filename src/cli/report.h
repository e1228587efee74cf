/* The benchmark's results, as a table or as JSON. */
#pragma once

#include "cli/measurement.h"

typedef struct {
    const char *name;
    bool is_right;
    measurement ours, peer;
    double memory_floor_ms, roofline_ms;
    const char *group, *call; /* NULL but in a suite */
} comparison;

typedef struct {
    bool json, with_peer, budgets, kernels;
    bool is_suite;
} report_style;

void begin_report(report_style style, const measurement *machine);
void report(const comparison *c);
/* False if the output could not be written. */
bool end_report(void);
