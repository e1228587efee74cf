/* Events, and what is known to be ordered. Work runs as it is submitted, but counts as in flight
 * until the host has waited for it, or for half a second. */
#include "internal.h"

#include <stdlib.h>
#include <time.h>

struct cu_event {
    cu_context context;
    unsigned long long context_id;
    stream_position position;
    double recorded_s;
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static cu_event *events;
static size_t event_count;

static cu_result check_event(cu_event event) {
    if (event && event->context->id == event->context_id) return CU_SUCCESS;
    return refuse(CU_CONTEXT_IS_DESTROYED, "the event went with its context");
}

static bool is_covered(stream_position p, stream_position end) {
    return p.stream_id && (!end.stream_id || p.stream_id == end.stream_id) && p.turn <= end.turn;
}

void order_after(stream_position end, stream_position later) {
    for (allocation *a = allocations; a; a = a->next)
        if (is_covered(a->last_use, end)) a->last_use = later;
    for (size_t i = 0; i < event_count && !later.stream_id; i++)
        if (is_covered(events[i]->position, end)) events[i]->position = later;
}

void host_waits_for(stream_position end) {
    sim_seen.host_waits++;
    order_after(end, (stream_position){0});
}

cu_result cuEventCreate(cu_event *event, unsigned flags) {
    (void)flags;
    ENTER(NEEDS_CONTEXT);
    cu_event *longer = realloc((void *)events, (event_count + 1) * sizeof(cu_event));
    if (!longer) abort();
    events = longer;
    *event = events[event_count++] = zeroed(sizeof **event);
    **event = (struct cu_event){.context = current, .context_id = current->id};
    return CU_SUCCESS;
}

cu_result cuEventDestroy_v2(cu_event event) {
    ENTER(NEEDS_INIT);
    TRY(check_event(event));
    for (size_t i = 0; i < event_count; i++)
        if (events[i] == event) events[i] = events[--event_count];
    free(event);
    return CU_SUCCESS;
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    cu_graph capture;
    TRY(check_event(event));
    TRY(open_stream(stream, &capture));
    if (capture) return refuse(CU_INVALID_VALUE, "events in a capture are not simulated");
    event->position = next_position(stream);
    event->recorded_s = seconds_now();
    return CU_SUCCESS;
}

cu_result cuEventQuery(cu_event event) {
    const double longest_flight_s = 0.5;
    ENTER(NEEDS_INIT);
    TRY(check_event(event));
    TRY(unsafe_under_capture("querying an event"));
    if (!event->position.stream_id) return CU_SUCCESS;
    if (seconds_now() - event->recorded_s < longest_flight_s) return CU_NOT_READY;
    order_after(event->position, (stream_position){0});
    return CU_SUCCESS;
}

cu_result cuStreamWaitEvent(cu_stream stream, cu_event event, unsigned flags) {
    (void)flags;
    ENTER(NEEDS_CONTEXT);
    cu_graph capture;
    TRY(check_event(event));
    TRY(open_stream(stream, &capture));
    if (capture) return refuse(CU_INVALID_VALUE, "events in a capture are not simulated");
    if (event->position.stream_id) order_after(event->position, next_position(stream));
    return CU_SUCCESS;
}

cu_result cuEventElapsedTime(float *ms, cu_event from, cu_event to) {
    *ms = (float)(1e3 * (to->recorded_s - from->recorded_s));
    return CU_SUCCESS;
}
