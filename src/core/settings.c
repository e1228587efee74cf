#include "core/settings.h"

#include "core/os/os.h"

#include <ctype.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const setting all_settings[SETTING_COUNT] = {
    [SET_BACKEND] = {"BALLAST_BACKEND", "backend", "Where to compute", "cuda, cpu or auto",
                     .words = {"cuda", "cpu", "auto"}},
    [SET_LAUNCH_BUDGET] = {"BALLAST_LAUNCH_BUDGET_MS", "launch-budget-ms",
                           "The longest launch to plan for", "a positive number of milliseconds",
                           .least = 1e-9, .usual = 100},
    [SET_SCRATCH] = {"BALLAST_SCRATCH_MB", "scratch-mb", "The most scratch for one call",
                     "a number of MiB, 4 or more", .least = 4, .usual = 512},
    [SET_KERNELS] = {"BALLAST_KERNELS", "kernels", "Which kernels to use",
                     "all, portable, sm_70, sm_75, sm_86 or sm_89",
                     .words = {"all", "portable", "sm_70", "sm_75", "sm_86", "sm_89"}},
    [SET_PROFILE] = {"BALLAST_PROFILE", "profile", "Which prices to choose kernels by",
                     "a file from ballast tune, or off", .usual = 0},
    [SET_EMULATION] = {"BALLAST_EMULATION", "emulation",
                       "When FP32 and FP64 may run on narrow tensor cores",
                       "auto, exact, always or off", .words = {"auto", "exact", "always", "off"}},
    [SET_INVARIANCE] = {"BALLAST_BATCH_INVARIANT", "batch-invariant",
                        "When an entry has the same bits in any batch", "auto, on or off",
                        .words = {"auto", "on", "off"}},
    [SET_LOG] = {"BALLAST_LOG", "log", "What to log", "off, error, summary, calls or all",
                 .words = {"off", "error", "summary", "calls", "all"}, .usual = LOG_ERROR},
    [SET_LOG_FILE] = {"BALLAST_LOG_FILE", "log-file", "Where to log", "a file to append to",
                      .usual = 0},
    [SET_CHECK] = {"BALLAST_CHECK", "check", "What to verify in each call",
                   "off, pointers or results", .words = {"off", "pointers", "results"}},
    [SET_HOST_BLAS] = {"BALLAST_HOST_BLAS", "host-blas",
                       "Which level 3 calls of a CPU program to take (alone, auto)",
                       "off, auto or always", .words = {"off", "auto", "always"}}};

enum { LONGEST_VALUE = 64 };

bool parse_setting(const setting *s, const char *text, double *value) {
    /* A file of variables from Windows leaves a carriage return on each. */
    while (isspace((unsigned char)*text)) text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    *value = s->usual;
    if (length == 0 || (!s->words[0] && s->least == 0)) return true;
    if (length >= LONGEST_VALUE) return false;
    char word[LONGEST_VALUE] = "";
    memcpy(word, text, length);

    double found = NAN;
    for (int i = 0; s->words[i]; i++)
        if (strcasecmp(word, s->words[i]) == 0) found = i;
    if (!s->words[0] && !os_parse_number(word, &found)) return false;
    if (!isfinite(found) || found < s->least) return false;
    *value = found;
    return true;
}

static settings at_start;
static emulation_settings emulation;
static _Atomic double launch_budget_ms;

static double read_setting(setting_name name) {
    static char problem[256];
    const setting *s = &all_settings[name];
    const char *text = getenv(s->variable);
    double value;
    if (!parse_setting(s, text ? text : "", &value) && !at_start.problem) {
        snprintf(problem, sizeof problem, "%s is \"%.64s\", but must be %s", s->variable, text,
                 s->rule);
        at_start.problem = problem;
    }
    return value;
}

static const char *stated(setting_name name) {
    const char *text = getenv(all_settings[name].variable);
    return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}

bool is_word(const char *text, const char *word) {
    double index;
    return text && parse_setting(&(setting){.words = {word}, .usual = 1}, text, &index) &&
           index == 0;
}

static emulation_wish wish_in(const char *variable) {
    const char *text = getenv(variable);
    return is_word(text, "1")   ? EMULATION_ASKED
           : is_word(text, "0") ? EMULATION_REFUSED
                                : EMULATION_UNSTATED;
}

static const char *without_line_ending(const char *path) {
    char *copy = strdup(path);
    if (copy) copy[strcspn(copy, "\r\n")] = '\0';
    return copy;
}

static void read_settings(void) {
    const double past_any_memory_mb = 1e9;
    at_start.backend = (backend_choice)read_setting(SET_BACKEND);
    at_start.backend_is_stated = stated(SET_BACKEND) != NULL;
    static const int ceilings[] = {0, -1, 70, 75, 86, 89};
    at_start.kernel_ceiling = ceilings[(int)read_setting(SET_KERNELS)];
    emulation = (emulation_settings){(emulation_policy)read_setting(SET_EMULATION),
                                     wish_in("CUBLAS_EMULATE_SINGLE_PRECISION"),
                                     wish_in("CUBLAS_EMULATE_DOUBLE_PRECISION"),
                                     is_word(getenv("CUBLAS_EMULATION_STRATEGY"), "eager")};
    at_start.invariance = (invariance_policy)read_setting(SET_INVARIANCE);
    /* So small a workspace keeps cuBLAS from splitting k, which is how programs ask it. */
    if (at_start.invariance == INVARIANCE_AUTO &&
        is_word(getenv("CUBLAS_WORKSPACE_CONFIG"), ":16:8"))
        at_start.invariance = INVARIANCE_ON;
    const char *flags = getenv("CUBLAS_BATCH_INVARIANCE_FLAGS");
    at_start.asks_for_invariance = flags && strtol(flags, NULL, 0) != 0;
    at_start.scratch_is_stated = stated(SET_SCRATCH) != NULL;
    const char *profile = stated(SET_PROFILE);
    at_start.ignores_profiles = profile && is_word(profile, "off");
    at_start.profile = profile ? without_line_ending(profile) : NULL;
    at_start.vetoes_tf32 = is_word(getenv("NVIDIA_TF32_OVERRIDE"), "0");
    at_start.log = (log_level)read_setting(SET_LOG);
    at_start.check = (check_level)read_setting(SET_CHECK);
    at_start.host_blas = (offload_policy)read_setting(SET_HOST_BLAS);
    launch_budget_ms = read_setting(SET_LAUNCH_BUDGET);
    at_start.scratch_bytes =
        (int64_t)(fmin(read_setting(SET_SCRATCH), past_any_memory_mb) * (double)MIB);
    const char *file = stated(SET_LOG_FILE);
    at_start.log_file = file ? without_line_ending(file) : NULL;
}

static os_once read_once = OS_ONCE_INIT;

settings current_settings(void) {
    os_run_once(&read_once, read_settings);
    settings now = at_start;
    now.launch_budget_ms = launch_budget_ms;
    return now;
}

emulation_settings current_emulation(void) {
    os_run_once(&read_once, read_settings);
    return emulation;
}

bool grants_invariance(bool is_asked) {
    os_run_once(&read_once, read_settings);
    return at_start.invariance == INVARIANCE_AUTO ? is_asked : at_start.invariance == INVARIANCE_ON;
}

bool set_launch_budget(double milliseconds) {
    os_run_once(&read_once, read_settings);
    if (!(milliseconds > 0)) return false;
    launch_budget_ms = milliseconds;
    return true;
}
