/* Plans for kernels/gemv/gbmv.cu. */
#include "gemv/gbmv.h"
#include "cuda/plan/gemv/vectors.h"

GBMV_KERNELS(DECLARE_KERNEL)

enum { SHORTEST_COLUMN = 64, SHORTEST_BAND_ROW = 76 };

typedef struct {
    gbmv_params params;
    const kernel *kernel;
    int64_t rows; /* of a block */
    int shared_bytes;
} gbmv_layout;

static gbmv_layout layout_of(const gpu *gpu, const product_op *op) {
    enum { STAGE_BYTES_PER_THREAD = 136 };
    int64_t size = element_size(op->compute), stored = op->a.below + op->a.above + 1;
    gbmv_params p = {.op = *op};
    p.diagonals = (int)even_piece(stored, STAGE_BYTES_PER_THREAD / size, 1);
    int64_t fitting = STAGE_BYTES_PER_THREAD / size / ((p.diagonals | 1) + 1);
    int64_t spread = op->c.rows * op->batch / (2L * gpu->sms * GBMV_THREADS);
    p.own = (int)clamp(smaller(fitting, spread), 1, GBMV_MOST_OWN);
    bool unstaged = op->a.structure == GENERAL && !op->a.unit_diagonal && stored >= SHORTEST_COLUMN;
    bool down = unstaged && has_contiguous_columns(&op->a);
    bool across =
        unstaged && stored >= SHORTEST_BAND_ROW && op->a.col_stride == 1 && op->b.row_stride == 1;
    int64_t rows = (int64_t)(down ? GBMV_DOWN_OWN : across ? 1 : p.own) * GBMV_THREADS;
    p.row_blocks = divide_up(op->c.rows, rows);
    return (gbmv_layout){p,
                         down     ? &gbmv_n
                         : across ? &gbmv_t
                                  : &gbmv,
                         rows,
                         down || across ? 0 : band_stage_size(p.own, p.diagonals) * (int)size};
}

static void offer_gbmv(chooser *chooser, const planner *planner, const gemm *g) {
    product_op op;
    if (!find_column_product(g, &op) || !narrow_band_width(&op.a)) return;
    gbmv_layout l = layout_of(planner->gpu, &op);
    double entries = (double)(l.rows * narrow_band_width(&op.a));
    double stages = l.shared_bytes
                        ? (double)divide_up(op.a.below + op.a.above + 1, l.params.diagonals) *
                              (op.a.structure == GENERAL ? 1 : 2)
                        : entries / GBMV_THREADS / WARP;
    counts c = stream_counts(planner->gpu, CLASS_GBMV, l.kernel, &op,
                             (double)(l.params.row_blocks * op.batch), entries, stages + 1);
    /* A mirror image comes from L2. */
    c.of[READ_BYTES] = (double)(op.a.below + op.a.above + 2) * bytes_in(&op.c, op.batch);
    c.of[SERIAL_INSTRUCTIONS] = c.of[WAVES] * entries / GBMV_THREADS * (l.shared_bytes ? 20 : 5);
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_gbmv(planner *planner, const gemm *g, int variant) {
    (void)variant;
    product_op op;
    if (!find_column_product(g, &op)) return;
    gbmv_layout l = layout_of(planner->gpu, &op);
    int64_t entries = l.rows * narrow_band_width(&op.a);
    item_cost cost = entries_cost(op.compute, entries, 3 * l.rows);
    cost.bytes += (double)entries * bytes_per_load(&op.b);
    emit(planner, &(step){.kernel = l.kernel,
                          .type = op.compute,
                          .params = &l.params,
                          .items = l.params.row_blocks * op.batch,
                          .cost = cost,
                          .shared_bytes = l.shared_bytes});
}

const gemm_family gbmv_family = {"gbmv", offer_gbmv, plan_gbmv, .fuses = false};
