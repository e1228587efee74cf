/* Plans for kernels/gemm/small_n/small_n.cu. */
#include "gemm/small_n/small_n.h"
#include "cuda/plan/gemm/methods.h"

SMALL_N_KERNELS(DECLARE_KERNEL)

enum {
    MOST_COLS = 3 * SMALL_N_COLS,
    LEAST_K = 8,
    USUAL_CHAIN = 1024,
    THREADS_PER_SM = 2 * SMALL_N_THREADS
};

typedef struct {
    product_op op; /* turned so that C has few columns */
    bool down;
    int threads;
    int64_t block_rows;
    split_k how;
} small_n_layout;

static bool suits(const product_op *op) {
    return has_float_runs(op) && smaller(op->c.rows, op->c.cols) <= MOST_COLS &&
           op->a.cols >= LEAST_K;
}

static int64_t blocks_of(const product_op *op, const small_n_layout *l) {
    return divide_up(op->c.rows, l->block_rows) * divide_up(op->c.cols, SMALL_N_COLS) * op->batch;
}

static item_cost block_cost(const small_n_layout *l, int64_t k_size) {
    const product_op *op = &l->op;
    double k = (double)k_size, rows = (double)l->block_rows;
    return (item_cost){.flops = rows * SMALL_N_COLS * k * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = k * (rows + SMALL_N_COLS) * (double)element_size(op->a.type) +
                                2 * rows * SMALL_N_COLS * SECTOR_BYTES,
                       .waits = k / (l->down ? 4 : SMALL_N_CHUNK / 2) + SMALL_N_COLS};
}

static small_n_layout layout_of(const planner *planner, const product_op *any) {
    enum { WAVES = 3 };
    small_n_layout l = {any->c.rows < any->c.cols ? transposed_product(any) : *any,
                        .threads = SMALL_N_THREADS};
    const product_op *op = &l.op;
    int64_t size = element_size(op->compute), k = op->a.cols;
    l.down = op->a.row_stride == 1;
    /* Smaller blocks leave fewer threads past the last row. */
    while (l.down && l.threads > WARP && op->c.rows < 4L * l.threads * SMALL_N_M_MAJOR_ROWS(size))
        l.threads /= 2;
    l.block_rows = l.down ? (int64_t)l.threads * SMALL_N_M_MAJOR_ROWS(size)
                          : SMALL_N_THREADS / WARP * SMALL_N_K_MAJOR_ROWS(size);

    int64_t resident = (int64_t)planner->gpu->sms * THREADS_PER_SM / l.threads,
            blocks = blocks_of(op, &l);
    int64_t chain = l.down ? 1 : WARP, unit = l.down ? SMALL_N_CHUNK / 4 : SMALL_N_CHUNK;
    /* One wave at any length of part; more, to even out the last, only of long ones. */
    int64_t wanted = larger(smaller(resident / blocks, k / unit),
                            smaller(divide_up(WAVES * resident, blocks), k / (8 * unit)));
    int64_t units = most_stages(planner->gpu, block_cost(&l, 0), block_cost(&l, unit));
    l.how = (split_k){splits_that_fit(planner, op, wanted),
                      smaller(units * unit, 2 * chain * USUAL_CHAIN), unit, GENERAL};
    return l;
}

static double small_n_seconds(const planner *planner, const product_op *any) {
    if (!suits(any)) return INFINITY;
    const double share_of_memory = 0.85, share_of_issue = 0.65, slots_per_load = 5,
                 slots_per_thread = 500;
    const gpu *gpu = planner->gpu;
    small_n_layout l = layout_of(planner, any);
    const product_op *op = &l.op;
    double blocks = (double)(blocks_of(op, &l) * l.how.splits),
           slot = multiply_add_seconds(gpu, F32);
    double k_size =
        (double)round_up(divide_up(op->a.cols, l.how.splits), l.down ? LEAST_K : SMALL_N_CHUNK);
    double block =
        (double)l.block_rows * k_size *
            (SMALL_N_COLS * multiply_add_seconds(gpu, op->compute) + slots_per_load * slot) +
        l.threads * slots_per_thread * slot * (op->c.type == op->compute ? 1 : 4);
    double m = (double)op->c.rows, n = (double)op->c.cols;
    double elements = ((m + n) * (double)op->a.cols + m * n) * (double)op->batch;
    double waves = ceil(blocks * l.threads / THREADS_PER_SM / gpu->sms);
    double latency =
        waves * (block_cost(&l, (int64_t)k_size).waits - SMALL_N_COLS + 4) * LOAD_LATENCY_S;
    return fmax(fmax(blocks / gpu->sms * block / share_of_issue, latency),
                memory_seconds(gpu, elements * (double)element_size(op->a.type)) /
                    share_of_memory) +
           reduce_splits_seconds(gpu, op, l.how);
}

static void emit_small_n(planner *planner, const split_product *sum, const void *layout) {
    const small_n_layout *l = layout;
    const product_op *op = &sum->op;
    emit(planner,
         &(step){.kernel = l->down ? &small_n_m_major : &small_n_k_major,
                 .type = op->compute,
                 .params = &(small_n_params){*sum, divide_up(op->c.rows, l->block_rows),
                                             divide_up(op->c.cols, SMALL_N_COLS)},
                 .items = blocks_of(op, l) * sum->splits,
                 .cost = block_cost(l, sum->k_size),
                 .shared_bytes = SMALL_N_CHUNK * SMALL_N_COLS * (int)element_size(op->compute),
                 .threads = l->threads});
}

static void plan_small_n(planner *planner, const product_op *op) {
    small_n_layout l = layout_of(planner, op);
    plan_split_k(planner, &l.op, l.how, emit_small_n, &l);
}

const product_method small_n_method = {small_n_seconds, plan_small_n, NULL};
