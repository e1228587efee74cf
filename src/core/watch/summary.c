#include "core/watch/summary.h"

#include "core/log.h"
#include "core/watch/ledger.h"

#include <math.h>

enum { MOST_SHAPES_SHOWN = 40 };

static os_lock lock = OS_LOCK_INIT;
HELD_AROUND_FORK(lock)
static ledger routines = {.most_rows = 1024}, shapes = {.most_rows = 2048};

static void write_row(const ledger_row *r, const char *key) {
    text line = {0};
    text_add(&line, "%10lld %12.3f  %s", (long long)r->calls, 1e3 * r->seconds, key);
    if (r->untimed)
        text_add(&line, " (%lld captured or failed, so not timed)", (long long)r->untimed);
    log_line(text_of(&line));
    text_free(&line);
}

static void add_row(ledger_row *sum, const ledger_row *r, int sign) {
    sum->calls += sign * r->calls;
    sum->untimed += sign * r->untimed;
    sum->seconds = fmax(0, sum->seconds + sign * r->seconds);
}

static void write_tables(int routine_count, int shape_count) {
    ledger_row total = {0};
    log_line("     calls           ms  routine");
    for (int i = 0; i < routine_count; i++) {
        write_row(&routines.rows[i], routines.rows[i].key);
        add_row(&total, &routines.rows[i], 1);
    }
    write_row(&total, "in all");
    log_line("     calls           ms  shape");
    for (int i = 0; i < smaller(shape_count, MOST_SHAPES_SHOWN); i++) {
        write_row(&shapes.rows[i], shapes.rows[i].key);
        add_row(&total, &shapes.rows[i], -1);
    }
    if (total.calls) write_row(&total, "the others");
}

__attribute__((destructor)) static void write_summary(void) {
    /* A fork's child that made no call has only its parent's counts. */
    if (routines.owner != os_process_id()) return;
    os_acquire(&lock);
    write_tables(close_ledger(&routines), close_ledger(&shapes));
    clear_ledger(&routines);
    clear_ledger(&shapes);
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
    bool timed = !isnan(seen->seconds);
    ledger_row call = {.calls = 1, .untimed = !timed, .seconds = timed ? seen->seconds : 0};
    os_acquire(&lock);
    ledger_row *rows[] = {row_for(&routines, routine), row_for(&shapes, text_of(&key))};
    for (size_t i = 0; i < COUNT_OF(rows) && rows[i]; i++) add_row(rows[i], &call, 1);
    os_release(&lock);
    text_free(&key);
}
