/* Properties of plans, for every simulated GPU and for operands of up to 2^40 elements. Nothing is
 * launched, so Hopper's plans are here too. */
#include "arrivals.h"
#include "cli/random.h"
#include "core/group_list.h"
#include "core/text.h"
#include "cuda/plan/cost/profile.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/operations.h"
#include "cuda/plan/slicer.h"
#include "expect.h"
#include "gemm/emulation/fp32/planes.h"
#include "gemm/emulation/fp64/modular.h"
#include "gemm/grouped/grouped.h"
#include "gemm/irregular/irregular.h"
#include "gemm/small_mnk/batched.h"
#include "gemm/small_mnk/batched_mma.h"
#include "gemm/small_mnk/direct_dense.h"
#include "gemm/small_mnk/direct_mma.h"
#include "gemm/small_nk/small_nk.h"
#include "gemv/gemv_n.h"
#include "gemv/ger.h"
#include "routines/factor.h"
#include "routines/solve.h"
#include "sim_devices.h"

#include <malloc.h>

enum { SEEDS = 4000, MOST_STEPS = 300 };
static const double most_elements = 0x1p40;

static struct {
    planner planner;
    launch_budget budget;
    const char *device;
    uint64_t seed;
    int64_t steps, widest_step;
    double terms;    /* of the products in the steps */
    uint64_t digest; /* of the steps */
    double flops[UNIT_COUNT];
    int64_t steps_that_skip_zeros;
    size_t heap;
} now;

#define REQUIRE(condition)                                                                   \
    do {                                                                                     \
        if (!(condition))                                                                    \
            fail_msg("%s, on %s with seed %d, in %s", #condition, now.device, (int)now.seed, \
                     step ? step->kernel->name : "the plan");                                \
    } while (0)

static double terms_of(const product_op *op) {
    return (double)op->c.rows * (double)op->c.cols * (double)op->a.cols * (double)op->batch;
}

static double entries_in(const step *step, const tile_schedule *s) {
    int64_t batch = step->items / s->tiles.value / s->splits.value;
    REQUIRE(step->items <= INT32_MAX);
    return (double)batch;
}

static double wgmma_terms(const step *step) {
    const wgmma_params *p = step->params;
    const wgmma_pipeline *pipe = &p->pipeline;
    const matrix *a = &step->maps[0].runs;
    int64_t k = pipe->a.mn_major ? a->cols : a->rows, rows = pipe->a.mn_major ? a->rows : a->cols;
    REQUIRE((int64_t)pipe->tile_stages * pipe->stage_k * pipe->layers *
                pipe->schedule.splits.value >=
            k);
    const tile_schedule *s = &pipe->schedule;
    int64_t down = s->is_transposed ? (uint32_t)s->cols : s->tiles.value / (uint32_t)s->cols;
    REQUIRE(down * pipe->tile_rows * pipe->cluster_rows >= rows);
    return (double)p->epilogue.rows * (double)p->epilogue.cols * (double)k *
           entries_in(step, &pipe->schedule);
}

