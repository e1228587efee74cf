#include "routines/lt/descriptors.h"

#include <cublasLt.h>
#include <string.h>

_Static_assert(sizeof(lt_matmul) <= 184, "cuBLAS 11's descriptor is this small");
_Static_assert(sizeof(lt_layout) <= 64 && sizeof(lt_preference) <= 64 && sizeof(lt_algorithm) <= 64,
               "callers set aside this much");

/* Those of a grouped layout have a word more before the prefix's own. */
const char *logged_name(lt_kind kind, const lt_attribute *a) {
    const char *own = lt_schemas[kind].prefix + strlen("CUBLASLT"), *found = strstr(a->name, own);
    return found ? found + strlen(own) : NULL;
}

int64_t read_integer(const void *address, int bytes) {
    int64_t value = 0, sign = bytes < 8 ? (int64_t)1 << (8 * bytes - 1) : 0;
    memcpy(&value, address, (size_t)bytes);
    return (value ^ sign) - sign;
}

void write_integer(void *address, int bytes, int64_t value) {
    memcpy(address, &value, (size_t)bytes);
}

static bool is_grouped(const void *layout) {
    return ((const lt_layout *)layout)->batch_mode == LT_GROUPED;
}

/* A layout keeps its sizes and a grouped one the addresses of theirs, in the same places. */
static bool is_of_other_mode(const void *layout, const lt_attribute *a) {
    return a->kind == LT_GROUP_ARRAY ? !is_grouped(layout)
                                     : a->kind == LT_SIZE && is_grouped(layout);
}

static void set_grouped(lt_layout *layout, bool groups) {
    if (groups == is_grouped(layout)) return;
    layout->rows = layout->cols = layout->leading = 0;
    layout->batch_mode = groups ? LT_GROUPED : LT_STRIDED;
}

int64_t attribute_in(const void *descriptor, const lt_attribute *a) {
    if (!a->kept_bytes || is_of_other_mode(descriptor, a)) return a->usual;
    return read_integer((const char *)descriptor + a->offset, a->kept_bytes);
}

/* A value too large for its place is clamped, so that it cannot pass for a good one. */
void set_attribute(void *descriptor, const lt_attribute *a, int64_t value) {
    if (a->kind == LT_BATCH_MODE) set_grouped(descriptor, value == LT_GROUPED);
    if (a->kind == LT_GROUP_ARRAY && value) set_grouped(descriptor, true);
    if (is_of_other_mode(descriptor, a)) return;
    int64_t most = INT64_MAX >> (64 - 8 * a->kept_bytes);
    write_integer((char *)descriptor + a->offset, a->kept_bytes,
                  larger(-most - 1, smaller(value, most)));
}

/* clang-format off */
#define MEMBER(Desc, member) offsetof(Desc, member), sizeof((Desc){0}.member)
#define CHOICE(id, Desc, member, usual) {#id, id, 4, MEMBER(Desc, member), usual, LT_NUMBER}
#define ANY(id, Desc, member, usual) {#id, id, sizeof((Desc){0}.member), MEMBER(Desc, member), usual, LT_NUMBER}
#define POINTER(id, Desc, member) {#id, id, 8, MEMBER(Desc, member), 0, LT_POINTER}
#define GROUP_ARRAY(id, member) {#id, id, 8, MEMBER(lt_layout, member), 0, LT_GROUP_ARRAY}
#define SIZE(id, member) {#id, id, 8, MEMBER(lt_layout, member), 0, LT_SIZE}
#define BATCH_MODE(id) {#id, id, 4, MEMBER(lt_layout, batch_mode), 0, LT_BATCH_MODE}
#define AVERAGE(id, member) {#id, id, 4, MEMBER(lt_preference, member), 0, LT_AVERAGE}
#define FIXED(id, bytes, value) {#id, id, bytes, 0, 0, value, LT_NUMBER}

static const lt_attribute layout[] = {
    CHOICE(CUBLASLT_MATRIX_LAYOUT_TYPE, lt_layout, type, 0),
    CHOICE(CUBLASLT_MATRIX_LAYOUT_ORDER, lt_layout, order, CUBLASLT_ORDER_COL),
    SIZE(CUBLASLT_MATRIX_LAYOUT_ROWS, rows),
    SIZE(CUBLASLT_MATRIX_LAYOUT_COLS, cols),
    SIZE(CUBLASLT_MATRIX_LAYOUT_LD, leading),
    CHOICE(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, lt_layout, batch, 1),
    ANY(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, lt_layout, batch_stride, 0),
    ANY(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, lt_layout, plane_offset, 0),
    BATCH_MODE(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE),
    GROUP_ARRAY(CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY, rows),
    GROUP_ARRAY(CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY, cols),
    GROUP_ARRAY(CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY, leading),
    ANY(CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_COLS_ARRAY_INTEGER_WIDTH, lt_layout, size_width, 0),
    ANY(CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY_INTEGER_WIDTH, lt_layout, leading_width, 0),
    {0}};

