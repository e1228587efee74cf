/* Runs one case on one library, and takes its measurements. */
#include "cli/home.h"
#include "cli/measure/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

void *function_in(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function) give_up("%s", os_library_error());
    return function;
}

void *typed_function(const library *l, const char *format, char letter, const char *routine) {
    char name[64];
    snprintf(name, sizeof name, format, letter, routine);
    return function_in(l->file, name);
}

static void *open_either(const char *name, const char *older) {
    void *file = os_open_library(name);
    if (!file && older) file = os_open_library(older);
    if (!file) give_up("%s", os_library_error());
    return file;
}

static library open_ballast(const problem *p) {
    text face = installed_file(OS_CUBLAS_FACE);
    void *file = open_either(text_of(&face), NULL);
    text_free(&face);
    return open_cublas(file, p);
}

static library open_peer(const problem *p) {
    if (!on_gpu) return open_openblas(open_either(OS_OPENBLAS, NULL), p);
    bool solver = p->what.options & CUSOLVER;
    void *file = solver ? open_either("libcusolver.so.12", "libcusolver.so.11")
                        : open_either("libcublas.so.13", "libcublas.so.12");
    if (dlsym(file, "ballast_version"))
        give_up("the peer is Ballast too; take it out of LD_PRELOAD and LD_LIBRARY_PATH");
    return (solver ? open_cusolver : open_cublas)(file, p);
}

static void name_file(const library *l, measurement *m) {
    Dl_info found;
    char path[PATH_MAX];
    if (dladdr(function_in(l->file, l->witness), &found) && realpath(found.dli_fname, path))
        snprintf(m->library, sizeof m->library, "%.500s", path);
}

static double resident_mib(void) {
    char line[128] = "", *second_field;
    FILE *statm = fopen("/proc/self/statm", "r");
    bool read = statm && fgets(line, sizeof line, statm);
    if (statm) fclose(statm);
    (void)strtod(line, &second_field);
    return read ? strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE) / (double)MIB : NAN;
}

typedef struct {
    library library;
    problem problem;
    void *graph;
    double budget_ms; /* 0 leaves it alone */
} subject;

static void run(const subject *s) {
    if (s->budget_ms > 0)
        ((int (*)(double))function_in(s->library.file, "ballast_set_launch_budget_ms"))(
            s->budget_ms);
    if (s->graph)
        launch_graph(s->graph);
    else
        s->library.call(&s->library, &s->problem);
}

static double wall_ms(const subject *s) {
    refresh(&s->problem);
    wait_for_work();
    double start = host_ms();
    run(s);
    wait_for_work();
    return host_ms() - start;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

enum { MOST_CALLS = MOST_MARKS / 2 };

/* Calls are queued back to back, so the host's share overlaps the GPU's work. Two subjects take
 * turns, as A B B A, so that both meet the same clock speeds. */
static void time_calls(const subject *subjects[2], int count, double times[MOST_CALLS]) {
    for (int i = 0; i < count; i++) {
        const subject *s = subjects[(i + 1) / 2 % 2];
        refresh(&s->problem), set_mark(2 * i), run(s), set_mark(2 * i + 1);
    }
    wait_for_work();
    for (int i = 0; i < count; i++) times[i] = ms_between(2 * i, 2 * i + 1);
}

static int calls_in(double aim_ms, double each_ms) {
    return (int)round_up(clamp((int64_t)(aim_ms / (each_ms + 1e-3)), 1, MOST_CALLS), 4);
}

static double median_ms(const subject *s, double expected_ms) {
    double times[MOST_CALLS];
    int count = calls_in(150, expected_ms);
    time_calls((const subject *[]){s, s}, count, times);
    return median_of(times, count);
}

/* How much longer one takes than the other, as a share. */
static double excess_of(const subject *one, const subject *other, double expected_ms) {
    double times[MOST_CALLS] = {0}, ratios[MOST_CALLS / 4];
    int count = calls_in(600, expected_ms);
    time_calls((const subject *[]){one, other}, count, times);
    for (int i = 0; i < count; i += 4)
        ratios[i / 4] = (times[i] + times[i + 3]) / (times[i + 1] + times[i + 2]);
    return median_of(ratios, count / 4) - 1;
}

static launch_trace traced(const subject *s, double *ms) {
    begin_trace();
    *ms = wall_ms(s);
    return end_trace();
}

/* With a graph of its own, if the case is captured. */
static subject with_budget(subject s, double budget_ms) {
    s.budget_ms = budget_ms, s.graph = NULL;
    if (s.problem.what.options & CAPTURED) begin_graph(), run(&s), s.graph = end_graph();
    return s;
}

static void compare_budgets(subject *s, measurement *m) {
    s->budget_ms = ((double (*)(void))function_in(s->library.file, "ballast_launch_budget_ms"))();
    uint64_t checksum = checksum_of(&s->problem);
    subject small = with_budget(*s, SMALL_BUDGET_MS), unsliced = with_budget(*s, INFINITY);
    double ms;
    fill_array(&s->problem, &s->problem.c);
    m->small_budget_longest_ms = traced(&small, &ms).longest_ms;
    m->same_bits = checksum_of(&s->problem) == checksum;
    /* The last call puts the usual budget back. */
    m->slicing_cost = excess_of(s, &unsliced, m->ms);
    if (s->graph) destroy_graph(small.graph), destroy_graph(unsliced.graph);
}

void measure(bool is_peer, const request *r, measurement *m) {
    enum { TOO_SLOW_TO_REPEAT_MS = 2000 };
    unsigned options = r->what.options;
    if (options & FORCED_JIT)
        setenv("CUDA_FORCE_PTX_JIT", "1", 1), setenv("CUDA_CACHE_DISABLE", "1", 1);
    open_machine(m);
    if (r->measures_bandwidth) m->bytes_per_s = measured_bandwidth();
    subject s = {.problem = make_problem(&r->what)};
    m->flops = s.problem.flops, m->bytes = s.problem.bytes;

    double free_before = free_bytes(), resident = resident_mib(), start = host_ms();
    s.library = (is_peer ? open_peer : open_ballast)(&s.problem);
    s = with_budget(s, 0);
    if (options & COLD) {
        run(&s), wait_for_work();
        m->ms = host_ms() - start, m->host_mib = resident_mib() - resident;
        m->ms -= wall_ms(&s);
    }
    double first_ms;
    m->trace = traced(&s, &first_ms);
    if (!(options & COLD))
        m->ms = first_ms > TOO_SLOW_TO_REPEAT_MS ? first_ms
                                                 : median_ms(&s, fmin(first_ms, wall_ms(&s)));
    if (on_gpu) m->scratch_mib = (free_before - free_bytes()) / (double)MIB;
    if (r->compares_budgets && on_gpu && !is_peer && !(options & COLD)) compare_budgets(&s, m);
    m->error = error_of(&s.problem);

    name_file(&s.library, m);
    if (s.graph) destroy_graph(s.graph);
    if (s.library.close) s.library.close(&s.library);
    release_memory();
}
