/* Runs one case on one library, and takes its measurements. */
#include "cli/home.h"
#include "cli/measure/library.h"
#include "core/os/system.h"
#include "cuda/plan/cost/steering.h"

#include <stdlib.h>

void *typed_function(const library *l, const char *format, char letter, const char *routine) {
    char name[64];
    snprintf(name, sizeof name, format, letter, routine);
    return function_in(l->file, name);
}

static void *open_face(const char *name) {
    text face = installed_file(name);
    void *file = library_named(text_of(&face), NULL);
    text_free(&face);
    return file;
}

/* cuBLASLt comes first, or cuBLAS would find NVIDIA's through LD_LIBRARY_PATH. */
void *open_ballast(void) {
    open_face(OS_FACE("cublasLt"));
    return open_face(OS_FACE("cublas"));
}

static void *as_peer(void *file) {
    void *ours;
    if (os_find_function(file, "ballast_version", (void *)&ours))
        give_up("the peer is Ballast too; take it out of LD_PRELOAD and LD_LIBRARY_PATH");
    return file;
}

void *open_nvidia_cublas(void) {
    if (!on_gpu) give_up("NVIDIA's cuBLAS needs a GPU");
    return as_peer(library_named(OS_CUDA_LIBRARY("cublas", "13"), OS_CUDA_LIBRARY("cublas", "12")));
}

static library open_peer(const problem *p) {
    if (!on_gpu) return open_openblas(library_named(OS_OPENBLAS, NULL), p);
    if (!(p->what.options & CUSOLVER)) return open_cublas(open_nvidia_cublas(), p);
    void *file =
        library_named(OS_CUDA_LIBRARY("cusolver", "12"), OS_CUDA_LIBRARY("cusolver", "11"));
    return open_cusolver(as_peer(file), p);
}

void name_file(void *library, const char *witness, measurement *m) {
    char path[OS_LONGEST_PATH];
    os_file_of(function_in(library, witness), path);
    snprintf(m->library, sizeof m->library, "%.500s", path);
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

double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

enum { MOST_CALLS = MOST_MARKS / 2 };

/* Calls are queued back to back, so the host's share overlaps the GPU's work. Two subjects take
 * turns, as A B B A, so that both meet the same clock speeds. */
static void time_calls(const subject *subjects[2], int count, double times[MOST_CALLS]) {
    for (int i = 0; i < count; i++) {
        const subject *s = subjects[(i + 1) / 2 % 2];
        refresh(&s->problem);
        set_mark(2 * i);
        run(s);
        set_mark(2 * i + 1);
    }
    wait_for_work();
    for (int i = 0; i < count; i++) times[i] = ms_between(2 * i, 2 * i + 1);
}

static int calls_in(double aim_ms, double each_ms) {
    return (int)round_up(clamp((int64_t)(aim_ms / (each_ms + 1e-3)), 1, MOST_CALLS), 4);
}

/* An event costs about as much as a tiny call. */
static double queued_ms(const subject *s, double expected_ms) {
    int64_t count = clamp((int64_t)(150 / (expected_ms + 1e-3)), 1, 10000);
    set_mark(0);
    for (int64_t i = 0; i < count; i++) run(s);
    set_mark(1);
    wait_for_work();
    return ms_between(0, 1) / (double)count;
}

static double median_ms(const subject *s, double expected_ms) {
    if (s->problem.what.options & QUEUED) return queued_ms(s, expected_ms);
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
    s.budget_ms = budget_ms;
    s.graph = NULL;
    if (s.problem.what.options & CAPTURED) {
        begin_graph();
        run(&s);
        s.graph = end_graph();
    }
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
    if (s->graph) {
        destroy_graph(small.graph);
        destroy_graph(unsliced.graph);
    }
}

static void steer_to(void *ballast, const char *family) {
    static steering how = {.variant = ANY_VARIANT};
    how.family = *family ? family : NULL;
    ((__typeof__(ballast_steer) *)function_in(ballast, "ballast_steer"))(&how);
}

void measure_job(void *form, const char *text) {
    enum { TOO_SLOW_TO_REPEAT_MS = 2000 };
    (void)text;
    measurement *m = form;
    const request *r = &m->asked;
    unsigned options = r->what.options;
    if (options & FORCED_JIT) {
        putenv("CUDA_FORCE_PTX_JIT=1");
        putenv("CUDA_CACHE_DISABLE=1");
    }
    open_machine(m);
    if (r->measures_bandwidth) {
        warn_of_bad_profile();
        m->bytes_per_s = measured_bandwidth();
    }
    subject s = {.problem = make_problem(&r->what)};
    m->flops = s.problem.flops;
    m->bytes = s.problem.bytes;

    double free_before = free_bytes(), resident = os_resident_bytes(), start = host_ms();
    s.library = r->of_peer ? open_peer(&s.problem) : open_cublas(open_ballast(), &s.problem);
    if (!r->of_peer) steer_to(s.library.file, r->family);
    s = with_budget(s, 0);
    if (options & COLD) {
        run(&s);
        wait_for_work();
        m->ms = host_ms() - start;
        m->host_mib = (os_resident_bytes() - resident) / (double)MIB;
        m->ms -= wall_ms(&s);
    }
    double first_ms;
    m->trace = traced(&s, &first_ms);
    if (r->is_brief && !(options & COLD))
        m->ms = wall_ms(&s);
    else if (!(options & COLD))
        m->ms = first_ms > TOO_SLOW_TO_REPEAT_MS ? first_ms
                                                 : median_ms(&s, fmin(first_ms, wall_ms(&s)));
    if (on_gpu) m->scratch_mib = (free_before - free_bytes()) / (double)MIB;
    if (r->compares_budgets && on_gpu && !r->of_peer && !(options & COLD)) compare_budgets(&s, m);
    m->error = error_of(&s.problem);

    name_file(s.library.file, s.library.witness, m);
    if (s.graph) destroy_graph(s.graph);
    if (s.library.close) s.library.close(&s.library);
    release_memory();
}
