#include "gemm/large/wgmma/wgmma.cuh"

WGMMA_TALL_TILES(DEFINE_TILE)
