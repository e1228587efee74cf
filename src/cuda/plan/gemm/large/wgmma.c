/* Plans for kernels/gemm/large/wgmma.cu. */
#include "gemm/large/wgmma.h"
#include "cuda/plan/gemm/common/repack.h"
#include "cuda/plan/gemm/methods.h"

WGMMA_KERNELS(DECLARE_KERNEL)

enum { SHORTEST_SPLIT_STAGES = 8, DEEPEST_ITEM = 65536, WIDEST = 256, LONGEST_SIDE = 1 << 30 };

typedef struct {
    int width, cluster;
    split_k how;
    const fused_op *fused; /* NULL for a plain product */
    double seconds;
} wgmma_layout;

static int64_t stage_k(const product_op *op) { return BOX_RUN_BYTES / element_size(op->a.type); }

static bool suits(const planner *planner, const product_op *op) {
    element_type type = op->a.type;
    bool tf32 = type == F32 && op->precision == REDUCED_PRECISION;
    bool floats = op->compute == F32 && (type == F16 || type == BF16 || tf32);
    return planner->hopper && op->precision != NATIVE_PRECISION && op->b.type == type &&
           (floats || (op->compute == I32 && type == I8)) && has_runs(&op->a) && has_runs(&op->b) &&
           is_dense(&op->c) && op->a.cols > 0;
}

/* TMA's coordinates have 32 bits, and a narrow C may need room for its partial sums. */
static bool fits(const planner *planner, const product_op *op) {
    matrix b = transposed(op->b);
    return larger(larger(op->c.rows, op->c.cols), op->batch) <= LONGEST_SIDE &&
           repacked_bytes(&op->a, op->batch) + repacked_bytes(&b, op->batch) <=
               (double)(scratch_left(planner->scratch) - (op->c.type == op->compute ? 0 : MIB));
}

static tile_grid grid_of(const product_op *op, const wgmma_layout *l) {
    return plain_tiles(&op->c, (int64_t)l->cluster * WGMMA_ROWS, l->width);
}

/* Narrower types are as much faster as they are deeper, so a stage counts as 16-bit work. Most
 * boxes come from L2, where a wave's tiles share them. */
static item_cost tile_cost(const product_op *op, const wgmma_layout *l, int64_t k_size) {
    double stages = (double)divide_up(k_size, stage_k(op)), entries = WGMMA_ROWS * l->width;
    double across = (double)clamp(op->c.cols / l->width, 1, 4),
           down = (double)clamp(op->c.rows / WGMMA_ROWS, 1, 4);
    return (item_cost){.flops = stages * entries * BOX_RUN_BYTES,
                       .unit = UNIT_TENSOR_16,
                       .bytes = stages * BOX_RUN_BYTES * (WGMMA_ROWS / across + l->width / down) +
                                3 * entries * fmax(sizeof(float), bytes_per_load(&op->c)),
                       .waits = 4,
                       .conversions = entries * (l->fused ? 2 : 0)};
}

static double layout_seconds(const gpu *gpu, const product_op *op, const wgmma_layout *l) {
    const double share_of_peak = 0.85, l2_over_memory = 2.7, writing_s_per_col = 6e-9,
                 start_s = 3e-6;
    tile_grid grid = grid_of(op, l);
    int64_t blocks = grid.rows * grid.cols * l->cluster * op->batch * l->how.splits;
    if (blocks > INT32_MAX) return INFINITY;
    double stages = (double)divide_up(op->a.cols, l->how.splits * stage_k(op));
    double lines = WGMMA_ROWS + (double)l->width / l->cluster;
    double tensor = (double)(WGMMA_ROWS * l->width * BOX_RUN_BYTES) /
                    sm_flops_per_s(gpu, UNIT_TENSOR_16) / share_of_peak;
    double loading = lines * BOX_RUN_BYTES / sm_bytes_per_s(gpu) / l2_over_memory;
    /* The SMs share L2's rate, but one of them can take little more than its part. */
    double waves = (double)divide_up(blocks, gpu->sms),
           busy = fmax((double)blocks / gpu->sms, 0.6 * waves);
    double inputs = (double)op->a.cols * (double)(op->c.rows + op->c.cols) *
                    (double)(op->batch * element_size(op->a.type));
    double main_loop =
        fmax(stages * fmax(waves * tensor, busy * loading), memory_seconds(gpu, inputs));
    /* Of layouts that the tensor cores bound alike, the one that moves less draws less power. */
    return start_s + main_loop + stages * busy * loading / 8 +
           waves * (LOAD_LATENCY_S + writing_s_per_col * l->width) +
           reduce_splits_seconds(gpu, op, l->how);
}

