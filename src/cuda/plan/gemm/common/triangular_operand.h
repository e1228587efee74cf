/* Planning for tiles whose sums have different lengths, because an operand is a triangle. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/common/tile_scheduler.h"

/* The product's triangle, or the one that its dense copy holds. */
triangular_operand triangle_of(const gemm *g);
/* The same for a kernel that may have swapped A and B. Only a sum in one piece has one. */
triangular_operand triangle_to_skip(const gemm *g, split_k how, bool is_swapped);

/* Of a product's terms, what a kernel that skips zeros must still sum. */
static inline double least_share_of_terms(const gemm *g) { return triangle_of(g).place ? 0.5 : 1; }

/* The mean tile's share of k. A tile has `rows` x `cols` of the grid's entries. */
double mean_share_of_k(triangular_operand t, tile_grid grid, int rows, int cols, int64_t k);
/* How many whole sums an SM's tiles come to. Some SM has one of the longest, which later waves even
 * out. */
static inline double whole_sums(double tiles, double waves, double share) {
    return share * tiles + (1 - share) / waves;
}

/* The same where all start at once, and the mean SM has `tiles`. They are dealt out by length, so
 * the first SM gets the longest of each round. */
static inline double whole_sums_in_one_wave(double tiles, double share) {
    double rounds = ceil(tiles);
    return rounds - (1 - share) * rounds * (rounds - 1) / tiles;
}

/* Long sums come first, so that short ones even out the end (Graham, SIAM J. Appl. Math. 17). */
tile_schedule longest_first(triangular_operand t, tile_grid grid);
