/* Counts a program's calls in one run, and times them on Ballast and on cuBLAS. */
#include "cli/commands.h"
#include "cli/compare/forecast.h"
#include "cli/replay/crew.h"
#include "cli/run/run.h"
#include "core/os/os.h"
#include "core/text.h"
#include "core/watch/census_file.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: ballast compare [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs a program once on Ballast and counts its calls. Then times them on Ballast and on the "
    "cuBLAS\n"
    "that it would have loaded, and says which is the better choice. The exit status is 1 if the\n"
    "program or a call fails or results differ, and 2 if nothing could be compared.\n"
    "\n"
    "  --json            print JSON; the program's own output goes to standard error\n"
    "  --seconds=NUMBER  stop timing after this long, the heaviest calls being first; usually 45\n"
    "  --vs=LIBRARY      take this libcublas as the peer\n";

typedef struct {
    bool json;
    double seconds;
    const char *peer_file;
} options;

static int read_options(int argc, char **argv, options *o) {
    static const struct option known[] = {{"json", no_argument, NULL, 'j'},
                                          {"seconds", required_argument, NULL, 's'},
                                          {"vs", required_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "+h", known, NULL)) != -1;) {
        switch (option) {
        case 'h': return fputs(usage, stdout) < 0;
        case 'j': o->json = true; break;
        case 'v': o->peer_file = optarg; break;
        case 's':
            if (os_parse_number(optarg, &o->seconds) && o->seconds > 0) break;
            fprintf(stderr,
                    "ballast compare: --seconds is \"%.64s\", but must be a positive number\n",
                    optarg);
            return EXIT_USAGE;
        default: fputs(usage, stderr); return EXIT_USAGE;
        }
    }
    if (optind < argc) return GO_ON;
    fputs("ballast compare: name a program, as in: ballast compare -- python train.py\n", stderr);
    return EXIT_USAGE;
}

/* Runs a trifle, to learn what is missing before any time is spent. The GPU is free afterwards. */
static bool is_ready(bool with_peer, const char *peer_file, replayed *trial) {
    crew c = make_crew(with_peer, peer_file);
    *trial = time_call(&c, "cublasSaxpy_v2 n=1 alpha=1 incx=1 incy=1");
    dismiss_crew(&c);
    if (trial->ours.problem[0])
        fprintf(stderr, "ballast compare: Ballast cannot run: %s\n", trial->ours.problem);
    else if (!trial->ours.on_gpu && !peer_file)
        fputs("ballast compare: there is no GPU to compare on; `ballast doctor` says why\n",
              stderr);
    else if (trial->peer.problem[0] && !trial->differs)
        fprintf(
            stderr,
            "ballast compare: there is no cuBLAS to compare with: %s. Name one with --vs=LIBRARY\n",
            trial->peer.problem);
    else
        return true;
    return false;
}

/* Our workers must inherit none of what the program needs. Gives its wait status. */
static int run_counted(char **program, const char *census_name, bool keeps_stdout_clean) {
    size_t count = 0;
    while (environ[count]) count++;
    static char **variables;
    variables = (char **)memcpy(zeroed((count + 1) * sizeof *environ), (const void *)environ,
                                count * sizeof *environ);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (keeps_stdout_clean) dup2(STDERR_FILENO, STDOUT_FILENO);
    setenv(CENSUS_VARIABLE, census_name, 1);

    int status = run_on_ballast(program);

    dup2(output, STDOUT_FILENO);
    close(output);
    environ = variables;
    unlink(census_name);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return status;
}

static void time_kind(crew *c, call_kind *kind) {
    replayed r = time_call(c, kind->call);
    pacing p = kind->in_graph ? AMONG_OTHERS : EAGERLY;
    /* A slow call is timed only once, and eagerly. */
    bool is_paced = r.ours.paced_ms[p] > 0 && r.peer.paced_ms[p] > 0;
    kind->is_timed = true;
    kind->differs = r.differs;
    kind->ms = is_paced ? r.ours.paced_ms[p] : r.ours.ms;
    kind->peer_ms = is_paced ? r.peer.paced_ms[p] : r.peer.ms;
    if (r.ours.problem[0]) {
        kind->problem = strdup(r.ours.problem);
        kind->ms = NAN;
    }
    if (r.peer.problem[0]) kind->peer_problem = strdup(r.peer.problem);
    if (r.peer.problem[0] && !r.differs) kind->peer_ms = NAN;
}

static void time_kinds(census *counted, const char *peer_file, double seconds) {
    crew c = make_crew(true, peer_file);
    bool is_terminal = isatty(STDERR_FILENO);
    double end = os_seconds() + seconds;
    fprintf(stderr, "ballast compare: timing %zu different calls, for up to %g s\n",
            counted->kind_count, seconds);
    for (size_t i = 0; i < counted->kind_count && (i == 0 || os_seconds() < end); i++) {
        if (is_terminal) fprintf(stderr, "\r%zu of %zu", i + 1, counted->kind_count);
        time_kind(&c, &counted->kinds[i]);
    }
    if (is_terminal) fputs("\r\033[K", stderr);
    dismiss_crew(&c);
}

static int judge(census *counted, const options *o, bool program_succeeded) {
    if (!counted->reported) {
        fputs(counted->begun ? "ballast compare: no call was counted. A process reports its calls "
                               "as it exits, so "
                               "it must not be killed, or leave through _exit()\n"
                             : "ballast compare: the program made no call that computes\n",
              stderr);
        return EXIT_USAGE;
    }
    const char *peer_file = o->peer_file ? o->peer_file : counted->displaced;
    replayed trial = {0};
    if (counted->kind_count) {
        if (!is_ready(true, peer_file, &trial)) return EXIT_USAGE;
        time_kinds(counted, peer_file, o->seconds);
    }
    json_t *forecast =
        make_forecast(counted, trial.ours.machine, trial.peer.library, program_succeeded);
    if (o->json) {
        json_dumpf(forecast, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        puts("");
    } else {
        print_forecast(forecast);
    }
    int status = !json_is_true(json_object_get(forecast, "is_right"))        ? EXIT_FAILURE
                 : json_integer_value(json_object_get(forecast, "compared")) ? EXIT_SUCCESS
                                                                             : EXIT_USAGE;
    json_decref(forecast);
    return status;
}

int compare_command(int argc, char **argv) {
    options o = {.seconds = 45};
    int status = read_options(argc, argv, &o);
    if (status != GO_ON) return status;
    replayed trial;
    if (!is_ready(o.peer_file != NULL, o.peer_file, &trial)) return EXIT_USAGE;

    text name = {0};
    FILE *file = open_temporary(&name);
    if (!file) {
        fprintf(stderr, "ballast compare: cannot make %s: %s\n", text_of(&name), strerror(errno));
        text_free(&name);
        return EXIT_USAGE;
    }
    bool program_succeeded = run_counted(argv + optind, text_of(&name), o.json) == 0;
    census counted = read_census(file);
    fclose(file);
    text_free(&name);
    status = judge(&counted, &o, program_succeeded);
    free_census(&counted);
    return status;
}