static double terms_in(const step *step) {
    static const char *const helpers[] = {"pack_", "repack", "epilogue_pass", "map", "modular"};
    const char *name = step->kernel->name;
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (starts_with(step->kernel->family, helpers[i])) return 0;
    if ((starts_with(name, "simt") && step->most_blocks) || starts_with(name, "reduce_split"))
        return 0;
    if (strcmp(name, "choose_moduli") == 0) return 0;
    if (strcmp(name, "reconstruct") == 0) {
        const reconstruct_params *p = step->params;
        const product_op *op = &p->tiles.op;
        product_op panel = output_block(op, 0, p->panel.first_col, op->c.rows, p->panel.cols);
        return terms_of(&panel);
    }
    if (step->cost.unit == UNIT_MMA_F64 && starts_with(name, "mma_") &&
        ((const mma_double_params *)step->params)->only.flags)
        return 0;
    if (starts_with(name, "wgmma")) return wgmma_terms(step);
    if (strcmp(name, "planes_wgmma") == 0)
        return terms_of(&((const planes_wgmma_params *)step->params)->product.sum.op);
    if (strcmp(name, "inline_planes") == 0)
        return terms_of(&((const inline_planes_params *)step->params)->product.sum.op);
    if (strcmp(name, "planes_mma") == 0)
        return terms_of(&((const planes_mma_params *)step->params)->product.sum.op);
    if (strncmp(name, "irregular", strlen("irregular")) == 0) {
        const irregular_params *p = step->params;
        int64_t tiles = (int64_t)p->band_tiles.value * p->bands.value * p->col_tiles.value;
        REQUIRE((int64_t)p->band_tiles.value * p->bands.value * p->rows >= p->c.rows &&
                (int64_t)p->col_tiles.value * p->cols >= p->c.cols &&
                p->splits.value * p->split_k >= p->k);
        int64_t batch = step->items / tiles / p->splits.value;
        return (double)p->c.rows * (double)p->c.cols * (double)p->k * (double)batch;
    }
    if (starts_with(name, "grouped")) {
        product_op op = listed_product(&((const grouped_params *)step->params)->op, 0);
        return terms_of(&op);
    }
    if (starts_with(name, "batched_mma")) {
        const batched_mma_params *p = step->params;
        REQUIRE(step->items * p->teams >= p->batch);
        return (double)(p->rows * p->cols * p->k) * p->batch;
    }
    if (starts_with(name, "batched")) {
        const batched_params *p = step->params;
        return (double)(p->m * p->n * p->k) * (double)p->batch;
    }
    if (starts_with(name, "direct_product")) {
        const direct_dense_params *p = step->params;
        REQUIRE(step->items * DENSE_THREADS <= INT32_MAX + 1L);
        int64_t rows_in_batch = p->groups / p->col_groups.value;
        return (double)rows_in_batch * p->cols * p->k;
    }
    if (starts_with(name, "direct_mma")) {
        const direct_mma_params *p = step->params;
        REQUIRE(step->items * p->tiles_in_block >= p->tiles && p->tiles <= INT32_MAX);
        int64_t batch = p->tiles / p->down.value / p->across.value;
        return (double)batch * p->rows * p->cols * p->k;
    }
    if (strcmp(name, "gemv_n") == 0) {
        const gemv_n_params *p = step->params;
        REQUIRE((int64_t)p->k_size * p->splits.value >= p->k && step->items <= INT32_MAX);
        int64_t batch = step->items / p->blocks.value / p->splits.value;
        return (double)p->rows * p->k * (double)batch;
    }
    if (strcmp(name, "ger") == 0) {
        const ger_params *p = step->params;
        return (double)p->c.rows * (double)p->c.cols * p->terms * entries_in(step, &p->schedule);
    }
    if (strcmp(name, "small_nk") == 0) {
        const small_nk_params *p = step->params;
        REQUIRE((int64_t)p->tiles.value * p->rows >= p->m && step->items <= INT32_MAX);
        int64_t batch = step->items / p->tiles.value;
        return (double)p->m * (double)(p->n * p->k) * (double)batch;
    }
    if (starts_with(name, "mma_")) {
        const mma_inputs *in = step->params;
        REQUIRE((int64_t)in->split_k * in->schedule.splits.value >= in->k);
        /* The counts take a single run to be aligned, whatever its leading dimension. */
        const mma_operand *both[] = {&in->a, &in->b};
        for (size_t side = 0; side < COUNT_OF(both); side++)
            if (both[side]->k_major && both[side]->lines == 1)
                REQUIRE(both[side]->matrix.row_stride % 16 == 0);
        return (double)in->a.lines * (double)in->b.lines * (double)in->k *
               entries_in(step, &in->schedule);
    }
    /* Each other product kernel's parameters begin with its operation. */
    return terms_of(step->params);
}

static void check_slices(const step *step) {
    const gpu *gpu = now.planner.gpu;
    int64_t size = items_per_slice(gpu, step, now.budget), count = divide_up(step->items, size);
    const int64_t looked_at[] = {0, count / 2, count - 1};
    REQUIRE(slice_at(step, 0, size).first == 0);
    for (size_t i = 0; i < COUNT_OF(looked_at); i++) {
        slice work = slice_at(step, looked_at[i] * size, size);
        int64_t items = work.end - work.first;
        REQUIRE(work.end == (looked_at[i] == count - 1
                                 ? step->items
                                 : slice_at(step, work.first + size, size).first));
        REQUIRE(items > 0 && blocks_for(step, work) <= INT32_MAX);
        REQUIRE(launch_seconds(gpu, step, items, now.budget.across_pcie) <= now.budget.seconds);
    }
}