static wgmma_layout best_layout(const planner *planner, const product_op *op,
                                const fused_op *fused) {
    bool may_share = !fused;
    const gpu *gpu = planner->gpu;
    wgmma_layout best = {.seconds = INFINITY};
    int64_t unit = stage_k(op);
    for (int width = BOX_RUNS; width <= WIDEST; width *= 2)
        for (int cluster = 1; cluster <= smaller(2, width / BOX_RUNS); cluster++) {
            wgmma_layout l = {width, cluster, {1, 0, unit, GENERAL}, fused, 0};
            int64_t stages = most_stages(gpu, tile_cost(op, &l, 0), tile_cost(op, &l, unit));
            l.how.most_k = smaller(stages * unit, DEEPEST_ITEM);
            if (!may_share && op->a.cols > l.how.most_k) continue;
            l.seconds = layout_seconds(gpu, op, &l);
            if (l.seconds < best.seconds) best = l;

            tile_grid grid = grid_of(op, &l);
            int64_t spare = gpu->sms / (grid.rows * grid.cols * cluster * op->batch);
            l.how.splits = splits_that_fit(
                planner, op, smaller(spare, op->a.cols / unit / SHORTEST_SPLIT_STAGES));
            if (!may_share || l.how.splits == 1) continue;
            l.seconds = layout_seconds(gpu, op, &l);
            if (l.seconds < best.seconds) best = l;
        }
    return best;
}

static void attach_scalar(epilogue_op *f, epilogue_operand which, scalar s, double *factor) {
    *factor = s.address ? 1 : s.value.re;
    f->with[which] = column_major(s.type, s.address, 1, 1, 0);
    f->with[which].row_stride = 0;
}

static epilogue_op epilogue_for(const product_op *op) {
    epilogue_op f = {.with[EPILOGUE_D] = op->c, .batch = op->batch, .compute = F32};
    attach_scalar(&f, EPILOGUE_ALPHA, op->alpha, &f.alpha);
    attach_scalar(&f, EPILOGUE_BETA, op->beta, &f.beta);
    if (!known_to_be(op->beta, 0)) f.with[EPILOGUE_C] = op->c;
    return f;
}

static wgmma_writing writing_for(const epilogue_op *f) {
    const matrix *d = &f->with[EPILOGUE_D];
    if (element_size(d->type) != 2 || d->row_stride != 1 || f->activation || f->amax ||
        f->with[EPILOGUE_C].address || f->with[EPILOGUE_B_SCALE].col_stride)
        return WRITE_FINISHED;
    /* TMA writes 16 bytes at a time. */
    return fits_tma(d, f->batch) && d->rows % 8 == 0 && (f->batch == 1 || d->batch_stride)
               ? WRITE_BOXES
               : WRITE_NARROW;
}

static bool has_row_terms(const epilogue_op *f) {
    return f->with[EPILOGUE_ALPHA].address || f->with[EPILOGUE_A_SCALE].address ||
           f->with[EPILOGUE_B_SCALE].address || f->with[EPILOGUE_BIAS].address;
}

static wgmma_kind kind_of(const product_op *op) {
    switch (op->a.type) {
    case F16: return WGMMA_F16;
    case BF16: return WGMMA_BF16;
    case F32: return WGMMA_TF32;
    case I8: return WGMMA_I8;
    default: return op->precision == REDUCED_PRECISION ? WGMMA_FP8_FAST : WGMMA_FP8;
    }
}

