/* Running a routine under the logs, the checks and a profiler. */
#pragma once

#include "routines/routines.h"

bool calls_are_watched(void);
void run_watched(call *call, routine *routine, const arguments *args);
