/* Fits a tile of kernels/product/fitted.cuh to a product. */
#pragma once

#include "cuda/plan/product/methods.h"
#include "product/fitted.h"

/* Upper limits, which a smaller product does not reach. */
typedef struct {
    int rows, cols, warps;
    int stages;
    int waves; /* of blocks, that sharing k may make */
} fitted_recipe;

typedef struct {
    fitted_params params; /* what all rounds share */
    sharing how;
    int warps, shared_bytes;
    bool light;
    int64_t tiles; /* that C stores */
    int64_t items;
    int resident; /* blocks on an SM */
} fitted_layout;

/* False if the recipe cannot serve. C must have no more columns than rows. */
bool fit_layout(const planner *planner, const product_op *op, fitted_recipe recipe,
                fitted_layout *layout);

double fitted_layout_seconds(const gpu *gpu, const product_op *op, const fitted_layout *layout);
item_cost fitted_cost(const product_op *op, const fitted_params *p, int64_t depth);

/* The parameters for one round of the sum. */
fitted_params fitted_round(const fitted_layout *layout, const shared_sum *sum);