static bool counts_terms;

static bool skips_zeros(const step *step) {
    const char *name = step->kernel->name;
    if (starts_with(name, "mma_") && step->cost.unit == UNIT_MMA_F64)
        return ((const mma_double_params *)step->params)->triangle.place;
    return strcmp(name, "planes_wgmma") == 0 &&
           ((const planes_wgmma_params *)step->params)->triangle.place;
}

static bool check_step(void *consumer, const step *step) {
    REQUIRE(threads_of(step) <= step->kernel->threads && threads_of(step) % WARP == 0);
    REQUIRE(step->shared_bytes <= now.planner.gpu->shared_per_block);
    REQUIRE(now.planner.scratch->peak <= now.planner.scratch->limit);
    for (const tma_operand *b = step->maps; b < step->maps + step->map_count; b++)
        REQUIRE(fits_tma(&b->runs, b->batch) &&
                larger(larger(b->runs.rows, b->runs.cols), b->batch) <= INT32_MAX);
    check_slices(step);
    if (counts_terms) now.terms += terms_in(step);
    now.digest = scrambled(now.digest + (uintptr_t)step->kernel +
                           (uint64_t)(step->items * step->shared_bytes));
    if (!step->most_blocks || step->cost.unit == UNIT_WGMMA)
        now.flops[step->cost.unit] +=
            (double)(step->items * larger(1, step->cluster)) * step->cost.flops;
    now.steps_that_skip_zeros += skips_zeros(step);
    now.widest_step = larger(now.widest_step, step->items);
    if (++now.steps < MOST_STEPS) return true;
    REQUIRE(mallinfo2().uordblks == now.heap);
    ((call *)consumer)->status = INTERNAL_ERROR;
    return false;
}

#define PLANNED(name, op_type)                               \
    static bool only_##name(call *call, const op_type *op) { \
        int64_t held = call->scratch.used;                   \
        bool taken = plan_##name(&now.planner, op);          \
        call->scratch.used = held;                           \
        return taken;                                        \
    }

PLANNED(map, map_op)
PLANNED(reduce, reduce_op)
PLANNED(product, product_op)
PLANNED(epilogue, epilogue_op)
PLANNED(solve, solve_op)
PLANNED(factor, factor_op)
PLANNED(reflect, factor_op)
PLANNED(invert, invert_op)
PLANNED(system, system_op)
PLANNED(interchange, interchange_op)

typedef void drawn_work(call *call, generator *g);

static void plan_on(const sim_device *device, uint64_t seed, drawn_work *work) {
    static const backend planning = {.map = only_map,
                                     .reduce = only_reduce,
                                     .product = only_product,
                                     .epilogue = only_epilogue,
                                     .solve = only_solve,
                                     .factor = only_factor,
                                     .reflect = only_reflect,
                                     .invert = only_invert,
                                     .solve_system = only_system,
                                     .interchange = only_interchange};
    static gpu facts;
    static handle planning_handle = {.backend = &planning};
    static call call;
    generator g = {seed};
    facts = sim_gpu(device);
    apply_architecture(&facts, one_in(&g, 4) ? PORTABLE_KERNELS : 0);
    call = (struct call){.from.handle = &planning_handle,
                         .scratch = measuring_scratch(one_in(&g, 2) ? LEAST_SCRATCH : 512 * MIB)};
    now.planner = (planner){&facts,        {true, true, true, .is_eager = one_in(&g, 8)},
                            &call.scratch, check_step,
                            &call,         .counters.set = one_in(&g, 4) ? NO_COUNTER_SET : 0};
    now.budget = (launch_budget){one_in(&g, 2) ? 5e-3 : 0.1, false};
    now.budget.across_pcie = facts.watchdog && now.budget.seconds > 5e-3 && one_in(&g, 2);
    now.device = device->name;
    now.seed = seed;
    now.steps = now.widest_step = now.steps_that_skip_zeros = 0;
    now.terms = 0;
    now.digest = 0;
    memset(now.flops, 0, sizeof now.flops);
    now.heap = mallinfo2().uordblks;
    work(&call, &g);
    assert_true(now.steps > 0);
    assert_int_equal(mallinfo2().uordblks, now.heap);
}

