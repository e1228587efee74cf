/* cublasLtMatrixTransform: C = alpha op(A) + beta op(B), across orders and types. */
#include "routines/lt/operands.h"

static void epilogue_work(call *call, const void *op) { apply_epilogue(call, op); }

static bool is_wide(element_type type) { return real_type(type) == F64 || type == I32; }

/* An input whose scalar is zero needs no layout, and any that it has is only logged. */
static lt_operand input_of(call *call, const array_argument *array, const lt_layout *layout,
                           value_argument trans, scalar factor, const lt_operand *c) {
    if (known_to_be(factor, 0)) {
        note_descriptor(call, array->name[0] == 'A' ? "Adesc" : "Bdesc", LT_LAYOUT, layout);
        return (lt_operand){.view =
                                column_major(c->view.type, NULL, c->view.rows, c->view.cols, 0)};
    }
    lt_operand x =
        operand_of(call, array->name, array->address, layout, transposition_of(call, trans));
    check_shape(call, &x, c->view.rows, c->view.cols, c->batch);
    if (needs_operand(call, &x)) check_in_place(call, &x, c);
    return x;
}

static matrix times_factors(call *call, const epilogue_op *op, epilogue_operand x,
                            epilogue_operand by) {
    matrix m = op->with[x];
    if (!op->with[by].address) return m;
    matrix scaled = scratch_matrix(&call->scratch, op->compute, m.rows, m.cols, 1);
    map(call, &(map_op){.kind = MAP_MULTIPLY,
                        .x = m,
                        .y = op->with[by],
                        .z = scaled,
                        .batch = 1,
                        .compute = op->compute});
    return scaled;
}

/* `epilogue` takes only real numbers, so complex terms with vectors of factors go through scratch.
 */
typedef struct {
    epilogue_op op;
    scalar host_beta;
} complex_transform;

static void combine_panel(call *call, const complex_transform *t, batch_block where) {
    epilogue_op op = epilogue_block(t->op, where);
    int64_t held = call->scratch.used;
    map_op sum = {.kind = MAP_COMBINE,
                  .alpha = constant(1),
                  .beta = op.with[EPILOGUE_BETA].address ? constant(1) : t->host_beta,
                  .z = op.with[EPILOGUE_D],
                  .batch = 1,
                  .compute = op.compute};
    sum.x = times_factors(call, &op, EPILOGUE_X, EPILOGUE_ALPHA);
    sum.y =
        op.with[EPILOGUE_C].address ? times_factors(call, &op, EPILOGUE_C, EPILOGUE_BETA) : sum.x;
    map(call, &sum);
    call->scratch.used = held;
}

static void complex_work(call *call, const void *argument) {
    const complex_transform *t = argument;
    const matrix *c = &t->op.with[EPILOGUE_D];
    int64_t room = room_for(call, t->op.compute) / 2;
    int64_t rows = smaller(c->rows, room), cols = room / rows;
    for (int64_t entry = 0; entry < t->op.batch && call->status == SUCCESS; entry++)
        for (int64_t col = 0; col < c->cols; col += cols)
            for (int64_t row = 0; row < c->rows; row += rows)
                combine_panel(call, t,
                              (batch_block){entry, row, col, 1, smaller(rows, c->rows - row),
                                            smaller(cols, c->cols - col)});
}

void ballast_lt_transform(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    const lt_transform *desc = given->desc;
    use_lt_modes(call, given);
    if (!call_needs(call, "transformDesc", desc)) return;
    note_descriptor(call, "transformDesc", LT_TRANSFORM, desc);
    lt_operand c = operand_of(call, "C", args->c.address, given->c, AS_IS);
    value_argument scale_type = named("the scale type", desc->scale_type);
    element_type scale = type_of(call, scale_type);
    if (call->status != SUCCESS || is_empty(&c.view) || c.batch == 0) return;
    check_apart(call, &c, given->c);
    needs_operand(call, &c);

    /* As in geam, a scalar that is missing is zero. */
    static const number zero;
    arguments scaled = *args;
    if (desc->pointer_mode == CUBLASLT_POINTER_MODE_HOST) {
        if (!args->alpha.address) scaled.alpha.address = &zero;
        if (!args->beta.address) scaled.beta.address = &zero;
    }
    epilogue_op op = {.batch = c.batch};
    attach(&op, EPILOGUE_D, &c);
    lt_scalars s = read_scalars(call, &scaled, desc->pointer_mode, scale_type, 0, &op);
    lt_operand a = input_of(call, &args->a, given->a, named("TRANSA", desc->transa), s.alpha, &c);
    lt_operand b = input_of(call, &args->b, given->b, named("TRANSB", desc->transb), s.beta, &c);
    if (a.name) attach(&op, EPILOGUE_X, &a);
    if (b.name) attach(&op, EPILOGUE_C, &b);

    const element_type types[] = {a.view.type, b.view.type, c.view.type, scale};
    bool wide = false, complex = false, has_int64 = false;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        wide |= is_wide(types[i]);
        complex |= is_complex(types[i]);
        has_int64 |= types[i] == I64;
    }
    bool has_float8 = is_float8(a.format) || is_float8(b.format) || is_float8(c.format);
    if (has_int64 || (complex && has_float8))
        call_fail(call, NOT_SUPPORTED, "no type may be int64, and FP8 does not go with complex");
    op.compute = complex ? (wide ? C64 : C32) : wide ? F64 : F32;
    if (complex && s.are_vectors)
        call_run(call, complex_work, &(complex_transform){op, s.beta});
    else if (s.are_vectors || (!complex && (a.format || b.format || c.format)))
        call_run(call, epilogue_work, &op);
    else /* It transposes in squares. */
        run_map(call, &(map_op){.kind = MAP_COMBINE,
                                .alpha = s.alpha,
                                .x = a.view,
                                .beta = s.beta,
                                .y = b.view,
                                .z = c.view,
                                .batch = c.batch,
                                .compute = op.compute});
}
