#include "core/watch/profiler.h"

#include <stdlib.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

/* A profiler has NVTX load it through this variable. */
bool profiler_is_attached(void) { return getenv("NVTX_INJECTION64_PATH") != NULL; }
void begin_profiler_range(const char *name) { nvtxRangePushA(name); }
void end_profiler_range(void) { nvtxRangePop(); }
#else
bool profiler_is_attached(void) { return false; }
void begin_profiler_range(const char *name) { (void)name; }
void end_profiler_range(void) {}
#endif
