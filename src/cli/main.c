#include "cli/commands.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: ballast COMMAND\n"
    "\n"
    "  demo       run five workloads that go wrong with cuBLAS, and check the answers\n"
    "  bench      time Ballast beside cuBLAS, cuSOLVER or OpenBLAS (see bench --help)\n"
    "  --version\n";

int main(int argc, char **argv) {
    const char *command = argc > 1 ? argv[1] : "", *backend = getenv("BALLAST_BACKEND");
    if (!backend || !*backend) setenv("BALLAST_BACKEND", "auto", 1);
    /* A worker that has died is reported, and must not take the command with it. */
    signal(SIGPIPE, SIG_IGN);
    if (strcmp(command, "demo") == 0) return demo_command(argc - 1, argv + 1);
    if (strcmp(command, "bench") == 0) return bench_command(argc - 1, argv + 1);
    if (strcmp(command, "--version") == 0) return puts("ballast " BALLAST_VERSION) < 0;
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0)
        return fputs(usage, stdout) < 0;
    if (argc > 1) fprintf(stderr, "ballast: \"%s\" is not a command\n", command);
    fputs(usage, stderr);
    return EXIT_USAGE;
}
