#include "routines/checks.h"

#include "routines/watch/vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Far past any memory, and far enough below 2^63 that no plan's arithmetic overflows. */
static const double most_elements = 0x1p50;

shown_value shown(value_argument v) {
    shown_value s;
    if (v.is_letter && isgraph((unsigned char)v.value))
        snprintf(s.text, sizeof s.text, "'%c'", (char)v.value);
    else
        snprintf(s.text, sizeof s.text, "%lld", (long long)v.value);
    return s;
}

/* `letters` are in the order of the enumerators' values. */
static int option_of(call *call, value_argument v, const char *letters, const char *as_letters,
                     const char *as_enumerators) {
    for (int i = 0; letters[i]; i++)
        if (v.is_letter ? v.value == letters[i] || v.value == letters[i] - 'A' + 'a' : v.value == i)
            return i;
    call_fail(call, INVALID_VALUE, "%s is %s, but must be %s", v.name, shown(v).text,
              v.is_letter ? as_letters : as_enumerators);
    return 0;
}

transposition transposition_of(call *call, value_argument option) {
    return option_of(call, option, "NTC", "'N', 'T' or 'C'",
                     "CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C");
}

matrix_half half_of(call *call, value_argument uplo) {
    return option_of(call, uplo, "LU", "'L' or 'U'",
                     "CUBLAS_FILL_MODE_LOWER or CUBLAS_FILL_MODE_UPPER");
}

bool is_on_left(call *call, value_argument side) {
    return !option_of(call, side, "LR", "'L' or 'R'", "CUBLAS_SIDE_LEFT or CUBLAS_SIDE_RIGHT");
}

bool is_unit(call *call, value_argument diag) {
    return option_of(call, diag, "NU", "'N' or 'U'", "CUBLAS_DIAG_NON_UNIT or CUBLAS_DIAG_UNIT");
}

bool is_between(call *call, value_argument v, int64_t least, int64_t most) {
    return (v.value >= least && v.value <= most) ||
           call_fail(call, INVALID_VALUE, "%s is %s, but must be from %lld to %lld", v.name,
                     shown(v).text, (long long)least, (long long)most);
}

int64_t size_of(call *call, value_argument size) {
    if (size.value >= 0 && (double)size.value <= most_elements) return size.value;
    call_fail(call, INVALID_VALUE, "%s is %s, but must be %s", size.name, shown(size).text,
              size.value < 0 ? "0 or more" : "at most 2^50");
    return 0;
}

int64_t batch_of(call *call, const arguments *args) {
    return args->count.name ? size_of(call, args->count) : 1;
}

arguments untyped_and_empty(const arguments *args) {
    arguments empty = *args;
    empty.a.type.value = empty.b.type.value = empty.c.type.value = TYPE_C_32F;
    empty.alpha.type.value = TYPE_C_32F;
    empty.compute = (value_argument){0};
    empty.count.value = 0;
    return empty;
}

element_type type_of(call *call, value_argument data_type) {
    switch (data_type.value) {
    case TYPE_R_32F: return F32;
    case TYPE_R_64F: return F64;
    case TYPE_C_32F: return C32;
    case TYPE_C_64F: return C64;
    case TYPE_R_16F: return F16;
    case TYPE_C_16F: return C16;
    case TYPE_R_16BF: return BF16;
    case TYPE_C_16BF: return CBF16;
    case TYPE_R_8I: return I8;
    case TYPE_C_8I: return CI8;
    case TYPE_R_8U: return U8;
    case TYPE_R_32I: return I32;
    case TYPE_R_64I: return I64;
    default: break;
    }
    bool exists = data_type.value >= 0 && data_type.value <= LAST_DATA_TYPE;
    call_fail(call, exists ? NOT_SUPPORTED : INVALID_VALUE, "%s is %s, which is %s", data_type.name,
              shown(data_type).text, exists ? "a type that no routine takes" : "no cudaDataType");
    return F32;
}

shown_value shown_type(value_argument type) {
    const char *name = name_of_value(type.name, type.value);
    shown_value s = shown(type);
    if (name) snprintf(s.text, sizeof s.text, "%s", name);
    return s;
}

void check_types(call *call, bool fits, value_argument one, value_argument other) {
    if (fits) return;
    if (!one.name) one = other;
    if (!other.name || other.name == one.name)
        call_fail(call, NOT_SUPPORTED, "%s is %s, which this routine does not take", one.name,
                  shown_type(one).text);
    else
        call_fail(call, NOT_SUPPORTED, "%s is %s and %s is %s, which do not go together", one.name,
                  shown_type(one).text, other.name, shown_type(other).text);
}

