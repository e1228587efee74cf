/* Plans for kernels/gemm/common/epilogue_pass.cu. */
#include "cuda/plan/operations.h"
#include "gemm/common/epilogue_pass.h"

EPILOGUE_KERNELS(DECLARE_KERNEL)

void emit_epilogue(planner *planner, const epilogue_op *op, const tile_flags *only) {
    enum { FLOPS_PER_ENTRY = 100 };
    epilogue_params p = {.op = *op, .thread_rows = only ? FLAGGED_ROWS : 8};
    if (only) p.only = *only;
    matrix *d = &p.op.with[EPILOGUE_D];
    /* Threads follow the output, unless they must share a mask's bytes. */
    bool turns =
        d->row_stride != 1 && d->col_stride == 1 && op->format[EPILOGUE_AUX] != BIT_MASK && !only;
    double bytes = 0, conversions = 0;
    for (matrix *m = p.op.with; m < p.op.with + EPILOGUE_OPERANDS; m++) {
        if (turns) *m = transposed(*m);
        if (!m->address) continue;
        bytes += fmax(bytes_per_load(m), SECTOR_BYTES);
        conversions += m->type != op->compute;
    }
    while (!only && p.thread_rows < smaller(d->rows, EPILOGUE_THREADS)) p.thread_rows *= 2;
    int64_t entries = EPILOGUE_THREADS * EPILOGUE_OWN;
    p.tile_rows = divide_up(d->rows, p.thread_rows);
    p.tile_cols = divide_up(d->cols, entries / p.thread_rows);
    emit(planner, &(step){.kernel = &epilogue_pass,
                          .type = op->compute,
                          .params = &p,
                          .items = p.tile_rows * p.tile_cols * op->batch,
                          .cost = {.flops = FLOPS_PER_ENTRY * (double)entries,
                                   .unit = unit_for(op->compute),
                                   .bytes = bytes * (double)entries,
                                   .waits = EPILOGUE_OWN * EPILOGUE_OPERANDS,
                                   .conversions = conversions * (double)entries}});
}

bool plan_epilogue(planner *planner, const epilogue_op *op) {
    emit_epilogue(planner, op, NULL);
    return true;
}
