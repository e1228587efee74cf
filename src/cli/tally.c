#include "cli/tally.h"

#include "cli/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Over the cases that both libraries ran. */
typedef struct {
    int cases, close;
    double log_sum, least;
} tally;

enum { MOST_GROUPS = 32 };
static tally all;
static struct group {
    const char *name;
    tally paced[PACINGS];
} groups[MOST_GROUPS + 1];

/* No single win may carry the mean. */
static void add(tally *t, double ratio) {
    const double most_counted = 10, close = 0.9;
    if (!(ratio > 0)) return;
    t->least = t->cases++ ? fmin(t->least, ratio) : ratio;
    t->close += ratio >= close;
    t->log_sum += log(fmin(ratio, most_counted));
}

static double mean_of(const tally *t) { return exp(t->log_sum / t->cases); }

void add_to_tally(const comparison *c) {
    add(&all, c->peer.ms / c->ours.ms);
    if (!c->group || isnan(c->peer.ms)) return;
    struct group *g = groups;
    while (g->name && strcmp(g->name, c->group) != 0) g++;
    g->name = c->group;
    for (pacing p = 0; p < PACINGS; p++)
        add(&g->paced[p], c->peer.paced_ms[p] / c->ours.paced_ms[p]);
}

void print_tallies(void) {
    if (groups->name)
        printf("\n%-14s cases      eager  least      graph  least    foreign  least\n", "group");
    for (const struct group *g = groups; g->name; g++) {
        printf("%-14s %5d", g->name, g->paced[EAGERLY].cases);
        for (const tally *t = g->paced; t < g->paced + PACINGS; t++)
            t->cases ? printf(" %10.2f %6.2f", mean_of(t), t->least)
                     : printf(" %10s %6s", "-", "-");
        puts("");
    }
    if (all.cases > 1)
        printf("\nThe geometric mean of %d ratios is %.2f, with %d at 0.9 or more. The least is "
               "%.2f.\n",
               all.cases, mean_of(&all), all.close, all.least);
}

static json_t *as_json(const tally *t) {
    return json_pack("{s:i, s:o, s:i, s:o}", "cases", t->cases, "geometric_mean",
                     figure(mean_of(t)), "at_least_0.9", t->close, "least", figure(t->least));
}

void add_tallies_to(json_t *document) {
    if (all.cases > 1) json_object_set_new(document, "summary", as_json(&all));
    json_t *by_name = json_object();
    for (const struct group *g = groups; g->name; g++) {
        json_t *paced = json_object();
        for (pacing p = 0; p < PACINGS; p++)
            if (g->paced[p].cases)
                json_object_set_new(paced, pacing_names[p], as_json(&g->paced[p]));
        json_object_set_new(by_name, g->name, paced);
    }
    json_object_set_new(document, "groups", by_name);
}
