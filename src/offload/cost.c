#include "offload/cost.h"

#include <math.h>

double seconds_saved(const host_shape *s, element_type type, int processors, const gpu *gpu) {
    /* A 3 GHz core with two 256-bit multiply-add units; one thread's copying through a pinned
     * buffer; allocating and waiting. */
    const double core_flops_per_s = 96e9, link_bytes_per_s = 6e9, call_seconds = 2e-3;
    const double share_of_gpu_peak = 0.5;
    double cpu = s->flops / (core_flops_per_s * processors) * (real_type(type) == F64 ? 2 : 1);
    double rate =
        gpu ? share_of_gpu_peak * gpu->sms * sm_flops_per_s(gpu, unit_for(type)) : INFINITY;
    return cpu - (call_seconds + s->bytes_moved / link_bytes_per_s + s->flops / rate);
}
