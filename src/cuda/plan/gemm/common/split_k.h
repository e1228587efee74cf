/* Split-K through memory, and sums that are too long for one launch. */
#pragma once

#include "cuda/plan/gemm/family.h"
#include "gemm/common/split_product.h"

/* How a kernel wants a sum shared out. It takes as many rounds as that needs. */
typedef struct {
    int64_t splits;
    int64_t most_k, k_unit;     /* of one split in one round */
    matrix_structure structure; /* of the product, if the kernel computes only its lower half */
} split_k;

static inline split_product unsplit(product_op op) {
    return (split_product){.op = op, .splits = 1, .k_size = op.a.cols};
}

static inline split_k whole_sum(const product_op *op) {
    return (split_k){1, larger(1, op->a.cols), 1, GENERAL};
}

/* Splits that the scratch has room for, up to `wanted`; at least 1. */
int64_t splits_that_fit(const planner *planner, const product_op *op, int64_t wanted);
/* The structure of the product if B mirrors A and there is room for partials; else GENERAL. */
matrix_structure half_to_sum(const planner *planner, const product_op *op);
/* Whether the sums must be kept apart from C until they are complete. */
bool needs_partials(const gemm *g, split_k how);
int64_t partials_bytes(const gemm *g, split_k how);

int64_t rounds_of(const product_op *op, split_k how);
/* Of one split in one round. */
int64_t split_length(const product_op *op, split_k how);

/* Adds the rounds, whose other counts are those of `all`, and the sum of their partials. False,
 * having asked for a cut instead, if there is no room. */
bool add_split_k(chooser *chooser, const planner *planner, const gemm *g, split_k how, counts *all);

/* The same and then offer(), for a plain product that the family may have transposed. */
void offer_split_k(chooser *chooser, const planner *planner, const product_op *op, split_k how,
                   counts *all, int variant);

/* Plans a whole sum: `emit_round` for each range of k, and then the sum of any partials. */
typedef void round_emitter(planner *planner, const split_product *sum, const void *layout);
void plan_split_k(planner *planner, const gemm *g, split_k how, round_emitter *emit_round,
                  const void *layout);

/* direct.c: the partials' sum, in a wider type. */
counts reduce_splits_counts(const gpu *gpu, const product_op *op, split_k how);
void emit_reduce_splits(planner *planner, const split_product *sum);
