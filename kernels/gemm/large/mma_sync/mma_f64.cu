#include "gemm/large/mma_sync/double_types.cuh"

#define DEFINE_TILE(...) DEFINE_MMA_TILE(__VA_ARGS__, f64, mma_double_params, multiply_doubles)
MMA_F64_TILES(DEFINE_TILE)
