/* Plans for kernels/gemm/small_mnk/batched.cu. */
#include "gemm/small_mnk/batched.h"
#include "cuda/plan/gemm/common/chunk_loader.h"

BATCHED_KERNELS(DECLARE_KERNEL)

enum {
    LONGEST_SIDE = 32,
    BLOCK_BYTES = 36 * KIB,
    /* Whole chunks in each block keep the next one aligned as the first is. */
    FEWEST_ENTRIES = CHUNK_BYTES / sizeof(float)
};

static bool has_no_gaps(const matrix *m) {
    bool by_cols =
        (m->rows == 1 || m->row_stride == 1) && (m->cols == 1 || m->col_stride == m->rows);
    bool by_rows =
        (m->cols == 1 || m->col_stride == 1) && (m->rows == 1 || m->row_stride == m->cols);
    return is_dense(m) && (by_cols || by_rows);
}

static bool follows_on(const matrix *m) { return m->batch_stride >= m->rows * m->cols; }

/* A small A times a wide B is a batch too, of B's columns in the widest groups that leave none
 * over. */
static product_op as_batch(const product_op *op) {
    product_op batch = *op;
    if (op->batch > 1 || op->c.indirect) return batch;
    int64_t group = op->c.cols % BATCHED_COLS ? 1 : BATCHED_COLS;
    batch.batch = op->c.cols / group;
    batch.b.cols = batch.c.cols = group;
    batch.a.batch_stride = 0;
    batch.b.batch_stride = group * op->b.col_stride;
    batch.c.batch_stride = group * op->c.col_stride;
    return batch;
}

static bool are_all_strided(const product_op *op) {
    return !op->a.indirect && !op->b.indirect && !op->c.indirect &&
           (follows_on(&op->a) || op->a.batch_stride == 0) && follows_on(&op->b) &&
           follows_on(&op->c);
}

static bool suits(const product_op *op) {
    return has_plain_inputs(op) && op->c.type == op->compute && op->a.cols > 0 &&
           larger(larger(op->c.rows, op->c.cols), op->a.cols) <= LONGEST_SIDE &&
           has_no_gaps(&op->a) && has_no_gaps(&op->b) && has_no_gaps(&op->c) &&
           (are_all_strided(op) || (op->a.indirect && op->b.indirect && op->c.indirect));
}

/* An odd pitch keeps the entries in different banks. */
static shared_tile gathered_batch(const matrix *m, int64_t entries) {
    int64_t elements = m->rows * m->cols, pitch = (elements | 1) * element_size(m->type);
    return (shared_tile){dense_matrix_of(m), .stride = pitch, .col_pitch = (int)pitch,
                         .bytes = (int)(entries * (pitch + (int64_t)sizeof(void *))),
                         .lanes = fast_divisor_of(elements)};
}

/* Stages the batch as one matrix, with a column for each entry. */
static shared_tile staged_batch(const matrix *m, int64_t batch, int64_t entries) {
    if (m->indirect) return gathered_batch(m, entries);
    int64_t size = element_size(m->type);
    matrix all = column_major(m->type, m->address, m->rows * m->cols, m->batch_stride ? batch : 1,
                              m->batch_stride);
    all.offset = stored_index(m, m->first_row, m->first_col);
    all.conjugated = m->conjugated;
    shared_tile s = placed_in_shared(
        &all, (block_shape){all.rows, entries, size, CHUNK_BYTES / size, BLOCK_BYTES});
    locate_tile(&s, &all, BATCHED_THREADS);
    return s;
}

static int staged_bytes(const product_op *op, int64_t entries) {
    return staged_batch(&op->a, op->batch, entries).bytes +
           staged_batch(&op->b, op->batch, entries).bytes +
           staged_batch(&op->c, op->batch, entries).bytes;
}

static batched_strides strides_of(const matrix *m) {
    int64_t size = element_size(m->type);
    return (batched_strides){m->rows > 1 ? (int)(m->row_stride * size) : 0,
                             m->cols > 1 ? (int)(m->col_stride * size) : 0};
}

static int64_t bytes_per_entry(const product_op *op) {
    int64_t m = op->c.rows, n = op->c.cols, k = op->a.cols;
    return ((is_batch(&op->a, op->batch) ? m * k : 0) + k * n + m * n) * element_size(op->compute);
}

