#include "core/settings.h"

#include "core/os/os.h"

#include <ctype.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static settings at_start;
static _Atomic double launch_budget_ms;

enum { LONGEST_VALUE = 64 };

/* Copies a value without the spaces, or the carriage return, around it. False if it is empty. */
static bool read_variable(const char *name, char value[LONGEST_VALUE]) {
    const char *text = getenv(name);
    if (!text) return false;
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    snprintf(value, LONGEST_VALUE, "%.*s", (int)smaller((int64_t)length, LONGEST_VALUE), text);
    return length > 0;
}

static void refuse(const char *name, const char *value, const char *rule) {
    if (!at_start.problem[0])
        snprintf(at_start.problem, sizeof at_start.problem, "%s is \"%s\", but must be %s", name,
                 value, rule);
}

/* The index of the variable's word in a list that ends with NULL. */
static int read_word(const char *name, const char *const *words, int usual, const char *rule) {
    char value[LONGEST_VALUE];
    if (!read_variable(name, value)) return usual;
    for (int i = 0; words[i]; i++)
        if (strcasecmp(value, words[i]) == 0) return i;
    refuse(name, value, rule);
    return usual;
}

static double read_number(const char *name, double least, double usual, const char *rule) {
    char value[LONGEST_VALUE];
    double number;
    if (!read_variable(name, value)) return usual;
    if (os_parse_number(value, &number) && isfinite(number) && number >= least) return number;
    refuse(name, value, rule);
    return usual;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void read_settings(void) {
    const double past_any_memory_mb = 1e9;
    at_start.backend = read_word("BALLAST_BACKEND", WORDS("cuda", "cpu", "auto"), BACKEND_CUDA,
                                 "cuda, cpu or auto");
    at_start.portable_kernels =
        read_word("BALLAST_KERNELS", WORDS("all", "portable"), 0, "portable or all");
    at_start.log = read_word("BALLAST_LOG", WORDS("off", "error"), LOG_ERROR, "off or error");
    launch_budget_ms =
        read_number("BALLAST_LAUNCH_BUDGET_MS", 1e-9, 100, "a positive number of milliseconds");
    double scratch_mb = read_number("BALLAST_SCRATCH_MB", 4, 512, "a number of MiB, 4 or more");
    at_start.scratch_bytes = (int64_t)(fmin(scratch_mb, past_any_memory_mb) * (double)MIB);
    const char *file = getenv("BALLAST_LOG_FILE");
    at_start.log_file = file && *file ? strdup(file) : NULL;
}

static os_once read_once = OS_ONCE_INIT;

settings current_settings(void) {
    os_run_once(&read_once, read_settings);
    settings now = at_start;
    now.launch_budget_ms = launch_budget_ms;
    return now;
}

bool set_launch_budget(double milliseconds) {
    os_run_once(&read_once, read_settings);
    if (!(milliseconds > 0)) return false;
    launch_budget_ms = milliseconds;
    return true;
}
