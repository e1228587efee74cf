/* Plans for kernels/product/thin.cu. */
#include "product/thin.h"
#include "cuda/plan/product/methods.h"

THIN_KERNELS(DECLARE_KERNEL)

enum {
    MOST_COLS = 3 * THIN_COLS,
    LEAST_DEPTH = 8,
    USUAL_CHAIN = 1024,
    THREADS_PER_SM = 2 * THIN_THREADS
};

typedef struct {
    product_op op; /* turned so that C has few columns */
    bool down;
    int threads;
    int64_t block_rows;
    sharing how;
} thin_layout;

static bool suits(const product_op *op) {
    return has_float_runs(op) && smaller(op->c.rows, op->c.cols) <= MOST_COLS &&
           op->a.cols >= LEAST_DEPTH;
}

static int64_t blocks_of(const product_op *op, const thin_layout *l) {
    return divide_up(op->c.rows, l->block_rows) * divide_up(op->c.cols, THIN_COLS) * op->batch;
}

static item_cost block_cost(const thin_layout *l, int64_t depth) {
    const product_op *op = &l->op;
    double k = (double)depth, rows = (double)l->block_rows;
    return (item_cost){.flops = rows * THIN_COLS * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = k * (rows + THIN_COLS) * (double)element_size(op->a.type) +
                                2 * rows * THIN_COLS * SECTOR_BYTES,
                       .waits = k / (l->down ? 4 : THIN_CHUNK / 2) + THIN_COLS};
}

static thin_layout layout_of(const planner *planner, const product_op *any) {
    enum { WAVES = 3 };
    thin_layout l = {any->c.rows < any->c.cols ? transposed_product(any) : *any,
                     .threads = THIN_THREADS};
    const product_op *op = &l.op;
    int64_t size = element_size(op->compute), k = op->a.cols;
    l.down = op->a.row_stride == 1;
    /* Smaller blocks leave fewer threads past the last row. */
    while (l.down && l.threads > WARP && op->c.rows < 4L * l.threads * THIN_DOWN_ROWS(size))
        l.threads /= 2;
    l.block_rows = l.down ? (int64_t)l.threads * THIN_DOWN_ROWS(size)
                          : THIN_THREADS / WARP * THIN_ACROSS_ROWS(size);

    int64_t resident = (int64_t)planner->gpu->sms * THREADS_PER_SM / l.threads,
            blocks = blocks_of(op, &l);
    int64_t chain = l.down ? 1 : WARP, unit = l.down ? THIN_CHUNK / 4 : THIN_CHUNK;
    /* One wave at any length of part; more, to even out the last, only of long ones. */
    int64_t wanted = larger(smaller(resident / blocks, k / unit),
                            smaller(divide_up(WAVES * resident, blocks), k / (8 * unit)));
    int64_t units = most_stages(planner->gpu, block_cost(&l, 0), block_cost(&l, unit));
    l.how = (sharing){parts_that_fit(planner, op, wanted),
                      smaller(units * unit, 2 * chain * USUAL_CHAIN), unit, GENERAL};
    return l;
}

static double thin_seconds(const planner *planner, const product_op *any) {
    if (!suits(any)) return INFINITY;
    const double share_of_memory = 0.85, share_of_issue = 0.65, slots_per_load = 5,
                 slots_per_thread = 500;
    const gpu *gpu = planner->gpu;
    thin_layout l = layout_of(planner, any);
    const product_op *op = &l.op;
    double blocks = (double)(blocks_of(op, &l) * l.how.parts),
           slot = multiply_add_seconds(gpu, F32);
    double depth =
        (double)round_up(divide_up(op->a.cols, l.how.parts), l.down ? LEAST_DEPTH : THIN_CHUNK);
    double block =
        (double)l.block_rows * depth *
            (THIN_COLS * multiply_add_seconds(gpu, op->compute) + slots_per_load * slot) +
        l.threads * slots_per_thread * slot * (op->c.type == op->compute ? 1 : 4);
    double m = (double)op->c.rows, n = (double)op->c.cols;
    double elements = ((m + n) * (double)op->a.cols + m * n) * (double)op->batch;
    double waves = ceil(blocks * l.threads / THREADS_PER_SM / gpu->sms);
    double latency =
        waves * (block_cost(&l, (int64_t)depth).waits - THIN_COLS + 4) * LOAD_LATENCY_S;
    return fmax(fmax(blocks / gpu->sms * block / share_of_issue, latency),
                memory_seconds(gpu, elements * (double)element_size(op->a.type)) /
                    share_of_memory) +
           sum_parts_seconds(gpu, op, l.how);
}

static void emit_thin(planner *planner, const shared_sum *sum, const void *layout) {
    const thin_layout *l = layout;
    const product_op *op = &sum->op;
    emit(planner, &(step){.kernel = l->down ? &thin_down : &thin_across,
                          .type = op->compute,
                          .params = &(thin_params){*sum, divide_up(op->c.rows, l->block_rows),
                                                   divide_up(op->c.cols, THIN_COLS)},
                          .items = blocks_of(op, l) * sum->parts,
                          .cost = block_cost(l, sum->depth),
                          .shared_bytes = THIN_CHUNK * THIN_COLS * (int)element_size(op->compute),
                          .threads = l->threads});
}

static void plan_thin(planner *planner, const product_op *op) {
    thin_layout l = layout_of(planner, op);
    plan_shared_sum(planner, &l.op, l.how, emit_thin, &l);
}

const product_method thin_method = {thin_seconds, plan_thin, NULL};