static void holds_for_every_gpu(void **state) {
    for (int device = 0; device < SIM_DEVICE_KINDS; device++)
        for (uint64_t seed = 0; seed < SEEDS; seed++)
            plan_on(&sim_devices[device], seed, *(drawn_work **)*state);
}

typedef struct {
    int64_t m, n, k, batch;
    element_type type;
} shape;

static shape draw_shape(generator *g, bool square_a) {
    for (;;) {
        int64_t most = (int64_t)1 << draw_between(g, 8, 40);
        shape s = {draw_size(g, most), draw_size(g, most), draw_size(g, most),
                   one_in(g, 4) ? draw_size(g, most) : 1, (element_type)draw_between(g, F32, C64)};
        if (one_in(g, 4)) s.n = 1;
        if (square_a) s.k = s.m;
        double m = (double)s.m, n = (double)s.n, k = (double)s.k;
        if (fmax(m * n, fmax(m, n) * k) * (double)s.batch <= most_elements) return s;
    }
}

alignas(16) static char nowhere[3 * 16];

static matrix operand(int which, element_type type, int64_t rows, int64_t cols,
                      bool is_transposed) {
    matrix m = is_transposed
                   ? transposed(column_major(type, nowhere + 16L * which, cols, rows, cols))
                   : column_major(type, nowhere + 16L * which, rows, cols, rows);
    m.batch_stride = rows * cols;
    return m;
}

static product_op draw_product(generator *g, shape s) {
    return (product_op){.alpha = constant(2),
                        .beta = constant(1),
                        .a = operand(0, s.type, s.m, s.k, one_in(g, 2)),
                        .b = operand(1, s.type, s.k, s.n, one_in(g, 2)),
                        .c = operand(2, s.type, s.m, s.n, false),
                        .batch = s.batch,
                        .compute = s.type};
}

static void general_product(call *call, generator *g) {
    const step *step = NULL;
    product_op op = draw_product(g, draw_shape(g, false));
    if (op.compute == F32 && one_in(g, 3)) op.a.type = op.b.type = op.c.type = F16;
    if (op.a.type == F32 && one_in(g, 3)) op.precision = REDUCED_PRECISION;
    if (op.a.type == F32 && one_in(g, 4)) {
        op.a.type = op.b.type = I8;
        op.c.type = op.compute = I32;
    }
    /* Entries after the first may then be misaligned. */
    if (one_in(g, 4)) op.a.batch_stride += draw_between(g, 1, 7);
    if (one_in(g, 4)) op.b.batch_stride += draw_between(g, 1, 7);
    op.a.indirect = op.b.indirect = op.c.indirect = op.batch > 1 && one_in(g, 4);
    counts_terms = true;
    product(call, &op);
    counts_terms = false;
    REQUIRE(now.planner.stopped || fabs(now.terms / terms_of(&op) - 1) < 1e-12);
}

/* An invariant list takes every group whose tiles are short enough. */
static void groups(call *call, generator *g) {
    static const element_type types[] = {F32, F64, F16, BF16};
    element_type type = types[draw_between(g, 0, COUNT_OF(types) - 1)];
    grouped_op list = {0};
    for (int64_t left = draw_size(g, 8); left > 0 || list.count == 0; left--) {
        shape s = {draw_size(g, 1 << 17), draw_size(g, 1 << 17), draw_size(g, 1 << 17),
                   draw_size(g, 100), type};
        product_op op = draw_product(g, s);
        op.a.indirect = op.b.indirect = op.c.indirect = op.is_invariant = true;
        op.compute = arithmetic_type(type);
        assert_true(can_be_listed(&op) && add_to_list(&list, &op));
        list.count -= !gains_from_grouping(&now.planner, &list, list.count - 1);
    }
    if (one_in(g, 2)) {
        list.is_listed = false;
        list.on_device = (device_groups){.usual_m = (int32_t)draw_size(g, INT32_MAX),
                                         .usual_n = (int32_t)draw_size(g, 9000) - 1,
                                         .usual_k = (int32_t)draw_size(g, 9000)};
    }
    assert_true(plan_grouped(&now.planner, &list) && call->scratch.peak == 0 && now.steps == 1);
}

