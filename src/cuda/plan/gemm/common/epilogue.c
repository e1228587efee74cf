#include "cuda/plan/gemm/common/epilogue.h"

#include "cuda/plan/operations.h"
#include "gemm/common/epilogue_pass.h"

EPILOGUE_PASS_KERNELS(DECLARE_KERNEL)

static bool is_float(element_type type) { return type == F32 || type == F16 || type == BF16; }

bool can_fuse(const gemm *g) {
    const product_op *op = &g->op;
    if (!is_dense(&op->c) || (op->compute != F32 && op->compute != I32)) return false;
    if (!g->fused) return op->compute == I32 ? op->c.type == I32 : is_float(op->c.type);
    const epilogue_op *e = &g->fused->epilogue;
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) {
        bool is_written = i == EPILOGUE_D || (i == EPILOGUE_AUX && !is_gradient(e->activation));
        if (e->with[i].address && !is_float(e->with[i].type) && e->format[i] != BIT_MASK &&
            !(is_written && e->format[i]))
            return false;
    }
    return true;
}

static void attach(epilogue_params *e, epilogue_operand which, const matrix *m,
                   byte_format format) {
    e->with[which] = dense_matrix_of(m);
    e->with[which].format = (uint8_t)format;
    e->present |= (uint16_t)(1 << which);
}

static void set_scalars(epilogue_params *e, double alpha, double beta) {
    e->exact_alpha = alpha;
    e->exact_beta = beta;
    e->alpha = (float)alpha;
    e->beta = (float)beta;
}

static void describe_blas(epilogue_params *e, const matrix *c, scalar alpha, scalar beta) {
    const scalar scalars[] = {alpha, beta};
    for (int i = 0; i < 2; i++)
        if (scalars[i].address) {
            matrix value = column_vector(scalars[i].type, scalars[i].address, 1, 0);
            attach(e, i ? EPILOGUE_BETA : EPILOGUE_ALPHA, &value, AS_TYPED);
        }
    set_scalars(e, alpha.address ? 1 : alpha.value.re, beta.address ? 1 : beta.value.re);
    attach(e, EPILOGUE_D, c, AS_TYPED);
    if (!known_to_be(beta, 0)) attach(e, EPILOGUE_C, c, AS_TYPED);
    e->is_integer = c->type == I32;
}

static void describe_operation(epilogue_params *e, const epilogue_op *op, bool transposes) {
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) {
        if (!op->with[i].address) continue;
        matrix m = transposes ? transposed(op->with[i]) : op->with[i];
        attach(e, i, &m, op->format[i]);
    }
    set_scalars(e, op->alpha, op->beta);
    e->is_transposed = transposes;
    e->activation = (uint8_t)op->activation;
    e->amax = op->amax;
    e->aux_amax = op->aux_amax;
}

static void move_origin(epilogue_params *e, const gemm *g) {
    for (dense_matrix *m = e->with; m < e->with + EPILOGUE_OPERANDS; m++) {
        if (m->indirect)
            m->address += g->origin.entry * (int64_t)sizeof(void *);
        else
            m->offset += g->origin.entry * m->batch_stride;
        m->offset += (m->format == BIT_MASK ? g->origin.row / 8 : g->origin.row) * m->row_stride +
                     g->origin.col * m->col_stride;
    }
}

bool is_simple_but_for(const epilogue_params *e, unsigned operands) {
    const unsigned simple =
        FACTOR_OPERANDS | 1 << EPILOGUE_BIAS | 1 << EPILOGUE_D | 1 << EPILOGUE_X;
    return !(e->present & ~(simple | operands)) && !e->amax && is_float(e->with[EPILOGUE_D].type);
}

static void complete(epilogue_params *e, int64_t rows, int64_t cols) {
    e->rows = rows;
    e->cols = cols;
    e->is_simple = e->is_integer ? e->present == 1 << EPILOGUE_D && e->exact_alpha == 1
                                 : is_simple_but_for(e, 0);
}

void describe_epilogue(epilogue_params *e, const gemm *g, const split_product *round) {
    const product_op *op = round ? &round->op : &g->op;
    *e = (epilogue_params){0};
    if (round && round->partials.address) {
        describe_blas(e, &round->partials, constant(1), constant(round->accumulate));
    } else if (g->fused) {
        describe_operation(e, &g->fused->epilogue, g->is_transposed);
        if (g->origin.entry || g->origin.row || g->origin.col) move_origin(e, g);
    } else {
        describe_blas(e, &op->c, op->alpha, op->beta);
    }
    complete(e, op->c.rows, op->c.cols);
}

double results_read(const gemm *g) {
    if (!g->fused) return !known_to_be(g->op.beta, 0);
    const epilogue_op *e = &g->fused->epilogue;
    return (e->with[EPILOGUE_C].address != NULL) + (e->activation == GELU_GRADIENT);
}

double results_written(const gemm *g) {
    const epilogue_op *e = g->fused ? &g->fused->epilogue : NULL;
    return 1 + (e && e->activation == GELU && e->with[EPILOGUE_AUX].address);
}

double epilogue_passes(const epilogue_params *e, bool has_staged_c) {
    bool has_gelu = e->activation == GELU || e->activation == GELU_GRADIENT;
    int matrices = (e->present >> EPILOGUE_C & 1) + (e->present >> EPILOGUE_AUX & 1);
    return (e->is_simple || has_staged_c ? 1 + matrices : 3 + 2 * matrices) +
           (e->present & TERM_OPERANDS ? 1 : 0) + 2 * has_gelu;
}

