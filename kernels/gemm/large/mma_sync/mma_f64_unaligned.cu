#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/double_types.cuh"

#define DEFINE_TILE(...) DEFINE_DOUBLE_TILE(f64, unaligned_tile, __VA_ARGS__)
MMA_F64_UNALIGNED_TILES(DEFINE_TILE)
