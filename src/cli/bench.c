/* Times cases on Ballast and on a peer, in turn. */
#include "cli/case_sets.h"
#include "cli/commands.h"
#include "cli/replay/crew.h"
#include "cli/replay/log_reader.h"
#include "cli/replay/logged_call.h"
#include "cli/report.h"
#include "cli/workloads/workloads.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char usage[] =
    "Usage: ballast bench [OPTION]... SUITE[:GROUP]...\n"
    "       ballast bench [OPTION]... [GROUP | CASE]...\n"
    "\n"
    "The suite \"models\" has the products of real programs, \"routines\" has every routine,\n"
    "\"shapes\" has products of any type and shape, and \"serving\" has block scales and experts.\n"
    "A case is one argument, such as \"sgemm NT 1000x2000x500\" or a line of a log from\n"
    "BALLAST_LOG=calls. With none, a few are chosen.\n"
    "\n"
    "  --list        show the groups and their cases\n"
    "  --json        print JSON, not a table\n"
    "  --nearby N    add N seeded shapes within 30% of each case, for N up to 100\n"
    "  --sweep N     add N seeded products of every type and shape, for N up to 10000\n"
    "  --one-long N  the same, with one long side and the others up to 16\n"
    "  --seed N      choose other shapes for those three, and for the suites\n"
    "  --budgets     also run with a launch budget of 5 ms and with none, and compare the bits\n"
    "  --kernels     list the kernels of each call\n"
    "  --vs LIBRARY  take another libcublas as the peer of suites and logged calls\n"
    "  --no-peer     run only Ballast\n";

static const char usual_cases[] =
    "sgemm NN 4096,cgemm CN 3x3x30000000 A=B,ssyrk T 64x1000000,sinverse 1600,sgemm NN 64 cold";

typedef struct {
    report_style style;
    long nearby, swept[SWEEP_KINDS], seed;
    worker ours, peer;
    const char *peer_file;
    crew for_lines;
    measurement machine;
    double flops_per_ms[ELEMENT_TYPE_COUNT];
    int failures;
} benchmark;

/* The best that either library does on a large square product of the type. */
static double arithmetic_ceiling(benchmark *s, element_type type) {
    enum { LONG_ENOUGH_MS = 4 };
    double *ceiling = &s->flops_per_ms[type], ms = *ceiling > 0 ? INFINITY : 0;
    for (int64_t n = 256; ms < LONG_ENOUGH_MS; n *= 2) {
        request square = {.what = {GEMM, type, .m = n, .n = n, .k = n}};
        measurement m = ask(&s->ours, square);
        square.of_peer = true;
        ms = s->style.with_peer ? fmin(m.ms, ask(&s->peer, square).ms) : m.ms;
        *ceiling = fmax(*ceiling, m.flops / ms);
    }
    return *ceiling;
}

static void compare(benchmark *s, bench_case what) {
    request r = {what, .compares_budgets = s->style.budgets};
    case_name name = name_of(&what);
    comparison c = {name.text, .ours = ask(&s->ours, r), .peer = nothing_measured()};
    c.is_right = is_right(&c.ours);
    r.of_peer = true;
    if (s->style.with_peer) c.peer = ask(&s->peer, r);
    c.memory_floor_ms = 1e3 * c.ours.bytes / s->machine.bytes_per_s;
    /* Levels 1 and 2 are bound by memory on any machine. */
    double arithmetic_ms =
        what.routine < GEMV ? c.ours.flops / arithmetic_ceiling(s, what.type) : 0;
    c.roofline_ms = what.options & COLD ? NAN : fmax(c.memory_floor_ms, arithmetic_ms);
    s->failures += !c.is_right || (!isnan(c.ours.slicing_cost) && !c.ours.same_bits);
    report(&c);
}

static uint64_t seed_for(const benchmark *s, long index) {
    return ((uint64_t)s->seed << 32) + (uint64_t)index;
}

