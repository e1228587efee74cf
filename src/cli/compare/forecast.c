#include "cli/compare/forecast.h"

#include "cli/json.h"
#include "core/integer.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double ms, peer_ms; /* of the calls that both libraries ran */
    int64_t compared, not_compared, differing, failed;
} totals;

static bool is_compared(const call_kind *k) { return k->is_timed && k->ms > 0 && k->peer_ms > 0; }
static double total_ms(const call_kind *k) { return is_compared(k) ? k->equivalents * k->ms : 0; }

static int by_falling_time(const void *one, const void *other) {
    return (total_ms(one) < total_ms(other)) - (total_ms(one) > total_ms(other));
}

static totals add_up(const census *c) {
    totals t = {.not_compared = c->uncounted};
    for (const call_kind *k = c->kinds; k < c->kinds + c->kind_count; k++) {
        *(is_compared(k) ? &t.compared : &t.not_compared) += k->count;
        if (is_compared(k)) t.peer_ms += k->equivalents * k->peer_ms;
        if (k->differs) t.differing += k->count;
        t.ms += total_ms(k);
    }
    const char *sentence;
    json_t *count;
    json_object_foreach(c->failures, sentence, count) t.failed += json_integer_value(count);
    return t;
}

/* The run was on Ballast. Calls on several streams may add up to more than it took. */
static double peer_run_ms(const census *c, const totals *t) {
    return fmax(1e3 * c->seconds - t->ms, 0) + t->peer_ms;
}

static int lost_processes(const census *c) { return (int)larger(0, c->begun - c->reported); }

static text verdict_on(const census *c, const totals *t, bool program_succeeded) {
    const double least_noticed = 0.01;
    double saved_ms = t->peer_ms - t->ms, run_ms = peer_run_ms(c, t);
    text verdict = {0};
    if (t->failed)
        text_add(&verdict,
                 "cuBLAS is the better choice, unless it refuses them too: %lld of the calls "
                 "failed on Ballast.",
                 (long long)t->failed);
    else if (t->differing)
        text_add(&verdict,
                 "cuBLAS is the better choice until this is explained: the results of %lld of the "
                 "calls differ.",
                 (long long)t->differing);
    else if (!t->compared)
        text_add(&verdict, "No call ran on both libraries, so there is nothing to compare.");
    else if (fabs(saved_ms) < least_noticed * run_ms)
        text_add(&verdict, "Ballast changes the run's time by less than 1%%.");
    else
        text_add(
            &verdict,
            saved_ms > 0
                ? "Ballast saves about %.0f%% of the run: %.3g s of %.3g s, from its first call on."
                : "cuBLAS is the better choice. Ballast adds about %.0f%% to the run: %.3g s on "
                  "top of %.3g s, from its first call on.",
            100 * fabs(saved_ms) / run_ms, fabs(saved_ms) / 1e3, run_ms / 1e3);
    if (!program_succeeded)
        text_add(&verdict, " The program failed, so this covers only what it got to.");
    if (lost_processes(c))
        text_add(&verdict,
                 " It leaves out the calls and failures of %d of the %d processes, which were "
                 "killed or left through _exit().",
                 lost_processes(c), c->begun);
    return verdict;
}

static json_t *as_json(const call_kind *k, const totals *t) {
    bool both = is_compared(k);
    return json_pack("{s:o, s:b, s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o*, s:o*}", "call",
                     words(k->call), "in_graph", k->in_graph, "count", (json_int_t)k->count,
                     "variants", (json_int_t)k->variants, "ms", figure(k->ms), "peer_ms",
                     figure(k->peer_ms), "share", figure(both ? total_ms(k) / t->ms : NAN), "ratio",
                     figure(both ? k->peer_ms / k->ms : NAN), "agrees",
                     both ? json_boolean(!k->differs) : json_null(), "problem",
                     k->problem ? words(k->problem) : NULL, "peer_problem",
                     k->peer_problem ? words(k->peer_problem) : NULL);
}

