/* What the jobs that time a library share. */
#pragma once

#include "cli/measurement.h"

#include <math.h>
#include <stdio.h>

void *open_ballast(void);
void *open_nvidia_cublas(void);

/* Records which file the library's `witness`, one of its functions, came from. */
void name_file(void *library, const char *witness, measurement *m);

/* Reorders the values. */
double median_of(double *values, int count);

/* Profiles the kernels between the two, with CUPTI. */
void begin_trace(void);
launch_trace end_trace(void);
