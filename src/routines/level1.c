/* Routines on vectors. A negative n is an empty vector, not an error. */
#include "core/watch/history.h"
#include "routines/checks.h"

static int64_t length_of(call *call, const arguments *args) {
    return args->n.value < 0 ? 0 : size_of(call, args->n);
}

static bool is_floating(element_type type) {
    return type <= C64 || real_type(type) == F16 || real_type(type) == BF16;
}

/* The arithmetic type of `first`, once the types that an Ex routine states are seen to fit it. */
static element_type arithmetic_for(call *call, const arguments *args, const array_argument *first) {
    element_type type = type_of(call, first->type), wide = arithmetic_type(type);
    check_types(call, is_floating(type), first->type, first->type);
    if (args->y.name)
        check_types(call, type_of(call, args->y.type) == type, first->type, args->y.type);
    const value_argument others[] = {args->alpha.type, args->beta.type, args->result.type};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!others[i].name) continue;
        element_type other = type_of(call, others[i]);
        bool fits =
            other == type || other == wide || other == real_type(type) || other == real_type(wide);
        check_types(call, fits, first->type, others[i]);
    }
    if (args->compute.name) {
        element_type stated = type_of(call, args->compute);
        check_types(call, stated == wide || stated == real_type(wide), first->type, args->compute);
    }
    return wide;
}

static void reduce_work(call *call, const void *argument) {
    const reduce_op *wanted = argument;
    reduce_op op = *wanted;
    int64_t bytes = element_size(op.result_type);
    bool to_host = !scalars_on_device(&call->modes);
    if (to_host) op.result = scratch_take(&call->scratch, bytes);
    reduce(call, &op);
    if (to_host)
        copy_bytes(call, &(copy_op){.to = wanted->result,
                                    .from = op.result,
                                    .run_bytes = bytes,
                                    .count = 1,
                                    .to_host = true,
                                    .wait = true});
}

static void run_reduction(call *call, const arguments *args, reduce_kind kind, bool conjugate) {
    int64_t n = kind == DOT || args->x.step.value > 0 ? length_of(call, args) : 0;
    reduce_op op = {.kind = kind,
                    .compute = arithmetic_for(call, args, &args->x),
                    .result = (void *)args->result.address,
                    .result_type = type_of(call, args->result.type)};
    op.x = vector_of(call, args, &args->x, n);
    if (kind == DOT) op.y = vector_of(call, args, &args->y, n);
    if (conjugate) op.x = conjugated(op.x);
    bool on_device = scalars_on_device(&call->modes);
    if (!needs_scalars(call, &args->result, 1)) return;

    if (n > 0) {
        if (needs(call, args, &args->x) && (kind != DOT || needs(call, args, &args->y)))
            call_run(call, reduce_work, &op);
    } else if (on_device) {
        matrix result = column_vector(op.result_type, op.result, 1, 1);
        run_map(call, &(map_op){.kind = MAP_FILL, .z = result, .batch = 1, .compute = F64});
    } else {
        write_element(op.result_type, op.result, (number){0, 0});
    }
}

void ballast_amax(call *call, const arguments *args) {
    run_reduction(call, args, INDEX_OF_MAX, false);
}
void ballast_amin(call *call, const arguments *args) {
    run_reduction(call, args, INDEX_OF_MIN, false);
}
void ballast_asum(call *call, const arguments *args) {
    run_reduction(call, args, ABSOLUTE_SUM, false);
}
void ballast_nrm2(call *call, const arguments *args) { run_reduction(call, args, NORM, false); }
void ballast_dot(call *call, const arguments *args) { run_reduction(call, args, DOT, false); }
void ballast_dotc(call *call, const arguments *args) { run_reduction(call, args, DOT, true); }

/* A map from x to y, or within x if there is no y. False if there is nothing to do. */
static bool describe_map(call *call, const arguments *args, map_kind kind, map_op *op) {
    int64_t n = length_of(call, args);
    *op = (map_op){.kind = kind, .batch = 1, .compute = arithmetic_for(call, args, &args->x)};
    /* Entries that coincide would be updated by many threads at once. */
    matrix (*read)(struct call *, const arguments *, const array_argument *, int64_t) =
        updates_x(kind) && n > 1 ? moving_vector_of : vector_of;
    op->x = read(call, args, &args->x, n);
    op->y = op->z = args->y.name ? read(call, args, &args->y, n) : op->x;
    return n > 0 && call->status == SUCCESS;
}

