/* NVTX ranges, for Nsight and other profilers. A build without NVTX's header has none. */
#pragma once

#include <stdbool.h>

bool profiler_is_attached(void);
void begin_profiler_range(const char *name);
void end_profiler_range(void);
