/* What general products share, through whichever interface they come. */
#pragma once

#include "routines/checks.h"

/* The real type of alpha and beta under a cublasComputeType_t. */
element_type precision_of(call *call, value_argument compute);
/* Also notes, in the call, any emulation that the compute type asks for. */
product_precision allowed_precision(call *call, int64_t compute);

/* Checks all but the scalars, and gives those their type. */
product_op describe_gemm(call *call, arguments *args);
