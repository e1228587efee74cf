#include "cli/compare/call_kinds.h"

#include "cli/json.h"

#include "core/text.h"
#include "core/watch/census_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this, as in a factorisation, like calls are timed together. */
enum { MOST_TIMED_APART = 200 };

/* Adds to the count under a key, and keeps a time beside it. */
static void add_entry(json_t *entries, const char *key, json_int_t count, double seconds) {
    count += json_integer_value(json_array_get(json_object_get(entries, key), 0));
    json_object_set_new(entries, key, json_pack("[I, f]", count, seconds));
}

static void add_failure(census *c, const char *sentence, json_int_t count) {
    json_t *clean = words(sentence);
    count += json_integer_value(json_object_get(c->failures, json_string_value(clean)));
    json_object_set_new(c->failures, json_string_value(clean), json_integer(count));
    json_decref(clean);
}

/* The best answer is a libcublas that was found. A libcublasLt stands for the one beside it. */
static void note_library(census *c, char *path, bool was_found, int *best) {
    char *lt = strstr(strrchr(path, '/') ? strrchr(path, '/') : path, "Lt");
    int rank = 1 + 2 * was_found + !lt;
    if (rank <= *best) return;
    if (lt) memmove(lt, lt + 2, strlen(lt + 2) + 1);
    *best = rank;
    free(c->displaced);
    c->displaced = strdup(path);
}

static void read_lines(census *c, FILE *file) {
    char *line = NULL;
    size_t room = 0;
    for (int best_library = 0; getline(&line, &room, file) > 1;) {
        line[strcspn(line, "\n")] = '\0';
        char kind = line[0], *rest;
        json_int_t count = strtoll(line + 1, &rest, 10);
        double seconds = (double)strtoll(rest, &rest, 10) / 1e9;
        if (*rest != ' ') continue;
        if (kind == CENSUS_LIBRARY) note_library(c, rest + 1, count, &best_library);
        if (kind == CENSUS_FAILURE) add_failure(c, rest + 1, count);
        c->begun += kind == CENSUS_BEGUN;
        if (kind == CENSUS_PROCESS) {
            c->reported++;
            c->uncounted += count;
            c->seconds += seconds;
        }
        *rest = kind;
        if ((kind == CENSUS_EAGER || kind == CENSUS_IN_GRAPH) && count > 0)
            add_entry(c->texts, rest, count, seconds);
    }
    free(line);
}

/* The same for calls whose sizes are within a fifth of each other, and alike in alignment. */
static text likeness_of(const char *call) {
    enum { LEAST_ROUNDED = 16, ALIGNED = 8, STEPS_PER_OCTAVE = 4 };
    text likeness = {0};
    while (*call) {
        int length = (int)strcspn(call, "=,");
        length += call[length] != '\0';
        text_add(&likeness, "%.*s", length, call);
        call += length;
        char *end;
        long long size = isdigit((unsigned char)*call) ? strtoll(call, &end, 10) : 0;
        if (size < LEAST_ROUNDED) continue;
        text_add(&likeness, "~%.0f%s", STEPS_PER_OCTAVE * log2((double)size),
                 size % ALIGNED ? "u" : "");
        call = end;
    }
    return likeness;
}

static int by_falling_guess(const void *one, const void *other) {
    const call_kind *a = one, *b = other;
    return (a->guessed_seconds < b->guessed_seconds) - (a->guessed_seconds > b->guessed_seconds);
}

/* The call that weighs most in a kind stands for it. */
static void merge_like_calls(census *c) {
    json_t *places = json_object();
    size_t kept = 0;
    for (size_t i = 0; i < c->kind_count; i++) {
        call_kind next = c->kinds[i];
        text likeness = likeness_of(next.call);
        text_add(&likeness, " %d", next.in_graph);
        json_t *place = json_object_get(places, text_of(&likeness));
        if (place) {
            call_kind *kind = &c->kinds[json_integer_value(place)];
            kind->equivalents *= 1 + next.guessed_seconds / kind->guessed_seconds;
            kind->guessed_seconds += next.guessed_seconds;
            kind->count += next.count;
            kind->variants++;
        } else {
            json_object_set_new(places, text_of(&likeness), json_integer((json_int_t)kept));
            c->kinds[kept++] = next;
        }
        text_free(&likeness);
    }
    c->kind_count = kept;
    json_decref(places);
    qsort(c->kinds, c->kind_count, sizeof *c->kinds, by_falling_guess);
}

census read_census(FILE *file) {
    census c = {.failures = json_object(), .texts = json_object()};
    read_lines(&c, file);
    c.kinds = calloc(json_object_size(c.texts) + 1, sizeof *c.kinds);
    if (!c.kinds) abort();
    const char *key;
    json_t *entry;
    json_object_foreach(c.texts, key, entry) {
        json_int_t count = json_integer_value(json_array_get(entry, 0));
        c.kinds[c.kind_count++] = (call_kind){
            .call = key + 1,
            .in_graph = key[0] == CENSUS_IN_GRAPH,
            .count = count,
            .variants = 1,
            .guessed_seconds = (double)count * json_real_value(json_array_get(entry, 1)),
            .equivalents = (double)count};
    }
    qsort(c.kinds, c.kind_count, sizeof *c.kinds, by_falling_guess);
    if (c.kind_count > MOST_TIMED_APART) merge_like_calls(&c);
    return c;
}

void free_census(census *c) {
    for (size_t i = 0; i < c->kind_count; i++) {
        free(c->kinds[i].problem);
        free(c->kinds[i].peer_problem);
    }
    free(c->kinds);
    free(c->displaced);
    json_decref(c->failures);
    json_decref(c->texts);
}