/* Makes the matrix the first of the call's batch. `span` is how many elements it covers. */
static matrix batched(call *call, const arguments *args, const array_argument *array, matrix m,
                      double span) {
    double count = args->count.name ? (double)args->count.value : 1;
    double reach = span + fabs((double)array->stride.value) * fmax(count - 1, 0);
    if (fmax(reach, count * fmin(span, (double)m.rows * (double)m.cols)) > most_elements) {
        call_fail(call, INVALID_VALUE, "by its sizes and strides, %s has over 2^50 elements",
                  array->name);
        return column_major(m.type, NULL, 0, 0, 1);
    }
    m.indirect = args->pointer_batch;
    m.batch_stride = count > 1 ? array->stride.value : 0;
    if (call->seen)
        note_array(call, array->name, m, is_empty(&m) ? 0 : (int64_t)span, (int64_t)count);
    return m;
}

static const char *row_major_hint(int64_t leading, int64_t cols) {
    return cols > 1 && leading >= cols ? "; that would fit row-major data, but matrices here are "
                                         "stored by columns, so pass yours as its transpose"
                                       : "";
}

/* A column takes `length` elements. */
static matrix spaced_columns(call *call, const arguments *args, const array_argument *array,
                             int64_t rows, int64_t cols, int64_t length, int64_t leading) {
    if (cols <= 1 || length == 0) leading = larger(1, length);
    matrix m = column_major(type_of(call, array->type), array->address, rows, cols, leading);
    return batched(call, args, array, m, (double)leading * (double)(cols - 1) + (double)length);
}

/* `needed` says what the leading dimension must cover. */
static matrix columns_of(call *call, const arguments *args, const array_argument *array,
                         int64_t rows, int64_t cols, int64_t least, const char *needed) {
    int64_t leading = array->step.value;
    if (leading < larger(1, least)) {
        call_fail(call, INVALID_VALUE,
                  "%s is %lld, but must be at least %lld, since %s has %lld %s%s", array->step.name,
                  (long long)leading, (long long)larger(1, least), array->name, (long long)least,
                  needed, args->storage == FULL ? row_major_hint(leading, cols) : "");
        leading = 1;
    }
    return spaced_columns(call, args, array, rows, cols, least, leading);
}

matrix overlapping_matrix_of(call *call, const arguments *args, const array_argument *array,
                             int64_t rows, int64_t cols) {
    int64_t leading = array->step.value;
    if (leading < 0 && cols > 1 && rows > 0) leading = size_of(call, array->step);
    return spaced_columns(call, args, array, rows, cols, rows, leading);
}

void warn_of_overlap(const call *call, const array_argument *array, int64_t rows, int64_t cols) {
    int64_t leading = array->step.value;
    if (leading > 0 && leading < rows && cols > 1)
        call_warn(call, "%s is %lld, but %s has %lld rows, so its columns overlap%s",
                  array->step.name, (long long)leading, array->name, (long long)rows,
                  row_major_hint(leading, cols));
}

matrix matrix_of(call *call, const arguments *args, const array_argument *array, transposition op,
                 int64_t rows, int64_t cols) {
    int64_t stored_rows = op == AS_IS ? rows : cols, stored_cols = op == AS_IS ? cols : rows;
    return with_op(columns_of(call, args, array, stored_rows, stored_cols, stored_rows, "rows"),
                   op);
}

matrix band_of(call *call, const arguments *args, int64_t rows, int64_t cols, int64_t below,
               int64_t above) {
    matrix m = columns_of(call, args, &args->a, rows, cols, below + above + 1, "diagonals");
    m = banded(m, below, above);
    m.below = smaller(below, rows);
    m.above = smaller(above, cols);
    seen_array *noted = call->seen ? array_named(call->seen, args->a.name) : NULL;
    if (noted) noted->view = m;
    return m;
}

matrix packed_of(call *call, const arguments *args, const array_argument *array, matrix_half half,
                 int64_t order) {
    matrix m = packed(type_of(call, array->type), array->address, order, half);
    return batched(call, args, array, m, (double)order * (double)(order + 1) / 2);
}

