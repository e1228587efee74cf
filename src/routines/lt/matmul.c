/* cublasLtMatmul's checks. */
#include "routines/lt/matmul.h"

#include "routines/gemm.h"
#include "routines/lt/groups.h"
#include "routines/lt/scales.h"

#include <string.h>

#define ONE_OF(type) ((uint64_t)1 << (type))
#define FLOAT8 (ONE_OF(CUDA_R_8F_E4M3) | ONE_OF(CUDA_R_8F_E5M2))
#define UP_TO_32F (ONE_OF(CUDA_R_16F) | ONE_OF(CUDA_R_16BF) | ONE_OF(CUDA_R_32F))

/* A and B may each have any of the input types, and C and D any of the output types. */
static const struct {
    uint64_t inputs, outputs;
    element_type precision, compute;
    int scale;
} combinations[] = {
    {ONE_OF(CUDA_R_32F), ONE_OF(CUDA_R_32F), F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_16F), ONE_OF(CUDA_R_16F) | ONE_OF(CUDA_R_32F), F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_16BF), ONE_OF(CUDA_R_16BF) | ONE_OF(CUDA_R_32F), F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_16F), ONE_OF(CUDA_R_16F), F16, F32, CUDA_R_16F},
    {FLOAT8, FLOAT8 | UP_TO_32F, F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_4F_E2M1), ONE_OF(CUDA_R_4F_E2M1) | UP_TO_32F, F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_8I), ONE_OF(CUDA_R_32F), F32, F32, CUDA_R_32F},
    {ONE_OF(CUDA_R_8I), ONE_OF(CUDA_R_32I), I32, I32, CUDA_R_32I},
    {ONE_OF(CUDA_R_8I), ONE_OF(CUDA_R_8I), I32, I32, CUDA_R_32F},
    {ONE_OF(CUDA_R_64F), ONE_OF(CUDA_R_64F), F64, F64, CUDA_R_64F},
    {ONE_OF(CUDA_C_32F), ONE_OF(CUDA_C_32F), F32, C32, CUDA_C_32F},
    {ONE_OF(CUDA_C_16F), ONE_OF(CUDA_C_16F) | ONE_OF(CUDA_C_32F), F32, C32, CUDA_C_32F},
    {ONE_OF(CUDA_C_16BF), ONE_OF(CUDA_C_16BF) | ONE_OF(CUDA_C_32F), F32, C32, CUDA_C_32F},
    {ONE_OF(CUDA_C_8I), ONE_OF(CUDA_C_32F), F32, C32, CUDA_C_32F},
    {ONE_OF(CUDA_C_64F), ONE_OF(CUDA_C_64F), F64, C64, CUDA_C_64F}};

element_type check_matmul_types(call *call, matmul_types t) {
    element_type precision = precision_of(call, t.compute);
    const value_argument all[] = {t.scale, t.a, t.b, t.c, t.d};
    for (size_t i = 0; i < COUNT_OF(all); i++) lt_type_of(call, all[i]);
    if (call->status != SUCCESS) return F32;
    uint64_t inputs = ONE_OF(t.a.value) | ONE_OF(t.b.value),
             outputs = ONE_OF(t.c.value) | ONE_OF(t.d.value);
    for (size_t i = 0; i < COUNT_OF(combinations); i++)
        if (!(inputs & ~combinations[i].inputs) && !(outputs & ~combinations[i].outputs) &&
            precision == combinations[i].precision && t.scale.value == combinations[i].scale)
            return combinations[i].compute;
    call_fail(
        call, NOT_SUPPORTED,
        "the types of A, B, C and D are %s, %s, %s and %s, the compute type is %s and the scale "
        "type %s, which do not go together",
        shown_type(t.a).text, shown_type(t.b).text, shown_type(t.c).text, shown_type(t.d).text,
        shown_type(named("computeType", t.compute.value)).text, shown_type(t.scale).text);
    return F32;
}

