#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/double_types.cuh"

#define DEFINE_TILE(...) DEFINE_DOUBLE_TILE(c64, usual_tile, __VA_ARGS__)
MMA_C64_TILES(DEFINE_TILE)