static void product_with_epilogue(call *call, generator *g) {
    shape s = draw_shape(g, false);
    s.type = F32;
    fused_op op = {draw_product(g, s), .epilogue = {.batch = s.batch, .compute = F32}};
    if (one_in(g, 2)) op.product.a.type = op.product.b.type = op.product.c.type = BF16;
    if (one_in(g, 3)) {
        op.product.a.type = op.product.b.type = U8;
        op.a_format = op.b_format = E4M3;
    }
    op.epilogue.with[EPILOGUE_D] = op.epilogue.with[EPILOGUE_BIAS] = op.product.c;
    if (plan_fused_product(&now.planner, &op)) return;
    assert_true(now.steps == 0 && call->scratch.peak == 0);
    apply_epilogue(call, &op.epilogue);
}

static matrix draw_half(generator *g, matrix m) {
    matrix_half half = one_in(g, 2) ? LOWER : UPPER;
    int64_t band = draw_size(g, m.rows) % m.rows;
    if (one_in(g, 3)) return packed(m.type, m.address, m.rows, half);
    if (one_in(g, 2)) return triangle(m, half);
    return banded(column_major(m.type, m.address, m.rows, m.rows, band + 1),
                  half == LOWER ? band : 0, half == LOWER ? 0 : band);
}

static void structured_product(call *call, generator *g) {
    product_op op = draw_product(g, draw_shape(g, true));
    if (one_in(g, 3)) {
        op.c = triangle(operand(2, op.compute, op.c.rows, op.c.rows, false), LOWER);
        op.a = op.b;
        op.b = adjoint(op.a);
    } else {
        op.a = op.c.cols == 1 ? draw_half(g, op.a) : triangle(op.a, UPPER);
        if (one_in(g, 2)) op.a.structure = SYMMETRIC;
    }
    product(call, &op);
}

static void vector_operation(call *call, generator *g) {
    shape s = draw_shape(g, false);
    matrix x = column_vector(s.type, nowhere, s.m * s.k, draw_between(g, 1, 2));
    reduce(call, &(reduce_op){(reduce_kind)draw_between(g, DOT, INDEX_OF_MIN), x, x, nowhere,
                              s.type, s.type});
    matrix z = operand(2, s.type, s.m, s.n, false);
    epilogue_op epilogue = {.batch = s.batch, .compute = real_type(s.type)};
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) epilogue.with[i] = z;
    apply_epilogue(call, &epilogue);
    map(call, &(map_op){.kind = MAP_COMBINE,
                        .x = operand(0, s.type, s.m, s.n, one_in(g, 2)),
                        .y = z,
                        .z = z,
                        .batch = s.batch,
                        .compute = s.type});
}

static void triangular_system(call *call, generator *g) {
    product_op op = draw_product(g, draw_shape(g, true));
    solve(call, &(solve_op){op.alpha, op.c.cols == 1 ? draw_half(g, op.a) : triangle(op.a, LOWER),
                            op.b, op.batch});
}

static void factorisation(call *call, generator *g) {
    bool lu = one_in(g, 2);
    shape s = draw_shape(g, lu);
    /* These routines take 32-bit sizes. */
    int64_t rows = smaller(larger(s.m, s.k), INT32_MAX), count = smaller(s.m, s.k);
    matrix a = operand(0, s.type, rows, count, false), pivots = operand(1, I32, count, 1, false);
    /* matinv refuses an order at which the scratch cannot hold four columns. */
    bool factored = one_in(g, 2) || 2 * rows > room_for(call, s.type);
    if (lu && one_in(g, 2))
        invert(call, &(invert_op){a, operand(2, s.type, rows, rows, false), factored, pivots,
                                  (int32_t[1]){0}, s.batch});
    else
        factor(call, &(factor_op){.kind = lu ? FACTOR_LU : FACTOR_QR,
                                  .a = a,
                                  .count = count,
                                  .batch = s.batch,
                                  .pivots = pivots,
                                  .tau = operand(2, s.type, count, 1, false)});
}