static void check_modes(call *call, const matmul *m, const lt_matmul *desc) {
    element_type compute = m->compute;
    if (desc->transc != CUBLAS_OP_N || desc->fill != CUBLAS_FILL_MODE_FULL)
        call_fail(call, NOT_SUPPORTED,
                  "TRANSC is %d and FILL_MODE is %d, but they must be "
                  "CUBLAS_OP_N and CUBLAS_FILL_MODE_FULL",
                  desc->transc, desc->fill);
    if ((desc->scalar_strides[0] || desc->scalar_strides[1]) && !m->d.is_grouped)
        call_fail(
            call, NOT_SUPPORTED,
            "ALPHA_BATCH_STRIDE or BETA_BATCH_STRIDE is not 0, but they are for grouped layouts");
    if (compute != F32 && (desc->a_scale || desc->b_scale || desc->amax || desc->aux_amax))
        call_fail(call, INVALID_VALUE,
                  "a scale or amax pointer is set, but they need real sums in FP32");
    if (is_complex(compute) && (desc->epilogue != CUBLASLT_EPILOGUE_DEFAULT ||
                                desc->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE))
        call_fail(call, NOT_SUPPORTED,
                  "the types are complex, so there can be no epilogue, and "
                  "alpha and beta cannot be vectors");
}

static const struct {
    int epilogue;
    activation_kind activation;
    bool adds_bias, has_aux;
    bias_gradient gradient;
} epilogues[] = {{CUBLASLT_EPILOGUE_DEFAULT, NO_ACTIVATION, false, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_BIAS, NO_ACTIVATION, true, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_RELU, RELU, false, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_RELU_BIAS, RELU, true, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_RELU_AUX, RELU, false, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_RELU_AUX_BIAS, RELU, true, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_GELU, GELU, false, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_GELU_BIAS, GELU, true, false, NO_SUMS},
                 {CUBLASLT_EPILOGUE_GELU_AUX, GELU, false, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_GELU_AUX_BIAS, GELU, true, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_DRELU, RELU_GRADIENT, false, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_DRELU_BGRAD, RELU_GRADIENT, false, true, SUMS_OF_D},
                 {CUBLASLT_EPILOGUE_DGELU, GELU_GRADIENT, false, true, NO_SUMS},
                 {CUBLASLT_EPILOGUE_DGELU_BGRAD, GELU_GRADIENT, false, true, SUMS_OF_D},
                 {CUBLASLT_EPILOGUE_BGRADA, NO_ACTIVATION, false, false, SUMS_OF_A},
                 {CUBLASLT_EPILOGUE_BGRADB, NO_ACTIVATION, false, false, SUMS_OF_B}};

/* An attribute's type, where -1 stands for the usual one. */
static lt_type real_type_or(call *call, value_argument stated, lt_type usual) {
    if (stated.value == -1) return usual;
    lt_type t = lt_type_of(call, stated);
    check_types(call, !is_complex(t.type) && t.type != I64 && (t.type != U8 || t.format), stated,
                stated);
    return t;
}

static lt_operand bias_of(call *call, const matmul *m, const lt_matmul *desc) {
    element_type usual = m->d.view.type;
    if (m->d.format == SIGNED_BYTE) usual = F32;
    if (is_narrow(&m->a) && usual != F16)
        usual = is_narrow(&m->d) && m->c.view.type == F16 ? F16 : BF16;
    lt_type type =
        real_type_or(call, named("BIAS_DATA_TYPE", desc->bias_type), (lt_type){usual, AS_TYPED});
    const lt_operand *summed = m->gradient == SUMS_OF_D ? &m->d : &m->a;
    if (m->gradient && (m->compute == I32 || summed->format || is_narrow(summed) || type.format))
        call_fail(call, NOT_SUPPORTED,
                  "the epilogue gives a bias gradient, which one-byte types lack");
    if (m->gradient && (m->gradient == SUMS_OF_B ? &m->b : summed)->encoding.order)
        call_fail(call, NOT_SUPPORTED,
                  "the epilogue gives a bias gradient, which tiled orders lack");
    return vector_operand(call, "BIAS_POINTER", desc->bias, type,
                          m->gradient == SUMS_OF_B ? m->d.view.cols : m->d.view.rows,
                          desc->bias_stride, m->d.batch);
}

