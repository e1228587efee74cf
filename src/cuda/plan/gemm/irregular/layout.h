/* Fits a tile of kernels/gemm/irregular/irregular.cuh to a product. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/irregular/irregular.h"

/* Upper limits, which a smaller product does not reach. */
typedef struct {
    int rows, cols, warps;
    int stages;
    int waves; /* of blocks, that sharing k may make */
} irregular_recipe;

typedef struct {
    irregular_params params; /* what all rounds share */
    split_k how;
    int warps, shared_bytes;
    bool light;
    int64_t tiles; /* that C stores */
    int64_t items;
    int resident; /* blocks on an SM */
} irregular_layout;

/* False if the recipe cannot serve. C must have no more columns than rows. */
bool fit_layout(const planner *planner, const product_op *op, irregular_recipe recipe,
                irregular_layout *layout);

counts irregular_counts(const gpu *gpu, const product_op *op, const irregular_layout *layout);
item_cost irregular_cost(const product_op *op, const irregular_params *p, int64_t k_size);

/* The parameters for one round of the sum. */
irregular_params irregular_round(const irregular_layout *layout, const split_product *sum);
