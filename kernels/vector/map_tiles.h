#pragma once

#include "params.h"

enum { MAP_TILE_MOST_THREADS = 256, MAP_TILE_SIDE = WARP, MAP_TILE_PITCH = MAP_TILE_SIDE + 1 };

/* Entries for each thread. */
#define MAP_TILE_OWN(element_bytes) ((element_bytes) == 16 ? 4 : 8)

/* A view whose coordinates and strides have 32 bits. */
typedef struct {
    void *first;
    int32_t row_stride, col_stride, col_growth;
    int32_t lowest, highest; /* values of row - col: the last that is stored, and the first */
    int32_t diagonal;        /* row - col on the stored matrix's main diagonal */
    uint8_t structure;       /* a matrix_structure */
    bool conjugated, unit_diagonal;
} stored_band;

typedef struct {
    stored_band x, y, z;
    fast_divisor row_tiles;
    int32_t rows, cols;
    scalar alpha, beta;
} map_tiles_params;

#define MAP_TILES_KERNELS(KERNEL)                                             \
    KERNEL(map_tiles, copy_tiles, map_tiles_params, MAP_TILE_MOST_THREADS, 4) \
    KERNEL(map_tiles, combine_tiles, map_tiles_params, MAP_TILE_MOST_THREADS, 4)
