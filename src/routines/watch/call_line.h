/* A call as a line of the log: its name, its arguments as name=value, and after a # its plan.
 * docs/replay.md defines the format, which later releases may only add to. */
#pragma once

#include "core/watch/inspection.h"
#include "routines/arguments.h"

void add_call_line(text *line, const call *call, const arguments *args);

/* A line with no plan, that is the same for any scalars but those that may save work. */
void add_typical_call(text *line, const call *call, const arguments *args);