static bool run_line(benchmark *s, const char *line) {
    logged_call call;
    bool is_good = parse_call(line, &call);
    if (!is_good)
        fprintf(stderr, "ballast bench: \"%.200s\" is not a case: %s\n", line, call.problem);
    free_call(&call);
    if (!s || !is_good) return is_good;
    replayed r = replay_call(&s->for_lines, line);
    comparison c = {line, !r.ours.problem[0] && !r.differs, r.ours, r.peer, .roofline_ms = NAN};
    c.memory_floor_ms = 1e3 * r.ours.bytes / s->machine.bytes_per_s;
    s->failures += !c.is_right;
    report(&c);
    return true;
}

static bool run_case(benchmark *s, char *text) {
    const char *line = call_in(text);
    if (line) return run_line(s, line);
    bench_case what;
    const char *problem = parse_case(text, &what);
    if (problem) fprintf(stderr, "ballast bench: \"%.200s\" is not a case: %s\n", text, problem);
    for (long i = 0; s && i <= s->nearby; i++)
        compare(s, i ? nearby_case(&what, seed_for(s, i)) : what);
    return !problem;
}

/* Without a benchmark, only checks the text. */
static bool run_cases(benchmark *s, const char *text) {
    /* A log line's own commas part no cases. */
    bool is_line = strstr(text, "cublas"), is_good = true;
    for (const case_group *group = case_groups; group->name; group++)
        if (strcasecmp(text, group->name) == 0) text = group->cases;
    char *list = strdup(text), *rest = list;
    for (char *one; is_good && (one = rest);) {
        rest = is_line ? NULL : strchr(rest, ',');
        if (rest) *rest++ = '\0';
        is_good = run_case(s, one);
    }
    free(list);
    return is_good;
}

static const struct {
    const char *name;
    workload (*call)(uint64_t seed, int index);
} suites[] = {{"models", model_call},
              {"routines", routine_call},
              {"shapes", shape_call},
              {"serving", serving_call}};

static void run_workload(benchmark *s, const workload *w) {
    replayed r = time_call(&s->for_lines, text_of(&w->line));
    comparison c = {text_of(&w->name),
                    !r.ours.problem[0] && !r.differs,
                    r.ours,
                    r.peer,
                    1e3 * r.ours.bytes / s->machine.bytes_per_s,
                    NAN,
                    w->group,
                    text_of(&w->line)};
    s->failures += !c.is_right;
    report(&c);
}

/* False if the text names no suite, or no group of one. Without a benchmark, only checks that. */
static bool run_suite(benchmark *s, const char *text) {
    size_t length = strcspn(text, ":");
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (strlen(suites[i].name) != length || strncasecmp(text, suites[i].name, length) != 0)
            continue;
        for (int index = 0;; index++) {
            workload w = suites[i].call(s ? (uint64_t)s->seed : 0, index);
            if (!w.group) break;
            bool is_wanted = !text[length] || strcasecmp(text + length + 1, w.group) == 0;
            if (is_wanted && s) run_workload(s, &w);
            found |= is_wanted;
            free_workload(&w);
        }
    }
    return found;
}

static void list_suites(void) {
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        text seen = {0};
        for (int index = 0;; index++) {
            workload w = suites[i].call(0, index);
            if (!w.group) break;
            if (!strstr(text_of(&seen), w.group))
                text_add(&seen, "    %s:%s\n", suites[i].name, w.group);
            free_workload(&w);
        }
        printf("%s\n%s", suites[i].name, text_of(&seen));
        text_free(&seen);
    }
}

static void sweep(benchmark *s) {
    double most_bytes = fmin(s->machine.free_bytes / 4, (s->machine.on_gpu ? 2048.0 : 64.0) * MIB);
    for (sweep_kind kind = ANY_SIDES; kind < SWEEP_KINDS; kind++)
        for (long i = 0; i < s->swept[kind]; i++)
            compare(s, swept_case(kind, seed_for(s, i), most_bytes));
}

