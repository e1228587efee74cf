/* The subcommands. Each takes its own arguments and returns the exit status. */
#pragma once

/* GO_ON is what reading the options gives when it does not end the command. */
enum { GO_ON = -1, EXIT_USAGE = 2 };

int run_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int doctor_command(int argc, char **argv);
int demo_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int replay_command(int argc, char **argv);
int tune_command(int argc, char **argv);
