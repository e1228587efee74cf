/* Reruns the calls of a log. */
#include "cli/commands.h"
#include "cli/replay/crew.h"
#include "cli/replay/log_reader.h"
#include "cli/replay/logged_call.h"

#include <errno.h>
#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: ballast replay [--vs[=LIBRARY]] FILE\n"
    "\n"
    "Reruns each different call of a log on generated data, checks it and times it. The log is\n"
    "from BALLAST_LOG=calls, or from NVIDIA's CUBLAS_LOGINFO_DBG=1 or CUBLASLT_LOG_LEVEL=2.\n"
    "FILE may be - for standard input. The exit status is 1 if a call fails or is wrong, and 2 if\n"
    "a line is bad.\n"
    "\n"
    "  --vs[=LIBRARY]  also time NVIDIA's cuBLAS, or another libcublas, and compare the results\n";

typedef struct {
    const char *file;
    json_t *calls; /* in order of first use: for each text, a row */
    int64_t bad_lines;
} call_log;

enum { FIRST_LINE, COUNT, HANDED_OVER };

static json_int_t figure_in(const json_t *row, size_t column) {
    return json_integer_value(json_array_get(row, column));
}

static void add_to(json_t *row, size_t column, json_int_t more) {
    json_integer_set(json_array_get(row, column), figure_in(row, column) + more);
}

static void report_line(call_log *log, int64_t line_number, const char *problem) {
    enum { MOST_REPORTED = 50 };
    if (log->bad_lines++ < MOST_REPORTED)
        fprintf(stderr, "ballast replay: %s, line %lld: %s\n", log->file, (long long)line_number,
                problem);
}

static json_t *add_row(call_log *log, const char *text, int64_t line_number) {
    logged_call call;
    if (parse_call(text, &call))
        json_object_set_new(log->calls, text,
                            json_pack("[I, i, i]", (json_int_t)line_number, 0, 0));
    else
        report_line(log, line_number, call.problem);
    free_call(&call);
    return json_object_get(log->calls, text);
}

static void add_call(call_log *log, const char *text, const log_reader *reader) {
    json_t *row = json_object_get(log->calls, text);
    if (!row) row = add_row(log, text, reader->call_line_number);
    if (!row) return;
    add_to(row, COUNT, 1);
    add_to(row, HANDED_OVER, reader->is_handed_over);
}

/* cuBLAS's own records have those calls too. The reader drops only the traces that follow one. */
static void drop_handed_over(call_log *log) {
    const char *text;
    json_t *row;
    void *next;
    json_object_foreach_safe(log->calls, next, text, row) {
        add_to(row, COUNT, -figure_in(row, HANDED_OVER));
        if (figure_in(row, COUNT) == 0) json_object_del(log->calls, text);
    }
}

static bool read_log(call_log *log) {
    log_reader reader = {.file = strcmp(log->file, "-") == 0 ? stdin : fopen(log->file, "rb")};
    for (const char *text; reader.file && (text = next_call(&reader));)
        if (reader.problem)
            report_line(log, reader.call_line_number, reader.problem);
        else
            add_call(log, text, &reader);
    if (reader.has_cublas_records) drop_handed_over(log);
    if (reader.has_cublas_records)
        fputs("ballast replay: cuBLAS's log lacks alpha, beta and the workspace, so scalars replay "
              "as 1; ballast run --log=calls records them\n",
              stderr);
    if (reader.has_lt_traces)
        fputs(
            "ballast replay: cuBLASLt's log lacks alpha, and any beta but 0, so those replay as 1; "
            "ballast run --log=calls records them\n",
            stderr);
    bool is_whole = false;
    if (!reader.file || ferror(reader.file))
        fprintf(stderr, "ballast replay: cannot read %s: %s\n", log->file, strerror(errno));
    else if (reader.is_too_long)
        fprintf(stderr,
                "ballast replay: %s, line %lld: it is over %d MiB long, so this is no log\n",
                log->file, (long long)reader.line_number, LONGEST_LOG_LINE_MIB);
    else if (!json_object_size(log->calls) && !log->bad_lines)
        fprintf(stderr,
                "ballast replay: %s has no call that computes; make a log with: ballast run "
                "--log=calls --log-file=FILE -- PROGRAM\n",
                log->file);
    else
        is_whole = true;
    if (reader.file) fclose(reader.file);
    free_reader(&reader);
    return is_whole;
}

static void print_time(double ms) { isnan(ms) ? printf(" %10s", "-") : printf(" %10.4f", ms); }

/* Gives the number of calls that failed. */
static int64_t replay_all(const call_log *log, crew *c) {
    printf("    line    calls         ms%s  check        call\n",
           c->with_peer ? "  peer's ms" : "");
    int64_t failures = 0;
    double total_ms = 0, peer_total_ms = 0;
    const char *text;
    json_t *row;
    json_object_foreach(log->calls, text, row) {
        long long count = figure_in(row, COUNT);
        replayed r = replay_call(c, text);
        bool failed = r.ours.problem[0];
        printf("%8lld %8lld", figure_in(row, FIRST_LINE), count);
        print_time(r.ours.ms);
        if (c->with_peer) print_time(r.peer.ms);
        printf("  %-11s  %.1000s\n", failed ? "FAILED" : r.check, text);
        if (failed) printf("    Ballast: %s\n", r.ours.problem);
        if (r.peer.problem[0]) printf("    peer: %s\n", r.peer.problem);
        fflush(stdout);
        failures += failed;
        if (!failed) {
            total_ms += (double)count * r.ours.ms;
            peer_total_ms += (double)count * r.peer.ms;
        }
    }
    printf("\n%zu different calls, of which %lld failed; %lld bad lines.\n",
           json_object_size(log->calls), (long long)failures, (long long)log->bad_lines);
    printf("At these times, the log's calls take %.3f ms", total_ms);
    if (c->with_peer && !isnan(peer_total_ms)) printf(", and %.3f ms on the peer", peer_total_ms);
    puts(".");
    return failures;
}

int replay_command(int argc, char **argv) {
    static const struct option options[] = {
        {"vs", optional_argument, NULL, 'v'}, {"help", no_argument, NULL, 'h'}, {0}};
    crew c = make_crew(false, NULL);
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') return fputs(usage, stdout) < 0;
        if (option != 'v') {
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
        c = make_crew(true, optarg);
    }
    if (optind != argc - 1) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    c.mentions_profile = true;
    call_log log = {argv[optind], json_object(), 0};
    int status = EXIT_USAGE;
    if (read_log(&log)) status = replay_all(&log, &c) > 0;
    dismiss_crew(&c);
    json_decref(log.calls);
    return log.bad_lines ? EXIT_USAGE : status;
}
