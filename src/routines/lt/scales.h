/* The scales and maxima of cublasLtMatmul. */
#pragma once

#include "routines/lt/matmul.h"

/* It has no format unless the mode is for blocks. */
scale_scheme scheme_of(int mode);
/* Whether A or B has a scale for each row or column. */
bool has_line_scales(const lt_matmul *desc);

void check_scale_modes(call *call, const matmul *m, const lt_matmul *desc);

/* Adds those that are set to the epilogue. FP32 ones for blocks of k go to the product, and those
 * of one byte to their operands. */
void attach_scales(call *call, matmul *m, const lt_matmul *desc);
