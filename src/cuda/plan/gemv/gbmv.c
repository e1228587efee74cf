/* Plans for kernels/gemv/gbmv.cu. */
#include "gemv/gbmv.h"
#include "cuda/plan/gemv/vectors.h"

GBMV_KERNELS(DECLARE_KERNEL)

enum { SHORTEST_COLUMN = 64, SHORTEST_BAND_ROW = 76 };

static void offer_gbmv(chooser *chooser, const planner *planner, const gemm *g) {
    product_op op;
    if (!find_column_product(g, &op) || !narrow_band_width(&op.a)) return;
    double width = (double)narrow_band_width(&op.a);
    counts c = stream_counts(planner->gpu, CLASS_GBMV, &gbmv, &op,
                             (double)(divide_up(op.c.rows, GBMV_THREADS) * op.batch),
                             GBMV_THREADS * width, width / WARP + 1);
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_gbmv(planner *planner, const gemm *g, int variant) {
    enum { STAGE_BYTES_PER_THREAD = 136 };
    (void)variant;
    product_op column;
    const product_op *op = &column;
    if (!find_column_product(g, &column)) return;
    int64_t width = narrow_band_width(&op->a);
    int64_t size = element_size(op->compute), stored = op->a.below + op->a.above + 1;
    gbmv_params p = {.op = *op};
    p.diagonals = (int)even_piece(stored, STAGE_BYTES_PER_THREAD / size, 1);
    p.own = (int)clamp(STAGE_BYTES_PER_THREAD / size / ((p.diagonals | 1) + 1), 1, GBMV_MOST_OWN);
    bool unstaged = op->a.structure == GENERAL && !op->a.unit_diagonal && stored >= SHORTEST_COLUMN;
    bool down = unstaged && has_contiguous_columns(&op->a);
    bool across =
        unstaged && stored >= SHORTEST_BAND_ROW && op->a.col_stride == 1 && op->b.row_stride == 1;
    int64_t rows = (int64_t)(down ? GBMV_DOWN_OWN : across ? 1 : p.own) * GBMV_THREADS;
    p.row_blocks = divide_up(op->c.rows, rows);
    item_cost cost = entries_cost(op->compute, rows * width, 3 * rows);
    cost.bytes += (double)(rows * width) * bytes_per_load(&op->b);
    emit(planner,
         &(step){.kernel = down     ? &gbmv_n
                           : across ? &gbmv_t
                                    : &gbmv,
                 .type = op->compute,
                 .params = &p,
                 .items = p.row_blocks * op->batch,
                 .cost = cost,
                 .shared_bytes =
                     down || across ? 0 : band_stage_size(p.own, p.diagonals) * (int)size});
}

const gemm_family gbmv_family = {"gbmv", offer_gbmv, plan_gbmv, .fuses = false};
