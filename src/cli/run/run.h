/* What `ballast run` does, for the commands that do more. */
#pragma once

#include "core/text.h"

#include <stdio.h>

/* A new file for the program's processes to append to, open for reading. NULL if it cannot be made.
 */
FILE *open_temporary(text *name);

/* Gives the program's wait status, having said why if Ballast served no call. It leaves the
 * loader's variables set, and signals blocked. */
int run_on_ballast(char **program);
