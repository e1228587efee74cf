/* Runs one logged call in a worker, on generated data. */
#include "cli/measure/machine.h"
#include "cli/replay/timer.h"

static void check(staged_call *s) {
    inspection seen = {0};
    require_success(&s->invocation, call_inspected(s, &seen));
    s->form->probes = seen.probes;
    s->form->worked = seen.worked;
}

static void trace(staged_call *s) {
    load_arrays(s, true);
    begin_trace();
    call_once(s);
    wait_for_work();
    s->form->measured.trace = end_trace();
}

void replay_job(void *shared, const char *text) {
    replay_form *form = shared;
    staged_call s;
    stage_call(&s, form, text);
    if (form->mentions_profile) warn_of_bad_profile();
    load_arrays(&s, false);
    if (form->task == CHECK)
        check(&s);
    else
        call_once(&s);
    wait_for_work();
    for (int i = 0; i < MOST_SEEN_ARRAYS; i++)
        if (s.placed[i].is_written)
            take_samples(&s.placed[i].host, s.placed[i].home, form->samples[i], SAMPLES);
    if (form->task == TIME) time_pacings(&s);
    if (form->task == TIME && form->traces) trace(&s);
    clear_stage(&s);
}