static tma_operand boxed(wgmma_operand *x, tensor_map *map, matrix lines, int64_t batch) {
    x->mn_major = lines.col_stride != 1;
    x->is_batch = is_batch(&lines, batch);
    return (tma_operand){map, x->mn_major ? lines : transposed(lines), x->is_batch ? batch : 1};
}

static void emit_wgmma(planner *planner, const split_product *sum, const void *layout) {
    const wgmma_layout *l = layout;
    const product_op *op = &sum->op;
    tile_grid grid = grid_of(op, l);
    wgmma_params p = {.sum = *sum,
                      .tiles = fast_divisor_of(grid.rows * grid.cols),
                      .band_tiles = fast_divisor_of(smaller(WGMMA_BAND, grid.rows) * grid.cols),
                      .last_band_rows = fast_divisor_of((grid.rows - 1) % WGMMA_BAND + 1),
                      .splits = fast_divisor_of(sum->splits),
                      .last_band = (int)((grid.rows - 1) / WGMMA_BAND),
                      .cluster = l->cluster,
                      .stage_k = fast_divisor_of(stage_k(op)),
                      .kind = kind_of(op)};
    if (l->fused || (!sum->partials.address && op->c.type != op->compute)) {
        p.epilogue = l->fused ? l->fused->epilogue : epilogue_for(op);
        p.writing = writing_for(&p.epilogue);
        p.factor = (float)p.epilogue.alpha;
        p.has_row_terms = p.writing != WRITE_FINISHED && has_row_terms(&p.epilogue);
    }
    p.a.is_e5m2 = l->fused && l->fused->a_format == E5M2;
    p.b.is_e5m2 = l->fused && l->fused->b_format == E5M2;
    tma_operand boxes[] = {boxed(&p.a, &p.a_map, op->a, op->batch),
                           boxed(&p.b, &p.b_map, transposed(op->b), op->batch),
                           {&p.d_map, op->c, op->batch}};
    emit(planner, &(step){.kernel = l->width == 64    ? &wgmma_64
                                    : l->width == 128 ? &wgmma_128
                                                      : &wgmma_256,
                          .type = op->compute,
                          .params = &p,
                          .items = grid.rows * grid.cols * sum->splits * op->batch,
                          .cost = tile_cost(op, l, sum->k_size),
                          .shared_bytes = WGMMA_SHARED_BYTES,
                          .most_blocks = planner->gpu->sms / l->cluster,
                          .cluster = l->cluster,
                          .is_dependent_launch = true,
                          .boxed = boxes,
                          .tma_count = p.writing == WRITE_BOXES ? 3 : 2});
}

static product_op with_repacking(planner *planner, product_op op) {
    op.a = repacked(planner, op.a, op.batch);
    op.b = transposed(repacked(planner, transposed(op.b), op.batch));
    return op;
}

/* A single entry has no stride to show that its successors are misaligned, so one of those stands
 * for them all. */
static product_op least_aligned_entries(const product_op *op, int64_t count) {
    product_op some = batch_range(op, 0, count);
    matrix b = transposed(op->b);
    if (count == 1 && !needs_repacking(&op->a, 1)) some.a = from_entry(op->a, 1);
    if (count == 1 && !needs_repacking(&b, 1)) some.b = from_entry(op->b, 1);
    return some;
}

