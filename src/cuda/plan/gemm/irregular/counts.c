/* What an irregular layout does. */
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/irregular/layout.h"

/* What one block does. Steps, loads and instructions are a warp's, and a "gulp" is a warp's chunks.
 */
typedef struct {
    double rows, cols, k_size, stages;
    double steps;            /* of all its subtiles */
    double a_loads, b_loads; /* in a step */
    double gulps_in, gulps_out, runs_in, ragged_runs_out;
} block_work;

enum { GULP_BYTES = WARP * CHUNK_BYTES, SCHEDULERS = 4 };

static double runs_in(const shared_tile *s, double rows, double cols) {
    return s->bytes == 0 ? 0 : s->joined ? 1 : s->by_rows ? rows : cols;
}

/* Subtiles past C's edges, or in the half that is not summed, are skipped. */
static double wanted_subtiles(const product_op *op, const irregular_layout *l) {
    const irregular_params *p = &l->params;
    if (l->how.structure != GENERAL)
        return l->tiles == op->batch && p->subtiles > 1 && p->slices.value % SCHEDULERS == 0
                   ? 0.75 * p->subtiles
                   : p->subtiles;
    double all = (double)divide_up(op->c.rows, 16L * p->down) *
                 (double)divide_up(op->c.cols, 8L * p->across);
    return sqrt(p->subtiles * fmin(all * (double)op->batch / (double)l->tiles, p->subtiles));
}

static block_work work_of(const product_op *op, const irregular_layout *l) {
    const irregular_params *p = &l->params;
    block_work w = {.rows = (double)smaller(p->rows, op->c.rows),
                    .cols = (double)smaller(p->cols, op->c.cols),
                    .k_size = (double)divide_up(op->a.cols, l->how.splits)};
    w.stages = ceil(w.k_size / p->k_size);
    double step = (double)l->how.k_unit, k_size = fmin(w.k_size, p->k_size);
    w.steps = wanted_subtiles(op, l) * ceil(w.k_size / step);
    w.a_loads = p->down * step / 2;
    w.b_loads = p->across * step / 4;
    w.gulps_in =
        fmax(w.k_size / p->k_size, p->stages == 1) * (p->a.bytes + p->b.bytes) / GULP_BYTES;
    w.gulps_out = w.rows * w.cols *
                  (double)element_size(l->how.splits > 1 ? op->compute : op->c.type) / GULP_BYTES;
    w.runs_in = w.stages * (runs_in(&p->a, w.rows, k_size) + runs_in(&p->b, w.cols, k_size));
    w.ragged_runs_out = is_ragged(&p->acc) ? runs_in(&p->acc, w.rows, w.cols) : 0;
    return w;
}

/* A ragged pitch makes lanes meet in banks. */
static double shared_bytes(const product_op *op, const irregular_params *p, const block_work *w) {
    double loads =
        w->a_loads * (is_ragged(&p->a) ? 3 : 1) + w->b_loads * (is_ragged(&p->b) ? 3 : 1);
    return w->steps * loads * WARP * fmax((double)element_size(op->a.type), 4) +
           GULP_BYTES * w->gulps_in;
}

/* Short runs of A waste part of what memory delivers. */
static double read_bytes(const product_op *op, const irregular_params *p, const block_work *w) {
    bool is_cut = !p->a.joined && (p->a.by_rows ? w->stages > 1 : w->rows < (double)op->c.rows);
    double run = (double)element_size(op->a.type) * (p->a.by_rows ? p->k_size : w->rows);
    return input_bytes(op) * (1 + (is_cut ? SECTOR_BYTES / run : 0));
}

/* Chunks pass the first cache by, so entries that share a small operand queue at few of L2's
 * slices. */
static double requests_per_slice(const product_op *op, const block_work *w) {
    enum { TO_START = 2 };
    double of_line = w->k_size * (double)element_size(op->a.type) / LINE_BYTES;
    return fmax((w->rows * of_line + TO_START) / slices_holding(&op->a, op->batch),
                (w->cols * of_line + TO_START) / slices_holding(&op->b, op->batch));
}

counts irregular_counts(const gpu *gpu, const product_op *op, const irregular_layout *l) {
    const irregular_params *p = &l->params;
    block_work w = work_of(op, l);
    bool half = is_half(op);
    double blocks = (double)(l->tiles * l->how.splits), rounds = (double)rounds_of(op, l->how);
    sm_share own =
        share_of(gpu, p->triangle.set == ALL_TILES ? blocks : (double)l->items, l->resident);
    int64_t warps = (int64_t)fmin(own.blocks, l->resident) * l->warps;
    double multiplies = w.steps * p->down * p->across * (is_complex(op->compute) ? 2 : 1);
    double terms = multiplies * 16 * 8 * (half ? 16 : 8),
           words = (double)element_size(op->compute) / 4;
    double instructions =
        5 * w.steps * (w.a_loads + w.b_loads) + 10 * w.gulps_in + 150 * l->warps * w.stages;
    double results =
        rounds * p->slices.value *
        (p->subtiles * (p->down * p->across * 128 * words + 256) + 2 * WARP * w.gulps_out);
    /* A tile on the diagonal is written entry by entry. */
    double masked =
        !is_dense(&op->c) && l->how.splits == 1 ? w.rows * w.cols * p->slices.value / l->warps : 0;
    bool updates = l->how.splits == 1 && !known_to_be(op->beta, 0);
    return (counts){
        half ? CLASS_IRREGULAR_HALF : CLASS_IRREGULAR, half ? UNIT_MMA_F16 : UNIT_MMA_F64,
        .of = {[TENSOR_OPERATIONS] =
                   own.blocks * terms * (double)round_up(warps, SCHEDULERS) / (double)warps,
               [MEAN_OPERATIONS] = blocks / gpu->sms * terms,
               /* FP32 is widened as it is read. */
               [PLAIN_OPERATIONS] =
                   !half && unit_for(op->compute) == UNIT_FP32
                       ? own.blocks * w.steps * (w.a_loads + w.b_loads) * words * 8 * WARP
                       : 0,
               [INSTRUCTIONS] = own.blocks * instructions,
               [SHARED_BYTES] = own.blocks * shared_bytes(op, p, &w),
               [LOADED_BYTES] = own.blocks * w.gulps_in * GULP_BYTES,
               [L2_BYTES] = blocks * w.gulps_in * GULP_BYTES,
               [READ_BYTES] = read_bytes(op, p, &w),
               [REQUESTS] = own.blocks * (w.runs_in + 4 * w.ragged_runs_out),
               [SLICE_REQUESTS] = op->batch > 1 ? blocks * requests_per_slice(op, &w) : 0,
               [SERIAL_INSTRUCTIONS] = own.waves * (instructions + 8 * multiplies) / l->warps,
               [ROUND_TRIPS] = own.waves * w.stages / fmax(p->stages - 1, 1),
               [RESULTS] = own.blocks * results,
               [LAST_RESULTS] = own.waves * results * SCHEDULERS / l->warps,
               [LONE_RESULTS] = l->resident == 1 ? own.blocks * results : 0,
               [STORE_REQUESTS] = masked,
               [RAGGED_STORES] = own.blocks * w.ragged_runs_out * (updates ? 3 : 1),
               [STORE_WAITS] = updates ? own.waves * w.gulps_out / l->warps : 0,
               [WARPS] = own.blocks * rounds * l->warps,
               [WAVES] = own.waves * rounds}};
}
