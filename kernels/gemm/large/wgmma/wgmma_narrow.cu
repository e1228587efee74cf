#include "gemm/large/wgmma/wgmma.cuh"

WGMMA_NARROW_TILES(DEFINE_TILE)
