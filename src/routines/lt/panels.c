/* cublasLtMatmul's work. A plain one is a product, and any other is offered whole. If that is
 * declined, the sums are kept at full width, in D if it has that and else a panel at a time in
 * scratch, and `epilogue` takes them from there. */
#include "routines/lt/matmul.h"

static bool is_plain(const matmul *m) {
    const epilogue_op *f = &m->epilogue;
    bool adds_other_type = f->with[EPILOGUE_C].address && m->c.view.type != m->d.view.type;
    return !f->activation && !f->with[EPILOGUE_BIAS].address &&
           !f->with[EPILOGUE_A_SCALE].address && !f->with[EPILOGUE_B_SCALE].address && !f->amax &&
           !m->scalars.are_vectors && !is_float8(m->a.format) && !m->d.format && !adds_other_type;
}

static product_op product_of(const matmul *m) {
    return (product_op){.alpha = constant(1),
                        .beta = constant(0),
                        .a = m->a.view,
                        .b = m->b.view,
                        .c = m->d.view,
                        .batch = m->d.batch,
                        .compute = m->compute,
                        .precision = m->precision,
                        .is_invariant = m->is_invariant};
}

static void multiply_plainly(call *call, const matmul *m) {
    if (m->epilogue.with[EPILOGUE_C].address && m->c.view.address != m->d.view.address)
        map(call, &(map_op){.kind = MAP_COPY,
                            .x = m->c.view,
                            .z = m->d.view,
                            .batch = m->d.batch,
                            .compute = m->compute == I32 ? F64 : m->compute});
    product_op op = product_of(m);
    op.alpha = m->scalars.alpha;
    op.beta = m->scalars.beta;
    product(call, &op);
}

/* Whether widened operands are summed SCALED_K at a time, whatever room there is. */
static bool has_steps_of_k(const matmul *m) {
    return m->block_scales[0].values.address || m->is_invariant;
}

/* Half precision holds every FP8 value, and has tensor cores on more GPUs. */
static matrix widened(call *call, matrix bytes, byte_format format, int64_t batch) {
    if (!bytes.indirect && bytes.batch_stride == 0) batch = 1;
    bool by_rows = bytes.row_stride != 1;
    matrix wide =
        by_rows ? transposed(scratch_matrix(&call->scratch, F16, bytes.cols, bytes.rows, batch))
                : scratch_matrix(&call->scratch, F16, bytes.rows, bytes.cols, batch);
    if (batch == 1) wide.batch_stride = 0;
    apply_epilogue(call, &(epilogue_op){.with = {[EPILOGUE_X] = bytes, [EPILOGUE_D] = wide},
                                        .format[EPILOGUE_X] = format,
                                        .alpha = 1,
                                        .batch = batch,
                                        .compute = F32});
    return wide;
}

/* The scales of `count` lines from `first`, for one block of k, as a column. */
static matrix line_scales(call *call, const block_scales *s, batch_block p, int64_t first,
                          int64_t count, int64_t k) {
    int64_t side = (int64_t)1 << s->line_shift, row = first / side;
    int64_t rows = divide_up(first + count, side) - row;
    matrix own = block(from_entry(s->values, p.entry), row, k / SCALED_K, rows, 1);
    if (side == 1) return own;
    matrix repeated = transposed(from_its_corner(own));
    matrix each = scratch_matrix(&call->scratch, F32, side, rows, p.entries);
    repeated.row_stride = 0;
    repeated.rows = side;
    copy_entries(call, repeated, each, p.entries);
    return block(each, first % side, 0, count, 1);
}

/* FP32 scales would overflow the halves, so each block's sums are scaled as they are added. */
static void add_scaled_block(call *call, const matmul *m, batch_block p, product_op op, int64_t k) {
    epilogue_op sum = {
        .with[EPILOGUE_D] = op.c, .alpha = 1, .beta = 1, .batch = p.entries, .compute = F32};
    if (k > 0) sum.with[EPILOGUE_C] = op.c;
    op.c = sum.with[EPILOGUE_X] = scratch_matrix(&call->scratch, F32, p.rows, p.cols, p.entries);
    product(call, &op);
    matrix of_a = line_scales(call, &m->block_scales[0], p, p.row, p.rows, k);
    matrix of_b = line_scales(call, &m->block_scales[1], p, p.col, p.cols, k);
    attach(&sum, EPILOGUE_A_SCALE, &(lt_operand){.view = from_its_corner(of_a)});
    attach(&sum, EPILOGUE_B_SCALE, &(lt_operand){.view = transposed(from_its_corner(of_b))});
    apply_epilogue(call, &sum);
}