static shape cliff;

static void cliff_product(call *call, generator *g) {
    product_op op = draw_product(g, cliff);
    product(call, &op);
}

/* One long side, millions of tiny products, and sizes one off a multiple of eight. */
TEST(awkward_shapes_use_the_whole_gpu_in_few_launches) {
    static const shape cliffs[] = {{3, 3, 30000000, 1, C32},  {30000000, 3, 3, 1, F32},
                                   {3, 30000000, 3, 1, F64},  {64, 64, 1000000, 1, F32},
                                   {1, 1, 100000000, 1, F32}, {3, 3, 3, 4000000, F32},
                                   {2047, 2049, 2047, 1, F64}};
    for (size_t i = 0; i < COUNT_OF(cliffs); i++) {
        cliff = cliffs[i];
        plan_on(&sim_devices[SIM_H100], i, cliff_product);
        assert_true(now.widest_step >= sim_devices[SIM_H100].sms * 3 / 4);
        assert_in_range(now.steps, 1, 8);
    }
}

static void model_product(call *call, generator *g) {
    call->scratch = measuring_scratch(512 * MIB);
    now.planner.emulation.is_eager = false;
    product_op op = draw_product(g, cliff);
    op.compute = cliff.type == I8 ? I32 : arithmetic_type(cliff.type);
    op.c.type = cliff.type == I8 ? I32 : cliff.type;
    op.precision = cliff.type == F32 ? REDUCED_PRECISION : FULL_PRECISION;
    product(call, &op);
}

TEST(large_products_are_planned_on_the_best_unit) {
    static const struct {
        element_type type;
        arithmetic_unit tensor, plain;
    } kinds[] = {{F16, UNIT_MMA_F16, UNIT_FP32},  {BF16, UNIT_MMA_BF16, UNIT_FP32},
                 {F32, UNIT_MMA_TF32, UNIT_FP32}, {I8, UNIT_MMA_I8, UNIT_INTEGER},
                 {F64, UNIT_MMA_F64, UNIT_FP64},  {C64, UNIT_MMA_F64, UNIT_FP64}};
    for (uint64_t seed = 0; seed < 60 * SIM_DEVICE_KINDS; seed++) {
        generator g = {~seed};
        size_t kind = seed / SIM_DEVICE_KINDS % COUNT_OF(kinds);
        cliff = (shape){128 * draw_between(&g, 8, 64), 64 * draw_between(&g, 16, 128),
                        128 * draw_between(&g, 8, 64), 1, kinds[kind].type};

        plan_on(&sim_devices[seed % SIM_DEVICE_KINDS], seed, model_product);
        const gpu *gpu = now.planner.gpu;
        const step *step = NULL;
        arithmetic_unit tensor = kinds[kind].tensor, plain = kinds[kind].plain;
        if (plain != UNIT_FP64 && has_unit(gpu, UNIT_WGMMA)) tensor = UNIT_WGMMA;
        double done = gpu->lanes[tensor] > gpu->lanes[plain] ? now.flops[tensor]
                                                             : now.flops[tensor] + now.flops[plain];
        if (plain == UNIT_FP64) done += (now.flops[UNIT_MMA_I8] + now.flops[UNIT_WGMMA]) / 16;
        /* Where FP64 is slow, the moduli are many times quicker. */
        REQUIRE(plain != UNIT_FP64 || gpu->fp64_ratio <= 2 || !has_unit(gpu, UNIT_MMA_I8) ||
                now.flops[UNIT_MMA_I8] > 0);
        /* wgmma's flops are counted as if for 16 bits, which halves those of INT8. */
        REQUIRE(done >= 0.9 * (double)(cliff.m * cliff.n * cliff.k));
    }
}

