/* Plans for kernels/gemm/small_n/small_n.cu. */
#include "gemm/small_n/small_n.h"
#include "cuda/plan/gemm/common/split_k.h"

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

static void offer_small_n(chooser *chooser, const planner *planner, const gemm *g) {
    if (!suits(&g->op)) return;
    small_n_layout l = layout_of(planner, &g->op);
    const product_op *op = &l.op;
    double blocks = (double)(blocks_of(op, &l) * l.how.splits),
           rounds = (double)rounds_of(op, l.how);
    sm_share own = share_of(planner->gpu, blocks, THREADS_PER_SM / l.threads);
    double k = rounds * (double)round_up(split_length(op, l.how), l.down ? LEAST_K : SMALL_N_CHUNK);
    double loads = (double)l.block_rows * k, size = (double)element_size(op->a.type),
           warps = (double)l.threads / WARP;
    double instructions = 5 * (loads + 4 * SMALL_N_COLS * k) / WARP;
    double loaded =
        (double)(smaller(l.block_rows, op->c.rows) + smaller(SMALL_N_COLS, op->c.cols)) * k * size;
    counts c = {
        CLASS_SMALL_N, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = own.blocks * loads * SMALL_N_COLS * real_terms(op),
               [INSTRUCTIONS] = own.blocks * instructions,
               [LOADED_BYTES] = own.blocks * loaded,
               [L2_BYTES] = blocks * loaded,
               [READ_BYTES] = input_bytes(op),
               [SERIAL_INSTRUCTIONS] =
                   own.waves * (instructions + loads * SMALL_N_COLS * real_terms(op) / WARP / 2) /
                   warps,
               [ROUND_TRIPS] = own.waves * (k / (l.down ? 8 : SMALL_N_CHUNK / 2) +
                                            (l.down ? k / warps / 16 : 0)),
               [RESULTS] = own.blocks * rounds * (double)l.block_rows * SMALL_N_COLS *
                           (l.down && op->c.type == op->compute ? 1 : 8),
               [RAGGED_STORES] =
                   op->c.row_stride != 1 && l.how.splits == 1
                       ? own.blocks * (double)(l.block_rows * smaller(op->c.cols, SMALL_N_COLS))
                       : 0,
               [WARPS] = own.blocks * rounds * warps,
               [WAVES] = own.waves * rounds}};
    offer_split_k(chooser, planner, op, l.how, &c, 0);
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

static void plan_small_n(planner *planner, const gemm *g, int variant) {
    (void)variant;
    const product_op *op = &g->op;
    small_n_layout l = layout_of(planner, op);
    plan_split_k(planner, &(gemm){.op = l.op}, l.how, emit_small_n, &l);
}

const gemm_family small_n_family = {"small_n", offer_small_n, plan_small_n, .fuses = false};
