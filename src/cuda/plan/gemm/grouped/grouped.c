/* Plans for grouped products. Their sizes change from call to call, so pricing each group's
 * candidates would take longer than the products. The estimates here come from the datasheet. */
#include "core/group_list.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/gemm/grouped/layout.h"
#include "cuda/plan/operations.h"

static double memory_seconds(const gpu *gpu, const grouped_op *op, group_size s) {
    double inputs = (double)(s.m + s.n) * (double)s.k * (double)element_size(op->input_type);
    double outputs = (double)s.m * (double)s.n * (double)element_size(op->output_type);
    return (inputs + outputs) * (double)s.entries / gpu->memory_bytes_per_s;
}

/* What a group adds to a launch that fills the GPU. */
static double shared_seconds(const gpu *gpu, const grouped_op *op, const group_layout *l,
                             group_size s) {
    enum { UNALIGNED_SLOWDOWN = 6, TRIPS_PER_TILE = 6 };
    double arithmetic =
        2 * padded_terms(l, s) / (sm_flops_per_s(gpu, l->unit) * l->share * gpu->sms);
    if (!s.is_aligned && l->unit >= UNIT_MMA_F16) arithmetic *= UNALIGNED_SLOWDOWN;
    double latency = tiles_in(l, s) * TRIPS_PER_TILE * gpu->seconds_per[ROUND_TRIPS] /
                     (double)resident_group_blocks(gpu, l);
    return fmax(arithmetic + latency, memory_seconds(gpu, op, s));
}

/* As a pointer batch of its own, on the best unit that takes those. */
static double seconds_alone(const gpu *gpu, const grouped_op *op, group_size s) {
    const double share = 0.8;
    arithmetic_unit unit = op->input_type == F64               ? UNIT_MMA_F64
                           : op->precision == NATIVE_PRECISION ? UNIT_FP32
                           : op->input_type == F16             ? UNIT_MMA_F16
                           : op->input_type == BF16            ? UNIT_MMA_BF16
                           : op->precision == FULL_PRECISION   ? UNIT_FP32
                                                               : UNIT_MMA_TF32;
    if (!has_unit(gpu, unit)) unit = unit_for(op->compute);
    double flops = 2 * (double)s.m * (double)s.n * (double)s.k * (double)s.entries;
    return 2 * gpu->seconds_per[LAUNCHES] +
           fmax(flops / (sm_flops_per_s(gpu, unit) * share * gpu->sms), memory_seconds(gpu, op, s));
}

bool gains_from_grouping(const planner *planner, const grouped_op *op, int group) {
    const gpu *gpu = planner->gpu;
    group_size s = listed_size(op, group);
    group_layout layouts[MOST_GROUP_LAYOUTS];
    int count = group_layouts(gpu, op, INT32_MAX, layouts);
    double seconds = INFINITY;
    for (const group_layout *l = layouts; l < layouts + count; l++) {
        if (tile_weight(l, s) > repeats_per_item(gpu, weight_cost(l))) return false;
        seconds = fmin(seconds, shared_seconds(gpu, op, l, s));
    }
    return op->is_invariant || seconds < seconds_alone(gpu, op, s);
}

typedef struct {
    group_layout layout;
    double weight, tiles, seconds;
    int64_t heaviest;
} group_plan;

static group_plan quickest_plan(const gpu *gpu, const grouped_op *op, const group_size *sizes,
                                int count, int64_t widest) {
    group_layout layouts[MOST_GROUP_LAYOUTS];
    int choices = group_layouts(gpu, op, widest, layouts);
    group_plan best = {.layout = layouts[0], .seconds = INFINITY};
    for (int i = 0; i < choices; i++) {
        group_plan plan = {.layout = layouts[i]};
        double slowest_tile = 0;
        for (const group_size *s = sizes; s < sizes + count; s++) {
            double tiles = tiles_in(&layouts[i], *s),
                   seconds = shared_seconds(gpu, op, &layouts[i], *s);
            plan.tiles += tiles;
            plan.weight += tiles * (double)tile_weight(&layouts[i], *s);
            plan.heaviest = larger(plan.heaviest, tile_weight(&layouts[i], *s));
            plan.seconds += seconds;
            slowest_tile = fmax(slowest_tile, seconds * gpu->sms / tiles);
        }
        /* An SM that works alone gets more than its share of the bandwidth. */
        plan.seconds = fmax(plan.seconds, slowest_tile / 2);
        if (plan.seconds < best.seconds) best = plan;
    }
    return best;
}

/* Memory bounds narrow tiles, and a last wave of few cannot keep it busy. So they are made as short
 * as they can be in as many waves. */
static void fill_last_wave(const gpu *gpu, const group_size *sizes, int count, group_plan *plan) {
    enum { MOST_WAVES = 8, ROW_UNIT = 16 };
    double waves = ceil(plan->tiles / gpu->sms);
    if (plan->layout.unit != UNIT_WGMMA || plan->layout.tiling.cols > GROUPED_BOX_LINES ||
        waves > MOST_WAVES)
        return;
    for (group_layout shorter = plan->layout; shorter.tiling.rows > GROUPED_BOX_LINES;) {
        shorter.tiling.rows -= ROW_UNIT;
        double tiles = 0, weight = 0;
        for (const group_size *s = sizes; s < sizes + count; s++) {
            double own = tiles_in(&shorter, *s);
            tiles += own;
            weight += own * (double)tile_weight(&shorter, *s);
        }
        if (tiles > waves * gpu->sms) return;
        *plan = (group_plan){shorter, weight, tiles, plan->seconds, plan->heaviest};
    }
}