static lt_operand aux_of(call *call, const matmul *m, const lt_matmul *desc) {
    bool is_mask = m->epilogue.activation == RELU || m->epilogue.activation == RELU_GRADIENT;
    int64_t rows = m->d.view.rows, cols = m->d.view.cols, unit = is_mask ? 8 : 1;
    lt_type type = is_mask ? (lt_type){U8, BIT_MASK}
                           : real_type_or(call, named("EPILOGUE_AUX_DATA_TYPE", desc->aux_type),
                                          (lt_type){m->d.view.type, m->d.format});
    if (type.type == U8 && !type.format)
        call_fail(call, NOT_SUPPORTED,
                  "D is FP4, so EPILOGUE_AUX_DATA_TYPE must name another type");
    if (desc->aux_leading < rows || (double)desc->aux_leading * (double)cols > 0x1p50)
        call_fail(call, INVALID_VALUE,
                  "EPILOGUE_AUX_LD is %lld, but must be at least D's %lld rows, "
                  "and span at most 2^50 elements",
                  (long long)desc->aux_leading, (long long)rows);
    if (desc->aux_leading % unit || desc->aux_stride % unit)
        call_fail(call, INVALID_VALUE,
                  "EPILOGUE_AUX_LD is %lld and EPILOGUE_AUX_BATCH_STRIDE is %lld, but "
                  "for ReLU they count bits, and must make whole bytes",
                  (long long)desc->aux_leading, (long long)desc->aux_stride);
    int64_t leading = call->status == SUCCESS ? desc->aux_leading / unit : 0;
    lt_operand aux = vector_operand(call, "EPILOGUE_AUX_POINTER", desc->aux, type,
                                    leading * (cols - 1) + divide_up(rows, unit),
                                    desc->aux_stride / unit, m->d.batch);
    aux.view.rows = divide_up(rows, unit);
    aux.view.cols = cols;
    aux.view.col_stride = leading;
    return aux;
}

static void describe_epilogue(call *call, matmul *m, const lt_matmul *desc) {
    size_t row = 0;
    while (row < COUNT_OF(epilogues) && epilogues[row].epilogue != desc->epilogue) row++;
    if (row == COUNT_OF(epilogues)) {
        call_fail(call, INVALID_VALUE, "EPILOGUE is %d, which is no cublasLtEpilogue_t",
                  desc->epilogue);
        return;
    }
    m->epilogue.activation = epilogues[row].activation;
    m->gradient = epilogues[row].gradient;
    if (epilogues[row].adds_bias || m->gradient) m->bias = bias_of(call, m, desc);
    m->has_aux = epilogues[row].has_aux;
}

matmul read_matmul(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    const lt_matmul *desc = given->desc;
    /* C's layout may be left out along with C. */
    const lt_layout *a = given->a, *b = given->b, *d = given->d, *c = given->c ? given->c : d;
    matmul m = {0};
    if (!desc) {
        call_needs(call, "the matmul descriptor", NULL);
        return m;
    }
    m.a = operand_of(call, "A", args->a.address, a,
                     transposition_of(call, named("TRANSA", desc->transa)));
    m.b = operand_of(call, "B", args->b.address, b,
                     transposition_of(call, named("TRANSB", desc->transb)));
    m.d = operand_of(call, "D", args->result.address, d, AS_IS);
    m.c = operand_of(call, "C", args->c.address, c, AS_IS);
    if (call->status != SUCCESS) return m;

    int64_t rows = m.d.view.rows, cols = m.d.view.cols, depth = m.a.view.cols;
    m.compute = check_matmul_types(
        call, (matmul_types){named("the compute type", desc->compute),
                             named("the scale type", desc->scale_type), named("A's type", a->type),
                             named("B's type", b->type), named("C's type", c->type),
                             named("D's type", d->type)});
    check_grouped_matmul(call, &m, desc);
    check_shape(call, &m.a, rows, depth, m.d.batch);
    check_shape(call, &m.b, depth, cols, m.d.batch);
    check_shape(call, &m.c, rows, cols, m.d.batch);
    m.precision = allowed_precision(call, desc->compute);
    if (is_narrow(&m.a) && m.precision != NATIVE_PRECISION)
        m.precision = desc->fast_sums ? REDUCED_PRECISION : FULL_PRECISION;
    /* FP64 holds any 32-bit sum. */
    m.epilogue = (epilogue_op){.batch = m.d.batch, .compute = m.compute == F32 ? F32 : F64};
    describe_epilogue(call, &m, desc);
    check_modes(call, &m, desc);
    check_scale_modes(call, &m, desc);
    return m;
}

lt_algorithm algorithm_at(const void *address) {
    lt_algorithm algorithm = {0};
    if (address) memcpy(&algorithm, address, sizeof algorithm);
    return algorithm;
}

