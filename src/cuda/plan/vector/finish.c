/* Plans for kernels/vector/finish.cu. */
#include "vector/finish.h"
#include "cuda/plan/operations.h"

FINISH_KERNELS(DECLARE_KERNEL)

void emit_finish(planner *planner, const finish_op *op, const tile_flags *only) {
    enum { FLOPS_PER_ENTRY = 100 };
    finish_params p = {.op = *op, .thread_rows = only ? FLAGGED_ROWS : 8};
    if (only) p.only = *only;
    matrix *d = &p.op.with[FINISH_D];
    /* Threads follow the output, unless they must share a mask's bytes. */
    bool turns =
        d->row_stride != 1 && d->col_stride == 1 && op->format[FINISH_AUX] != BIT_MASK && !only;
    double bytes = 0, conversions = 0;
    for (matrix *m = p.op.with; m < p.op.with + FINISH_OPERANDS; m++) {
        if (turns) *m = transposed(*m);
        if (!m->address) continue;
        bytes += fmax(bytes_per_load(m), SECTOR_BYTES);
        conversions += m->type != op->compute;
    }
    while (!only && p.thread_rows < smaller(d->rows, FINISH_THREADS)) p.thread_rows *= 2;
    int64_t entries = FINISH_THREADS * FINISH_OWN;
    p.tile_rows = divide_up(d->rows, p.thread_rows);
    p.tile_cols = divide_up(d->cols, entries / p.thread_rows);
    emit(planner, &(step){.kernel = &finish_entries,
                          .type = op->compute,
                          .params = &p,
                          .items = p.tile_rows * p.tile_cols * op->batch,
                          .cost = {.flops = FLOPS_PER_ENTRY * (double)entries,
                                   .unit = unit_for(op->compute),
                                   .bytes = bytes * (double)entries,
                                   .waits = FINISH_OWN * FINISH_OPERANDS,
                                   .conversions = conversions * (double)entries}});
}

bool plan_finish(planner *planner, const finish_op *op) {
    emit_finish(planner, op, NULL);
    return true;
}
