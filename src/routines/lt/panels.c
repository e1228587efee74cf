/* cublasLtMatmul's work. A plain one is a product, and any other is offered whole. If that is
 * declined, the sums are kept at full width, in D if it has that and else a panel at a time in
 * scratch, and `epilogue` takes them from there. Encoded operands always go that way. */
#include "routines/gram.h"
#include "routines/lt/matmul.h"
#include "routines/lt/recoding.h"

static bool reads_c(const matmul *m) { return m->epilogue.with[EPILOGUE_C].address != NULL; }
static bool adds_other_type(const matmul *m) {
    return reads_c(m) && m->c.view.type != m->d.view.type;
}
static bool decodes_c(const matmul *m) { return reads_c(m) && is_encoded(&m->c.encoding); }
static bool decodes_inputs(const matmul *m) {
    return is_encoded(&m->a.encoding) || is_encoded(&m->b.encoding);
}
static bool recodes_outputs(const matmul *m) { return decodes_c(m) || is_encoded(&m->d.encoding); }

/* `epilogue` takes no complex numbers, but those never need it. */
static bool is_plain(const matmul *m) {
    const epilogue_op *f = &m->epilogue;
    return !f->activation && !f->with[EPILOGUE_BIAS].address &&
           !f->with[EPILOGUE_A_SCALE].address && !f->with[EPILOGUE_B_SCALE].address && !f->amax &&
           !m->scalars.are_vectors && !is_narrow(&m->a) && !m->d.format &&
           (!adds_other_type(m) || is_complex(m->compute));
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

/* Whether B is A transposed, in the same format and with the same scales. */
static bool has_gram_sums(const matmul *m) {
    const matrix_encoding *a = &m->a.encoding, *b = &m->b.encoding;
    product_op op = product_of(m);
    return is_gram(&op) && m->a.format == m->b.format && !m->block_scales[0].values.address &&
           a->order == b->order && a->plane_bytes == b->plane_bytes && a->scales == b->scales &&
           a->scheme.format == b->scheme.format && a->scheme.layout == b->scheme.layout &&
           a->scheme.block_shift == b->scheme.block_shift;
}

static void convert(call *call, const matmul *m, matrix from, matrix to, int64_t batch) {
    map(call, &(map_op){.kind = MAP_COPY,
                        .x = from,
                        .z = to,
                        .batch = batch,
                        .compute = m->compute == I32 ? F64 : m->compute});
}

static void multiply_plainly(call *call, const matmul *m) {
    if (reads_c(m) && m->c.view.address != m->d.view.address)
        convert(call, m, m->c.view, m->d.view, m->d.batch);
    product_op op = product_of(m);
    op.alpha = m->scalars.alpha;
    op.beta = m->scalars.beta;
    product(call, &op);
}

/* Whether widened operands are summed SCALED_K at a time, whatever room there is. */
static bool has_steps_of_k(const matmul *m) {
    return m->block_scales[0].values.address || m->is_invariant;
}

/* Half precision holds every FP8 value, and NVFP4's with their scales, and has tensor cores on more
 * GPUs. Other scales need bfloat16's range. */
static element_type input_type(const matmul *m) {
    scale_format of_a = m->a.encoding.scheme.format, of_b = m->b.encoding.scheme.format;
    if (!is_narrow(&m->a)) return is_complex(m->compute) ? m->compute : m->a.view.type;
    return of_a == NO_SCALES || (of_a == UE4M3 && of_b == UE4M3 && m->a.encoding.is_fp4) ? F16
                                                                                         : BF16;
}

static matrix block_of(matrix m, batch_block b) {
    return block(from_entry(m, b.entry), b.row, b.col, b.rows, b.cols);
}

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

/* A block of B, or of A transposed, as a product takes it. */
static matrix input_block(call *call, const matmul *m, const lt_operand *x, batch_block b) {
    if (is_encoded(&x->encoding)) return decoded_block(call, x, input_type(m), b);
    matrix part = block_of(x->view, b);
    return is_float8(x->format) ? widened(call, part, x->format, b.entries) : part;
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

/* sums = alpha A B + beta sums */
static void sum_panel(call *call, const matmul *m, batch_block p, matrix sums, scalar alpha,
                      scalar beta) {
    product_op op = product_of(m);
    /* Panels across the diagonal then get the same sums. */
    bool mirrors = has_gram_sums(m);
    matrix_structure structure = gram_structure(&op);
    op.alpha = alpha;
    op.beta = beta;
    op.c = sums;
    op.batch = p.entries;
    lt_operand a_lines = m->a;
    a_lines.view = transposed(m->a.view);
    int64_t held = call->scratch.used, k_size = m->a.view.cols, depth = k_size;
    if (is_narrow(&m->a) || decodes_inputs(m)) {
        int64_t most = room_for(call, input_type(m)) / ((p.rows + p.cols) * p.entries);
        depth = has_steps_of_k(m) ? SCALED_K : even_piece(k_size, most, 16);
    }
    for (int64_t k = 0; k < k_size && call->status == SUCCESS; k += depth) {
        int64_t count = smaller(depth, k_size - k);
        op.a = transposed(input_block(call, m, &a_lines,
                                      (batch_block){p.entry, k, p.row, p.entries, count, p.rows}));
        op.b = mirrors && p.row == p.col
                   ? mirror_image(op.a, structure)
                   : input_block(call, m, &m->b,
                                 (batch_block){p.entry, k, p.col, p.entries, count, p.cols});
        if (m->block_scales[0].values.address)
            add_scaled_block(call, m, p, op, k);
        else if (mirrors && p.row != p.col)
            gram_block(call, &op, p.row < p.col ? structure : GENERAL);
        else
            product(call, &op);
        op.beta = constant(!m->block_scales[0].values.address);
        call->scratch.used = held;
    }
}

static bool has_terms(const matmul *m) {
    return m->a.view.cols > 0 && !known_to_be(m->scalars.alpha, 0);
}

static bool has_sums_in_d(const matmul *m) {
    return !is_plain(m) && !is_encoded(&m->d.encoding) && d_can_hold_sums(&m->epilogue, m->compute);
}

static void multiply_plain_panel(call *call, const void *argument, batch_block p) {
    const matmul *m = argument;
    matrix sums = decodes_c(m) ? decoded_block(call, &m->c, m->compute, p)
                               : room_for_block(call, &m->d, m->compute, p);
    if (reads_c(m) && !decodes_c(m)) convert(call, m, block_of(m->c.view, p), sums, p.entries);
    if (has_terms(m))
        sum_panel(call, m, p, sums, m->scalars.alpha, m->scalars.beta);
    else
        product(call, &(product_op){constant(0), m->scalars.beta, col_block(sums, 0, 0),
                                    row_block(sums, 0, 0), sums, p.entries, .compute = m->compute});
    if (is_encoded(&m->d.encoding))
        encode_block(call, &m->d, sums, p);
    else
        convert(call, m, sums, block_of(m->d.view, p), p.entries);
}

static void multiply_panel(call *call, const void *argument, batch_block p) {
    const matmul *m = argument;
    epilogue_op op = epilogue_block(m->epilogue, p);
    if (has_terms(m)) {
        op.with[EPILOGUE_X] =
            has_sums_in_d(m) ? op.with[EPILOGUE_D] : room_for_block(call, &m->d, m->compute, p);
        sum_panel(call, m, p, op.with[EPILOGUE_X], constant(1), constant(0));
    }
    if (decodes_c(m)) {
        op.with[EPILOGUE_C] = decoded_block(call, &m->c, op.compute, p);
        op.format[EPILOGUE_C] = AS_TYPED;
    }
    if (is_encoded(&m->d.encoding)) {
        op.with[EPILOGUE_D] = room_for_block(call, &m->d, op.compute, p);
        op.format[EPILOGUE_D] = AS_TYPED;
    }
    apply_epilogue(call, &op);
    if (is_encoded(&m->d.encoding)) encode_block(call, &m->d, op.with[EPILOGUE_D], p);
}

/* Panels are near square, and start on a mask's bytes and on blocks of scales. Where the inputs are
 * widened, they must also leave room for a good stretch of k beside them. */
static batch_block panel_for(const call *call, const matmul *m) {
    enum { ALIGNED = 128, LEAST_DEPTH = 32 };
    const matrix *d = &m->d.view;
    bool widens = is_narrow(&m->a) || decodes_inputs(m);
    if (has_sums_in_d(m) && !widens && !decodes_c(m))
        return (batch_block){0, 0, 0, m->d.batch, d->rows, d->cols};
    /* A block's sums, and its scales spread over whole squares, need room too; as do C and D. */
    int64_t shares = recodes_outputs(m) ? 3 : m->block_scales[0].values.address ? 2 : 1;
    int64_t room = room_for(call, m->compute) / shares;
    int64_t side = (int64_t)sqrt((double)room);
    int64_t longest = widens ? room / (has_steps_of_k(m) ? 4 * SCALED_K : 2 * LEAST_DEPTH) : room;
    batch_block p = {
        .rows = even_piece(d->rows, smaller(larger(side, room / d->cols), longest), ALIGNED)};
    p.rows = smaller(p.rows, d->rows);
    p.cols = even_piece(d->cols, smaller(room / p.rows, longest), 1);
    if (has_gram_sums(m))
        p.rows = p.cols = smaller(d->rows, even_piece(d->rows, smaller(side, longest), ALIGNED));
    p.entries = even_piece(m->d.batch,
                           smaller(room / (p.rows * p.cols), longest / larger(p.rows, p.cols)), 1);
    return p;
}

static void multiply_and_epilogue(call *call, const matmul *m) {
    float *const amaxes[] = {m->epilogue.amax, m->epilogue.aux_amax};
    for (size_t i = 0; i < COUNT_OF(amaxes); i++)
        if (amaxes[i]) fill(call, column_major(F32, amaxes[i], 1, 1, 1), 0, 1);
    fused_op whole = {product_of(m),
                      m->a.format,
                      m->b.format,
                      m->epilogue,
                      {m->block_scales[0], m->block_scales[1]}};
    if (!has_terms(m) || decodes_inputs(m) || recodes_outputs(m) || !fused_product(call, &whole))
        for_each_panel(call, &m->d, panel_for(call, m), multiply_panel, m);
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
    clear_bit_count(call);
    if (!is_plain(m))
        multiply_and_epilogue(call, m);
    else if (decodes_inputs(m) || recodes_outputs(m) || adds_other_type(m))
        for_each_panel(call, &m->d, panel_for(call, m), multiply_plain_panel, m);
    else
        multiply_plainly(call, m);
    if (m->gradient) sum_rows(call, m);
}
