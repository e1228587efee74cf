#include "routines/lt/operands.h"

lt_type lt_type_of(call *call, value_argument data_type) {
    if (data_type.value == CUDA_R_8F_E4M3) return (lt_type){U8, E4M3};
    if (data_type.value == CUDA_R_8F_E5M2) return (lt_type){U8, E5M2};
    if (data_type.value > CUDA_R_8F_E5M2 && data_type.value <= LAST_DATA_TYPE)
        call_fail(call, NOT_SUPPORTED,
                  "%s is %s, but Ballast has no FP4, FP6 or block-scaled types", data_type.name,
                  shown(data_type).text);
    element_type type = type_of(call, data_type);
    return (lt_type){type, type == I8 ? SIGNED_BYTE : AS_TYPED};
}

typedef struct {
    const char *layout, *type, *rows, *cols, *leading, *order, *count, *mode;
} layout_names;

#define NAMES(layout)                                                              \
    {layout,         layout "'s type",  layout "'s rows",        layout "'s cols", \
     layout "'s ld", layout "'s order", layout "'s batch count", layout "'s batch mode"}

static const layout_names *names_of(const char *operand) {
    static const layout_names all[] = {NAMES("Adesc"), NAMES("Bdesc"), NAMES("Cdesc"),
                                       NAMES("Ddesc")};
    return &all[operand[0] - 'A'];
}

static bool is_plain_layout(call *call, const layout_names *names, const lt_layout *layout) {
    const char *name = names->layout;
    if (!is_between(call, named(names->order, layout->order), 0, CUBLASLT_ORDER_COL32_2R_4R4) ||
        !is_between(call, named(names->mode, layout->batch_mode), 0, LT_GROUPED))
        return false;
    if (layout->batch_mode == LT_GROUPED)
        return call_fail(call, NOT_SUPPORTED,
                         "%s is grouped, but Ballast takes groups only through "
                         "cublasGemmGroupedBatchedEx",
                         name);
    if (layout->order > CUBLASLT_ORDER_ROW)
        return call_fail(call, NOT_SUPPORTED,
                         "%s's order is %d, but Ballast takes only CUBLASLT_ORDER_COL and "
                         "CUBLASLT_ORDER_ROW, and none of the tiled orders",
                         name, layout->order);
    return layout->plane_offset == 0 ||
           call_fail(call, NOT_SUPPORTED,
                     "%s has a plane offset, but Ballast takes complex numbers "
                     "only with their parts side by side",
                     name);
}

lt_operand operand_of(call *call, const char *name, const void *address, const lt_layout *layout,
                      transposition op) {
    const layout_names *names = names_of(name);
    lt_operand x = {name, column_major(F32, NULL, 0, 0, 1), AS_TYPED, 0};
    note_descriptor(call, names->layout, LT_LAYOUT, layout);
    if (!layout) call_needs(call, names->layout, NULL);
    if (!layout || !is_plain_layout(call, names, layout)) return x;

    int64_t rows = size_of(call, named(names->rows, layout->rows));
    int64_t cols = size_of(call, named(names->cols, layout->cols));
    bool by_rows = layout->order == CUBLASLT_ORDER_ROW;
    value_argument type = named(names->type, layout->type);
    x.format = lt_type_of(call, type).format;
    x.batch = size_of(call, named(names->count, layout->batch));
    if (is_float8(x.format)) type.value = TYPE_R_8U;

    arguments batch = {.count = named(names->count, x.batch), .pointer_batch = layout->batch_mode};
    array_argument typed = {name,
                            address,
                            type,
                            named(names->leading, layout->leading),
                            {.value = layout->batch_stride}};
    x.view = by_rows ? transposed(overlapping_matrix_of(call, &batch, &typed, cols, rows))
                     : overlapping_matrix_of(call, &batch, &typed, rows, cols);
    x.view = with_op(x.view, op);
    return x;
}

void check_apart(call *call, const lt_operand *x, const lt_layout *layout) {
    if (call->status != SUCCESS) return;
    bool by_rows = layout->order == CUBLASLT_ORDER_ROW;
    int64_t run = by_rows ? layout->cols : layout->rows;
    if (layout->leading < run && (by_rows ? layout->rows : layout->cols) > 1)
        call_fail(call, INVALID_VALUE, "%s is %lld, but must be at least its %s, which are %lld",
                  names_of(x->name)->leading, (long long)layout->leading, by_rows ? "cols" : "rows",
                  (long long)run);
}

