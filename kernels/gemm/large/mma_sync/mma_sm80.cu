#include "gemm/large/mma_sync/mma_sm80.cuh"

MMA_SM80_TILES(DEFINE_TILE)