/* The first of the equal pieces that are repacked in turn. False if even the least is too large. */
static bool first_panel(const planner *planner, const product_op *op, product_op *panel) {
    for (*panel = *op; !fits(planner, panel);) {
        matrix b = transposed(panel->b);
        int64_t rows = panel->c.rows, cols = panel->c.cols, k_size = panel->a.cols;
        int64_t tall = rows > LONGEST_SIDE || needs_repacking(&panel->a, 1) ? rows : 0;
        int64_t wide = cols > LONGEST_SIDE || needs_repacking(&b, 1) ? cols : 0;
        /* Only a C at full width can carry a sum from one range of k to the next. */
        bool cuts_k = op->c.type == op->compute && k_size > 4 * larger(tall, wide);
        if (panel->batch > 1)
            *panel = least_aligned_entries(panel, divide_up(panel->batch, 2));
        else if (cuts_k)
            *panel = k_range(panel, 0, round_up(k_size / 2, BOX_RUN_BYTES));
        else if (larger(tall, wide) <= WIDEST)
            return false;
        else
            *panel = output_block(panel, 0, 0, tall >= wide ? round_up(rows / 2, WIDEST) : rows,
                                  tall >= wide ? cols : round_up(cols / 2, WIDEST));
    }
    return true;
}

static double wgmma_seconds(const planner *planner, const product_op *op) {
    product_op panel;
    if (!suits(planner, op) || !first_panel(planner, op, &panel)) return INFINITY;
    matrix b = transposed(panel.b);
    double bytes_a = repacked_bytes(&panel.a, panel.batch),
           bytes_b = repacked_bytes(&b, panel.batch);
    double panels =
        (double)divide_up(op->batch, panel.batch) * (double)divide_up(op->c.rows, panel.c.rows) *
        (double)divide_up(op->c.cols, panel.c.cols) * (double)divide_up(op->a.cols, panel.a.cols);
    /* An unaligned 16-bit C is written in small pieces, at about a third of the memory's speed.
     */
    bool has_ragged_c = element_size(op->c.type) == 2 && !fits_tma(&op->c, op->batch);
    double writing = memory_seconds(planner->gpu, bytes_in(&op->c, op->batch));
    double seconds = (has_ragged_c ? 2.1 * writing : 0) +
                     panels * (best_layout(planner, &panel, NULL).seconds +
                               memory_seconds(planner->gpu, 2.4 * (bytes_a + bytes_b)) +
                               LAUNCH_S * ((bytes_a > 0) + (bytes_b > 0)));
    /* TMA is as slow with columns that start within sectors, but that overlaps. */
    bool splits_sectors = element_size(op->c.type) == 2 &&
                          larger(op->c.row_stride, op->c.col_stride) % (SECTOR_BYTES / 2);
    return fmax(seconds, (splits_sectors ? 2.4 : 1) * writing);
}

static void plan_panel(planner *planner, product_op op) {
    int64_t held = planner->scratch->used;
    op = with_repacking(planner, op);
    wgmma_layout l = best_layout(planner, &op, NULL);
    plan_split_k(planner, &op, l.how, emit_wgmma, &l);
    planner->scratch->used = held;
}

static void plan_wgmma(planner *planner, const product_op *op) {
    product_op most;
    first_panel(planner, op, &most);
    for (int64_t entry = 0; entry < op->batch && !planner->stopped; entry += most.batch)
        for (int64_t col = 0; col < op->c.cols && !planner->stopped; col += most.c.cols)
            for (int64_t row = 0; row < op->c.rows && !planner->stopped; row += most.c.rows) {
                product_op some = batch_range(op, entry, most.batch);
                some = output_block(&some, row, col, most.c.rows, most.c.cols);
                for (int64_t k = 0; k < op->a.cols && !planner->stopped; k += most.a.cols)
                    plan_panel(planner, k_range(&some, k, most.a.cols));
            }
}

/* A block must have a whole sum to finish it. */
static bool plan_fused_wgmma(planner *planner, const fused_op *fused) {
    const product_op *op = &fused->product;
    if (op->compute != F32 || !fits(planner, op)) return false;
    wgmma_layout l = best_layout(planner, op, fused);
    if (isinf(l.seconds) || l.seconds > 2 * best_layout(planner, op, NULL).seconds) return false;
    split_product sum = unsplit(with_repacking(planner, *op));
    emit_wgmma(planner, &sum, &l);
    return true;
}

const product_method wgmma_method = {wgmma_seconds, plan_wgmma, plan_fused_wgmma};
