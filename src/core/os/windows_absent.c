/* The commands that rest on Linux's loader and its file format. */
#include "cli/commands.h"
#include "cli/doctor/examinations.h"

int run_command(int argc, char **argv) {
    (void)argc;
    (void)argv;
    fputs("ballast run: Windows needs none; copy Ballast's DLLs into the folder from which the "
          "program loads cuBLAS\n",
          stderr);
    return EXIT_USAGE;
}

int compare_command(int argc, char **argv) {
    (void)argc;
    (void)argv;
    fputs(
        "ballast compare: only the Linux build has it; log the program with BALLAST_LOG=calls, and "
        "give that to ballast replay --vs\n",
        stderr);
    return EXIT_USAGE;
}

json_t *examine_program(const char *name, int capability) {
    (void)capability;
    fprintf(stderr, "ballast doctor: cannot read \"%s\": only the Linux build reads programs\n",
            name);
    return NULL;
}

void print_program(const json_t *report) { (void)report; }