json_t *make_forecast(census *c, const char *machine, const char *peer, bool program_succeeded) {
    qsort(c->kinds, c->kind_count, sizeof *c->kinds, by_falling_time);
    totals t = add_up(c);
    json_t *calls = json_array();
    for (const call_kind *k = c->kinds; k < c->kinds + c->kind_count; k++)
        if (k->is_timed) json_array_append_new(calls, as_json(k, &t));
    text verdict = verdict_on(c, &t, program_succeeded);
    json_t *forecast = json_pack(
        "{s:o, s:o, s:o, s:O, s:I, s:I, s:o, s:o, s:o, s:o, s:b, s:o}", "machine", words(machine),
        "peer", words(peer), "calls", calls, "failures", c->failures, "compared",
        (json_int_t)t.compared, "not_compared", (json_int_t)t.not_compared, "calls_ms",
        figure(t.ms), "peer_calls_ms", figure(t.peer_ms), "run_ms", figure(1e3 * c->seconds),
        "peer_run_ms", figure(t.compared ? peer_run_ms(c, &t) : NAN), "is_right",
        !t.failed && !t.differing && !lost_processes(c) && program_succeeded, "verdict",
        words(text_of(&verdict)));
    text_free(&verdict);
    return forecast;
}

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

/* From half the peer's speed, on the left, to twice. */
static void print_bar(double ratio) {
    enum { HALF = 8 };
    long length = lround(HALF * fmax(-1, fmin(1, log2(ratio))));
    for (long i = -HALF; i <= HALF; i++)
        putchar(i == 0 ? '|' : i < 0 && i >= length ? '-' : i > 0 && i <= length ? '+' : ' ');
}

static void print_call(const json_t *call) {
    if (json_is_number(json_object_get(call, "ratio"))) {
        printf("%5.1f%% %9.0f %10.4f %10.4f %6.2f ", 100 * number_at(call, "share"),
               number_at(call, "count"), number_at(call, "ms"), number_at(call, "peer_ms"),
               number_at(call, "ratio"));
        print_bar(number_at(call, "ratio"));
        printf(" %-7s", json_is_true(json_object_get(call, "agrees")) ? "agree" : "DIFFER");
    } else {
        printf("%6s %9.0f %54s", "-", number_at(call, "count"), "not compared");
    }
    printf(" %.400s", text_at(call, "call"));
    if (number_at(call, "variants") > 1)
        printf(", and %.0f like it", number_at(call, "variants") - 1);
    puts(json_is_true(json_object_get(call, "in_graph")) ? ", in a graph" : "");
    if (*text_at(call, "problem")) printf("    Ballast: %s\n", text_at(call, "problem"));
    if (*text_at(call, "peer_problem")) printf("    cuBLAS: %s\n", text_at(call, "peer_problem"));
}

void print_forecast(const json_t *forecast) {
    enum { MOST_SHOWN = 20 };
    const json_t *calls = json_object_get(forecast, "calls");
    if (json_array_size(calls))
        printf("\nOn %s, beside %s:\n\n share     calls         ms  cuBLAS ms  ratio   "
               "slower|faster   results call\n",
               text_at(forecast, "machine"), text_at(forecast, "peer"));
    int shown = 0, troubled = 0;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        if ((json_is_true(json_object_get(call, "agrees")) ? shown++ : troubled++) < MOST_SHOWN)
            print_call(call);
    }
    int64_t hidden = larger(0, shown - MOST_SHOWN) + larger(0, troubled - MOST_SHOWN);
    if (hidden) printf("--json has %lld more rows.\n", (long long)hidden);
    const char *sentence;
    json_t *count;
    shown = 0;
    json_object_foreach(json_object_get(forecast, "failures"), sentence, count) {
        if (shown++ < MOST_SHOWN) printf("FAILED %9.0f %s\n", json_number_value(count), sentence);
    }
    printf("\n%.0f calls were compared. They take %.3f ms on Ballast, and %.3f ms on cuBLAS.\n",
           number_at(forecast, "compared"), number_at(forecast, "calls_ms"),
           number_at(forecast, "peer_calls_ms"));
    if (number_at(forecast, "not_compared") > 0)
        printf("%.0f were not, and count as equally fast.\n", number_at(forecast, "not_compared"));
    puts(text_at(forecast, "verdict"));
}
