/* Plans for kernels/solver/qr.cu. */
#include "solver/qr.h"
#include "cuda/plan/solver/solvers.h"

QR_KERNELS(DECLARE_KERNEL)

enum { ROWS_PER_LANE = 4, SHORTEST_PART = 4096, LONGEST_PART = 32768 };

static void emit_qr(planner *planner, const kernel *kernel, const qr_params *params, int64_t items,
                    item_cost cost, int threads) {
    emit(planner, &(step){.kernel = kernel,
                          .type = params->op.a.type,
                          .params = params,
                          .items = items,
                          .cost = cost,
                          .shared_bytes = QR_SHARED_BYTES,
                          .threads = threads,
                          .needs_even_spread = true});
}

static bool plan_panel(planner *planner, const factor_op *op) {
    int64_t rows = op->a.rows - op->first, cols = op->count + op->rhs.cols;
    if (rows > MOST_QR_PANEL_ROWS || larger(op->count, op->rhs.cols) > MOST_QR_PANEL_COLUMNS)
        return false;
    qr_params params = {.op = *op, .lanes = lanes_for(rows / ROWS_PER_LANE)};
    int threads = threads_for(&qr_panel, larger(params.lanes * cols, rows / ROWS_PER_LANE));
    int64_t visits = op->count * rows * (cols + 2),
            rounds = divide_up(params.lanes * cols, threads);
    item_cost cost = solver_cost(op->a.type, 2 * visits, 5 * visits * element_size(op->a.type),
                                 op->count * (8 + rounds * (rows / params.lanes + 2)));
    if (!fits_one_item(planner, cost)) return false;
    emit_qr(planner, &qr_panel, &params, op->batch, cost, threads);
    return true;
}

static void plan_long_column(planner *planner, const factor_op *op) {
    int64_t below = op->a.rows - op->first - 1, size = element_size(op->a.type);
    /* Every block reads all the parts' norms, so more of them must also be longer. */
    qr_params params = {.op = *op, .part_rows = SHORTEST_PART};
    while (params.part_rows * params.part_rows < 16 * below && params.part_rows < LONGEST_PART)
        params.part_rows *= 2;
    int64_t parts = larger(1, divide_up(below, params.part_rows)),
            visits = params.part_rows + parts;
    item_cost cost = solver_cost(op->a.type, 16 * params.part_rows + 4 * parts, 2 * visits * size,
                                 visits / QR_THREADS + 8);

    int64_t entries = clamp(scratch_left(planner->scratch) / ((parts + 1) * size), 1, op->batch);
    params.notes = scratch_matrix(planner->scratch, op->a.type, parts + 1, 1, entries);
    for (int64_t entry = 0; entry < op->batch && !planner->stopped; entry += entries) {
        int64_t items = parts * smaller(entries, op->batch - entry);
        params.op.a = from_entry(op->a, entry);
        params.op.tau = from_entry(op->tau, entry);
        emit_qr(planner, &qr_part_norms, &params, items, cost, QR_THREADS);
        emit_qr(planner, &qr_part_reflector, &params, items, cost, QR_THREADS);
    }
}

bool plan_qr(planner *planner, const factor_op *op) {
    if (plan_panel(planner, op)) return true;
    if (op->count > 1 || !is_empty(&op->rhs)) return false;
    plan_long_column(planner, op);
    return true;
}

/* More reflectors than a panel has are quicker as products. */
bool plan_reflect(planner *planner, const factor_op *op) {
    enum { THREADS = 128 };
    int64_t rows = op->a.rows - op->first, size = element_size(op->a.type);
    if (rows > (int64_t)QR_THREADS * REFLECTED_ROWS || op->count > MOST_QR_PANEL_COLUMNS)
        return false;
    int64_t lanes = divide_up(rows, REFLECTED_ROWS);
    qr_params params = {.op = *op,
                        .lanes = lanes > WARP ? threads_for(&qr_reflect, lanes) : lanes_for(lanes)};
    int threads = params.lanes > WARP ? params.lanes : THREADS;
    int64_t held = (int64_t)threads * REFLECTED_ROWS;
    int64_t most =
        repeats_per_item(planner->gpu, solver_cost(op->a.type, 2 * held, 3 * held * size, 3));
    for (int64_t done = 0; done < op->count && !planner->stopped; done += most) {
        int64_t count = smaller(most, op->count - done);
        params.op.first = op->first + done;
        params.op.count = count;
        emit_qr(planner, &qr_reflect, &params,
                divide_up(op->rhs.cols, threads / params.lanes) * op->batch,
                solver_cost(op->a.type, 2 * held * count, (count + 2) * held * size, 2 * count + 1),
                threads);
    }
    return true;
}
