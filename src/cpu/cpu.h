/* The CPU back end's operations, on host memory. They keep the contract of `backend`: during a
 * rehearsal each only answers, and takes the scratch that it will need. */
#pragma once

#include "core/backend.h"

bool cpu_map(call *call, const map_op *op);
bool cpu_reduce(call *call, const reduce_op *op);
bool cpu_product(call *call, const product_op *op);
bool cpu_epilogue(call *call, const epilogue_op *op);
bool cpu_recode(call *call, const recode_op *op);
bool cpu_solve(call *call, const solve_op *op);
bool cpu_factor(call *call, const factor_op *op);
bool cpu_invert(call *call, const invert_op *op);
bool cpu_interchange(call *call, const interchange_op *op);
