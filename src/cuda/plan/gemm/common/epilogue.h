/* Describes an epilogue to kernels/gemm/common/epilogue.cuh, and plans it as a pass of its own. */
#pragma once

#include "cuda/plan/gemm/family.h"
#include "gemm/common/epilogue.h"
#include "gemm/common/split_product.h"

/* Whether a product's own epilogue has code for the types of g's. */
bool can_fuse(const gemm *g);

/* For all of g; or for a round of it, whose sums may go to partials. C must be dense. */
void describe_epilogue(epilogue_params *e, const gemm *g, const split_product *round);

/* How many times over the epilogue reads and writes a matrix like C. */
double results_read(const gemm *g);
double results_written(const gemm *g);
/* Its work for an entry, where storing one plainly is 1. */
double epilogue_passes(const epilogue_params *e, bool has_staged_c);

/* Whether it would be simple without these operands, of which each has a bit. */
bool is_simple_but_for(const epilogue_params *e, unsigned operands);

counts pass_counts(const gpu *gpu, const gemm *g, int64_t splits);
void emit_pass_over_partials(planner *planner, const gemm *g, const split_product *sum);

/* For any kernel that goes over two matrices once. */
counts copy_counts(const gpu *gpu, const matrix *from, const matrix *to, int64_t batch);