matrix half_matrix_of(call *call, const arguments *args, matrix_half half, int64_t order) {
    if (args->storage == FULL)
        return triangle(matrix_of(call, args, &args->a, AS_IS, order, order), half);
    if (args->storage == BAND) {
        int64_t k = size_of(call, args->k);
        return band_of(call, args, order, order, half == LOWER ? k : 0, half == LOWER ? 0 : k);
    }
    return packed_of(call, args, &args->a, half, order);
}

matrix vector_of(call *call, const arguments *args, const array_argument *array, int64_t length) {
    int64_t increment = length > 1 ? array->step.value : 1;
    double span = fabs((double)increment) * (double)(length - 1) + 1;
    matrix m = column_vector(type_of(call, array->type), array->address, length,
                             span > most_elements ? 1 : increment);
    return batched(call, args, array, m, span);
}

matrix moving_vector_of(call *call, const arguments *args, const array_argument *array,
                        int64_t length) {
    if (array->step.value == 0)
        call_fail(call, INVALID_VALUE, "%s is 0, but must be positive or negative",
                  array->step.name);
    return vector_of(call, args, array, length);
}

static bool is_aligned(call *call, const char *name, const void *address, int64_t alignment) {
    return (uintptr_t)address % (uintptr_t)alignment == 0 ||
           call_fail(call, INVALID_VALUE, "%s is %p, but must be aligned to %d bytes", name,
                     address, (int)alignment);
}

/* A GPU moves a complex number as one access, but host compilers align only its parts. */
static int64_t alignment_of(const call *call, element_type type) {
    return element_size(call->from.handle->backend == &cuda_backend ? type : real_type(type));
}

bool needs_aligned(call *call, const char *name, const void *address, element_type type,
                   bool holds_pointers) {
    return call->status == SUCCESS && call_needs(call, name, address) &&
           is_aligned(call, name, address,
                      holds_pointers ? (int64_t)sizeof(void *) : alignment_of(call, type));
}

bool needs(call *call, const arguments *args, const array_argument *array) {
    return needs_aligned(call, array->name, array->address, type_of(call, array->type),
                         args->pointer_batch);
}

/* Notes the first `count` entries of an array that is wherever the pointer mode says. */
static bool note_scalars(call *call, const array_argument *array, int64_t count) {
    bool on_host = !scalars_on_device(&call->modes);
    if (on_host && !check_on_host(call, array->name, array->address)) return false;
    matrix view = column_major(type_of(call, array->type), array->address, count, 1, count);
    seen_array *noted = note_array(call, array->name, view, count, 1);
    noted->is_scalar = noted->needed = true;
    noted->on_host = on_host;
    return true;
}

bool needs_scalars(call *call, const array_argument *array, int64_t count) {
    if (!array->address) call_needs(call, array->name, NULL);
    if (call->status != SUCCESS || (call->seen && !note_scalars(call, array, count))) return false;
    return !scalars_on_device(&call->modes) ||
           is_aligned(call, array->name, array->address,
                      alignment_of(call, type_of(call, array->type)));
}

scalar scalar_at(call *call, const array_argument *array, int64_t index) {
    element_type type = type_of(call, array->type);
    if (!needs_scalars(call, array, index + 1)) return constant(0);
    const char *address = (const char *)array->address + index * element_size(type);
    if (!scalars_on_device(&call->modes)) return (scalar){.value = read_element(type, address)};
    return (scalar){.address = address, .type = type};
}

bool complete_product(call *call, const arguments *args, product_arrays arrays, product_op *op) {
    op->batch = batch_of(call, args);
    if (call->status != SUCCESS || op->batch == 0 || is_empty(&op->c)) return false;
    op->alpha = scalar_of(call, &args->alpha);
    op->beta = args->beta.name ? scalar_of(call, &args->beta) : constant(1);
    bool has_terms = op->a.cols > 0 && !known_to_be(op->alpha, 0);
    if (has_terms && !(needs(call, args, arrays.a) && needs(call, args, arrays.b))) return false;
    return (has_terms || !known_to_be(op->beta, 1)) && needs(call, args, arrays.c);
}

static void product_work(call *call, const void *argument) {
    const product_op *op = argument;
    begin_product(call, op->compute);
    product(call, op);
}

static void map_work(call *call, const void *op) { map(call, op); }

void run_product(call *call, const arguments *args, product_arrays arrays, product_op op) {
    if (complete_product(call, args, arrays, &op)) call_run(call, product_work, &op);
}

void run_map(call *call, const map_op *op) { call_run(call, map_work, op); }
