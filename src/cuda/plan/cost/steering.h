/* How `ballast tune`, `ballast doctor` and the tests see and overrule the choice of a product's
 * kernels. It is private to a release, and holds for the whole process. */
#pragma once

#include "cuda/plan/cost/counts.h"

enum { MOST_RATED_LAUNCHES = 8 };

typedef struct {
    const char *family;
    int variant;
    double seconds;
    int launch_count; /* which is over MOST_RATED_LAUNCHES if some are missing */
    rated_launch launches[MOST_RATED_LAUNCHES];
} candidate;

typedef void candidate_listener(void *data, const candidate *offered);

enum { ANY_VARIANT = -1 };

typedef struct {
    /* Gets the candidates of the next product, which then launches nothing. It is cleared. */
    candidate_listener *list;
    void *data;
    /* Takes each product that it offers to. */
    const char *family;
    int variant;
} steering;

/* NULL ends it. */
void ballast_steer(steering *how);