/* cuBLAS takes it, though its header leaves it out. */
enum { CUBLASLT_MATMUL_DESC_UNDOCUMENTED = 16 };

static const lt_attribute matmul[] = {
    CHOICE(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, lt_matmul, compute, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_SCALE_TYPE, lt_matmul, scale_type, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_POINTER_MODE, lt_matmul, pointer_mode, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_TRANSA, lt_matmul, transa, CUBLAS_OP_N),
    CHOICE(CUBLASLT_MATMUL_DESC_TRANSB, lt_matmul, transb, CUBLAS_OP_N),
    CHOICE(CUBLASLT_MATMUL_DESC_TRANSC, lt_matmul, transc, CUBLAS_OP_N),
    CHOICE(CUBLASLT_MATMUL_DESC_FILL_MODE, lt_matmul, fill, CUBLAS_FILL_MODE_FULL),
    CHOICE(CUBLASLT_MATMUL_DESC_EPILOGUE, lt_matmul, epilogue, CUBLASLT_EPILOGUE_DEFAULT),
    POINTER(CUBLASLT_MATMUL_DESC_BIAS_POINTER, lt_matmul, bias),
    ANY(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, lt_matmul, bias_stride, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, lt_matmul, bias_type, -1),
    POINTER(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, lt_matmul, aux),
    ANY(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, lt_matmul, aux_leading, 0),
    ANY(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, lt_matmul, aux_stride, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, lt_matmul, aux_type, -1),
    ANY(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, lt_matmul, alpha_stride, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, lt_matmul, sm_target, 0),
    POINTER(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, lt_matmul, a_scale),
    POINTER(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, lt_matmul, b_scale),
    POINTER(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, lt_matmul, c_scale),
    POINTER(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, lt_matmul, d_scale),
    POINTER(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, lt_matmul, aux_scale),
    POINTER(CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER, lt_matmul, d_out_scale),
    POINTER(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, lt_matmul, amax),
    POINTER(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, lt_matmul, aux_amax),
    CHOICE(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, lt_matmul, a_scaling, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, lt_matmul, b_scaling, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_C_SCALE_MODE, lt_matmul, c_scaling, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_D_SCALE_MODE, lt_matmul, d_scaling, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE, lt_matmul, aux_scaling, 0),
    CHOICE(CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE, lt_matmul, d_out_scaling, 0),
    ANY(CUBLASLT_MATMUL_DESC_FAST_ACCUM, lt_matmul, fast_sums, 0),
    POINTER(CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR, lt_matmul, emulation),
    ANY(CUBLASLT_MATMUL_DESC_ALPHA_BATCH_STRIDE, lt_matmul, scalar_strides[0], 0),
    ANY(CUBLASLT_MATMUL_DESC_BETA_BATCH_STRIDE, lt_matmul, scalar_strides[1], 0),
    ANY(CUBLASLT_MATMUL_DESC_BATCH_INVARIANCE_FLAGS, lt_matmul, invariance, CUBLASLT_BATCH_INVARIANCE_UNSET),
    ANY(CUBLASLT_MATMUL_DESC_UNDOCUMENTED, lt_matmul, undocumented, 0),
    {0}};

static const lt_attribute transform[] = {
    CHOICE(CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, lt_transform, scale_type, 0),
    CHOICE(CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, lt_transform, pointer_mode, 0),
    CHOICE(CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, lt_transform, transa, CUBLAS_OP_N),
    CHOICE(CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, lt_transform, transb, CUBLAS_OP_N),
    {0}};

/* These were dropped after cuBLAS 11, as was its SM count target, whose number an average has now. */
enum {
    CUBLASLT_MATMUL_PREF_MATH_MODE_MASK = 2,
    CUBLASLT_MATMUL_PREF_GAUSSIAN_MODE_MASK = 4,
    CUBLASLT_MATMUL_PREF_POINTER_MODE_MASK = 10,
    CUBLASLT_MATMUL_PREF_EPILOGUE_MASK = 11
};

