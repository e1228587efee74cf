/* One real product of small integers, whose sums are all exact. So random vectors can check all of
 * a large result. */
#pragma once

#include "behaviour.h"

/* A trial's seed picks one of these, and then the transposes. */
enum { BFLOATS, HALVES, BFLOATS_TO_FLOATS, TF32, INTEGERS, FLOATS_IN_FULL, DOUBLES, KINDS };

typedef enum { ANY_ALIGNMENT, EVEN_STARTS, ALIGNED } alignment;

typedef struct {
    int m, n, k, batch;
    alignment alignment;
} shape;

/* With no `fixed` shape, one is drawn. */
void run_exact_trial(uint64_t seed, const shape *fixed);

/* The same on a seeded one of a family's candidates. False if it offers none. */
bool run_exact_trial_on(const char *family, uint64_t seed, shape fixed);
