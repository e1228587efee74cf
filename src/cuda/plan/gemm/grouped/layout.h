/* The kernels of kernels/gemm/grouped/, and what a group asks of each. */
#pragma once

#include "cuda/plan/gemm/family.h"
#include "gemm/grouped/grouped.h"

typedef struct {
    const kernel *kernel;
    group_tiling tiling;
    arithmetic_unit unit;
    double share; /* of the unit's rate that it reaches, roughly */
    int element_bytes, stages, stage_bytes, shared_bytes;
} group_layout;

typedef struct {
    int64_t m, n, k, entries;
    bool is_aligned; /* to 16 bytes, as far as the host can see */
} group_size;

/* The types alone pick the arithmetic, so no entry's bits depend on the sizes. Some have a second
 * layout, for narrow groups. None need be wider than `widest`. Gives their number. */
enum { MOST_GROUP_LAYOUTS = 2 };
int group_layouts(const gpu *gpu, const grouped_op *op, int64_t widest,
                  group_layout layouts[MOST_GROUP_LAYOUTS]);

group_size listed_size(const grouped_op *op, int group);

static inline int64_t tile_weight(const group_layout *l, group_size s) {
    return divide_up(s.k, l->tiling.stage_k) + TILE_WEIGHT;
}

double tiles_in(const group_layout *l, group_size s);
/* The multiply-adds of those tiles, with their padding. */
double padded_terms(const group_layout *l, group_size s);

/* The most that one unit of weight does. */
item_cost weight_cost(const group_layout *l);

int64_t resident_group_blocks(const gpu *gpu, const group_layout *l);

/* For that much weight, in that many tiles, of which none weighs more than `heaviest`. */
void emit_groups(planner *planner, const grouped_op *op, const group_layout *l, double weight,
                 double tiles, int64_t heaviest);
