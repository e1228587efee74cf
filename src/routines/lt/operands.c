#include "routines/lt/operands.h"

lt_type lt_type_of(call *call, value_argument data_type) {
    if (data_type.value == CUDA_R_8F_E4M3) return (lt_type){U8, E4M3};
    if (data_type.value == CUDA_R_8F_E5M2) return (lt_type){U8, E5M2};
    if (data_type.value == CUDA_R_4F_E2M1) return (lt_type){U8, AS_TYPED};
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

/* An address means nothing in another process. So the planes of a logged layout are never further
 * apart than they need be, and a grouped one's sizes are logged when they are read. */
void note_layout(call *call, const char *name, const lt_layout *layout) {
    if (!call->seen || !layout) return;
    lt_layout logged = *layout;
    if (layout->batch_mode == LT_GROUPED) logged.rows = logged.cols = logged.leading = 0;
    double side = fmax((double)logged.rows, (double)logged.cols);
    double reach = (fabs((double)logged.leading) + 1) * side +
                   2 * fabs((double)logged.batch_stride) * logged.batch;
    int64_t plane_bytes = (int64_t)fmin(fabs(reach) + 1, 0x1p50) * (int64_t)sizeof(double);
    if (logged.plane_offset < 0 || logged.plane_offset > plane_bytes)
        logged.plane_offset = plane_bytes;
    note_descriptor(call, names_of(name)->layout, LT_LAYOUT, &logged);
}

static bool is_known_layout(call *call, const layout_names *names, const lt_layout *layout) {
    if (!is_between(call, named(names->order, layout->order), 0, CUBLASLT_ORDER_COL32_2R_4R4) ||
        !is_between(call, named(names->mode, layout->batch_mode), 0, LT_GROUPED))
        return false;
    if (layout->batch_mode != LT_GROUPED) return true;
    if (layout->order > CUBLASLT_ORDER_ROW)
        return call_fail(call, NOT_SUPPORTED, "%s is grouped, so its order cannot be a tiled one",
                         names->layout);
    return (uint32_t)(layout->size_width | layout->leading_width) <= CUBLASLT_INTEGER_WIDTH_64 ||
           call_fail(call, INVALID_VALUE,
                     "%s's integer widths are %d and %d, but each must be a cublasLtIntegerWidth_t",
                     names->layout, layout->size_width, layout->leading_width);
}

/* Its storage is checked as a matrix with a column for each 32 of its own. */
static matrix tiled_matrix_of(call *call, const arguments *batch, const array_argument *array,
                              tile_order order, int64_t rows, int64_t cols) {
    int64_t least = TILE_ORDER_COLS * round_up(rows, rows_per_tile(order));
    if (array->step.value < least && cols > TILE_ORDER_COLS)
        call_fail(call, INVALID_VALUE, "%s is %s, but its tiled order needs %lld for %lld rows",
                  array->step.name, shown(array->step).text, (long long)least, (long long)rows);
    matrix m = overlapping_matrix_of(call, batch, array, least, divide_up(cols, TILE_ORDER_COLS));
    m.rows = rows;
    m.cols = cols;
    return m;
}

/* Notes count whole elements. The planes may be in two allocations, so only a replay has both. */
static void note_encoding(call *call, const lt_operand *x) {
    seen_array *noted = call->seen ? array_named(call->seen, x->name) : NULL;
    if (noted && x->encoding.is_fp4) {
        noted->elements = divide_up(noted->elements, 2);
        noted->view.batch_stride = divide_up(noted->view.batch_stride, 2);
    }
    if (!noted || !x->encoding.plane_bytes) return;
    noted->view.type = real_type(x->view.type);
    if (call->seen->describes_only && noted->elements > 0)
        noted->elements += x->encoding.plane_bytes / element_size(noted->view.type);
}

static void check_planes(call *call, const char *name, const lt_operand *x) {
    int64_t bytes = x->encoding.plane_bytes, size = element_size(real_type(x->view.type));
    if (bytes % size || (bytes < 0 && call->seen && call->seen->describes_only))
        call_fail(call, INVALID_VALUE,
                  "%s's plane offset is %lld, but must be a multiple of %d bytes, and in a log "
                  "positive",
                  name, (long long)bytes, (int)size);
}

lt_operand operand_of(call *call, const char *name, const void *address, const lt_layout *layout,
                      transposition op) {
    const layout_names *names = names_of(name);
    lt_operand x = {.name = name, .view = column_major(F32, NULL, 0, 0, 1)};
    if (!layout) call_needs(call, names->layout, NULL);
    if (!layout || !is_known_layout(call, names, layout)) return x;

    x.is_grouped = layout->batch_mode == LT_GROUPED;
    int64_t rows = x.is_grouped ? 0 : size_of(call, named(names->rows, layout->rows));
    int64_t cols = x.is_grouped ? 0 : size_of(call, named(names->cols, layout->cols));
    value_argument type = named(names->type, layout->type);
    x.format = lt_type_of(call, type).format;
    x.batch = size_of(call, named(names->count, layout->batch));
    x.encoding.is_fp4 = layout->type == CUDA_R_4F_E2M1;
    if (is_narrow(&x)) type.value = TYPE_R_8U;

    arguments batch = {.count = named(names->count, x.batch), .pointer_batch = layout->batch_mode};
    array_argument typed = {name,
                            address,
                            type,
                            named(names->leading, layout->leading),
                            {.value = layout->batch_stride}};
    if (layout->order == CUBLASLT_ORDER_COL) {
        x.view = overlapping_matrix_of(call, &batch, &typed, rows, cols);
    } else if (layout->order == CUBLASLT_ORDER_ROW) {
        x.view = transposed(overlapping_matrix_of(call, &batch, &typed, cols, rows));
    } else {
        x.encoding.order = COL32 + (layout->order - CUBLASLT_ORDER_COL32);
        x.view = tiled_matrix_of(call, &batch, &typed, x.encoding.order, rows, cols);
    }
    if (is_complex(x.view.type)) x.encoding.plane_bytes = layout->plane_offset;
    check_planes(call, names->layout, &x);
    note_encoding(call, &x);
    x.view = with_op(x.view, op);
    return x;
}

void check_output(call *call, const lt_operand *x, const lt_layout *layout) {
    if (x->encoding.is_fp4 && (layout->order != CUBLASLT_ORDER_COL || x->view.batch_stride % 2 ||
                               (x->view.cols > 1 && layout->leading % 2)))
        call_fail(call, NOT_SUPPORTED,
                  "%s is FP4, so it must lie by columns, with an even ld and batch stride",
                  x->name);
    if (call->status != SUCCESS || x->encoding.order) return;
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
    lt_operand x = {name, column_major(type.type, address, length, 1, 0), type.format,
                    .batch = batch};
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
    moves |= input->encoding.order != output->encoding.order ||
             input->encoding.plane_bytes != output->encoding.plane_bytes;
    bool changes_type = x->type != z->type || input->format != output->format;
    if (x->address == z->address && (moves || changes_type))
        call_fail(call, INVALID_VALUE, "%s is %s, so they must have the same type and layout",
                  output->name, input->name);
}

bool needs_operand(call *call, const lt_operand *x) {
    if (call->seen && array_named(call->seen, x->name))
        array_named(call->seen, x->name)->format = x->format;
    element_type type = x->encoding.plane_bytes ? real_type(x->view.type) : x->view.type;
    return needs_aligned(call, x->name, x->view.address, type, x->view.indirect);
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
