/* General products: typed and Ex, single and batched. */
#include "routines/gemm.h"

#include "core/emulation.h"
#include "routines/operations.h"

/* cublasComputeType_t's values. */
enum {
    COMPUTE_16F = 64,
    COMPUTE_16F_PEDANTIC,
    COMPUTE_32F = 68,
    COMPUTE_32F_PEDANTIC,
    COMPUTE_64F,
    COMPUTE_64F_PEDANTIC,
    COMPUTE_32I,
    COMPUTE_32I_PEDANTIC,
    COMPUTE_32F_FAST_16F,
    COMPUTE_32F_FAST_16BF,
    COMPUTE_32F_FAST_TF32 = 77,
    COMPUTE_32F_EMULATED,
    COMPUTE_64F_EMULATED
};

product_precision allowed_precision(call *call, int64_t compute) {
    if (compute == COMPUTE_16F_PEDANTIC || compute == COMPUTE_32F_PEDANTIC ||
        compute == COMPUTE_64F_PEDANTIC)
        return NATIVE_PRECISION;
    call->modes.implied_math = compute == COMPUTE_32F_EMULATED   ? BF16X9_MATH
                               : compute == COMPUTE_64F_EMULATED ? FIXED_POINT_MATH
                                                                 : 0;
    bool fast = (math_mode_of(call) == TF32_MATH && compute != COMPUTE_32F_EMULATED) ||
                compute == COMPUTE_32F_FAST_TF32 || compute == COMPUTE_32F_FAST_16F ||
                compute == COMPUTE_32F_FAST_16BF;
    return fast && !current_settings().vetoes_tf32 ? REDUCED_PRECISION : FULL_PRECISION;
}

/* Programs built before CUDA 11 pass a cudaDataType. */
element_type precision_of(call *call, value_argument compute) {
    switch (compute.value) {
    case COMPUTE_16F:
    case COMPUTE_16F_PEDANTIC: return F16;
    case COMPUTE_32F:
    case COMPUTE_32F_PEDANTIC:
    case COMPUTE_32F_FAST_16F:
    case COMPUTE_32F_FAST_16BF:
    case COMPUTE_32F_FAST_TF32:
    case COMPUTE_32F_EMULATED: return F32;
    case COMPUTE_64F:
    case COMPUTE_64F_PEDANTIC:
    case COMPUTE_64F_EMULATED: return F64;
    case COMPUTE_32I:
    case COMPUTE_32I_PEDANTIC: return I32;
    default: break;
    }
    if (compute.value >= 0 && compute.value <= LAST_DATA_TYPE)
        return real_type(type_of(call, compute));
    call_fail(call, INVALID_VALUE, "%s is %s, which is no cublasComputeType_t", compute.name,
              shown(compute).text);
    return F32;
}

typedef struct {
    element_type precision, inputs, output, compute;
    int scalars;
} type_combination;

static const type_combination combinations[] = {
    {F32, F32, F32, F32, TYPE_R_32F},  {F64, F64, F64, F64, TYPE_R_64F},
    {F32, C32, C32, C32, TYPE_C_32F},  {F64, C64, C64, C64, TYPE_C_64F},
    {F16, F16, F16, F32, TYPE_R_16F},  {F32, F16, F16, F32, TYPE_R_32F},
    {F32, F16, F32, F32, TYPE_R_32F},  {F32, BF16, BF16, F32, TYPE_R_32F},
    {F32, BF16, F32, F32, TYPE_R_32F}, {F32, I8, F32, F32, TYPE_R_32F},
    {F32, CI8, C32, C32, TYPE_C_32F},  {I32, I8, I32, I32, TYPE_R_32I},
};

static type_combination combination_of(call *call, const arguments *args, const product_op *op) {
    bool stated = args->compute.name != NULL;
    element_type precision =
        stated ? precision_of(call, args->compute) : real_type(type_of(call, args->alpha.type));
    check_types(call, op->a.type == op->b.type, args->a.type, args->b.type);
    bool arrays_fit = false;
    for (size_t i = 0; i < COUNT_OF(combinations); i++) {
        type_combination row = combinations[i];
        if (row.inputs != op->a.type || row.output != op->c.type) continue;
        arrays_fit = true;
        if (row.precision == precision && (stated || row.scalars == args->alpha.type.value))
            return row;
    }
    check_types(call, false, args->a.type, arrays_fit && stated ? args->compute : args->c.type);
    return combinations[0];
}

/* Every algorithm gives the same plan. */
static void check_algorithm(call *call, value_argument algo) {
    int64_t v = algo.value;
    if (algo.name && !(v >= -1 && v <= 23) && !(v >= 99 && v <= 115) && v != 999)
        call_fail(call, INVALID_VALUE, "algo is %lld, but must be -1 to 23, 99 to 115, or 999",
                  (long long)v);
}

product_op describe_gemm(call *call, arguments *args) {
    transposition of_a = transposition_of(call, args->transa);
    transposition of_b = transposition_of(call, args->transb);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n), k = size_of(call, args->k);
    product_op op = {.a = matrix_of(call, args, &args->a, of_a, m, k)};
    op.b = matrix_of(call, args, &args->b, of_b, k, n);
    op.c = matrix_of(call, args, &args->c, AS_IS, m, n);
    check_algorithm(call, args->algo);
    type_combination types = combination_of(call, args, &op);
    args->alpha.type.value = args->beta.type.value = types.scalars;
    op.compute = types.compute;
    op.precision = allowed_precision(call, args->compute.value);
    op.is_invariant = grants_invariance(false);
    return op;
}

/* C = alpha op(A) op(B) + beta C */
void ballast_gemm(call *call, const arguments *args) {
    bool is_empty_batch =
        args->count.name && (args->count.value == 0 || args->m.value == 0 || args->n.value == 0);
    arguments typed = is_empty_batch ? untyped_and_empty(args) : *args;
    product_op op = describe_gemm(call, &typed);
    run_product(call, &typed, (product_arrays){&args->a, &args->b, &args->c}, op);
}
