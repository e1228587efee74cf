/* The steps that these tests share, as a program that calls Ballast. */
#pragma once

#include "workloads.h"

/* A context on the device, made current. */
cu_context make_context(cu_device device);
cublasHandle_t make_handle(void);
void launch_graph(cu_graph graph, cu_stream stream);

/* Runs the workload on fresh values, to its end. */
void complete(const workload *work, cublasHandle_t handle, const operands *o);

enum { CHILD_FAILED = -1 };

/* Runs `body` in a child process, for what Ballast does only once in each. Returns its result, a
 * number under 100, or CHILD_FAILED if it crashes or fails an assertion. */
int in_child(int (*body)(const void *argument), const void *argument);

/* The workload's result, worked out in a child so that Ballast stays unused here. */
snapshot result_of(const workload *work, const operands *o);

void assert_nothing_leaked(sim_resources before);
