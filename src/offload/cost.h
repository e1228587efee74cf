/* Where a host call is done sooner. The rates are estimates, chosen to favour the CPU. */
#pragma once

#include "cuda/plan/gpu.h"
#include "offload/shape.h"

/* Starting CUDA and loading the kernels. */
#define GPU_START_SECONDS 0.5

/* What the GPU gains over that many processors, transfers included. With no `gpu`, the most that
 * any could. */
double seconds_saved(const host_shape *shape, element_type type, int processors, const gpu *gpu);
