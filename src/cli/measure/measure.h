/* What runs inside a worker. */
#pragma once

#include "cli/worker.h"

#include <math.h>
#include <stdio.h>

void measure(bool is_peer, const request *r, measurement *m);

/* Reports the problem and ends the worker, which frees all that it holds. */
__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);

/* Gives up if there is no such function. */
void *function_in(void *library, const char *name);

/* Profiles the kernels between the two, with CUPTI. */
void begin_trace(void);
launch_trace end_trace(void);
