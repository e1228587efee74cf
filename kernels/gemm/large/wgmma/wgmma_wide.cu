#include "gemm/large/wgmma/wgmma.cuh"

WGMMA_WIDE_TILES(DEFINE_TILE)
