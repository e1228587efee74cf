/* cublasLtMatrixTransform: C = alpha op(A) + beta op(B), across orders and types. */
#include "routines/lt/operands.h"

static void finish_work(call *call, const void *op) { finish(call, op); }

static lt_operand input_of(call *call, const array_argument *array, const lt_layout *layout, int op,
                           const lt_operand *c) {
    /* An input whose scalar is zero needs no layout. */
    if (!layout)
        return (lt_operand){array->name,
                            column_major(c->view.type, NULL, c->view.rows, c->view.cols, 0),
                            AS_TYPED, 1};
    lt_operand x = operand_of(call, array->name, array->address, layout, (transposition)op);
    check_shape(call, &x, c->view.rows, c->view.cols, c->batch);
    return x;
}

static bool is_wide(element_type type) { return real_type(type) == F64 || type == I32; }

void ballast_lt_transform(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    const lt_transform *desc = given->desc;
    use_lt_modes(call, given);
    if (!call_needs(call, "transformDesc", desc)) return;
    note_descriptor(call, "transformDesc", LT_TRANSFORM, desc);
    lt_operand c = operand_of(call, "C", args->c.address, given->c, AS_IS);
    lt_operand a = input_of(call, &args->a, given->a, desc->transa, &c);
    lt_operand b = input_of(call, &args->b, given->b, desc->transb, &c);
    element_type scale = type_of(call, (value_argument){"the scale type", desc->scale_type, false});
    const element_type types[] = {a.view.type, b.view.type, c.view.type, scale};
    bool wide = false, complex = is_complex(c.view.type);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        wide |= is_wide(types[i]);
        if (types[i] == I64 || is_complex(types[i]) != complex || c.view.type == CI8)
            call_fail(call, NOT_SUPPORTED,
                      "the matrices and the scale type must be all real or all "
                      "complex, none may be int64, and C cannot be complex int8");
    }
    if (complex && desc->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
        call_fail(call, NOT_SUPPORTED,
                  "the types are complex, so alpha and beta cannot be vectors");
    if (call->status != SUCCESS || is_empty(&c.view) || c.batch == 0) return;

    finish_op op = {.batch = c.batch, .compute = wide ? F64 : F32};
    attach(&op, FINISH_D, &c);
    lt_scalars s = read_scalars(call, args, desc->pointer_mode,
                                (value_argument){.value = desc->scale_type}, 0, &op);
    needs_operand(call, &c);
    if (!known_to_be(s.alpha, 0) && call_needs(call, "Adesc", given->a) && needs_operand(call, &a))
        check_in_place(call, &a, &c), attach(&op, FINISH_X, &a);
    if (!known_to_be(s.beta, 0) && call_needs(call, "Bdesc", given->b) && needs_operand(call, &b))
        check_in_place(call, &b, &c), attach(&op, FINISH_C, &b);
    /* Only `map` takes complex numbers, and it transposes in squares. */
    if (s.are_vectors || (!complex && (a.format || b.format || c.format)))
        call_run(call, finish_work, &op);
    else
        run_map(call, &(map_op){.kind = MAP_COMBINE,
                                .alpha = s.alpha,
                                .x = a.view,
                                .beta = s.beta,
                                .y = b.view,
                                .z = c.view,
                                .batch = c.batch,
                                .compute = !complex ? op.compute
                                           : wide   ? C64
                                                    : C32});
}
