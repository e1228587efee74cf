#include "core/watch/summary.h"

#include "core/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shapes past these are counted under their routine alone, for which the last slots are kept. */
enum { MOST_SHAPES = 2048, SLOTS = 4096, MOST_ROWS_SHOWN = 40 };

typedef struct {
    char *key;
    int64_t calls, untimed;
    double seconds;
} row;

static os_lock lock = OS_LOCK_INIT;
static row rows[SLOTS];
static int used;
static long owner; /* a child of a fork starts afresh */

static row *row_for(const char *key) {
    uint64_t hash = 0;
    for (const char *c = key; *c; c++) hash = scrambled(hash + (unsigned char)*c);
    for (uint64_t i = hash;; i++) {
        row *r = &rows[i % SLOTS];
        if (!r->key || strcmp(r->key, key) == 0) return r;
    }
}

static void forget(void) {
    for (int i = 0; i < SLOTS; i++) {
        free(rows[i].key);
        rows[i] = (row){0};
    }
    used = 0;
}

static int by_falling_time(const void *one, const void *other) {
    const row *a = one, *b = other;
    if (a->seconds != b->seconds) return a->seconds < b->seconds ? 1 : -1;
    return (a->calls < b->calls) - (a->calls > b->calls);
}

static void write_row(const row *r, const char *key) {
    text line = {0};
    text_add(&line, "%10lld %12.3f  %s", (long long)r->calls, 1e3 * r->seconds, key);
    if (r->untimed)
        text_add(&line, " (%lld captured or failed, so not timed)", (long long)r->untimed);
    log_line(text_of(&line));
    text_free(&line);
}

static void add_row(row *sum, const row *r) {
    sum->calls += r->calls;
    sum->untimed += r->untimed;
    sum->seconds += r->seconds;
}

__attribute__((destructor)) static void write_summary(void) {
    if (owner != os_process_id()) return;
    os_acquire(&lock);
    qsort(rows, SLOTS, sizeof *rows, by_falling_time);
    row total = {0}, rest = {0};
    log_line("     calls           ms  routine and shape");
    for (int i = 0; i < used; i++) {
        add_row(&total, &rows[i]);
        i < MOST_ROWS_SHOWN ? write_row(&rows[i], rows[i].key) : add_row(&rest, &rows[i]);
    }
    if (rest.calls) write_row(&rest, "the others");
    write_row(&total, "in all");
    forget();
    os_release(&lock);
}

static void add_shape(text *key, const inspection *seen) {
    int64_t batch = 1;
    for (int i = 0; i < seen->array_count; i++) {
        const seen_array *a = &seen->arrays[i];
        if (a->is_scalar || !a->needed) continue;
        text_add(key, " %s:%s[%lld", a->name, element_name(a->view.type), (long long)a->view.rows);
        text_add(key, a->view.cols == 1 ? "]" : "x%lld]", (long long)a->view.cols);
        batch = larger(batch, a->batch);
    }
    if (batch > 1) text_add(key, " batch of %lld", (long long)batch);
}

void add_to_summary(const char *routine, const inspection *seen) {
    text key = {0};
    text_add(&key, "%s", routine);
    add_shape(&key, seen);
    os_acquire(&lock);
    if (owner != os_process_id()) {
        forget();
        owner = os_process_id();
    }
    row *r = row_for(text_of(&key));
    bool crowded = !r->key && used >= MOST_SHAPES;
    if (crowded) r = row_for(routine);
    if (!r->key) {
        r->key = strdup(crowded ? routine : text_of(&key));
        used += r->key != NULL;
    }
    bool timed = !isnan(seen->seconds);
    if (r->key) add_row(r, &(row){NULL, 1, !timed, timed ? seen->seconds : 0});
    os_release(&lock);
    text_free(&key);
}
