/* Which kernels a test's calls have launched, from the call log; and which the GPU has. */
#pragma once

#include "target.h"

/* Forgets those so far. */
void watch_kernels(void);
/* Ends the watch, and fails unless the name of a kernel had this in it. */
void assert_kernel_ran(const char *part_of_name);
void assert_kernel_never_ran(const char *part_of_name);
/* Of the watch that has just ended. */
bool did_kernel_run(const char *part_of_name);

/* Of the GPU, or the one that BALLAST_KERNELS stands in for; 0 on the CPU. */
int usable_capability(void);
bool has_wgmma(void);
bool has_fast_fp64(void);
bool has_int8_cores(void);
/* Whether FP32 can be emulated. */
bool has_planes(void);
