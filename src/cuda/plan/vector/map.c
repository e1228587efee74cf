/* Plans for kernels/vector/map.cu and rotation.cu. */
#include "vector/map.h"
#include "cuda/plan/operations.h"
#include "vector/rotation.h"

#include <string.h>

MAP_KERNELS(DECLARE_KERNEL)
ROTATION_KERNELS(DECLARE_KERNEL)

static bool runs_across(const matrix *m) {
    if (m->rows == 1 || m->cols == 1) return m->cols > 1;
    return m->col_stride != 0 && llabs(m->col_stride) < llabs(m->row_stride);
}

static double entries_of(const map_op *op) {
    return (double)op->z.rows * (double)op->z.cols * (double)op->batch;
}

/* A small operand is quicker spread over all the SMs. */
static int entries_per_thread(const gpu *gpu, const map_op *op) {
    double share = entries_of(op) / (gpu->sms * map_entries.blocks_per_sm * MAP_THREADS);
    return share <= 1 ? 1 : (int)fmin(ceil(share), MAP_OWN(element_size(op->compute)));
}

static bool lies_across(const matrix *m, const matrix *z) {
    return m->row_stride && m->col_stride && runs_across(m) != runs_across(z);
}

static bool is_crossed(const map_op *op) {
    return (uses_x(op->kind) && lies_across(&op->x, &op->z)) ||
           (uses_y(op->kind) && lies_across(&op->y, &op->z));
}

static item_cost block_cost(const map_op *op, int own) {
    enum { OPERANDS = 4 };
    double entries = own * MAP_THREADS, bytes = 0, conversions = 0;
    const matrix *const accessed[OPERANDS] = {uses_x(op->kind) ? &op->x : NULL,
                                              uses_y(op->kind) ? &op->y : NULL,
                                              updates_x(op->kind) ? &op->x : NULL, &op->z};
    for (size_t i = 0; i < OPERANDS; i++) {
        const matrix *m = accessed[i];
        /* A block's share of a run may be as short as a sector. */
        bytes += m ? fmax(bytes_per_load(m), SECTOR_BYTES) : 0;
        conversions += m && !is_plain(m, op->compute);
    }
    return (item_cost){.flops = OPERANDS * entries * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = entries * bytes,
                       .waits = 1,
                       .conversions = entries * conversions};
}

/* False if 31 bits do not reach all of `m`. */
static bool flatten(const map_op *op, const matrix *m, bool across, flat_operand *flat) {
    int64_t down = op->z.rows > 1 ? m->row_stride : 0, along = op->z.cols > 1 ? m->col_stride : 0;
    if (!is_plain(m, op->compute) || m->indirect ||
        llabs(down) * op->z.rows + llabs(along) * op->z.cols > INT32_MAX)
        return false;
    *flat = (flat_operand){entry_address(m, m->address, 0, 0), (int32_t)(across ? along : down),
                           (int32_t)(across ? down : along)};
    return true;
}

static bool is_uniform_fill(const map_op *op) {
    return !op->alpha.address && !op->beta.address && op->alpha.value.re == op->beta.value.re &&
           op->alpha.value.im == op->beta.value.im;
}

static bool plan_flat_map(planner *planner, const map_op *op) {
    /* It reads a crossed input a sector at a time, which only a small one can afford. */
    double most = is_crossed(op) ? planner->gpu->sms * MAP_THREADS : INT32_MAX / 2;
    if (op->batch > 1 || entries_of(op) > most || (op->kind == MAP_FILL && !is_uniform_fill(op)))
        return false;
    bool across = runs_across(&op->z);
    flat_map_params p = {.rows = fast_divisor_of(across ? op->z.cols : op->z.rows),
                         .entries = (uint32_t)entries_of(op),
                         .kind = (uint8_t)op->kind,
                         .own = (uint8_t)entries_per_thread(planner->gpu, op),
                         .conjugates_x = op->x.conjugated,
                         .conjugates_y = op->y.conjugated,
                         .alpha = op->alpha,
                         .beta = op->beta};
    if (!flatten(op, &op->z, across, &p.z) ||
        (uses_x(op->kind) && !flatten(op, &op->x, across, &p.x)) ||
        (uses_y(op->kind) && !flatten(op, &op->y, across, &p.y)))
        return false;
    bool rotates = op->kind == MAP_ROTATE_MODIFIED;
    flat_rotation_params rotation;
    if (rotates) {
        p.own = (uint8_t)smaller(p.own, MAP_ROTATED_OWN);
        rotation.flat = p;
        memcpy(rotation.param, op->param, sizeof rotation.param);
    }
    emit(planner, &(step){.kernel = rotates      ? &rotate_flat
                                    : p.own == 1 ? &map_flat_single
                                                 : &map_flat,
                          .type = op->compute,
                          .params = rotates ? (const void *)&rotation : &p,
                          .items = divide_up(p.entries, (int64_t)p.own * MAP_THREADS),
                          .cost = block_cost(op, p.own)});
    return true;
}

bool plan_map(planner *planner, const map_op *op) {
    enum { SQUARE_ROWS_LOG2 = MAP_THREADS_LOG2 / 2 };
    if (plan_flat_map(planner, op)) return true;
    map_params p = {.op = *op, .own = entries_per_thread(planner->gpu, op)};
    matrix *z = &p.op.z;
    if (runs_across(z)) {
        p.op.x = transposed(op->x);
        p.op.y = transposed(op->y);
        *z = transposed(*z);
    }

    if (plan_map_tiles(planner, &p.op, is_crossed(op))) return true;

    /* Threads follow the output, but form a square if an input lies the other way. */
    int most = is_crossed(op) ? SQUARE_ROWS_LOG2 : MAP_THREADS_LOG2;
    while (p.thread_rows_log2 < most && (int64_t)1 << p.thread_rows_log2 < z->rows)
        p.thread_rows_log2++;
    int64_t own = p.own, rows = (int64_t)1 << p.thread_rows_log2, cols = MAP_THREADS / rows;
    p.down = z->rows >= 4 * own * rows || z->cols < own * cols;
    p.tile_rows = divide_up(z->rows, p.down ? own * rows : rows);
    p.tile_cols = divide_up(z->cols, p.down ? cols : own * cols);
    emit(planner, &(step){.kernel = &map_entries,
                          .type = op->compute,
                          .params = &p,
                          .items = p.tile_rows * p.tile_cols * op->batch,
                          .cost = block_cost(op, p.own)});
    return true;
}

bool plan_rotation(planner *planner, const rotation_op *op) {
    emit(planner, &(step){.kernel = &make_rotation,
                          .type = arithmetic_type(op->slot[0].type),
                          .params = op,
                          .items = 1,
                          .cost = {.flops = 1e4, .unit = UNIT_FP64, .waits = ROTATION_SLOTS}});
    return true;
}
