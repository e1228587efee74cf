#pragma once

#include "core/ops/map.h"
#include "params.h"

enum { MAP_THREADS_LOG2 = 8, MAP_THREADS = 1 << MAP_THREADS_LOG2 };

/* Entries for each thread: enough bytes in flight to cover the memory's latency. */
#define MAP_OWN(element_bytes) ((element_bytes) == 4 ? 8 : (element_bytes) == 8 ? 4 : 2)

/* A block's threads form a rectangle, which is repeated down the matrix, or else across it. */
typedef struct {
    map_op op;
    int thread_rows_log2;
    int own; /* entries for each thread, up to MAP_OWN */
    bool down;
    int64_t tile_rows, tile_cols; /* how many tiles there are */
} map_params;

typedef struct {
    void *first;
    int32_t row_stride, col_stride;
} flat_operand;

/* One dense matrix of each operand, whose entries are numbered in 31 bits. A small call takes as
 * long to fetch its parameters as its data, so these are few. */
typedef struct {
    flat_operand x, y, z;
    fast_divisor rows;
    uint32_t entries;
    uint8_t kind, own;
    bool conjugates_x, conjugates_y;
    scalar alpha, beta;
} flat_map_params;

/* rotm, which reads two operands. */
enum { MAP_ROTATED_OWN = 4 };
typedef struct {
    flat_map_params flat;
    scalar param[ROTATION_PARAMS];
} flat_rotation_params;

#define MAP_KERNELS(KERNEL)                                        \
    KERNEL(map, rotate_flat, flat_rotation_params, MAP_THREADS, 4) \
    KERNEL(map, map_flat, flat_map_params, MAP_THREADS, 4)         \
    KERNEL(map, map_flat_single, flat_map_params, MAP_THREADS, 4)  \
    KERNEL(map, map_entries, map_params, MAP_THREADS, 4)
