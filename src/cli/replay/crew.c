#include "cli/replay/crew.h"

#include "cli/replay/form.h"

#include <stdio.h>

crew make_crew(bool with_peer, const char *peer_file) {
    return (crew){.checker.setting = "BALLAST_CHECK=results",
                  .timer.setting = "BALLAST_CHECK=off",
                  .host.setting = "BALLAST_BACKEND=cpu",
                  .with_peer = with_peer,
                  .peer_file = peer_file};
}

void dismiss_crew(crew *c) {
    dismiss(&c->checker);
    dismiss(&c->timer);
    dismiss(&c->host);
    dismiss(&c->peer);
}

/* As a share of the largest sample. A peer may use TF32 or sum in halves where the call allows. */
static double tolerance_for(const seen_array *a) {
    element_type real = real_type(a->view.type);
    if (real == I32 || real == I64) return 0;
    return real == F64 ? 1e-9 : real == F32 ? 5e-3 : element_size(real) == 2 ? 5e-2 : 0.26;
}

/* Sets `problem` if an output differs by more than rounding explains. */
static void compare(const replay_form *ours, const replay_form *theirs, const char *whose,
                    char *problem) {
    for (int i = 0; i < ours->array_count && !problem[0]; i++) {
        double largest = 0, difference = 0;
        for (int j = 0; j < SAMPLES; j++) {
            number x = ours->samples[i][j], y = theirs->samples[i][j];
            bool is_finite = isfinite(y.re + y.im);
            if (is_finite) largest = fmax(largest, hypot(y.re, y.im));
            if (is_finite) difference = fmax(difference, hypot(x.re - y.re, x.im - y.im));
            if (is_finite != (bool)isfinite(x.re + x.im)) difference = INFINITY;
        }
        if (difference > tolerance_for(&ours->arrays[i]) * largest)
            snprintf(problem, sizeof(job_problem),
                     "%s differs from %s by %.3g, in entries up to %.3g", ours->arrays[i].name,
                     whose, difference, largest);
    }
}

static replay_form repeat(worker *w, replay_form form, int task, const char *call) {
    form.task = task;
    form.measured = nothing_measured();
    consult(w, JOB_REPLAY, &form, sizeof form, call);
    return form;
}

static void average(measurement *first, const measurement *second) {
    if (second->problem[0]) *first = *second;
    first->ms = (first->ms + second->ms) / 2;
    for (pacing p = 0; p < PACINGS; p++)
        first->paced_ms[p] = (first->paced_ms[p] + second->paced_ms[p]) / 2;
}

/* Ours, the peer twice, and ours again, so that a drifting clock favours neither. */
static void time_in_turns(crew *c, replay_form form, const char *call, replayed *r) {
    form.traces = c->traces;
    replay_form ours = repeat(&c->timer, form, TIME, call);
    r->ours = ours.measured;
    if (!c->with_peer || r->ours.problem[0]) return;
    form = ours;
    form.of_peer = true;
    snprintf(form.peer_file, sizeof form.peer_file, "%s", c->peer_file ? c->peer_file : "");
    replay_form peer = repeat(&c->peer, form, TIME, call);
    r->peer = peer.measured;
    if (r->peer.problem[0]) return;
    form.traces = ours.traces = false;
    replay_form again = repeat(&c->peer, form, TIME, call);
    average(&r->peer, &again.measured);
    again = repeat(&c->timer, ours, TIME, call);
    average(&r->ours, &again.measured);
    if (r->peer.problem[0]) return;
    compare(&peer, &ours, "Ballast's", r->peer.problem);
    r->differs = r->peer.problem[0];
}

replayed time_call(crew *c, const char *call) {
    replayed r = {.peer = nothing_measured(), .check = "not checked"};
    time_in_turns(c, (replay_form){0}, call, &r);
    return r;
}

replayed replay_call(crew *c, const char *call) {
    const double quick_on_host_bytes = 16 * MIB;
    replay_form checked =
        repeat(&c->checker, (replay_form){.mentions_profile = c->mentions_profile}, CHECK, call);
    checked.mentions_profile = c->mentions_profile = false;
    replayed r = {checked.measured, nothing_measured(),
                  .check = checked.probes   ? "probed"
                           : checked.worked ? "not checked"
                                            : "no work"};
    if (r.ours.problem[0]) return r;
    time_in_turns(c, checked, call, &r);
    if (r.ours.on_gpu && checked.worked &&
        (!checked.probes || r.ours.bytes < quick_on_host_bytes)) {
        replay_form host = repeat(&c->host, checked, RUN_ONCE, call);
        if (!host.measured.problem[0]) {
            compare(&checked, &host, "the CPU back end's", r.ours.problem);
            r.check = "as on CPU";
        }
    }
    return r;
}