void check_shape(call *call, const lt_operand *x, int64_t rows, int64_t cols, int64_t batch) {
    if (x->view.rows != rows || x->view.cols != cols)
        call_fail(call, INVALID_VALUE,
                  "op(%s) is %lld x %lld, but the other layouts make it %lld x %lld", x->name,
                  (long long)x->view.rows, (long long)x->view.cols, (long long)rows,
                  (long long)cols);
    if (x->batch < batch && (x->batch != 1 || x->view.indirect))
        call_fail(call, INVALID_VALUE, "%sdesc's batch count is %lld, but the output's is %lld",
                  x->name, (long long)x->batch, (long long)batch);
}

lt_operand vector_operand(call *call, const char *name, const void *address, lt_type type,
                          int64_t length, int64_t stride, int64_t batch) {
    lt_operand x = {name, column_major(type.type, address, length, 1, 0), type.format, batch};
    if (fabs((double)stride) * (double)(batch - 1) > 0x1p50)
        call_fail(call, INVALID_VALUE, "by its batch stride, %s has over 2^50 elements", name);
    else if (batch > 1)
        x.view.batch_stride = stride;
    if (call->seen) note_array(call, name, x.view, length, batch);
    return x;
}

void check_in_place(call *call, const lt_operand *input, const lt_operand *output) {
    const matrix *x = &input->view, *z = &output->view;
    bool moves = (z->rows > 1 && x->row_stride != z->row_stride) ||
                 (z->cols > 1 && x->col_stride != z->col_stride) ||
                 x->batch_stride != z->batch_stride || x->indirect != z->indirect;
    bool changes_type = x->type != z->type || input->format != output->format;
    if (x->address == z->address && (moves || changes_type))
        call_fail(call, INVALID_VALUE, "%s is %s, so they must have the same type and layout",
                  output->name, input->name);
}

bool needs_operand(call *call, const lt_operand *x) {
    if (call->seen && array_named(call->seen, x->name))
        array_named(call->seen, x->name)->format = x->format;
    return needs_aligned(call, x->name, x->view.address, x->view.type, x->view.indirect);
}

void attach(epilogue_op *op, epilogue_operand which, const lt_operand *x) {
    matrix m = x->view, d = op->with[EPILOGUE_D];
    if (which != EPILOGUE_D && x->format != BIT_MASK) {
        if (m.rows == 1) {
            m.rows = d.rows;
            m.row_stride = 0;
        }
        if (m.cols == 1) {
            m.cols = d.cols;
            m.col_stride = 0;
        }
    }
    op->with[which] = m;
    op->format[which] = x->format;
}

void use_lt_modes(call *call, const lt_arguments *given) {
    call->modes = (handle_modes){.stream = given->stream,
                                 .workspace = given->workspace,
                                 .workspace_bytes = (int64_t)(given->workspace_bytes & INT64_MAX),
                                 .follows_context = true,
                                 .progress = call->modes.progress,
                                 .progress_data = call->modes.progress_data};
}

static scalar read_factor(call *call, array_argument array, bool on_device, int64_t length,
                          int64_t stride, epilogue_op *op, epilogue_operand which) {
    call->modes.value[POINTER_MODE] = on_device;
    scalar s = scalar_of(call, &array);
    call->modes.value[POINTER_MODE] = 0;
    *(which == EPILOGUE_ALPHA ? &op->alpha : &op->beta) = on_device ? 1 : s.value.re;
    if (on_device && call->status == SUCCESS) {
        lt_operand x = vector_operand(call, array.name, s.address, (lt_type){s.type, AS_TYPED},
                                      length, stride, op->batch);
        attach(op, which, &x);
    }
    return s;
}

lt_scalars read_scalars(call *call, const arguments *args, int pointer_mode, value_argument type,
                        int64_t alpha_stride, epilogue_op *op) {
    array_argument alpha = args->alpha, beta = args->beta;
    alpha.type = beta.type = type;
    is_between(call, named("POINTER_MODE", pointer_mode), 0,
               CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
    lt_scalars s = {.are_vectors = pointer_mode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR};
    int64_t length = s.are_vectors ? op->with[EPILOGUE_D].rows : 1;
    bool beta_on_host = pointer_mode == CUBLASLT_POINTER_MODE_HOST ||
                        pointer_mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
    s.alpha = read_factor(call, alpha, pointer_mode != CUBLASLT_POINTER_MODE_HOST, length,
                          s.are_vectors ? alpha_stride : 0, op, EPILOGUE_ALPHA);
    if (pointer_mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO)
        s.beta = read_factor(call, beta, !beta_on_host, length, 0, op, EPILOGUE_BETA);
    return s;
}