static bool needs_vectors(call *call, const arguments *args) {
    return needs(call, args, &args->x) && (!args->y.name || needs(call, args, &args->y));
}

/* With incy = 0, all of x is added to one entry: a product with a vector of ones. */
static void gather_work(call *call, const void *argument) {
    const map_op *axpy = argument;
    product(call, &(product_op){.alpha = axpy->alpha,
                                .a = transposed(axpy->x),
                                .b = ones(call, axpy->compute, axpy->x.rows),
                                .beta = constant(1),
                                .c = row_block(axpy->z, 0, 1),
                                .batch = 1,
                                .compute = axpy->compute});
}

void ballast_axpy(call *call, const arguments *args) {
    map_op op;
    if (!describe_map(call, args, MAP_COMBINE, &op)) return;
    op.alpha = scalar_of(call, &args->alpha);
    op.beta = constant(1);
    if (known_to_be(op.alpha, 0) || !needs_vectors(call, args)) return;
    if (op.z.row_stride == 0)
        call_run(call, gather_work, &op);
    else
        run_map(call, &op);
}

void ballast_scal(call *call, const arguments *args) {
    map_op op;
    if (!describe_map(call, args, MAP_SCALE, &op) || args->x.step.value <= 0) return;
    op.alpha = scalar_of(call, &args->alpha);
    if (needs_vectors(call, args)) run_map(call, &op);
}

void ballast_copy(call *call, const arguments *args) {
    map_op op;
    if (!describe_map(call, args, MAP_COPY, &op) || !needs_vectors(call, args)) return;
    if (op.z.row_stride == 0) {
        op.x = row_block(op.x, op.x.rows - 1, 1);
        op.z.rows = 1;
    }
    run_map(call, &op);
}

void ballast_swap(call *call, const arguments *args) {
    map_op op;
    if (describe_map(call, args, MAP_SWAP, &op) && needs_vectors(call, args)) run_map(call, &op);
}

void ballast_rot(call *call, const arguments *args) {
    map_op op;
    if (!describe_map(call, args, MAP_ROTATE, &op)) return;
    /* The cosine is real even where it is passed as complex. */
    op.alpha = real_part_of(scalar_of(call, &args->alpha));
    op.beta = scalar_of(call, &args->beta);
    if (needs_vectors(call, args)) run_map(call, &op);
}

void ballast_rotm(call *call, const arguments *args) {
    map_op op;
    if (!describe_map(call, args, MAP_ROTATE_MODIFIED, &op)) return;
    check_types(call, !is_complex(op.compute), args->x.type, args->x.type);
    for (int i = 0; i < ROTATION_PARAMS; i++) op.param[i] = scalar_at(call, &args->alpha, i);
    if (needs_vectors(call, args)) run_map(call, &op);
}

static void rotation_work(call *call, const void *op) { (void)OFFER(call, make_rotation, op); }

/* The last array fills the slots that remain. */
static void run_rotation(call *call, const arguments *args, bool modified,
                         const array_argument *const *arrays, int count) {
    rotation_op op = {.modified = modified};
    element_type compute = arithmetic_for(call, args, arrays[0]);
    check_types(call, !(modified && is_complex(compute)), args->a.type, args->a.type);
    bool on_device = scalars_on_device(&call->modes);
    for (int i = 0; i < (modified ? ROTATION_SLOTS : count); i++) {
        const array_argument *array = arrays[smaller(i, count - 1)];
        element_type type = type_of(call, array->type);
        if (!needs_scalars(call, array, larger(1, i - count + 2))) return;
        op.slot[i].type = type;
        op.slot[i].address = (char *)array->address + larger(0, i - count + 1) * element_size(type);
    }
    if (on_device) {
        call_run(call, rotation_work, &op);
    } else if (call->status == SUCCESS) {
        remember_call(call->from.name);
        make_rotation_on_host(&op);
    }
}

void ballast_rotg(call *call, const arguments *args) {
    const array_argument *arrays[] = {&args->a, &args->b, &args->alpha, &args->beta};
    run_rotation(call, args, false, arrays, COUNT_OF(arrays));
}

void ballast_rotmg(call *call, const arguments *args) {
    const array_argument *arrays[] = {&args->a, &args->b, &args->x, &args->y, &args->alpha};
    run_rotation(call, args, true, arrays, COUNT_OF(arrays));
}
