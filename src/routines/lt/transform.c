/* cublasLtMatrixTransform: C = alpha op(A) + beta op(B), across orders and types. */
#include "routines/lt/recoding.h"

typedef struct {
    lt_operand a, b, c;
    lt_scalars scalars;
    epilogue_op op; /* whose X, C and D they are */
} transform;

static bool is_wide(element_type type) { return real_type(type) == F64 || type == I32; }

/* NVIDIA's header says that a transform, unlike a product, counts the batch stride of planes in
 * complex entries. */
static lt_operand transformed_operand(call *call, const array_argument *array,
                                      const lt_layout *layout, transposition op) {
    const int64_t longest = INT64_MAX / 2;
    if (!layout || !layout->plane_offset ||
        !is_complex(lt_type_of(call, named("a layout's type", layout->type)).type))
        return operand_of(call, array->name, array->address, layout, op);
    lt_layout in_reals = *layout;
    in_reals.batch_stride = 2 * clamp(layout->batch_stride, -longest, longest);
    return operand_of(call, array->name, array->address, &in_reals, op);
}

/* An input whose scalar is zero needs no layout, and any that it has is only logged. */
static lt_operand input_of(call *call, const array_argument *array, const lt_layout *layout,
                           value_argument trans, scalar factor, const lt_operand *c) {
    note_layout(call, array->name, layout);
    if (known_to_be(factor, 0)) return (lt_operand){.view.type = c->view.type};
    lt_operand x = transformed_operand(call, array, layout, transposition_of(call, trans));
    check_shape(call, &x, c->view.rows, c->view.cols, c->batch);
    if (needs_operand(call, &x)) check_in_place(call, &x, c);
    return x;
}

static matrix times_factors(call *call, const epilogue_op *op, epilogue_operand x,
                            epilogue_operand by) {
    matrix m = op->with[x];
    if (!op->with[by].address) return m;
    matrix scaled = scratch_matrix(&call->scratch, op->compute, m.rows, m.cols, op->batch);
    map(call, &(map_op){.kind = MAP_MULTIPLY,
                        .x = m,
                        .y = op->with[by],
                        .z = scaled,
                        .batch = op->batch,
                        .compute = op->compute});
    return scaled;
}

/* It transposes in squares. `epilogue` takes only real numbers, so complex terms come here too, and
 * go through scratch if they have vectors of factors. */
static void combine(call *call, const transform *t, const epilogue_op *op) {
    bool are_vectors = t->scalars.are_vectors;
    map_op sum = {.kind = MAP_COMBINE,
                  .alpha = are_vectors ? constant(1) : t->scalars.alpha,
                  .beta = are_vectors && op->with[EPILOGUE_BETA].address ? constant(1)
                                                                         : t->scalars.beta,
                  .z = op->with[EPILOGUE_D],
                  .batch = op->batch,
                  .compute = op->compute};
    sum.x = sum.y = sum.z;
    if (t->a.name)
        sum.x = are_vectors ? times_factors(call, op, EPILOGUE_X, EPILOGUE_ALPHA)
                            : op->with[EPILOGUE_X];
    if (t->b.name)
        sum.y =
            are_vectors ? times_factors(call, op, EPILOGUE_C, EPILOGUE_BETA) : op->with[EPILOGUE_C];
    map(call, &sum);
}

static element_type scratch_type(const transform *t, const lt_operand *x) {
    return is_complex(x->view.type) ? t->op.compute : real_type(t->op.compute);
}

static void transform_panel(call *call, const void *argument, batch_block p) {
    const transform *t = argument;
    epilogue_op op = epilogue_block(t->op, p);
    const lt_operand *const operands[] = {&t->a, &t->b, &t->c};
    const epilogue_operand places[] = {EPILOGUE_X, EPILOGUE_C, EPILOGUE_D};
    bool has_formats = false;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const lt_operand *x = operands[i];
        if (is_encoded(&x->encoding)) {
            op.with[places[i]] =
                (x == &t->c ? room_for_block : decoded_block)(call, x, scratch_type(t, x), p);
            op.format[places[i]] = AS_TYPED;
        }
        has_formats |= op.format[places[i]] != AS_TYPED;
    }
    if (!is_complex(op.compute) && (has_formats || t->scalars.are_vectors))
        apply_epilogue(call, &op);
    else
        combine(call, t, &op);
    if (is_encoded(&t->c.encoding)) encode_block(call, &t->c, op.with[EPILOGUE_D], p);
}

static void transform_work(call *call, const void *argument) {
    enum { MOST_COPIES = 5, ALIGNED = 128 };
    const transform *t = argument;
    const matrix *c = &t->c.view;
    batch_block most = {.entries = t->c.batch, .rows = c->rows, .cols = c->cols};
    if (is_encoded(&t->a.encoding) || is_encoded(&t->b.encoding) || is_encoded(&t->c.encoding) ||
        (is_complex(t->op.compute) && t->scalars.are_vectors)) {
        int64_t room = room_for(call, t->op.compute) / MOST_COPIES;
        most.rows = smaller(c->rows, round_down(room, ALIGNED));
        most.cols = smaller(c->cols, room / most.rows);
        most.entries = room / (most.rows * most.cols);
    }
    for_each_panel(call, &t->c, most, transform_panel, t);
}

void ballast_lt_transform(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    const lt_transform *desc = given->desc;
    use_lt_modes(call, given);
    if (!call_needs(call, "transformDesc", desc)) return;
    note_descriptor(call, "transformDesc", LT_TRANSFORM, desc);
    note_layout(call, "C", given->c);
    lt_operand c = transformed_operand(call, &args->c, given->c, AS_IS);
    if (c.is_grouped)
        call_fail(call, NOT_SUPPORTED, "Cdesc is grouped, which is only for products");
    value_argument scale_type = named("the scale type", desc->scale_type);
    element_type scale = type_of(call, scale_type);
    if (call->status != SUCCESS || is_empty(&c.view) || c.batch == 0) return;
    check_output(call, &c, given->c);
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
    if (has_int64 || (complex && (is_narrow(&a) || is_narrow(&b) || is_narrow(&c))))
        call_fail(call, NOT_SUPPORTED, "no type may be int64, and FP8 does not go with complex");
    op.compute = complex ? (wide ? C64 : C32) : wide ? F64 : F32;
    call_run(call, transform_work, &(transform){a, b, c, s, op});
}
