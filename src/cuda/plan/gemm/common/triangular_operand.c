#include "cuda/plan/gemm/common/triangular_operand.h"

#include "cuda/plan/gemm/common/tensor_operands.h"

triangular_operand triangle_of(const gemm *g) {
    bool is_b = is_dense(&g->op.a);
    matrix lines = is_b ? transposed(g->op.b) : g->op.a;
    if (is_dense(&lines)) return g->copied_triangle;
    if (lines.structure != GENERAL || lines.below + lines.above != ALL_DIAGONALS || g->op.batch > 1)
        return (triangular_operand){.place = NO_TRIANGLE};
    return (triangular_operand){is_b ? TRIANGLE_IN_B : TRIANGLE_IN_A, lines.above == 0,
                                lines.first_row - lines.first_col};
}

triangular_operand triangle_to_skip(const gemm *g, split_k how, bool is_swapped) {
    triangular_operand t = triangle_of(g);
    if (!t.place || how.splits > 1 || rounds_of(&g->op, how) > 1 || !is_dense(&g->op.c))
        return (triangular_operand){.place = NO_TRIANGLE};
    if (is_swapped) t.place = t.place == TRIANGLE_IN_A ? TRIANGLE_IN_B : TRIANGLE_IN_A;
    return t;
}

double mean_share_of_k(triangular_operand t, tile_grid grid, int rows, int cols, int64_t k) {
    enum { MOST_SAMPLES = 16 };
    if (!t.place) return 1;
    int lines = t.place == TRIANGLE_IN_A ? rows : cols;
    int64_t tiles = t.place == TRIANGLE_IN_A ? grid.rows : grid.cols;
    int64_t samples = smaller(tiles, MOST_SAMPLES), total = 0;
    for (int64_t i = 0; i < samples; i++)
        total += span_of(t, (2 * i + 1) * tiles / (2 * samples) * lines, lines, 1, (int)k).count;
    return (double)total / (double)(samples * k);
}

tile_schedule longest_first(triangular_operand t, tile_grid grid) {
    /* A raster group mixes lengths, so there must be many. */
    enum { FEWEST_GROUPS = 16, LARGEST_GROUP = 8 };
    int64_t tiles = t.place == TRIANGLE_IN_A ? grid.rows : grid.cols;
    tile_schedule schedule = raster_in_groups(grid, t.place == TRIANGLE_IN_B,
                                              clamp(tiles / FEWEST_GROUPS, 1, LARGEST_GROUP), 1);
    schedule.first_row = t.ends_at_diagonal ? (int)tiles - 1 : 0;
    return schedule;
}
