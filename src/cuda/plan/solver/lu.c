/* Plans for kernels/solver/lu.cu. */
#include "solver/lu.h"
#include "cuda/plan/solver/solvers.h"

LU_KERNELS(DECLARE_KERNEL)

/* Beyond this many columns, a product eliminates faster than lu_update does. */
enum { MOST_COLUMNS = 128 };

typedef struct {
    const kernel *kernel;
    int rows_per_thread; /* 0 for any */
} panel_kernel;

static const panel_kernel *panel_kernel_for(int64_t rows) {
    static const panel_kernel widest_first[] = {{&lu_panel_2, 2},
                                                {&lu_panel_4, 4},
                                                {&lu_panel_8, 8},
                                                {&lu_panel_16, 16},
                                                {&lu_panel_streamed, 0}};
    const panel_kernel *choice = widest_first;
    while (choice->rows_per_thread && rows > (int64_t)choice->rows_per_thread * LU_THREADS)
        choice++;
    return choice;
}

static item_cost streamed_cost(element_type type, int64_t rows, int64_t width) {
    int64_t visits = rows * width * (width + 3) / 2;
    return solver_cost(type, 4 * visits, 2 * visits * element_size(type),
                       width * (rows / LU_THREADS + 4));
}

/* Sets the panel's width too. */
static void emit_panel(planner *planner, lu_params *params, int64_t batch) {
    element_type type = params->a.type;
    int64_t rows = params->a.rows - params->first, size = element_size(type);
    const panel_kernel *choice = panel_kernel_for(rows);
    int per_thread = choice->rows_per_thread;
    int64_t widest = per_thread ? PANEL_WIDTH(per_thread, size) : STREAMED_PANEL_WIDTH;
    int64_t width = smaller(widest, params->end - params->first);
    while (!per_thread && width > 1 && !fits_one_item(planner, streamed_cost(type, rows, width)))
        width /= 2;
    params->width = (int)width;
    emit(planner, &(step){.kernel = choice->kernel,
                          .type = type,
                          .params = params,
                          .items = batch,
                          .cost = per_thread ? solver_cost(type, rows * width * (width + 8),
                                                           2 * rows * width * size, 2 * width + 2)
                                             : streamed_cost(type, rows, width),
                          .shared_bytes = (int)(2 * (widest * size + CANDIDATE_BYTES) * LU_WARPS),
                          .threads = threads_for(choice->kernel,
                                                 per_thread ? divide_up(rows, per_thread) : rows)});
}

static void emit_update(planner *planner, const lu_params *params, int64_t batch) {
    element_type type = params->a.type;
    int64_t rows = params->a.rows - params->first, size = element_size(type);
    int threads = threads_for(&lu_update, rows * size / 16);
    int64_t width = params->width, cols = (int64_t)threads / WARP * UPDATE_COLS;
    int64_t eliminating_bytes = rows * (width + UPDATE_COLS + UPDATE_COLS) * size;
    int64_t moving_bytes = 4 * width * cols * SECTOR_BYTES;
    emit(planner, &(step){.kernel = &lu_update,
                          .type = type,
                          .params = params,
                          .items = layout_of_update(params, threads / WARP).blocks * batch,
                          .cost = solver_cost(type, rows * (width + 8) * UPDATE_COLS,
                                              larger(eliminating_bytes, moving_bytes),
                                              width + rows / threads + 4),
                          .shared_bytes = (int)((UPDATE_COLS + width) * WARP * size),
                          .threads = threads});
}

bool plan_lu(planner *planner, const factor_op *op) {
    if (op->count > MOST_COLUMNS) return false;
    lu_params params = {.a = op->a,
                        .pivots = op->pivots,
                        .info = op->info,
                        .first = (int)op->first,
                        .end = (int)(op->first + op->count)};
    for (; params.first < params.end; params.first += params.width) {
        emit_panel(planner, &params, op->batch);
        emit_update(planner, &params, op->batch);
    }
    return true;
}
