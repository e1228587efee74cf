/* Plans for kernels/solver/triangular.cu. */
#include "solver/triangular.h"
#include "cuda/plan/solver/solvers.h"

TRIANGULAR_KERNELS(DECLARE_KERNEL)

bool plan_solve(planner *planner, const solve_op *op) {
    if (op->b.cols == 1 && plan_vector_solve(planner, op)) return true;
    int64_t n = op->b.rows, size = element_size(op->b.type);
    if (n > LEAF_ROWS) return false;
    int64_t triangle_entries = n * (n + 1) / 2;
    if (triangle_entries * size > planner->gpu->shared_per_block) return false;

    /* A large triangle wants many threads to fetch it, however few the columns. */
    int threads =
        threads_for(&solve_leaf, larger(divide_up(op->b.cols, COLS_PER_WARP) * WARP, 2 * n));
    int64_t cols = (int64_t)threads / WARP * COLS_PER_WARP;
    emit(planner,
         &(step){.kernel = &solve_leaf,
                 .type = op->b.type,
                 .params = op,
                 .items = divide_up(op->b.cols, cols) * op->batch,
                 .cost = solver_cost(op->b.type, n * (n + WARP) * cols,
                                     triangle_entries * size + 2 * n * cols * SECTOR_BYTES, n + 2),
                 .shared_bytes = (int)(triangle_entries * size),
                 .threads = threads});
    return true;
}

static item_cost exchange_cost(element_type type, int64_t exchanges) {
    int64_t cols = (int64_t)TRIANGULAR_THREADS / WARP * COLS_PER_WARP;
    return solver_cost(type, 0, 4 * exchanges * cols * SECTOR_BYTES,
                       4 * divide_up(exchanges, WARP));
}

bool plan_interchange(planner *planner, const interchange_op *op) {
    int64_t total = op->pivots.rows, warps = divide_up(op->a.cols, COLS_PER_WARP) * op->batch;
    int64_t most = WARP * repeats_per_item(planner->gpu, exchange_cost(op->a.type, WARP));
    for (int64_t done = 0; done < total && !planner->stopped; done += most) {
        int64_t count = smaller(most, total - done);
        exchange_params params = {*op, (int)(op->undo ? total - done - count : done), (int)count};
        emit(planner, &(step){.kernel = &exchange_rows,
                              .type = op->a.type,
                              .params = &params,
                              .items = divide_up(warps, TRIANGULAR_THREADS / WARP),
                              .cost = exchange_cost(op->a.type, count)});
    }
    return true;
}

bool plan_invert(planner *planner, const invert_op *op) {
    if (!is_empty(&op->inverse)) return plan_small_lu(planner, op);
    enum { LONGEST_SEARCH = 16384 };
    int64_t n = op->a.cols, length = smaller(n, LONGEST_SEARCH);
    int threads = threads_for(&find_zero_pivot, n);
    for (int64_t first = 0; first < n && !planner->stopped; first += length)
        emit(planner, &(step){.kernel = &find_zero_pivot,
                              .type = op->a.type,
                              .params = &(search_params){*op, first, smaller(n, first + length)},
                              .items = op->batch,
                              .cost = solver_cost(op->a.type, 0, length * SECTOR_BYTES,
                                                  length / threads + 2),
                              .shared_bytes = threads / WARP * (int)sizeof(uint64_t),
                              .threads = threads});
    return true;
}
