/* Chooses the lines for kernels/gemm/common/head_start.cuh. */
#pragma once

#include "cuda/plan/gemm/large/wgmma/pipeline.h"

/* For one operand of a completed pipeline. It has no lines where the first wave's are not known. */
head_start head_start_of(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                         const pipeline_layout *l, int side);
