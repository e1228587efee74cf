/* The subcommands. Each takes its own arguments and returns the exit status. */
#pragma once

enum { EXIT_USAGE = 2 };

int demo_command(int argc, char **argv);
int bench_command(int argc, char **argv);
