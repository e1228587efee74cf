/* The scales and maxima of cublasLtMatmul. */
#pragma once

#include "routines/lt/matmul.h"

void check_scale_modes(call *call, const matmul *m, const lt_matmul *desc);

/* Adds those that are set to the epilogue, or to the product if they are for blocks of k. */
void attach_scales(call *call, matmul *m, const lt_matmul *desc);
