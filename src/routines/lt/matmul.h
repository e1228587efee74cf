/* cublasLtMatmul, between its checks and its operations. */
#pragma once

#include "routines/lt/operands.h"

typedef enum { NO_SUMS, SUMS_OF_A, SUMS_OF_B, SUMS_OF_D } bias_gradient;

typedef struct {
    lt_operand a, b, c, d, bias, aux;
    lt_scalars scalars;
    element_type compute;
    product_precision precision;
    epilogue_op epilogue; /* all but its X */
    block_scales block_scales[2];
    bias_gradient gradient;
    bool has_aux, is_invariant;
} matmul;

typedef struct {
    value_argument compute, scale, a, b, c, d;
} matmul_types;

/* The type that the sums have. Fails the call if the types do not go together. */
element_type check_matmul_types(call *call, matmul_types types);

/* Checks the descriptors, but for the addresses and strides that programs set last of all. */
matmul describe_matmul(call *call, const arguments *args);

/* The same without a word to the log; and the rest of the checks, which is false if there is
 * nothing to do. */
matmul read_matmul(call *call, const arguments *args);
bool complete_matmul(call *call, const arguments *args, matmul *m);

/* The caller's may be NULL, or not aligned. */
lt_algorithm algorithm_at(const void *address);

call_work matmul_work;
