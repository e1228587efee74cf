/* FP64's tensor cores, for the tiles that an emulation leaves. */
#pragma once

#include "cuda/plan/gemm/family.h"
#include "gemm/common/tile_flags.h"

bool suits_double_mma(const gpu *gpu, const gemm *g);

/* The flags' tiles are at least 128 x 128. */
void plan_flagged_double_mma(planner *planner, const gemm *g, tile_flags flags);
