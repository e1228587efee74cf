/* Runs a program so that whoever started us sees no difference. */
#pragma once

#include <stdbool.h>

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

/* Passes on signals until it ends, and gives its wait status. `*started` is false, and the reason
 * has been printed, if it could not be run. */
int run_child(char **arguments, bool *started);

/* Exits with the child's status, or dies of its signal. */
_Noreturn void end_like(int wait_status);
