/* The numerical suite: every export that computes, against the oracle.
 *
 *     test_numeric                        all of it
 *     test_numeric PATTERN                the exports that match, as in 'cublas?gemm*'
 *     test_numeric PATTERN SCALE SEED...  just those trials, at scale 0 to 4 */
#include "target.h"
#include "trial.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const names[] = {
#include "export_names.inc"
};

enum { COMPUTING_EXPORTS = 678 };

/* Sanitizers make each trial several times slower. */
#ifdef __SANITIZE_ADDRESS__
#define MEDIUM_SEEDS 2U
#else
#define MEDIUM_SEEDS 5U
#endif

static char **chosen; /* the scale, then the seeds */

static bool has_v2_twin(const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(names[i], name, length) == 0 && strcmp(names[i] + length, "_v2") == 0)
            return true;
    return false;
}

static void is_right_and_refuses_bad_arguments(void **state) {
    const export *e = *state;
    for (uint64_t seed = 0; seed < (e->stated ? 12U : 4U); seed++) run_trial(e, seed, DISTINCT);
    run_spoiled_trials(e);
    for (uint64_t seed = 0; seed < 6; seed++) run_trial(e, seed, SMALL);
    /* The three interfaces meet in the same code, so one of them takes the larger sizes. */
    if (e->legacy || (e->wide_integers && !e->xt)) return;
    for (uint64_t seed = 0; seed < (e->stated ? 12U : MEDIUM_SEEDS); seed++)
        run_trial(e, seed, MEDIUM);
    /* Grids do not depend on the type, and the simulator is slow. */
    for (uint64_t seed = 0; seed < 4 && (target != ON_SIMULATOR || e->input == CUDA_R_32F); seed++)
        run_trial(e, seed, ONE_LONG);
    for (uint64_t seed = 0; seed < 2 && target == ON_GPU; seed++) run_trial(e, seed, LARGE);
}

static void is_right_in_the_chosen_trials(void **state) {
    for (char **seed = chosen + 1; *seed; seed++)
        run_trial(*state, strtoull(*seed, NULL, 10),
                  (scale)(strtoul(*chosen, NULL, 10) % (ONE_LONG + 1)));
}

int main(int argc, char **argv) {
    static export exports[COUNT_OF(names)];
    static struct CMUnitTest tests[COUNT_OF(names)];
    open_target();
    chosen = argc > 3 ? argv + 2 : NULL;
    size_t count = 0, computing = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!parse_export(names[i], has_v2_twin(names[i]), &exports[count])) continue;
        computing++;
        if (argc > 1 && fnmatch(argv[1], names[i], FNM_EXTMATCH) != 0) continue;
        tests[count] = (struct CMUnitTest){
            names[i], chosen ? is_right_in_the_chosen_trials : is_right_and_refuses_bad_arguments,
            NULL, tidy_up, &exports[count]};
        count++;
    }
    /* tests/behaviour calls the others. */
    assert_int_equal(computing, COMPUTING_EXPORTS);
    assert_true(count > 0);
    return _cmocka_run_group_tests("numeric", tests, count, NULL, NULL) != 0;
}
