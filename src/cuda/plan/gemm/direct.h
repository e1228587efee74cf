/* The `direct` family has one kernel for any operands, and leaner ones for dense A and B. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"

enum { THREADS_TO_FILL_SM = 1024, MOST_TERMS_PER_THREAD = 64 };

/* The cache lines that a warp's access touches, if it spans so many values of two indices with
 * these strides. */
double lines_touched(double size, double first, int64_t first_stride, double second,
                     int64_t second_stride);

bool suits_direct_dense(const product_op *op);
void offer_direct_dense(chooser *chooser, const planner *planner, const gemm *g);
void plan_direct_dense(planner *planner, const gemm *g, int variant);