static int list_groups(void) {
    list_suites();
    for (const case_group *group = case_groups; group->name; group++) {
        printf("%s\n    ", group->name);
        for (const char *c = group->cases; *c; c++)
            *c == ',' ? fputs("\n    ", stdout) : putchar(*c);
        puts("");
    }
    return 0;
}

static bool read_count(const char *flag, long most, long *count) {
    char *end;
    *count = strtol(optarg, &end, 10);
    if (end != optarg && !*end && *count >= 0 && *count <= most) return true;
    fprintf(stderr, "ballast bench: %s is \"%s\", but must be from 0 to %ld\n", flag, optarg, most);
    return false;
}

static int read_options(benchmark *s, int argc, char **argv) {
    static const struct option options[] = {
        {"list", no_argument, NULL, 'l'},           {"json", no_argument, NULL, 'j'},
        {"nearby", required_argument, NULL, 'n'},   {"budgets", no_argument, NULL, 'b'},
        {"kernels", no_argument, NULL, 'k'},        {"no-peer", no_argument, NULL, 'p'},
        {"sweep", required_argument, NULL, 'w'},    {"seed", required_argument, NULL, 's'},
        {"one-long", required_argument, NULL, 'o'}, {"vs", required_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},           {0}};
    bool is_good = true;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;)
        switch (option) {
        case 'l': return list_groups();
        case 'h': return fputs(usage, stdout) < 0;
        case 'j': s->style.json = true; break;
        case 'b': s->style.budgets = true; break;
        case 'k': s->style.kernels = true; break;
        case 'p': s->style.with_peer = false; break;
        case 'v': s->peer_file = optarg; break;
        case 'n': is_good &= read_count("--nearby", 100, &s->nearby); break;
        case 'w': is_good &= read_count("--sweep", 10000, &s->swept[ANY_SIDES]); break;
        case 'o': is_good &= read_count("--one-long", 10000, &s->swept[ONE_LONG_SIDE]); break;
        case 's': is_good &= read_count("--seed", 1000000, &s->seed); break;
        default: fputs(usage, stderr); return EXIT_USAGE;
        }
    bool has_cases = s->swept[ANY_SIDES] || s->swept[ONE_LONG_SIDE];
    for (int i = optind; i < argc; i++) {
        bool is_suite = run_suite(NULL, argv[i]);
        if (!is_suite && !run_cases(NULL, argv[i])) return EXIT_USAGE;
        s->style.is_suite |= is_suite;
        has_cases |= !is_suite;
    }
    if (s->style.is_suite && (has_cases || s->nearby || s->style.budgets)) {
        fputs("ballast bench: a suite has its own columns, so it goes with no other cases, "
              "--nearby or --budgets\n",
              stderr);
        return EXIT_USAGE;
    }
    return is_good ? GO_ON : EXIT_USAGE;
}

int bench_command(int argc, char **argv) {
    benchmark s = {.style.with_peer = true};
    int status = read_options(&s, argc, argv);
    if (status != GO_ON) return status;
    s.machine = ask(&s.ours, (request){.what = {AXPY, F32, .n = 1}, .measures_bandwidth = true});
    if (s.machine.problem[0]) {
        fprintf(stderr, "ballast bench: %s\n", s.machine.problem);
        return 1;
    }
    s.for_lines = make_crew(s.style.with_peer, s.peer_file);
    s.for_lines.traces = s.style.kernels || !s.style.is_suite;
    begin_report(s.style, &s.machine);
    if (optind == argc && !s.swept[ANY_SIDES] && !s.swept[ONE_LONG_SIDE])
        run_cases(&s, usual_cases);
    for (int i = optind; i < argc; i++)
        if (!run_suite(&s, argv[i])) run_cases(&s, argv[i]);
    sweep(&s);
    dismiss(&s.ours);
    dismiss(&s.peer);
    dismiss_crew(&s.for_lines);
    return !end_report() || s.failures > 0;
}
