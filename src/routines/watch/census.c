#include "routines/watch/census.h"

#include "core/backend.h"
#include "core/log.h"
#include "core/watch/census_file.h"
#include "core/watch/ledger.h"
#include "routines/watch/call_line.h"
#include "routines/watch/vocabulary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static os_lock lock = OS_LOCK_INIT;
HELD_AROUND_FORK(lock)
static ledger calls = {.most_rows = 1 << 17};
static char *file_name;
static int64_t left_out;
static double first_call_at;

bool start_census(void) {
    const char *name = getenv(CENSUS_VARIABLE);
    file_name = name ? strdup(name) : NULL;
    return file_name != NULL;
}

/* It only orders the calls, and scales a time to a like shape. For three matrices, the root of the
 * product of their sizes is m·n·k. */
static double guessed_seconds(const inspection *seen) {
    const double launch_seconds = 2e-6, bytes_per_second = 1e12, terms_per_second = 2e13;
    double bytes = 0, sizes = 1, batch = 1;
    int matrices = 0;
    for (const seen_array *a = seen->arrays; a < seen->arrays + seen->array_count; a++) {
        if (a->is_scalar || !a->needed) continue;
        double elements = (double)a->view.rows * (double)a->view.cols;
        bytes += elements * (double)element_size(a->view.type);
        if (matrices++ < 3) sizes *= elements;
        batch = fmax(batch, (double)a->batch);
    }
    return launch_seconds + batch * (bytes / bytes_per_second + sqrt(sizes) / terms_per_second);
}

static void write_entry(FILE *file, int kind, int64_t count, double seconds, const char *words) {
    char start[64];
    snprintf(start, sizeof start, "%c %lld %.0f ", kind, (long long)count, 1e9 * seconds);
    write_line(file, start, words);
}

/* A child may outlive the command, and must not leave the file behind. */
static FILE *open_census(void) {
    return access(file_name, W_OK) == 0 ? fopen(file_name, "a") : NULL;
}

static void begin_process(void) {
    first_call_at = os_seconds();
    left_out = 0;
    FILE *file = open_census();
    if (!file) return;
    write_entry(file, CENSUS_BEGUN, 1, 0, "");
    fclose(file);
}

void add_to_census(call *call, const arguments *args) {
    bool failed = call->status != SUCCESS;
    if (!failed && !(call->seen->worked && is_computation(call->from.name))) return;
    const backend *backend = failed ? NULL : call->from.handle->backend;
    const _Atomic int64_t *launches =
        backend && backend->count_launches ? backend->count_launches(call) : NULL;
    /* The same call in two graphs has two rows. */
    text key = {0};
    text_add(&key, "%c%p ",
             failed     ? CENSUS_FAILURE
             : launches ? CENSUS_IN_GRAPH
                        : CENSUS_EAGER,
             (const void *)launches);
    failed ? text_add(&key, "%s", last_failure()) : add_typical_call(&key, call, args);

    os_acquire(&lock);
    if (key.start && calls.owner != os_process_id()) begin_process();
    ledger_row *row = key.start ? row_for(&calls, key.start) : NULL;
    if (row && row->calls++ == 0) {
        row->seconds = guessed_seconds(call->seen);
        row->launches = launches;
    }
    left_out += !row;
    os_release(&lock);
    text_free(&key);
}

__attribute__((destructor)) static void write_census(void) {
    if (calls.owner != os_process_id()) return;
    os_acquire(&lock);
    FILE *file = open_census();
    if (file) {
        write_entry(file, CENSUS_PROCESS, left_out, os_seconds() - first_call_at, "");
        for (int i = 0, count = close_ledger(&calls); i < count; i++) {
            const ledger_row *row = &calls.rows[i];
            write_entry(file, row->key[0], row->calls * (row->launches ? *row->launches : 1),
                        row->seconds, strchr(row->key, ' ') + 1);
        }
        fclose(file);
    }
    clear_ledger(&calls);
    os_release(&lock);
}
