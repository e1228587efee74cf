/* Counts a program's calls for `ballast compare`, without waiting for the GPU. */
#pragma once

#include "core/watch/inspection.h"
#include "routines/arguments.h"

/* True if the program runs under that command. */
bool start_census(void);
void add_to_census(call *call, const arguments *args);
