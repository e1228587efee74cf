/* The latest calls that ran work. A fault on the GPU shows up late, so its message lists them. */
#pragma once

#include "core/text.h"

#include <stdint.h>

/* The first also tells `ballast run`. `name` must last as long as the process. */
void remember_call(const char *name);
uint64_t calls_remembered(void);
/* Oldest first, separated by commas. */
void add_latest_calls(text *line);