static int tile_height(int64_t rows) {
    enum { USUAL = 128 };
    int height = PASS_FEWEST_ROWS;
    while (height < smaller(rows, USUAL)) height *= 2;
    return height;
}

static void emit_pass(planner *planner, epilogue_pass_params *p, element_type compute,
                      int64_t batch) {
    enum { FLOPS_PER_ENTRY = 100 };
    const epilogue_params *e = &p->epilogue;
    p->tile_height = tile_height(e->rows);
    while (p->tile_height < smaller(e->rows, PASS_MOST_ROWS) &&
           PASS_TILE_ENTRIES / p->tile_height > e->cols)
        p->tile_height *= 2;
    p->tile_rows = divide_up(e->rows, p->tile_height);
    p->tile_cols = divide_up(e->cols, PASS_TILE_ENTRIES / p->tile_height);
    double operands = __builtin_popcount(e->present) + p->splits, bytes = 0;
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) {
        const dense_matrix *m = &e->with[i];
        double each = (double)clamp(llabs(m->row_stride), SECTOR_BYTES, LINE_BYTES);
        if (m->address) bytes += e->rows < 4 ? LINE_BYTES : each;
    }
    /* Partial sums have no gaps. */
    bytes += 2 * p->splits * (double)element_size(compute);
    emit(planner,
         &(step){.kernel = &epilogue_pass,
                 .type = compute,
                 .params = p,
                 .items = p->tile_rows * p->tile_cols * batch,
                 .cost = {.flops = FLOPS_PER_ENTRY * PASS_TILE_ENTRIES,
                          .unit = unit_for(compute),
                          .bytes = bytes * PASS_TILE_ENTRIES,
                          .waits = operands,
                          .conversions = 3 * PASS_TILE_ENTRIES},
                 .shared_bytes = TERMS_PER_LINE * PASS_LINES * (int)element_size(compute)});
}

void emit_pass_over_partials(planner *planner, const gemm *g, const split_product *sum) {
    epilogue_pass_params p = {.splits = (int)sum->splits};
    describe_epilogue(&p.epilogue, g, NULL);
    attach(&p.epilogue, EPILOGUE_X, &sum->partials, AS_TYPED);
    emit_pass(planner, &p, F32, g->op.batch);
}

bool plan_epilogue(planner *planner, const epilogue_op *op) {
    const matrix *d = &op->with[EPILOGUE_D];
    /* Threads follow the output, unless they must share a mask's bytes. */
    bool transposes = is_row_major(d) && op->format[EPILOGUE_AUX] != BIT_MASK;
    epilogue_pass_params p = {.splits = op->with[EPILOGUE_X].address != NULL};
    describe_operation(&p.epilogue, op, transposes);
    complete(&p.epilogue, transposes ? d->cols : d->rows, transposes ? d->rows : d->cols);
    emit_pass(planner, &p, op->compute, op->batch);
    return true;
}

counts pass_counts(const gpu *gpu, const gemm *g, int64_t splits) {
    const product_op *op = &g->op;
    int64_t height = tile_height(op->c.rows);
    double blocks = (double)divide_up(op->c.rows, height) *
                    (double)divide_up(op->c.cols, PASS_TILE_ENTRIES / height) * (double)op->batch;
    sm_share own = share_of(gpu, blocks, epilogue_pass.blocks_per_sm);
    double results = bytes_in(&op->c, op->batch),
           sums = results * (double)element_size(op->compute) / (double)element_size(op->c.type);
    epilogue_params e;
    describe_epilogue(&e, g, NULL);
    return (counts){
        CLASS_PASS,
        .of = {[READ_BYTES] = sums * (double)splits + results * results_read(g),
               [WRITTEN_BYTES] = results * results_written(g),
               [RESULTS] = own.blocks * PASS_TILE_ENTRIES *
                           (epilogue_passes(&e, false) + (double)splits / 2),
               [ROUND_TRIPS] = own.waves * ((double)splits + results_read(g) + !!g->fused),
               [LAUNCHES] = 1}};
}

counts copy_counts(const gpu *gpu, const matrix *from, const matrix *to, int64_t batch) {
    double entries = (double)to->rows * (double)to->cols * (double)batch;
    bool is_quick = from->type == to->type ? is_dense(from) || batch == 1
                                           : is_dense(from) && !is_complex(from->type);
    bool is_repack = has_runs(from) && from->type == to->type;
    /* A thread that transposes reads several runs before it can write one. */
    bool transposes = (from->row_stride == 1) != (to->row_stride == 1);
    return (counts){
        is_repack ? CLASS_REPACK : CLASS_PASS,
        .of = {[READ_BYTES] = bytes_in(from, batch),
               [WRITTEN_BYTES] = bytes_in(to, batch),
               [REQUESTS] =
                   entries / (double)(from->row_stride == 1 ? from->rows : from->cols) / gpu->sms,
               [RESULTS] = is_quick ? 0 : 8 * entries / gpu->sms,
               [ROUND_TRIPS] = is_quick ? 1 : 8,
               [SERIAL_INSTRUCTIONS] = is_repack && transposes ? 200 : 0,
               [LAUNCHES] = 1}};
}
