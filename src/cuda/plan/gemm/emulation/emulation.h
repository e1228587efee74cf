/* What the emulations' planners share. Each plans a round of a sum as: pack, multiply, and native
 * arithmetic for the tiles that its guard has refused. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/common/tile_flags.h"

/* Whether all of a product has this real type or its complex one, and may leave native arithmetic.
 */
bool can_be_emulated(const product_op *op, element_type real);

/* Whether it can be skipped, since it takes at least so many products on the unit, or on wgmma at
 * the rate of 16 bits. */
bool is_hopeless_emulation(const chooser *chooser, const planner *planner, const product_op *op,
                           arithmetic_unit unit, double products);

/* Native FP64, on the GPU's quickest unit for it, and the longest k of one of its launches. */
void emit_refused_tiles(planner *planner, const product_op *op, tile_flags flags);
int64_t refused_tiles_k(const gpu *gpu, const gemm *g);