static group_plan plan_for_list(const gpu *gpu, const grouped_op *op, double *alone) {
    group_size sizes[MOST_GROUPS];
    int64_t widest = 0;
    *alone = 0;
    for (int g = 0; g < op->count; g++) {
        sizes[g] = listed_size(op, g);
        widest = larger(widest, smaller(sizes[g].m, sizes[g].n));
        *alone += seconds_alone(gpu, op, sizes[g]);
    }
    group_plan plan = quickest_plan(gpu, op, sizes, op->count, widest);
    fill_last_wave(gpu, sizes, op->count, &plan);
    return plan;
}

/* There must be launches enough for sizes that the host cannot see, and those left without work end
 * at once. A caller's averages are trusted, with a margin, unless a watchdog would punish that.
 * Else the groups are taken to be cubes that fill a share of the memory. */
static group_plan plan_for_unknown_sizes(const gpu *gpu, const grouped_op *op) {
    enum { MARGIN = 4, USUAL_SHARE = 8 };
    const device_groups *all = &op->on_device;
    group_size usual = {all->usual_m, all->usual_n, all->usual_k, op->count, true};
    bool is_hinted = usual.m > 0 && usual.n > 0 && usual.k > 0;
    double bytes = (double)gpu->memory_bytes / (gpu->watchdog || is_hinted ? 1 : USUAL_SHARE);
    int64_t side = 1 + (int64_t)sqrt(bytes / op->count / 3 / (double)element_size(op->input_type));
    group_size most = {side, side, side, op->count, true};
    if (!is_hinted) usual = most;
    group_plan plan = quickest_plan(gpu, op, &usual, 1, MARGIN * smaller(usual.m, usual.n));
    double worst = tiles_in(&plan.layout, most) * (double)tile_weight(&plan.layout, most);
    plan.weight = gpu->watchdog ? worst : fmin(MARGIN * plan.weight, worst);
    plan.tiles = INFINITY;
    plan.heaviest = 0;
    return plan;
}

bool plan_grouped(planner *planner, const grouped_op *op) {
    double alone = INFINITY;
    group_plan plan = op->is_listed ? plan_for_list(planner->gpu, op, &alone)
                                    : plan_for_unknown_sizes(planner->gpu, op);
    if (op->is_listed && !op->is_invariant && (op->count == 1 || alone < plan.seconds))
        return false;
    emit_groups(planner, op, &plan.layout, plan.weight, plan.tiles, plan.heaviest);
    return true;
}

/* A pointer batch is one group. Hopper's pipeline cannot take it, since TMA needs a tensor map for
 * each matrix, so this is its way to wgmma without a copy. */
static void offer_pointer_batch(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    const product_op *op = &g->op;
    if (!op->c.indirect || !is_half(op) || op->a.cols == 0 || !can_be_listed(op)) return;
    grouped_op list;
    product_op one = batch_range(op, 0, 1);
    list.count = 0;
    add_to_list(&list, &one);
    group_size s = listed_size(&list, 0);
    s.entries = op->batch;
    group_layout l[MOST_GROUP_LAYOUTS];
    group_layouts(gpu, &list, smaller(s.m, s.n), l);
    if (l->unit != UNIT_WGMMA || !s.is_aligned ||
        tile_weight(l, s) > repeats_per_item(gpu, weight_cost(l)))
        return;
    double tiles = tiles_in(l, s), own = share_of(gpu, tiles, 1).blocks;
    double terms = padded_terms(l, s) / tiles, k = (double)round_up(s.k, l->tiling.stage_k);
    double cols = terms / k / l->tiling.rows, reads = !known_to_be(op->beta, 0);
    bool is_boxed =
        op->c.type != F32 && known_to_be(op->beta, 0) && alignment_of(&op->c) >= 16 && s.m % 8 == 0;
    counts c = {CLASS_GROUPED, UNIT_WGMMA,
                .of = {[TENSOR_OPERATIONS] = own * terms,
                       [LOADED_BYTES] = own * (l->tiling.rows + cols) * k * l->element_bytes,
                       [READ_BYTES] = input_bytes(op) + reads * bytes_in(&op->c, op->batch),
                       [WRITTEN_BYTES] = bytes_in(&op->c, op->batch),
                       [RESULTS] = own * l->tiling.rows * cols,
                       [LONE_RESULTS] = is_boxed ? 0 : own * l->tiling.rows * cols,
                       [C_RESULTS] = reads * own * l->tiling.rows * cols,
                       [C_WAVES] = reads * own,
                       [WAVES] = own,
                       [LAUNCHES] = (double)divide_up(op->batch, MOST_LISTED_ENTRIES)}};
    add_launch(chooser, &c);
    offer(chooser, 0);
}

static void plan_pointer_batch(planner *planner, const gemm *g, int variant) {
    (void)variant;
    for (int64_t first = 0; first < g->op.batch && !planner->stopped;
         first += MOST_LISTED_ENTRIES) {
        product_op part = batch_range(&g->op, first, MOST_LISTED_ENTRIES);
        grouped_op list = {0};
        double alone;
        add_to_list(&list, &part);
        group_plan plan = plan_for_list(planner->gpu, &list, &alone);
        emit_groups(planner, &list, &plan.layout, plan.weight, plan.tiles, plan.heaviest);
    }
}

const gemm_family grouped_family = {"grouped", offer_pointer_batch, .plan = plan_pointer_batch};
