#include "cli/replay/timer.h"

#include "cli/measure/machine.h"

void *graph_of_calls(staged_call *s, int count, bool with_foreign_kernels) {
    /* The first launch loads it, which a capture may not do. */
    if (with_foreign_kernels && !s) launch_foreign_kernel();
    begin_graph();
    for (int i = 0; i < count; i++) {
        if (with_foreign_kernels) launch_foreign_kernel();
        if (s) call_once(s);
    }
    return end_graph();
}

/* The first round is not counted: it lets the host get ahead, and the clocks settle. */
static double ms_per_call(staged_call *s, void *graph, int count, int rounds) {
    for (int round = 0; round <= rounds; round++) {
        if (graph) launch_graph(graph);
        for (int i = 0; i < count && !graph; i++) call_once(s);
        set_mark(round);
    }
    wait_for_work();
    if (graph) destroy_graph(graph);
    double least = INFINITY;
    for (int round = 0; round < rounds; round++) least = fmin(least, ms_between(round, round + 1));
    return least / count;
}

static double foreign_kernel_ms(void) {
    static double ms = NAN;
    if (isnan(ms)) ms = ms_per_call(NULL, graph_of_calls(NULL, MOST_COPIES, true), MOST_COPIES, 5);
    return ms;
}

/* A call that leaves a result on the host must wait for it. */
static bool can_be_captured(const staged_call *s) {
    for (const placed_array *p = s->placed; p < s->placed + MOST_SEEN_ARRAYS; p++)
        if (p->home && p->is_written && p->host.is->on_host) return false;
    return on_gpu && !is_xt(&s->invocation);
}

void time_pacings(staged_call *s) {
    const double least_round_ms = 0.5, longest_round_ms = 4, slow_ms = 50;
    measurement *m = &s->form->measured;
    double start = host_ms();
    call_once(s);
    wait_for_work();
    m->ms = m->paced_ms[EAGERLY] = host_ms() - start;
    if (m->ms > slow_ms) return;

    /* A round ends where it began, so that each copy waits equally long for its turn. */
    int turns = (int)fmin(ceil(least_round_ms / m->ms / s->copies), MOST_COPIES);
    int count = (int)fmin(turns * s->copies, ceil(longest_round_ms / m->ms));
    int rounds = m->ms < least_round_ms ? 2 : 1;
    load_arrays(s, true);
    m->ms = m->paced_ms[EAGERLY] = ms_per_call(s, NULL, count, rounds);
    if (!can_be_captured(s)) return;
    load_arrays(s, true);
    m->ms = m->paced_ms[IN_A_GRAPH] =
        ms_per_call(s, graph_of_calls(s, count, false), count, rounds);
    double foreign_ms = foreign_kernel_ms();
    m->paced_ms[AMONG_OTHERS] =
        ms_per_call(s, graph_of_calls(s, count, true), count, rounds) - foreign_ms;
}
