/* Split-K that ends in the launch that began it, if the partial sums are few enough for one block.
 */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/common/last_split.h"

/* A kernel's blocks each yield one split of a group of C's entries. */
typedef struct {
    int64_t entries;
    int threads;
} split_group;

/* As offer_split_k(). */
void offer_grouped_splits(chooser *chooser, const planner *planner, const product_op *op,
                          split_k how, split_group group, counts *all, int variant);

/* For a sum that has its partials. It counts no blocks if a second launch must add them. */
arrivals plan_last_split(planner *planner, const split_product *sum, split_group group);

/* As plan_split_k(). Each round's kernel is to count its blocks with what `counted` then holds. */
void plan_grouped_splits(planner *planner, const product_op *op, split_k how, split_group group,
                         round_emitter *emit_round, const void *layout, arrivals *counted);

/* Whether there are splits, and the last block of each group can add them. */
bool ends_in_one_launch(const planner *planner, const product_op *op, split_k how,
                        split_group group);
