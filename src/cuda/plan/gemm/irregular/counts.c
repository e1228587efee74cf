/* How long an irregular layout takes. The counts follow the kernel; their prices, in cycles of an
 * SM unless stated, were fitted to an H100's times for many layouts of 2,000 random shapes. */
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

static double instructions(const product_op *op, const irregular_layout *l, const block_work *w) {
    const irregular_params *p = &l->params;
    double slices = p->slices.value, words = (double)element_size(op->compute) / 4;
    double per_load = element_size(op->a.type) == 2 ? 4 : is_complex(op->compute) ? 6.5 : 5.3;
    return 185 * l->warps * (1 + w->stages) +
           p->subtiles * slices * (97 + 20 * p->down * p->across * words) +
           per_load * w->steps * (w->a_loads + w->b_loads) + 10 * w->gulps_in +
           14 * slices * w->gulps_out + 19 * w->ragged_runs_out;
}

/* A ragged pitch makes lanes meet in banks. */
static double shared_cycles(const product_op *op, const irregular_layout *l, const block_work *w) {
    const irregular_params *p = &l->params;
    double loads = w->a_loads * (is_ragged(&p->a) ? 1.33 : 0.27) +
                   w->b_loads * (is_ragged(&p->b) ? 1.33 : 0.27);
    double acc = w->rows * w->cols * (double)element_size(op->compute) * p->slices.value;
    return w->steps * loads * fmax((double)element_size(op->a.type) / 4, 1) + 16 * w->gulps_in +
           22 * acc / GULP_BYTES;
}

static double tensor_cycles(const gpu *gpu, const product_op *op, const irregular_layout *l,
                            const block_work *w) {
    const irregular_params *p = &l->params;
    double flops = w->steps * (double)(16L * p->down * 8 * p->across * l->how.k_unit) *
                   multiply_add_flops(op->compute);
    /* FP64 tensor cores run at twice the unit's own rate. */
    double rate = element_size(op->a.type) == 2 ? 0.4 * sm_flops_per_s(gpu, UNIT_TENSOR_16)
                                                : 1.59 * sm_flops_per_s(gpu, UNIT_FP64);
    return flops / rate * gpu->clock_hz;
}

/* Short runs of A waste part of what memory delivers. */
static double traffic_seconds(const gpu *gpu, const product_op *op, const irregular_params *p,
                              const block_work *w) {
    double m = (double)op->c.rows, n = (double)op->c.cols, size = (double)element_size(op->a.type);
    bool is_cut = !p->a.joined && (p->a.by_rows ? w->stages > 1 : w->rows < m);
    double waste = is_cut ? 29 / (size * (p->a.by_rows ? p->k_size : w->rows)) : 0;
    double read = (m + (b_mirrors_a(op) ? 0 : n)) * (double)op->a.cols * size * (1.15 + waste);
    return memory_seconds(gpu, (read + 1.23 * m * n * (double)element_size(op->c.type)) *
                                   (double)op->batch);
}

double irregular_layout_seconds(const gpu *gpu, const product_op *op, const irregular_layout *l) {
    const irregular_params *p = &l->params;
    block_work w = work_of(op, l);
    int64_t blocks = divide_up(l->tiles * l->how.splits, gpu->sms);
    int64_t together = smaller(l->resident, blocks), warps = together * l->warps;
    double issued = instructions(op, l, &w), tensor = tensor_cycles(gpu, op, l, &w);
    double cache = 1.9 * w.gulps_in + 2.9 * w.runs_in + 8.3 * w.gulps_out;
    /* Copying and summing overlap only with stages, or with other blocks. */
    double overlap = (double)together * (w.stages > 1 ? 1 + 15 * (p->stages - 1) : 1);
    double uneven = (double)round_up(warps, SCHEDULERS) / (double)warps;
    double busy = bound_by(bound_by(0.37 * issued, shared_cycles(op, l, &w)),
                           bound_by(uneven * tensor, cache)) +
                  74 + 0.3 * (cache + tensor) / overlap;
    double latency =
        80 + 50 * w.stages / fmax(p->stages - 1, 1) + (3.9 * issued + 2.8 * tensor) / l->warps;
    double on_sm = hypot((double)blocks * busy, (double)divide_up(blocks, l->resident) * latency) /
                   gpu->clock_hz;
    double memory = traffic_seconds(gpu, op, p, &w);
    /* Each later round starts afresh, and reads and writes all the sums. */
    double rounds = ceil(w.k_size / (double)l->how.most_k);
    double acc =
        (double)(l->tiles * l->how.splits) * w.rows * w.cols * (double)element_size(op->compute);
    return (rounds - 1) * (LAUNCH_S + memory_seconds(gpu, 2 * acc)) + bound_by(on_sm, memory) +
           0.2 * fmin(on_sm, memory) / overlap + reduce_splits_seconds(gpu, op, l->how);
}
