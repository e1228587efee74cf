/* Plans for kernels/vector/map.cu and rotation.cu. */
#include "vector/map.h"
#include "cuda/plan/operations.h"
#include "vector/rotation.h"

MAP_KERNELS(DECLARE_KERNEL)
ROTATION_KERNELS(DECLARE_KERNEL)

static bool runs_across(const matrix *m) {
    if (m->rows == 1 || m->cols == 1) return m->cols > 1;
    return m->col_stride != 0 && llabs(m->col_stride) < llabs(m->row_stride);
}

bool plan_map(planner *planner, const map_op *op) {
    enum { SQUARE_ROWS_LOG2 = MAP_THREADS_LOG2 / 2, OPERANDS = 4 };
    map_params p = {.op = *op};
    matrix *x = &p.op.x, *y = &p.op.y, *z = &p.op.z;
    if (runs_across(z)) {
        *x = transposed(*x);
        *y = transposed(*y);
        *z = transposed(*z);
    }

    /* Threads follow the output, but form a square if an input lies the other way. */
    bool crossed = (uses_x(op->kind) && runs_across(x)) || (uses_y(op->kind) && runs_across(y));
    int most = crossed ? SQUARE_ROWS_LOG2 : MAP_THREADS_LOG2;
    while (p.thread_rows_log2 < most && (int64_t)1 << p.thread_rows_log2 < z->rows)
        p.thread_rows_log2++;
    /* A small operand is quicker spread over all the SMs. */
    double share = (double)z->rows * (double)z->cols * (double)op->batch /
                   (planner->gpu->sms * map_entries.blocks_per_sm * MAP_THREADS);
    int64_t own = p.own = (int)fmin(ceil(fmax(share, 1)), MAP_OWN(element_size(op->compute)));
    int64_t rows = (int64_t)1 << p.thread_rows_log2, cols = MAP_THREADS / rows;
    p.down = z->rows >= 4 * own * rows || z->cols < own * cols;
    p.tile_rows = divide_up(z->rows, p.down ? own * rows : rows);
    p.tile_cols = divide_up(z->cols, p.down ? cols : own * cols);

    double entries = (double)(own * MAP_THREADS), bytes = 0, conversions = 0;
    const matrix *const accessed[] = {uses_x(op->kind) ? x : NULL, uses_y(op->kind) ? y : NULL,
                                      updates_x(op->kind) ? x : NULL, z};
    for (size_t i = 0; i < COUNT_OF(accessed); i++) {
        const matrix *m = accessed[i];
        /* A block's share of a run may be as short as a sector. */
        bytes += m ? fmax(bytes_per_load(m), SECTOR_BYTES) : 0;
        conversions += m && !is_plain(m, op->compute);
    }
    emit(planner, &(step){.kernel = &map_entries,
                          .type = op->compute,
                          .params = &p,
                          .items = p.tile_rows * p.tile_cols * op->batch,
                          .cost = {.flops = OPERANDS * entries * multiply_add_flops(op->compute),
                                   .unit = unit_for(op->compute),
                                   .bytes = entries * bytes,
                                   .waits = 1,
                                   .conversions = entries * conversions}});
    return true;
}

bool plan_rotation(planner *planner, const rotation_op *op) {
    emit(planner, &(step){.kernel = &make_rotation,
                          .type = F64,
                          .params = op,
                          .items = 1,
                          .cost = {.flops = 1e4, .unit = UNIT_FP64, .waits = ROTATION_SLOTS}});
    return true;
}
