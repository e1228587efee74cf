/* What the narrow tensor cores can take. `lines` is A, or B transposed. */
#pragma once

#include "cuda/plan/gemm/family.h"
#include "gemm/common/tensor_kind.h"
#include "gemm/common/tile_scheduler.h"

/* False if the types or the precision rule them out. */
bool find_tensor_kind(const gemm *g, tensor_kind *kind);
/* Whether kernels/gemm/common/subtiles.cuh may sum it. */
bool has_subtiles(const gpu *gpu, const product_op *op);
arithmetic_unit mma_unit_for(tensor_kind kind);
/* For logs. */
const char *kind_name(tensor_kind kind);

/* The two operands' lines, with B's first if they are swapped. */
typedef struct {
    matrix lines[2];
    bool is_e5m2[2];
} operand_pair;

operand_pair operands_of(const gemm *g, const product_op *round, bool is_swapped);

static inline bool is_k_major(const matrix *lines) { return lines->col_stride == 1; }

/* The same entries, with contiguous columns. A single column gets a stride that TMA accepts. */
matrix runs_of(const matrix *lines);
bool fits_tma(const matrix *runs, int64_t batch);

/* The most bytes, up to a cache line, that every run's start is a multiple of. An indirect batch is
 * taken to be aligned. */
int64_t alignment_of(const matrix *runs);

/* The cache lines that a run touches, in the mean, if its start is only so aligned. */
double lines_per_run(int64_t bytes, int64_t alignment);
/* TORN_BYTES, for results of `size` in columns without gaps, and tiles of this height. */
double torn_bytes(int64_t rows, double all_cols, int64_t size, int64_t height);

/* Whether raster groups are made of columns of tiles, and not of rows. */
bool has_turned_raster(tile_grid grid, wave_shape tiles);
tile_schedule raster_in_groups(tile_grid grid, bool is_turned, int64_t group, int64_t splits);
/* The order in which those that are at work at once cover a near-square. */
tile_schedule raster_of(tile_grid grid, wave_shape tiles, int64_t splits);

/* Blocks that start early go wherever the last kernel has left room. So each asks for enough shared
 * memory that no SM takes more than its share, where `resident` would fit. */
void limit_to_share(const gpu *gpu, step *launch, int resident);
/* The same, and makes a short step a dependent launch. */
void spread_evenly(const gpu *gpu, step *launch);

/* What memory delivers, given that L2 may not keep an operand from one wave of tiles to the next.
 * `entries` is the area of C that a wave covers. */
double tiled_read_bytes(const gpu *gpu, const product_op *op, double entries, int64_t splits);
