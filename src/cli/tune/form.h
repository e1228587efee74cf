/* What passes between `ballast tune` and its worker. */
#pragma once

#include "cli/tune/fit.h"
#include "cli/worker.h"
#include "core/os/os.h"
#include "cuda/plan/cost/profile.h"

typedef struct {
    job_problem problem;
    long seconds, seed;
    /* Each is empty, or names a file of times. */
    char times_to[OS_LONGEST_PATH], times_from[OS_LONGEST_PATH];
    bool has_output; /* so the profile does not become this GPU's */

    profile_owner owner;
    price_list prices;
    int products, candidates, checked; /* the last are products that the fit has not seen */
    regret before, after;
} tune_form;