static void triangle_product(call *call, generator *g) {
    gpu hopper = sim_gpu(&sim_devices[SIM_H100]);
    apply_architecture(&hopper, 0);
    call->scratch = measuring_scratch(512 * MIB);
    now.planner.gpu = &hopper;
    now.planner.emulation.is_eager = false;
    product_op op = draw_product(g, cliff);
    matrix *square = one_in(g, 2) ? &op.a : &op.b;
    *square = triangle(*square, one_in(g, 2) ? LOWER : UPPER);
    op.beta = constant(0);
    product(call, &op);
}

TEST(the_tiles_of_a_large_triangle_skip_its_zeros) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        generator g = {~seed};
        int64_t order = draw_between(&g, 1500, 2500);
        cliff = (shape){order, order, order, 1, (element_type)(F32 + seed % 4)};
        plan_on(&sim_devices[SIM_H100], seed, triangle_product);
        assert_true(now.steps_that_skip_zeros > 0);
    }
}

/* The best tiles for that take less time than any could for all of the square's terms. */
TEST(a_middling_triangle_of_doubles_is_one_strip) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        generator g = {~seed};
        int64_t order = draw_between(&g, 800, 1400);
        cliff = (shape){order, order, order, 1, seed % 2 ? F64 : C64};
        plan_on(&sim_devices[SIM_H100], seed, triangle_product);
        assert_int_equal(now.steps_that_skip_zeros, 1);
    }
}

static void varied_product(call *call, generator *g) {
    product_op op = draw_product(g, cliff);
    if (one_in(g, 4)) op.a.address = (char *)op.a.address + element_size(op.a.type);
    if (one_in(g, 4)) op.b = transposed(op.a);
    if (one_in(g, 4)) op.c = triangle(op.c, LOWER);
    if (one_in(g, 4)) op.precision = NATIVE_PRECISION;
    product(call, &op);
}

/* Choices are remembered, so calls that differ in one respect must not be taken for each other. */
TEST(a_plan_does_not_depend_on_earlier_ones) {
    enum { VARIANTS = 200 * SIM_DEVICE_KINDS };
    static const shape shapes[] = {
        {64, 64, 100000, 1, F32}, {1500, 1500, 1500, 1, F32}, {200, 200, 9000, 1, C64}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint64_t digests[VARIANTS];
        cliff = shapes[i];
        for (int turn = 0; turn < 2 * VARIANTS; turn++) {
            int v = turn < VARIANTS ? turn : 2 * VARIANTS - 1 - turn;
            plan_on(&sim_devices[v % SIM_DEVICE_KINDS], (uint64_t)(v / SIM_DEVICE_KINDS),
                    varied_product);
            if (turn < VARIANTS) digests[v] = now.digest;
            assert_int_equal(digests[v], now.digest);
        }
    }
}

/* Hopper hardly feels some kernels' FP64, so a fit there may let it stand for other work. A GeForce
 * would pay that 32 times over. */
static void built_in_prices_of_plain_arithmetic_stay_near_its_rate(void **state) {
    enum { MOST_TIMES = 4 };
    (void)state;
    for (int n = 0; n < KERNEL_CLASSES; n++) {
        const kernel_prices *own = &built_in_prices()->of[n];
        assert_true(own->added[PLAIN_OPERATIONS] + own->overlapped[PLAIN_OPERATIONS] < MOST_TIMES);
    }
}

#define PROPERTY(work)                                                           \
    {                                                                            \
        #work, holds_for_every_gpu, NULL, NULL, (void *)&(drawn_work *) { work } \
    }

/* Takes a pattern for the tests' names. */
int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        PROPERTY(general_product),
        PROPERTY(product_with_epilogue),
        PROPERTY(groups),
        PROPERTY(structured_product),
        PROPERTY(vector_operation),
        PROPERTY(triangular_system),
        PROPERTY(factorisation),
        cmocka_unit_test(built_in_prices_of_plain_arithmetic_stay_near_its_rate),
        cmocka_unit_test(a_plan_does_not_depend_on_earlier_ones),
        cmocka_unit_test(large_products_are_planned_on_the_best_unit),
        cmocka_unit_test(the_tiles_of_a_large_triangle_skip_its_zeros),
        cmocka_unit_test(a_middling_triangle_of_doubles_is_one_strip),
        cmocka_unit_test(awkward_shapes_use_the_whole_gpu_in_few_launches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