static const lt_attribute preference[] = {
    CHOICE(CUBLASLT_MATMUL_PREF_SEARCH_MODE, lt_preference, search, CUBLASLT_SEARCH_BEST_FIT),
    ANY(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, lt_preference, workspace_bytes, 0),
    ANY(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, lt_preference, reductions, CUBLASLT_REDUCTION_SCHEME_MASK),
    ANY(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, lt_preference, alignment[0], 256),
    ANY(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, lt_preference, alignment[1], 256),
    ANY(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, lt_preference, alignment[2], 256),
    ANY(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, lt_preference, alignment[3], 256),
    ANY(CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, lt_preference, waves, 0),
    ANY(CUBLASLT_MATMUL_PREF_IMPL_MASK, lt_preference, implementations, -1),
    CHOICE(CUBLASLT_MATMUL_PREF_MATH_MODE_MASK, lt_preference, of_cublas_11[0], 1),
    CHOICE(CUBLASLT_MATMUL_PREF_GAUSSIAN_MODE_MASK, lt_preference, of_cublas_11[1], 1),
    CHOICE(CUBLASLT_MATMUL_PREF_POINTER_MODE_MASK, lt_preference, of_cublas_11[2], 3),
    CHOICE(CUBLASLT_MATMUL_PREF_EPILOGUE_MASK, lt_preference, of_cublas_11[3], CUBLASLT_EPILOGUE_DEFAULT),
    AVERAGE(CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM, averages[0]),
    AVERAGE(CUBLASLT_MATMUL_PREF_GROUPED_DESC_D_AVERAGE_ROWS, averages[1]),
    AVERAGE(CUBLASLT_MATMUL_PREF_GROUPED_DESC_D_AVERAGE_COLS, averages[2]),
    CHOICE(CUBLASLT_MATMUL_PREF_A_EQUALS_B, lt_preference, a_equals_b, 0),
    {0}};

static const lt_attribute emulation[] = {
    CHOICE(CUBLASLT_EMULATION_DESC_STRATEGY, lt_emulation, strategy, 0),
    CHOICE(CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT, lt_emulation, special_values, 0xFFFF),
    CHOICE(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_CONTROL, lt_emulation, mantissa_control, 0),
    CHOICE(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MAX_MANTISSA_BIT_COUNT, lt_emulation, most_bits, 0),
    ANY(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_OFFSET, lt_emulation, bit_offset, 0),
    POINTER(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_COUNT_POINTER, lt_emulation, bit_count),
    {0}};

static const lt_attribute algorithm[] = {
    ANY(CUBLASLT_ALGO_CONFIG_ID, lt_algorithm, id, 0),
    ANY(CUBLASLT_ALGO_CONFIG_TILE_ID, lt_algorithm, tile, 0),
    ANY(CUBLASLT_ALGO_CONFIG_SPLITK_NUM, lt_algorithm, parts, 1),
    ANY(CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, lt_algorithm, reduction, 0),
    ANY(CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING, lt_algorithm, swizzle, 0),
    ANY(CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, lt_algorithm, option, 0),
    ANY(CUBLASLT_ALGO_CONFIG_STAGES_ID, lt_algorithm, stages, 0),
    ANY(CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID, lt_algorithm, inner_shape, 0),
    ANY(CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, lt_algorithm, cluster_shape, 0),
    {0}};

enum { EVERY_POINTER_MODE = 31, EVERY_EPILOGUE = 1023 };

/* The lists of tiles and stages hold one entry, "undefined". Any alignment to the element will do. */
static const lt_attribute capability[] = {
    FIXED(CUBLASLT_ALGO_CAP_SPLITK_SUPPORT, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_UPLO_SUPPORT, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_TILE_IDS, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_CUSTOM_MEMORY_ORDER, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_POINTER_MODE_MASK, 4, EVERY_POINTER_MODE),
    FIXED(CUBLASLT_ALGO_CAP_EPILOGUE_MASK, 4, EVERY_EPILOGUE),
    FIXED(CUBLASLT_ALGO_CAP_STAGES_IDS, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_LD_NEGATIVE, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, 8, 0),
    FIXED(CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT, 4, 1),
    FIXED(CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT, 4, 0),
    FIXED(CUBLASLT_ALGO_CAP_POINTER_ARRAY_GROUPED_SUPPORT, 4, 1),
    {0}};
/* clang-format on */

const lt_schema lt_schemas[LT_KINDS] = {
    [LT_LAYOUT] = {"CUBLASLT_MATRIX_LAYOUT_", sizeof(lt_layout), layout},
    [LT_MATMUL] = {"CUBLASLT_MATMUL_DESC_", sizeof(lt_matmul), matmul},
    [LT_TRANSFORM] = {"CUBLASLT_MATRIX_TRANSFORM_DESC_", sizeof(lt_transform), transform},
    [LT_PREFERENCE] = {"CUBLASLT_MATMUL_PREF_", sizeof(lt_preference), preference},
    [LT_EMULATION] = {"CUBLASLT_EMULATION_DESC_", sizeof(lt_emulation), emulation},
    [LT_ALGORITHM] = {"CUBLASLT_ALGO_CONFIG_", sizeof(lt_algorithm), algorithm},
    [LT_CAPABILITY] = {"CUBLASLT_ALGO_CAP_", 0, capability}};
