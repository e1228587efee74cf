/* Tells the user when Ballast did not do what `ballast run` was asked for. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Reads a receipt (core/watch/receipt.h). Says nothing if all went well. False if the log was lost.
 */
bool give_verdict(FILE *receipt, const char *program, bool with_host_blas);
