/* Times a staged call as programs make it. docs/benchmark.md gives the reasons. */
#pragma once

#include "cli/replay/stage.h"

/* Fills in the form's times. */
void time_pacings(staged_call *s);

/* With no call, the graph holds only the foreign kernels. */
void *graph_of_calls(staged_call *s, int count, bool with_foreign_kernels);
