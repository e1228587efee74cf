/* Lays out kernels/gemm/large/wgmma/pipeline.cuh and its writer, for any kind of product. */
#pragma once

#include "cuda/plan/gemm/common/tensor_operands.h"
#include "gemm/large/wgmma/wgmma.h"

/* The choices that make a variant. */
typedef struct {
    int rows, cols; /* of a consumer's tile */
    int consumers;
    int cluster_rows, cluster_cols, layers;
    bool is_swapped, is_pingpong;
    bool is_deep;        /* a stage has two slabs of k */
    bool shares_sm;      /* with a second block, of this launch or the next */
    bool stages_results; /* it gives up a stage, so that more of a tile can leave at once */
} pipeline_shape;

/* How results can leave in boxes, as box_store.cuh lays them out. All zeros if they cannot. */
typedef struct {
    int size;         /* of D's elements */
    int copied_bytes; /* at a time, by threads, for a D that TMA cannot write; else 0 */
} result_route;

bool suits_tma_stores(const matrix *d, int64_t batch);
result_route route_to(const epilogue_params *e, const matrix *d, int64_t batch);

/* What a tile that is not summed takes of the ring. */
typedef enum { SKIPS_NO_TILE, SKIPS_IN_ONE_STAGE, SKIPS_IN_NO_STAGE } tile_skipping;

/* What is multiplied. */
typedef struct {
    matrix lines[2]; /* as they stand in wgmma */
    int64_t batch, splits, split_k;
    tile_grid grid;   /* of the clusters' tiles */
    int stage_k_unit; /* a tile has a multiple of this many stages */
    bool has_block_scales;
    bool has_helpers;
    bool has_edge_maps;
    int stage_bytes;                 /* if the kernel fills stages in its own way; else 0 */
    int extra_bytes;                 /* of shared memory, which lie before the terms */
    const epilogue_params *epilogue; /* NULL if the kernel writes results in its own way */
    result_route route;
    triangular_operand triangle; /* whose zeros the kernel skips */
    tile_skipping skipping;
} pipeline_job;

typedef struct {
    wgmma_pipeline pipeline;
    wgmma_output output;
    int scales_place, shared_bytes, threads;
    int64_t items, clusters; /* the latter are resident together */
    bool is_persistent;
} pipeline_layout;

static inline int block_rows(const pipeline_shape *s) {
    return s->rows * (s->is_pingpong ? 1 : s->consumers);
}
static inline int slabs_of(const pipeline_shape *s) { return 1 + s->is_deep; }
static inline int cluster_size(const pipeline_shape *s) {
    return s->cluster_rows * s->cluster_cols * s->layers;
}

/* How many clusters of that many blocks have SMs at once. */
int64_t resident_clusters(const gpu *gpu, int size);

/* False if it does not fit. It leaves what only a launch needs to complete_pipeline(). */
bool fit_pipeline(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                  pipeline_layout *l);

/* The counts that do not depend on the kind of product, for `rounds` of them. */
counts pipeline_counts(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                       const pipeline_layout *l, double rounds);

/* The bound for a tile with `stages`, whose each takes `steps` instructions of 32 bytes of k. */
item_cost pipeline_cost(const pipeline_shape *s, const matrix *c, int64_t stages, int steps);

/* Takes and zeroes a counter for tickets, if the launch is long enough to repay that. */
void complete_pipeline(planner *planner, const pipeline_shape *s, const pipeline_job *job,
                       pipeline_layout *l, item_cost cost);

tma_operand loaded_operand(tensor_map *map, const pipeline_shape *s, const pipeline_job *job,
                           int side);
/* That of an operand's last, short box. Returns 1, or 0 if it has none. */
int edge_operand(tma_operand *to, tensor_map *map, const pipeline_shape *s, const pipeline_job *job,
                 int side);
/* Those of D and of C, where TMA moves them. Returns how many. */
int result_operands(tma_operand *to, result_maps *maps, const pipeline_shape *s,
                    const pipeline_job *job, const pipeline_layout *l, const matrix *d);

/* All but the kernel and its parameters. */
step pipeline_step(const pipeline_layout *l, item_cost cost);
