#include "cli/commands.h"
#include "cli/worker.h"
#include "core/integer.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *purpose;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run an unchanged program on Ballast", run_command},
    {"compare", "say whether a program would be faster on Ballast, and still right",
     compare_command},
    {"doctor", "check this machine, or whether a program will run on it", doctor_command},
    {"demo", "run five workloads that go wrong with cuBLAS, and check the answers", demo_command},
    {"bench", "time Ballast beside cuBLAS, cuSOLVER or OpenBLAS", bench_command},
    {"replay", "rerun, check and time the calls of a log", replay_command},
    {"tune", "fit the choice of kernels to this GPU", tune_command},
};

static void print_usage(FILE *to) {
    fputs("Usage: ballast COMMAND\n\n", to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-10s %s\n", commands[i].name, commands[i].purpose);
    fputs("  --version\n\nEach command has its own --help.\n", to);
}

static int run_named_command(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(word, commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);
    if (strcmp(word, WORKER_FLAG) == 0) return serve(argv[2]);
    if (strcmp(word, "--version") == 0) return puts("ballast " BALLAST_VERSION) < 0;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (argc > 1) fprintf(stderr, "ballast: \"%s\" is not a command\n", word);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    int status = run_named_command(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    fputs("ballast: the output could not all be written; is the disk full?\n", stderr);
    return status ? status : 1;
}
