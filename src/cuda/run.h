/* One call's work on a GPU. */
#pragma once

#include "core/ops/copy.h"
#include "cuda/device.h"
#include "cuda/plan/slicer.h"

typedef struct {
    call *call;
    device *device;
    cu_stream stream;
    launch_budget budget;
    cu_context outer; /* that was current before */
    int capture_mode; /* likewise, the thread's */
    bool is_captured;
    bool flushes; /* a watchdog might time several launches as one */
    bool reports_progress;
    struct {
        double planned, launched, reported;
    } seconds;                /* estimated, and kept only for reporting progress */
    uint64_t rehearsed_steps; /* a hash of them, in a capture */
    planner planner;
} gpu_run;

typedef struct {
    unsigned long long id;
    cu_graph graph;
    const void *last_node; /* NULL if the next would follow none, or several */
} open_capture;

/* The run must be captured. */
static inline cu_result find_capture(const gpu_run *run, open_capture *found) {
    int state;
    const void **nodes;
    size_t count;
    cu_result result = driver.cuStreamGetCaptureInfo_v2(run->stream, &state, &found->id,
                                                        &found->graph, &nodes, &count);
    found->last_node = result == CU_SUCCESS && count == 1 ? nodes[0] : NULL;
    return result;
}

/* A planner's consumer. A rehearsal only loads the kernel. */
bool launch_step(void *run, const step *step);

/* For a kernel that awaits prior grids. */
bool may_launch_dependent(const gpu_run *run, const step *step, unsigned blocks);
void note_launch_that_admits_next(const gpu_run *run);

void transfer(const gpu_run *run, const copy_op *op);

/* Implements the back end's count_launches(). */
const _Atomic int64_t *graph_launches(const gpu_run *run);

/* Rehearses the work, finds its scratch, and performs it. */
void perform_with_scratch(gpu_run *run, call_work *work, const void *arguments);
