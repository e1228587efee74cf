/* All that the planner knows about a GPU: attributes that the driver reports, with no calibration.
 */
#pragma once

#include "core/element.h"

typedef struct {
    int capability; /* 10 x major + minor */
    int sms;
    double clock_hz;
    double memory_bytes_per_s;
    int fp64_ratio;       /* how many times slower FP64 is than FP32 */
    int shared_per_block; /* bytes, after opting in */
    int shared_per_sm;
    bool watchdog;
} gpu;

typedef enum { UNIT_FP32, UNIT_FP64, UNIT_INTEGER, UNIT_TENSOR_16 } arithmetic_unit;

/* The unit that does native arithmetic on a type. */
arithmetic_unit unit_for(element_type compute);

/* Real operations in one multiply-add of a type. */
static inline double multiply_add_flops(element_type type) { return is_complex(type) ? 8 : 2; }

/* Datasheet rates of one SM, which has its share of the memory bandwidth. */
double sm_flops_per_s(const gpu *gpu, arithmetic_unit unit);
double sm_bytes_per_s(const gpu *gpu);