static int64_t threads_per_entry(const product_op *op) {
    return divide_up(op->c.rows, BATCHED_ROWS) * divide_up(op->c.cols, BATCHED_COLS);
}

static void offer_batched(chooser *chooser, const planner *planner, const gemm *g) {
    product_op op = as_batch(&g->op);
    if (!suits(&op) || staged_bytes(&op, FEWEST_ENTRIES) > planner->gpu->shared_per_block) return;
    double blocks = ceil((double)op.batch * (double)bytes_per_entry(&op) / BLOCK_BYTES),
           words = (double)element_size(op.compute) / 4;
    sm_share own = share_of(planner->gpu, blocks, batched.blocks_per_sm);
    double threads = own.blocks * (double)op.batch * (double)threads_per_entry(&op) / blocks,
           k = (double)op.a.cols;
    double terms = k * BATCHED_ROWS * BATCHED_COLS * real_terms(&op),
           instructions = 30 * words * k + 100;
    enum { TO_GATHER_ELEMENT = 12 };
    if (op.c.indirect)
        instructions += TO_GATHER_ELEMENT * (double)bytes_per_entry(&op) /
                        (4 * words * (double)threads_per_entry(&op));
    counts c = {
        CLASS_BATCHED, .plain_unit = unit_for(op.compute),
        .of = {[PLAIN_OPERATIONS] = threads * terms,
               [INSTRUCTIONS] = threads / WARP * instructions,
               [READ_BYTES] = input_bytes(&op),
               [SERIAL_INSTRUCTIONS] = own.waves * ceil(threads / own.blocks / BATCHED_THREADS) *
                                       (terms + instructions),
               [WARPS] = own.blocks * BATCHED_THREADS / WARP,
               [WAVES] = own.waves}};
    offer_split_k(chooser, planner, &op, whole_sum(&op), &c, 0);
}

static void plan_batched(planner *planner, const gemm *g, int variant) {
    (void)variant;
    product_op op = as_batch(&g->op);
    int64_t entries = round_up(larger(1, BLOCK_BYTES / bytes_per_entry(&op)), FEWEST_ENTRIES);
    while (entries > FEWEST_ENTRIES && staged_bytes(&op, entries) > BLOCK_BYTES)
        entries = round_down(entries * 7 / 8, FEWEST_ENTRIES);
    batched_params p = {.batch = op.batch,
                        .entries = (int)entries,
                        .m = (int)op.c.rows,
                        .n = (int)op.c.cols,
                        .k = (int)op.a.cols,
                        .down = fast_divisor_of(divide_up(op.c.rows, BATCHED_ROWS)),
                        .across = fast_divisor_of(divide_up(op.c.cols, BATCHED_COLS)),
                        .in_a = strides_of(&op.a),
                        .in_b = strides_of(&op.b),
                        .in_c = strides_of(&op.c),
                        .a = staged_batch(&op.a, op.batch, entries),
                        .b = staged_batch(&op.b, op.batch, entries),
                        .acc = staged_batch(&op.c, op.batch, entries),
                        .alpha = op.alpha,
                        .beta = op.beta};
    double terms = (double)(entries * threads_per_entry(&op) * BATCHED_ROWS * BATCHED_COLS * p.k);
    int shared_bytes = p.a.bytes + p.b.bytes + p.acc.bytes;
    double entry_bytes = block_bytes(&op.a, p.m, p.k) + block_bytes(&op.b, p.k, p.n) +
                         2 * block_bytes(&op.c, p.m, p.n);
    double scattered_bytes = op.c.indirect ? 4.0 * LINE_BYTES * p.entries : 0;
    emit(planner, &(step){.kernel = op.c.indirect ? &batched_indirect : &batched,
                          .type = op.compute,
                          .params = &p,
                          .items = divide_up(op.batch, entries),
                          .cost = {terms * multiply_add_flops(op.compute), unit_for(op.compute),
                                   shared_bytes + (double)entries * entry_bytes + scattered_bytes,
                                   .waits = 6},
                          .shared_bytes = shared_bytes});
}

const gemm_family batched_family = {"batched", offer_batched, plan_batched, .fuses = false};
