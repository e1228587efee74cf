/* A product's candidates, with what the planner counts for each and how long each took. */
#pragma once

#include "cuda/plan/cost/steering.h"

#include <jansson.h>

enum { MOST_TIMED = 48 };

typedef struct {
    candidate counted;
    double seconds;
} timed_candidate;

typedef struct {
    int count; /* 0 for a product that is no use */
    timed_candidate *candidates;
} trial;

/* Times those that either set of prices favours, the best of each family, and some others. */
trial run_trial(const char *call, const price_list *old_prices, const price_list *new_prices,
                uint64_t seed);

/* [[family, variant, microseconds], ...] */
json_t *times_of(const trial *t, const price_list *prices);
/* Counts again, and launches nothing. Candidates that are no longer offered are left out. */
trial recall_trial(const char *call, const json_t *times);

static inline double predicted_seconds(const price_list *prices, const candidate *c) {
    double sum = 0;
    for (int i = 0; i < c->launch_count; i++) sum += priced_seconds(prices, &c->launches[i]);
    return sum;
}
