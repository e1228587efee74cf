/* The order of the pipeline's tiles. SMs of one GPC that load the same lines at the same time share
 * one transfer from L2, which on an H100 is worth more than multicast. Blocks fill one GPC after
 * another, whereas clusters are dealt round to all. */
#pragma once

#include "cuda/plan/gemm/large/wgmma/pipeline.h"

enum { USUAL_GPC = 16 /* SMs */ };

typedef struct {
    bool is_turned;
    int64_t group;
    double shares[2]; /* of a block's loads of each operand, that its GPC must fetch for it */
} pipeline_raster;

pipeline_raster raster_for(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                           const pipeline_layout *l);
