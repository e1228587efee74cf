#include "cuda/plan/gpu.h"

arithmetic_unit unit_for(element_type compute) {
    return compute == I32 ? UNIT_INTEGER : real_type(compute) == F64 ? UNIT_FP64 : UNIT_FP32;
}

/* Multiply-adds per SM and cycle. The driver does not report them. */
static double lanes_of(const gpu *gpu, arithmetic_unit unit) {
    int c = gpu->capability;
    double fp32 = c == 60 || (c >= 70 && c <= 80) ? 64 : 128;
    switch (unit) {
    case UNIT_FP64: return fp32 / (double)larger(1, gpu->fp64_ratio);
    case UNIT_INTEGER: return c < 70 ? 32 : 64;
    case UNIT_TENSOR_16: return c == 90 ? 2048 : c == 80 ? 1024 : 256;
    default: return fp32;
    }
}

double sm_flops_per_s(const gpu *gpu, arithmetic_unit unit) {
    return 2 * lanes_of(gpu, unit) * gpu->clock_hz;
}

double sm_bytes_per_s(const gpu *gpu) { return gpu->memory_bytes_per_s / gpu->sms; }
