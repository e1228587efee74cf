/* Plans for kernels/solver/triangular.cu. */
#include "solver/triangular.h"
#include "cuda/plan/solver/solvers.h"

TRIANGULAR_KERNELS(DECLARE_KERNEL)

/* A batch of such leaves keeps few warps busy. Halves are quicker, though a product joins them. */
static bool is_better_halved(const gpu *gpu, const solve_op *op) {
    enum { HIGHEST_ORDER = 64, FEWEST_COLS = 48, ROW_BYTES = 768 };
    return op->b.rows > HIGHEST_ORDER && op->batch >= gpu->sms &&
           larger(op->b.cols, FEWEST_COLS) * element_size(op->b.type) >= ROW_BYTES;
}

bool plan_solve(planner *planner, const solve_op *op) {
    double by_leaf = leaf_cycles(planner->gpu, &op->b, op->batch);
    if (plan_small_solve(planner, op, by_leaf)) return true;
    if (is_better_halved(planner->gpu, op)) return false;
    if (op->b.cols == 1 && plan_vector_solve(planner, op)) return true;
    if (isinf(by_leaf)) return false;
    plan_leaf(planner, op);
    return true;
}

static item_cost exchange_cost(element_type type, bool by_runs, int64_t exchanges) {
    int64_t size = element_size(type),
            row_bytes = by_runs ? WARP * size : (int64_t)COLS_PER_WARP * SECTOR_BYTES;
    return solver_cost(type, 0, 4 * exchanges * row_bytes * (TRIANGULAR_THREADS / WARP),
                       4 * divide_up(exchanges, by_runs ? EXCHANGES_AT_ONCE(size) : WARP));
}

bool plan_interchange(planner *planner, const interchange_op *op) {
    bool by_runs = op->a.col_stride == 1;
    int64_t total = op->pivots.rows,
            warps = divide_up(op->a.cols, by_runs ? WARP : COLS_PER_WARP) * op->batch;
    int64_t most = WARP * repeats_per_item(planner->gpu, exchange_cost(op->a.type, by_runs, WARP));
    for (int64_t done = 0; done < total && !planner->stopped; done += most) {
        int64_t count = smaller(most, total - done);
        exchange_params params = {*op, (int)(op->undo ? total - done - count : done), (int)count};
        emit(planner, &(step){.kernel = by_runs ? &exchange_runs : &exchange_rows,
                              .type = op->a.type,
                              .params = &params,
                              .items = divide_up(warps, TRIANGULAR_THREADS / WARP),
                              .cost = exchange_cost(op->a.type, by_runs, count)});
    }
    return true;
}

bool plan_invert(planner *planner, const invert_op *op) {
    if (!is_empty(&op->inverse))
        return plan_small_lu(planner, op) || plan_whole_inverse(planner, op);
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
