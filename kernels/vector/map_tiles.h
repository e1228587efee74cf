#pragma once

#include "core/ops/map.h"
#include "params.h"

enum { MAP_TILE_THREADS = 128, MAP_TILE_SIDE = WARP, MAP_TILE_PITCH = MAP_TILE_SIDE + 1 };

/* A view whose coordinates and strides have 32 bits. */
typedef struct {
    void *first;
    int32_t row_stride, col_stride, col_growth;
    int32_t lowest, highest; /* values of row - col: the last that is stored, and the first */
    int32_t diagonal;        /* row - col on the stored matrix's main diagonal */
    uint8_t structure;       /* a matrix_structure */
    bool conjugated, unit_diagonal;
} stored_band;

/* For the kinds that write only z. */
typedef struct {
    stored_band x, y, z;
    fast_divisor row_tiles;
    int32_t rows, cols;
    map_kind kind;
    scalar alpha, beta;
} map_tiles_params;

#define MAP_TILES_KERNELS(KERNEL) \
    KERNEL(map_tiles, map_tiles, map_tiles_params, MAP_TILE_THREADS, 5)
