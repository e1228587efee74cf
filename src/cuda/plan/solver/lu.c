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

static void plan_long_column(planner *planner, const lu_params *all, int64_t batch) {
    element_type type = all->a.type;
    int64_t rows = all->a.rows - all->first;
    int32_t *largest = scratch_take(planner->scratch, sizeof *largest);
    for (int64_t entry = 0, held = planner->scratch->used; entry < batch && !planner->stopped;
         entry++) {
        lu_params p = *all;
        p.a = from_entry(p.a, entry);
        p.pivots = from_entry(p.pivots, entry);
        p.info += entry;
        p.largest = largest;
        plan_reduce(planner, &(reduce_op){.kind = INDEX_OF_MAX,
                                          .x = block(p.a, p.first, p.first, rows, 1),
                                          .result = largest,
                                          .result_type = I32,
                                          .compute = type});
        planner->scratch->used = held;
        step next = {
            .kernel = &lu_take_pivot, .type = type, .params = &p, .items = 1, .cost.waits = 4};
        emit(planner, &next);
        next.kernel = &lu_divide;
        next.items = divide_up(rows - 1, DIVIDED_ROWS);
        next.cost = solver_cost(type, (int64_t)16 * DIVIDED_ROWS,
                                element_size(type) * 2 * DIVIDED_ROWS, DIVIDED_ROWS / LU_THREADS);
        emit(planner, &next);
    }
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
    if (!per_thread && !fits_one_item(planner, streamed_cost(type, rows, width))) {
        plan_long_column(planner, params, batch);
        return;
    }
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

static step update_step(const lu_params *params, int64_t batch) {
    element_type type = params->a.type;
    int64_t rows = params->a.rows - params->first, size = element_size(type);
    int threads = threads_for(&lu_update, rows * size / 16);
    update_layout layout = layout_of_update(params, threads / WARP);
    int64_t width = params->width, cols = (int64_t)threads / WARP * UPDATE_COLS;
    int64_t eliminated = layout.eliminating_blocks ? rows : 0;
    int64_t eliminating_bytes = eliminated * (width + UPDATE_COLS + UPDATE_COLS) * size;
    int64_t moving_bytes = 4 * width * cols * SECTOR_BYTES;
    return (step){.kernel = &lu_update,
                  .type = type,
                  .params = params,
                  .items = layout.blocks * batch,
                  .cost = solver_cost(type, eliminated * (width + 8) * UPDATE_COLS,
                                      larger(eliminating_bytes, moving_bytes),
                                      width + eliminated / threads + 4),
                  .shared_bytes = (int)((UPDATE_COLS + width) * WARP * size),
                  .threads = threads};
}

/* Where a block would take too long over whole columns, products eliminate. */
static bool eliminates_in_time(const planner *planner, lu_params params) {
    params.width = (int)smaller(STREAMED_PANEL_WIDTH, params.end - params.first - 1);
    return fits_one_item(planner, update_step(&params, 1).cost);
}

bool plan_lu(planner *planner, const factor_op *op) {
    if (op->count > MOST_COLUMNS) return false;
    lu_params params = {.a = op->a,
                        .pivots = op->pivots,
                        .info = op->info,
                        .first = (int)op->first,
                        .end = (int)(op->first + op->count)};
    if (op->count > 1 && !eliminates_in_time(planner, params)) return false;
    for (; params.first < params.end; params.first += params.width) {
        emit_panel(planner, &params, op->batch);
        step update = update_step(&params, op->batch);
        emit(planner, &update);
    }
    return true;
}
