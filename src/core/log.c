#include "core/log.h"

#include "core/os/os.h"
#include "core/settings.h"
#include "core/text.h"
#include "core/watch/receipt.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

void write_line(FILE *stream, const char *prefix, const char *line) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    bool written = fprintf(stream, "%s%s\n", prefix, line) >= 0 && fflush(stream) == 0;
    if (written || stream == stderr || atomic_flag_test_and_set(&reported)) return;
    fprintf(stderr, "ballast: the log cannot be written (%s), so it is cut short\n",
            strerror(errno));
    sign_receipt(RECEIPT_LOG_LOST, "");
}

FILE *open_log_file(const char *variable, const char *name) {
    /* A file of variables from Windows leaves a carriage return on each. */
    text path = {0};
    text_add(&path, "%.*s", (int)strcspn(name, "\r\n"), name);
    FILE *file = fopen(text_of(&path), "a");
    if (!file)
        fprintf(stderr, "ballast: %s is \"%s\", which cannot be written (%s); using stderr\n",
                variable, text_of(&path), strerror(errno));
    text_free(&path);
    return file;
}

static FILE *own_file;

static void open_own_file(void) {
    const char *name = current_settings().log_file;
    if (name) own_file = open_log_file("BALLAST_LOG_FILE", name);
}

void log_line(const char *line) {
    static os_once opened = OS_ONCE_INIT;
    os_run_once(&opened, open_own_file);
    write_line(own_file ? own_file : stderr, "ballast: ", line);
}

typedef struct {
    char sentence[LONGEST_LINE];
    int64_t count, reported;
} repeated_problem;

enum { REMEMBERED = 32 };

static os_lock lock = OS_LOCK_INIT;
HELD_AROUND_FORK(lock)
static repeated_problem problems[REMEMBERED];
static long owner; /* a child of a fork starts afresh */

static void report_count(repeated_problem *p) {
    if (p->count == p->reported) return;
    text line = {0};
    text_add(&line, p->count == 1 ? "%s" : "%s (%lld times)", p->sentence, (long long)p->count);
    log_line(text_of(&line));
    text_free(&line);
    p->reported = p->count;
}

__attribute__((destructor)) static void report_last_counts(void) {
    for (int i = 0; i < REMEMBERED && owner == os_process_id(); i++) report_count(&problems[i]);
}

static repeated_problem *problem_like(const char *sentence) {
    static unsigned next;
    for (int i = 0; i < REMEMBERED; i++)
        if (strcmp(problems[i].sentence, sentence) == 0) return &problems[i];
    repeated_problem *oldest = &problems[next++ % REMEMBERED];
    report_count(oldest);
    *oldest = (repeated_problem){0};
    snprintf(oldest->sentence, LONGEST_LINE, "%s", sentence);
    return oldest;
}

void log_problem(const char *sentence) {
    if (current_settings().log == LOG_OFF) return;
    os_acquire(&lock);
    if (owner != os_process_id()) {
        memset(problems, 0, sizeof problems);
        owner = os_process_id();
    }
    repeated_problem *p = problem_like(sentence);
    if (++p->count >= 10 * p->reported) report_count(p);
    os_release(&lock);
}
