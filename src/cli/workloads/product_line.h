/* A product, written as the call that a framework makes for it. */
#pragma once

#include "cli/workloads/workloads.h"

typedef enum {
    IN_BF16,
    IN_F16,
    IN_TF32,
    IN_F32,
    IN_F64,
    IN_C32,
    IN_C64,
    IN_INT8,
    IN_FP8,
    NUMBER_FORMATS
} number_format;

typedef enum {
    NO_EXTRA,
    BIAS,
    BIAS_AND_GELU,
    BIAS_AND_RELU,
    TENSOR_SCALES,
    ROW_SCALES,
    BLOCK_SCALES
} product_extra;

typedef struct {
    number_format format;
    const char *transposes;
    int64_t m, n, k, batch;
    bool accumulates; /* beta is 1 */
    product_extra extra;
} drawn_product;

double bytes_of_product(const drawn_product *p);
workload workload_of(const char *group, drawn_product p);