matmul describe_matmul(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    if (given->desc && call->seen) {
        /* A log has no algorithm, so its request for invariance becomes the attribute. */
        lt_matmul logged = *(const lt_matmul *)given->desc;
        if (algorithm_at(given->algorithm).invariance == INVARIANT_ALGORITHM)
            logged.invariance = CUBLASLT_BATCH_INVARIANCE_AUTO;
        note_descriptor(call, "computeDesc", LT_MATMUL, &logged);
        note_layout(call, "A", given->a);
        note_layout(call, "B", given->b);
        note_layout(call, "D", given->d);
        note_layout(call, "C", given->c ? given->c : given->d);
    }
    return read_matmul(call, args);
}

static bool asks_for_invariance(const lt_matmul *desc, const void *algorithm) {
    if (algorithm_at(algorithm).invariance == INVARIANT_ALGORITHM) return true;
    return desc->invariance == CUBLASLT_BATCH_INVARIANCE_UNSET
               ? current_settings().asks_for_invariance
               : desc->invariance != CUBLASLT_BATCH_INVARIANCE_DISABLED;
}

bool complete_matmul(call *call, const arguments *args, matmul *m) {
    const lt_arguments *given = args->more;
    const lt_matmul *desc = given->desc;
    const lt_layout *d = given->d;
    if (call->status != SUCCESS || is_empty(&m->d.view) || m->d.batch == 0) return false;
    check_output(call, &m->d, d);
    if (m->has_aux) m->aux = aux_of(call, m, desc);
    if (m->gradient && m->d.batch > 1 && desc->bias_stride == 0)
        call_fail(call, INVALID_VALUE,
                  "BIAS_BATCH_STRIDE is 0, but each entry of the batch has its own gradient");
    attach(&m->epilogue, EPILOGUE_D, &m->d);
    m->scalars =
        read_scalars(call, args, desc->pointer_mode, (value_argument){.value = desc->scale_type},
                     desc->alpha_stride, &m->epilogue);
    needs_operand(call, &m->d);
    bool has_terms = m->a.view.cols > 0 && !known_to_be(m->scalars.alpha, 0);
    if (has_terms || (m->a.view.cols > 0 && m->gradient == SUMS_OF_A)) needs_operand(call, &m->a);
    if (has_terms || (m->a.view.cols > 0 && m->gradient == SUMS_OF_B)) needs_operand(call, &m->b);
    if (!known_to_be(m->scalars.beta, 0) && needs_operand(call, &m->c)) {
        check_in_place(call, &m->c, &m->d);
        attach(&m->epilogue, EPILOGUE_C, &m->c);
    }
    if (m->bias.name && needs_operand(call, &m->bias) && !m->gradient)
        attach(&m->epilogue, EPILOGUE_BIAS, &m->bias);
    if (m->aux.name && needs_operand(call, &m->aux)) attach(&m->epilogue, EPILOGUE_AUX, &m->aux);
    attach_scales(call, m, desc);
    m->is_invariant = grants_invariance(asks_for_invariance(desc, given->algorithm));
    if (m->is_invariant && d->order == CUBLASLT_ORDER_ROW) m->d.view = shown_row_major(m->d.view);
    return call->status == SUCCESS;
}

static void use_emulation(handle_modes *modes, const lt_emulation *e) {
    modes->value[EMULATION_STRATEGY] = e->strategy;
    modes->value[MANTISSA_CONTROL] = e->mantissa_control;
    modes->value[MAX_MANTISSA_BITS] = (int)larger(0, e->most_bits);
    modes->value[MANTISSA_BIT_OFFSET] = e->bit_offset;
    modes->mantissa_bit_count = e->bit_count;
}

/* D = f(alpha op(A) op(B) + beta C + bias) */
void ballast_lt_matmul(call *call, const arguments *args) {
    const lt_arguments *given = args->more;
    const lt_matmul *desc = given->desc;
    use_lt_modes(call, given);
    if (desc) call->modes.value[SM_COUNT_TARGET] = desc->sm_target;
    if (desc && desc->emulation) use_emulation(&call->modes, desc->emulation);
    matmul m = describe_matmul(call, args);
    if (call->status == SUCCESS && m.d.is_grouped)
        run_grouped_matmul(call, args, &m);
    else if (complete_matmul(call, args, &m))
        call_run(call, matmul_work, &m);
}
