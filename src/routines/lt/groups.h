/* cublasLtMatmul with grouped layouts, whose sizes are in the back end's memory. */
#pragma once

#include "routines/lt/matmul.h"

/* What describe_matmul() checks of them. Their operands have no rows or columns. */
void check_grouped_matmul(call *call, const matmul *m, const lt_matmul *desc);

void run_grouped_matmul(call *call, const arguments *args, matmul *m);