static void sum_panel(call *call, const matmul *m, batch_block p, matrix sums) {
    product_op op = product_of(m);
    matrix a = row_block(from_entry(op.a, p.entry), p.row, p.rows);
    matrix b = col_block(from_entry(op.b, p.entry), p.col, p.cols);
    op.a = a;
    op.b = b;
    op.c = sums;
    op.batch = p.entries;
    if (!is_float8(m->a.format)) {
        product(call, &op);
        return;
    }
    int64_t held = call->scratch.used;
    int64_t depth = even_piece(a.cols, room_for(call, F16) / ((p.rows + p.cols) * p.entries), 8);
    if (has_steps_of_k(m)) depth = SCALED_K;
    for (int64_t k = 0; k < a.cols && call->status == SUCCESS; k += depth) {
        int64_t count = smaller(depth, a.cols - k);
        op.a = widened(call, col_block(a, k, count), m->a.format, p.entries);
        op.b = widened(call, row_block(b, k, count), m->b.format, p.entries);
        if (m->block_scales[0].values.address) {
            add_scaled_block(call, m, p, op, k);
        } else {
            op.beta = constant(k > 0);
            product(call, &op);
        }
        call->scratch.used = held;
    }
}

static void multiply_panel(call *call, const matmul *m, batch_block p, bool sums_in_d) {
    int64_t held = call->scratch.used;
    epilogue_op op = epilogue_block(m->epilogue, p);
    if (m->a.view.cols > 0 && op.alpha != 0) {
        bool by_rows = m->d.view.row_stride != 1;
        op.with[EPILOGUE_X] =
            sums_in_d ? op.with[EPILOGUE_D]
            : by_rows
                ? transposed(scratch_matrix(&call->scratch, m->compute, p.cols, p.rows, p.entries))
                : scratch_matrix(&call->scratch, m->compute, p.rows, p.cols, p.entries);
        sum_panel(call, m, p, op.with[EPILOGUE_X]);
    }
    apply_epilogue(call, &op);
    call->scratch.used = held;
}

/* Panels are near square, and start on a mask's bytes. FP8's must also leave room to widen a good
 * stretch of k beside them. */
static batch_block panel_for(const call *call, const matmul *m, bool sums_in_d) {
    enum { ALIGNED = 128, LEAST_DEPTH = 32 };
    const matrix *d = &m->d.view;
    bool widens = is_float8(m->a.format);
    if (sums_in_d && !widens) return (batch_block){0, 0, 0, m->d.batch, d->rows, d->cols};
    /* A block's sums, and its scales spread over whole squares, need room too. */
    int64_t room = room_for(call, m->compute) / (m->block_scales[0].values.address ? 2 : 1);
    int64_t side = (int64_t)sqrt((double)room);
    int64_t longest = widens ? room / (has_steps_of_k(m) ? 4 * SCALED_K : 2 * LEAST_DEPTH) : room;
    batch_block p = {
        .rows = even_piece(d->rows, smaller(larger(side, room / d->cols), longest), ALIGNED)};
    p.rows = smaller(p.rows, d->rows);
    p.cols = even_piece(d->cols, smaller(room / p.rows, longest), 1);
    p.entries = even_piece(m->d.batch,
                           smaller(room / (p.rows * p.cols), longest / larger(p.rows, p.cols)), 1);
    return p;
}

static void multiply_in_panels(call *call, const matmul *m) {
    const matrix *d = &m->d.view;
    bool sums_in_d = d_can_hold_sums(&m->epilogue, m->compute);
    batch_block most = panel_for(call, m, sums_in_d);
    for (int64_t entry = 0; entry < m->d.batch && call->status == SUCCESS; entry += most.entries)
        for (int64_t col = 0; col < d->cols && call->status == SUCCESS; col += most.cols)
            for (int64_t row = 0; row < d->rows && call->status == SUCCESS; row += most.rows)
                multiply_panel(call, m,
                               (batch_block){entry, row, col,
                                             smaller(most.entries, m->d.batch - entry),
                                             smaller(most.rows, d->rows - row),
                                             smaller(most.cols, d->cols - col)},
                               sums_in_d);
}

static void multiply_and_epilogue(call *call, const matmul *m) {
    float *const amaxes[] = {m->epilogue.amax, m->epilogue.aux_amax};
    for (size_t i = 0; i < COUNT_OF(amaxes); i++)
        if (amaxes[i]) fill(call, column_major(F32, amaxes[i], 1, 1, 1), 0, 1);
    bool has_terms = m->a.view.cols > 0 && m->epilogue.alpha != 0;
    if (!has_terms || !fused_product(call, &(fused_op){product_of(m),
                                                       m->a.format,
                                                       m->b.format,
                                                       m->epilogue,
                                                       {m->block_scales[0], m->block_scales[1]}}))
        multiply_in_panels(call, m);
}

static void sum_rows(call *call, const matmul *m) {
    product_op op = product_of(m);
    op.a = m->gradient == SUMS_OF_A   ? m->a.view
           : m->gradient == SUMS_OF_B ? transposed(m->b.view)
                                      : m->d.view;
    op.b = ones(call, op.a.type, op.a.cols);
    op.c = m->bias.view;
    /* Leave to round to TF32 is for the product alone. */
    if (op.precision == REDUCED_PRECISION) op.precision = FULL_PRECISION;
    product(call, &op);
}

void matmul_work(call *call, const void *argument) {
    const matmul *m = argument;
    is_plain(m) ? multiply_plainly(call, m) : multiply_and_epilogue(call, m);
    if (m->gradient) sum_rows(call, m);
}
