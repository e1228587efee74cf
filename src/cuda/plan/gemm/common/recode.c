/* Plans for kernels/gemm/common/recode.cu. */
#include "gemm/common/recode.h"

#include "cuda/plan/operations.h"

RECODE_KERNELS(DECLARE_KERNEL)

bool plan_recode(planner *planner, const recode_op *op) {
    enum { ENTRIES = RECODE_RUN * RECODE_RUNS };
    const matrix *plain = &op->plain;
    recode_params p = {*op, .runs_are_rows = plain->row_stride != 1};
    p.tiles_along = divide_up(p.runs_are_rows ? plain->cols : plain->rows, RECODE_RUN);
    p.tiles_across = divide_up(p.runs_are_rows ? plain->rows : plain->cols, RECODE_RUNS);
    emit(planner, &(step){.kernel = op->encodes ? &encode : &decode,
                          .type = op->compute,
                          .params = &p,
                          .items = p.tiles_along * p.tiles_across * op->batch,
                          .cost = {.unit = unit_for(op->compute),
                                   .bytes = ENTRIES * 2 * SECTOR_BYTES,
                                   .waits = RECODE_RUNS,
                                   .conversions = ENTRIES}});
    return true;
}
