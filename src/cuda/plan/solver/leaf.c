/* Plans for kernels/solver/leaf.cu. */
#include "solver/leaf.h"
#include "cuda/plan/solver/solvers.h"

LEAF_KERNELS(DECLARE_KERNEL)

static int warps_for(const matrix *b) { return (int)divide_up(b->rows, LEAF_SIDE); }

static int64_t shared_bytes_for(const matrix *b) {
    int64_t staged = (int64_t)leaf_squares(warps_for(b)) * LEAF_SIDE * LEAF_SIDE;
    return (staged + b->rows * LEAF_PITCH) * element_size(b->type) +
           DIVISOR_BYTES(element_size(real_type(b->type))) * warps_for(b) * LEAF_SIDE;
}

double leaf_cycles(const gpu *gpu, const matrix *b, int64_t batch) {
    enum { TO_START = 450, TO_STAGE_SQUARE = 110 };
    if (b->rows > LEAF_ROWS || shared_bytes_for(b) > gpu->shared_per_block) return INFINITY;
    int warps = warps_for(b);
    double square = LEAF_SIDE * LEAF_SIDE * issue_cycles(gpu, b->type);
    int64_t by_registers = solve_leaf.blocks_per_sm * LEAF_THREADS / WARP / warps;
    return launch_cycles(gpu, divide_up(b->cols, WARP) * batch,
                         resident_blocks(gpu, by_registers, shared_bytes_for(b)),
                         warps * TO_START + leaf_squares(warps) * (square + TO_STAGE_SQUARE),
                         TO_START + warps * square);
}

/* From its last row, if `upper`; and likewise its columns, if it is the triangle. */
static dense_matrix in_solving_order(const matrix *m, bool upper, bool is_triangle) {
    int64_t size = element_size(m->type), step = upper ? -1 : 1;
    int64_t row = m->first_row + (upper ? m->rows - 1 : 0);
    int64_t col = m->first_col + (upper && is_triangle ? m->cols - 1 : 0);
    int64_t first = stored_index(m, row, col);
    dense_matrix dense = dense_matrix_of(m);
    dense.offset = first * size;
    dense.row_stride = (stored_index(m, row + step, col) - first) * size;
    dense.col_stride = (stored_index(m, row, col + (is_triangle ? step : 1)) - first) * size;
    return dense;
}

void plan_leaf(planner *planner, const solve_op *op) {
    const matrix *a = &op->a;
    int64_t n = op->b.rows, size = element_size(a->type);
    int64_t staged = (int64_t)leaf_squares(warps_for(&op->b)) * LEAF_SIDE * LEAF_SIDE;
    leaf_params p = {.a = in_solving_order(a, !is_lower(a), true),
                     .b = in_solving_order(&op->b, !is_lower(a), false),
                     .cols = op->b.cols,
                     .col_blocks = divide_up(op->b.cols, WARP),
                     .order = (int)n,
                     .nearest = a->unit_diagonal,
                     .furthest = (int)smaller(a->below + a->above, n),
                     .growth = (a->row_growth + a->col_growth) * (int)size,
                     .a_runs_down = a->row_stride == 1 && !a->row_growth,
                     .b_runs_down = op->b.row_stride == 1 || op->b.cols == 1,
                     .alpha = op->alpha};
    emit(planner,
         &(step){.kernel = &solve_leaf,
                 .type = a->type,
                 .params = &p,
                 .items = p.col_blocks * op->batch,
                 .cost = solver_cost(a->type, 2 * staged * WARP,
                                     staged * size + 2 * n * WARP * SECTOR_BYTES, n / 4 + 4),
                 .shared_bytes = (int)shared_bytes_for(&op->b),
                 .threads = warps_for(&op->b) * WARP,
                 .needs_even_spread = true});
}
