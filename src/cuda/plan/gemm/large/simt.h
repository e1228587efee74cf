/* Native arithmetic for the tiles that an emulation leaves. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/common/tile_flags.h"

/* The longest k of a round. */
int64_t flagged_tiles_k(const gpu *gpu, const gemm *g);
/* What one block takes at best, since its k is never split. */
double flagged_tile_seconds(const gpu *gpu, const gemm *g);

/* The flags' tiles are at least 128 x 128 real numbers, or 64 x 64 wider ones. */
void emit_flagged_tiles(planner *planner, const gemm *g, const split_product *sum,
                        tile_flags flags);
