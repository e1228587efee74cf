/* The latest calls that ran work. A fault on the GPU shows up late, so its message lists them. */
#pragma once

#include "core/text.h"

/* Tells `ballast run` that Ballast has computed something. remember_call() does it too. */
void note_work_done(void);
/* `name` must last as long as the process. */
void remember_call(const char *name);
/* Oldest first, separated by commas. */
void add_latest_calls(text *line);
