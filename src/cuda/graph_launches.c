/* Counts the launches of the graphs that calls are captured in, with one host node in each. */
#include "cuda/run.h"

#include <stdlib.h>

/* Never freed, since the census reads it after its graph has gone. */
typedef struct counter {
    _Atomic int64_t launches;
    unsigned long long capture_id;
    struct counter *earlier;
} counter;

static os_lock lock = OS_LOCK_INIT;
static counter *latest;

static void count_launch(void *of) { ((counter *)of)->launches++; }

/* A capture that is missed here only gets a second node. */
static counter *recent_counter(unsigned long long capture_id) {
    enum { MOST_OPEN_CAPTURES = 64 };
    counter *c = latest;
    for (int i = 0; c && i < MOST_OPEN_CAPTURES; i++, c = c->earlier)
        if (c->capture_id == capture_id) return c;
    return NULL;
}

static counter *add_counter(cu_stream stream, unsigned long long capture_id) {
    counter *c = calloc(1, sizeof *c);
    if (!c || driver.cuLaunchHostFunc(stream, count_launch, c) != CU_SUCCESS) {
        free(c);
        return NULL;
    }
    c->capture_id = capture_id;
    c->earlier = latest;
    return latest = c;
}

const _Atomic int64_t *graph_launches(const gpu_run *run) {
    open_capture capture;
    if (!run->is_captured || find_capture(run, &capture) != CU_SUCCESS) return NULL;
    os_acquire(&lock);
    counter *c = recent_counter(capture.id);
    if (!c) c = add_counter(run->stream, capture.id);
    os_release(&lock);
    return c ? &c->launches : NULL;
}
