/* Plans for kernels/solver/small.cu and tiny.cu. */
#include "solver/small.h"
#include "cuda/plan/solver/solvers.h"
#include "solver/tiny.h"

SMALL_KERNELS(DECLARE_KERNEL, sizeof(double))
TINY_KERNELS(DECLARE_KERNEL)

static bool exchanges_rows(const invert_op *op) {
    return !is_empty(&op->inverse) || op->pivots.address;
}

static void plan_tiny_lu(planner *planner, const invert_op *op) {
    enum { ENTRIES = TINY_THREADS * TINY_ORDER * TINY_ORDER };
    bool inverts = !is_empty(&op->inverse);
    const matrix *pivots = &op->pivots;
    tiny_params p = {dense_matrix_of(&op->a),
                     dense_matrix_of(inverts ? &op->inverse : &op->a),
                     pivots->address ? (int32_t *)entry_address(pivots, pivots->address, 0, 0)
                                     : NULL,
                     op->info,
                     pivots->batch_stride,
                     op->batch,
                     (int)op->a.rows,
                     !op->factored,
                     inverts,
                     exchanges_rows(op)};
    emit(planner,
         &(step){.kernel = &tiny_lu,
                 .type = op->a.type,
                 .params = &p,
                 .items = divide_up(op->batch, TINY_THREADS),
                 .cost = solver_cost(op->a.type, 32L * ENTRIES, 2L * ENTRIES * SECTOR_BYTES, 4),
                 .shared_bytes = TINY_THREADS * TINY_PITCH * (int)element_size(op->a.type)});
}

bool plan_small_lu(planner *planner, const invert_op *op) {
    int64_t n = op->a.rows, size = element_size(op->a.type);
    if (n > SMALL_ORDER) return false;
    if (n <= TINY_ORDER) {
        plan_tiny_lu(planner, op);
        return true;
    }
    int lanes = lanes_for(n);
    bool shifts = lanes * size > LONGEST_UNROLLED_BYTES;
    int pitch = (shifts ? (int)n : lanes) | 1;
    int64_t unit = LINE_UNIT_BYTES / size, padded = n + SHIFTED_AT_ONCE(size) - 1;
    int64_t line_pitch = (divide_up(padded, unit) | 1) * unit;
    int64_t elements =
        shifts ? round_up(larger(pitch * padded, n * line_pitch), unit) : (int64_t)pitch * lanes;
    int64_t apart = elements * (is_empty(&op->inverse) ? 1 : 2);
    /* A warp's groups read the same entry of their matrices together, and must find different
     * banks. */
    while (lanes < WARP && (apart - lanes - 1) * size % LINE_BYTES) apart++;
    small_params params = {
        *op, lanes, pitch, (int)elements, (int)apart, (int)line_pitch, exchanges_rows(op)};
    int64_t bytes_per_warp = apart * size * (WARP / lanes);
    /* Where registers admit few warps, small blocks leave none of their places empty. */
    int64_t warps = clamp(32 * KIB / bytes_per_warp, 1, lanes < WARP ? SMALL_THREADS / WARP : 2);
    int64_t threads = warps * WARP;
    emit(planner, &(step){.kernel = lanes == FEWEST_LANES ? &small_lu_8
                                    : lanes < WARP        ? &small_lu_16
                                                          : &small_lu_32,
                          .type = op->a.type,
                          .params = &params,
                          .items = divide_up(op->batch, threads / lanes),
                          .cost = solver_cost(op->a.type, 4 * threads * n * (n + 4),
                                              2 * threads * n * SECTOR_BYTES, 4 * n),
                          .shared_bytes = (int)(warps * bytes_per_warp),
                          .threads = (int)threads,
                          .needs_even_spread = lanes > FEWEST_LANES});
    return true;
}
