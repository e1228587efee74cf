#include "cli/measurement.h"

#include <math.h>

const char *const pacing_names[PACINGS] = {"eager", "graph", "foreign"};

measurement nothing_measured(void) {
    return (measurement){.bytes = NAN,
                         .ms = NAN,
                         .paced_ms = {NAN, NAN, NAN},
                         .error = NAN,
                         .host_mib = NAN,
                         .scratch_mib = NAN,
                         .trace.longest_ms = NAN,
                         .small_budget_longest_ms = NAN,
                         .slicing_cost = NAN};
}

measurement ask(worker *w, request r) {
    measurement m = nothing_measured();
    m.asked = r;
    if (r.what.options & COLD) dismiss(w);
    consult(w, JOB_MEASURE, &m, sizeof m, NULL);
    if (r.what.options & COLD) dismiss(w);
    return m;
}

/* The limits are far above what rounding gives, and far below what any mistake does. */
bool is_right(const measurement *m) {
    element_type real = real_type(m->asked.what.type);
    return !m->problem[0] && m->error <= (real == F64 ? 1e-13 : real == F32 ? 1e-5 : 1e-2);
}
