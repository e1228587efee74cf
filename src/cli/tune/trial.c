#include "cli/tune/trial.h"

#include "cli/measure/machine.h"
#include "cli/random.h"
#include "cli/replay/timer.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OFFERED = 8192, FLIGHT = 16, MOST_CALLS = 12 };

static struct {
    candidate all[MOST_OFFERED];
    int count;
} offered;

static void steer(const staged_call *s, steering *how) {
    ((__typeof__(ballast_steer) *)function_in(s->invocation.cublas, "ballast_steer"))(how);
}

static void note_offer(void *data, const candidate *c) {
    (void)data;
    if (offered.count < MOST_OFFERED && c->launch_count <= MOST_RATED_LAUNCHES)
        offered.all[offered.count++] = *c;
}

static void stage_and_list(staged_call *s, replay_form *form, const char *call) {
    *form = (replay_form){.task = TIME};
    stage_call(s, form, call);
    offered.count = 0;
    steering listing = {.list = note_offer};
    steer(s, &listing);
    call_once(s);
    steer(s, NULL);
}

static int quicker_first(const void *a, const void *b) {
    double x = ((const candidate *)a)->seconds, y = ((const candidate *)b)->seconds;
    return (x > y) - (x < y);
}

static int measured_quicker_first(const void *a, const void *b) {
    double x = ((const timed_candidate *)a)->seconds, y = ((const timed_candidate *)b)->seconds;
    return (x > y) - (x < y);
}

static void sort_offers(const price_list *prices) {
    for (candidate *c = offered.all; c < offered.all + offered.count; c++)
        c->seconds = predicted_seconds(prices, c);
    qsort(offered.all, (size_t)offered.count, sizeof *offered.all, quicker_first);
}

static int count_alike(const trial *t, const candidate *c, bool in_variant) {
    int count = 0;
    for (const timed_candidate *other = t->candidates; other < t->candidates + t->count; other++)
        count += other->counted.family == c->family &&
                 (!in_variant || other->counted.variant == c->variant);
    return count;
}

static void take(trial *t, const candidate *c) {
    if (t->count < MOST_TIMED && !count_alike(t, c, true)) t->candidates[t->count++].counted = *c;
}

static void pick_candidates(trial *t, const price_list *old_prices, const price_list *new_prices,
                            generator dice) {
    const double longest_s = 3e-3, allowance_s = 6e-3, farthest_ratio = 4;
    sort_offers(old_prices);
    candidate old_choice = offered.all[0];
    sort_offers(new_prices);
    double best = offered.all[0].seconds;
    if (best > longest_s) return;
    int near = 1, most = (int)clamp((int64_t)(allowance_s / best), 8, MOST_TIMED);
    while (near < offered.count && offered.all[near].seconds < farthest_ratio * best) near++;
    take(t, &old_choice);
    for (int i = 0; i < near; i++)
        if (i < most / 3 || count_alike(t, &offered.all[i], false) < 1 + most / 24)
            take(t, &offered.all[i]);
    for (int i = 0; i < 4 * most && t->count < most; i++)
        take(t, &offered.all[draw_size(&dice, near + 1) % near]);
}

/* Every graph runs once before any is timed, so each finds that the others have emptied L2. */
static void time_flight(staged_call *s, timed_candidate *flight, int count, int calls) {
    void *graphs[FLIGHT + 1];
    graphs[count] = graph_of_calls(NULL, calls, true);
    for (int i = 0; i < count; i++) {
        steering how = {.family = flight[i].counted.family, .variant = flight[i].counted.variant};
        steer(s, &how);
        graphs[i] = graph_of_calls(s, calls, true);
        steer(s, NULL);
    }
    for (int round = 0; round < 2; round++)
        for (int i = 0; i <= count; i++) {
            launch_graph(graphs[(i + count) % (count + 1)]);
            if (round > 0 || i == count) set_mark(round ? i + 1 : 0);
        }
    wait_for_work();
    for (int i = 0; i < count; i++)
        flight[i].seconds =
            fmax(1e-3 * (ms_between(i + 1, i + 2) - ms_between(0, 1)) / calls, 5e-7);
    for (int i = 0; i <= count; i++) destroy_graph(graphs[i]);
}

/* Among dozens, the quickest time is partly luck. So the leaders, and the two choices, which come
 * first, are timed afresh and for longer. */
static void time_finalists(staged_call *s, trial *t, int calls) {
    enum { CHOICES = 2, FINALISTS = 6 };
    if (t->count <= CHOICES) return;
    qsort(t->candidates + CHOICES, (size_t)(t->count - CHOICES), sizeof *t->candidates,
          measured_quicker_first);
    time_flight(s, t->candidates, (int)smaller(t->count, FINALISTS), 2 * calls);
}

trial run_trial(const char *call, const price_list *old_prices, const price_list *new_prices,
                uint64_t seed) {
    const double graph_s = 60e-6;
    replay_form form;
    staged_call s;
    stage_and_list(&s, &form, call);
    trial t = {.candidates = zeroed(MOST_TIMED * sizeof *t.candidates)};
    if (offered.count > 0) pick_candidates(&t, old_prices, new_prices, (generator){seed});
    if (t.count > 0) load_arrays(&s, false);
    int flights = (int)divide_up(t.count, FLIGHT);
    int calls = t.count ? (int)fmin(ceil(graph_s / offered.all[0].seconds), MOST_CALLS) : 0;
    for (int i = 0; i < flights; i++) {
        int first = t.count * i / flights, end = t.count * (i + 1) / flights;
        time_flight(&s, t.candidates + first, end - first, calls);
    }
    time_finalists(&s, &t, calls);
    clear_stage(&s);
    return t;
}

json_t *times_of(const trial *t, const price_list *prices) {
    json_t *times = json_array();
    for (const timed_candidate *c = t->candidates; c < t->candidates + t->count; c++)
        json_array_append_new(times, json_pack("[s, i, f, f]", c->counted.family,
                                               c->counted.variant, 1e6 * c->seconds,
                                               1e6 * predicted_seconds(prices, &c->counted)));
    return times;
}

trial recall_trial(const char *call, const json_t *times) {
    replay_form form;
    staged_call s;
    stage_and_list(&s, &form, call);
    clear_stage(&s);
    trial t = {.candidates = zeroed(MOST_TIMED * sizeof *t.candidates)};
    for (size_t i = 0; i < json_array_size(times) && t.count < MOST_TIMED; i++) {
        const char *family;
        int variant;
        double microseconds;
        if (json_unpack(json_array_get(times, i), "[s, i, F]", &family, &variant, &microseconds) !=
                0 ||
            microseconds <= 0)
            give_up("a time of \"%.80s\" is not [family, variant, microseconds]", call);
        for (const candidate *c = offered.all;
             c < offered.all + offered.count && t.count < MOST_TIMED; c++)
            if (c->variant == variant && strcmp(c->family, family) == 0)
                t.candidates[t.count++] = (timed_candidate){*c, 1e-6 * microseconds};
    }
    return t;
}
