#include "cli/commands.h"
#include "cli/doctor/examinations.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char usage[] =
    "Usage: ballast doctor [--json]\n"
    "       ballast doctor [--json] [--gpu sm_75] PROGRAM\n"
    "\n"
    "The first form checks the driver and the GPUs, and tests Ballast on them. The exit status is "
    "0\n"
    "if Ballast can compute here, on the CPU if there is no GPU, and 1 if not.\n"
    "\n"
    "The second reads a program or a library, and those that it needs, without running them. The\n"
    "exit status is 1 if it would fail or Ballast cannot serve it, and 2 if it cannot be read.\n"
    "\n"
    "  --json      print JSON\n"
    "  --gpu ARCH  judge the program for that GPU, not for this machine's first\n";

/* Takes sm_75, 75 or 7.5, and sm_90a. 0 for anything else. */
static int capability_in(const char *text) {
    if (strncasecmp(text, "sm", 2) == 0) text += 2 + (text[2] == '_');
    char *end;
    double value = strtod(text, &end) * (strchr(text, '.') ? 10 : 1);
    bool ends = !*end || (strchr("af", *end) && !end[1]);
    return ends && value >= 10 && value <= 999 ? (int)lround(value) : 0;
}

int doctor_command(int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"gpu", required_argument, NULL, 'g'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool json = false;
    int capability = 0;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') return fputs(usage, stdout) < 0;
        if (option == '?') {
            fputs(usage, stderr);
            return EXIT_USAGE;
        }
        json |= option == 'j';
        if (option == 'g') capability = capability_in(optarg);
        if (option != 'g' || capability) continue;
        fprintf(stderr, "ballast doctor: --gpu is \"%s\", but must be like sm_75 or 7.5\n", optarg);
        return EXIT_USAGE;
    }
    const char *program = argv[optind];
    if (argc - optind > 1 || (capability && !program)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }

    json_t *report = program ? examine_program(program, capability) : examine_machine();
    if (!report) return EXIT_USAGE;
    if (json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        puts("");
    } else {
        (program ? print_program : print_machine)(report);
        print_findings(report);
    }
    int status = has_fault(report);
    json_decref(report);
    return status;
}
