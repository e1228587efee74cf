#include "gemm/large/wgmma/wgmma.cuh"

WGMMA_TRIO_TILES(DEFINE_TILE)
