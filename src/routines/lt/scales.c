#include "routines/lt/scales.h"

enum {
    FOR_EACH_LINE = CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F,
    FOR_EACH_ENTRY = CUBLASLT_MATMUL_MATRIX_SCALE_PER_BATCH_SCALAR_32F
};

scale_scheme scheme_of(int mode) {
    static const scale_scheme schemes[] = {
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3] = {UE4M3, SCALES_IN_TILES, 4},
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE5M3] = {UE5M3, SCALES_IN_TILES, 4},
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0] = {UE8M0, SCALES_IN_TILES, 5},
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_MN_K4_UE8M0] = {UE8M0, SCALES_IN_WORDS, 5},
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_MN_K4_UE8M0] = {UE8M0, SCALES_IN_WORDS, 7},
        [CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F] = {FLOAT_SCALES, SCALES_BY_LINES, 7},
        [CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F] = {FLOAT_SCALES, SCALES_BY_SQUARES, 7}};
    return (size_t)mode < COUNT_OF(schemes) ? schemes[mode] : (scale_scheme){0};
}

bool has_line_scales(const lt_matmul *desc) {
    return desc->a_scaling == FOR_EACH_LINE || desc->b_scaling == FOR_EACH_LINE;
}

static bool is_scalar(int mode) { return mode == 0 || mode == FOR_EACH_ENTRY; }
static bool is_bytes(int mode) { return scheme_of(mode).format > FLOAT_SCALES; }
static bool is_for_input(int mode) {
    return is_scalar(mode) || mode == FOR_EACH_LINE || scheme_of(mode).format;
}
static bool is_for_output(int mode, const lt_operand *x) {
    return is_bytes(mode) && scheme_of(mode).layout == SCALES_IN_TILES && is_narrow(x);
}

static void check_mode(call *call, const char *name, int mode, bool is_served, const char *rule) {
    if (!is_served) call_fail(call, NOT_SUPPORTED, "%s is %d, but %s", name, mode, rule);
}

void check_scale_modes(call *call, const matmul *m, const lt_matmul *desc) {
    static const char listed[] = "must be a cublasLtMatmulMatrixScale_t",
                      single[] = "must be for one scale: those of D's blocks are D_OUT_SCALE's",
                      narrow[] =
                          "block scaling of C or D needs FP8 or FP4, and VEC16 or VEC32_UE8M0";
    int of_a = desc->a_scaling, of_b = desc->b_scaling, of_c = desc->c_scaling;
    int of_d = desc->d_out_scaling;
    check_mode(call, "A_SCALE_MODE", of_a, is_for_input(of_a), listed);
    check_mode(call, "B_SCALE_MODE", of_b, is_for_input(of_b), listed);
    check_mode(call, "C_SCALE_MODE", of_c, is_scalar(of_c) || is_for_output(of_c, &m->c), narrow);
    check_mode(call, "D_OUT_SCALE_MODE", of_d, !of_d || is_for_output(of_d, &m->d), narrow);
    check_mode(call, "D_SCALE_MODE", desc->d_scaling, !desc->d_scaling, single);
    check_mode(call, "EPILOGUE_AUX_SCALE_MODE", desc->aux_scaling, !desc->aux_scaling, single);
    bool has_blocks = scheme_of(of_a).format != NO_SCALES;
    if (has_blocks != (scheme_of(of_b).format != NO_SCALES) || is_bytes(of_a) != is_bytes(of_b) ||
        (has_blocks && !is_narrow(&m->a)))
        call_fail(call, NOT_SUPPORTED,
                  "A_SCALE_MODE is %d and B_SCALE_MODE is %d, but block scaling needs FP8 or FP4 "
                  "operands that both have it, in FP32 or in bytes",
                  of_a, of_b);
    if (is_bytes(of_a) && is_narrow(&m->d) && !of_d)
        call_fail(call, INVALID_VALUE,
                  "A and B have one-byte scales and D is FP8 or FP4, so it needs D_OUT_SCALE_MODE");
}

static lt_operand array_at(call *call, const char *name, const void *address, element_type type,
                           int64_t length, int64_t batch) {
    lt_operand x =
        vector_operand(call, name, address, (lt_type){type, AS_TYPED}, length, length, batch);
    needs_operand(call, &x);
    return x;
}

static void attach_scale(call *call, matmul *m, epilogue_operand which, const char *name,
                         const void *address, int mode) {
    if (!address) return;
    int64_t lines = which == EPILOGUE_B_SCALE ? m->d.view.cols : m->d.view.rows;
    lt_operand x = array_at(call, name, address, F32, mode == FOR_EACH_LINE ? lines : 1,
                            mode == FOR_EACH_ENTRY ? m->d.batch : 1);
    if (which == EPILOGUE_B_SCALE) x.view = transposed(x.view);
    attach(&m->epilogue, which, &x);
}

static block_scales float_scales_at(call *call, const matmul *m, const lt_operand *x,
                                    const char *name, const void *address, int mode) {
    enum { SQUARE_SHIFT = 7 };
    int64_t lines = x == &m->a ? m->d.view.rows : m->d.view.cols;
    scale_scheme scheme = scheme_of(mode);
    int shift = scheme.layout == SCALES_BY_SQUARES ? SQUARE_SHIFT : 0;
    int64_t count = scale_count(scheme, lines, m->a.view.cols);
    if (count == 0) return (block_scales){0};
    matrix values = array_at(call, name, address, F32, count, smaller(x->batch, m->d.batch)).view;
    values.rows = divide_up(lines, 1 << shift);
    values.cols = blocks_in(scheme, m->a.view.cols);
    values.row_stride = shift ? count / values.rows : 1;
    values.col_stride = shift ? 1 : values.rows;
    return (block_scales){values, shift};
}

static void attach_byte_scales(call *call, const matmul *m, lt_operand *x, const char *name,
                               void *address, int mode) {
    matrix lines = x == &m->a ? transposed(x->view) : x->view;
    x->encoding.scheme = scheme_of(mode);
    x->encoding.scales = address;
    int64_t count = scale_count(x->encoding.scheme, lines.cols, lines.rows);
    if (count == 0) return;
    array_at(call, name, address, U8, count, smaller(x->batch, m->d.batch));
    if (call->seen) array_named(call->seen, name)->code_of_one = nearest_scale(scheme_of(mode), 1);
}

static void attach_input_scales(call *call, matmul *m, const lt_matmul *desc) {
    static const char of_a[] = "A_SCALE_POINTER", of_b[] = "B_SCALE_POINTER";
    if (is_bytes(desc->a_scaling)) {
        attach_byte_scales(call, m, &m->a, of_a, desc->a_scale, desc->a_scaling);
        attach_byte_scales(call, m, &m->b, of_b, desc->b_scale, desc->b_scaling);
    } else if (scheme_of(desc->a_scaling).format) {
        m->block_scales[0] = float_scales_at(call, m, &m->a, of_a, desc->a_scale, desc->a_scaling);
        m->block_scales[1] = float_scales_at(call, m, &m->b, of_b, desc->b_scale, desc->b_scaling);
    } else {
        attach_scale(call, m, EPILOGUE_A_SCALE, of_a, desc->a_scale, desc->a_scaling);
        attach_scale(call, m, EPILOGUE_B_SCALE, of_b, desc->b_scale, desc->b_scaling);
    }
}

/* C's scale applies in any FP8 or FP4 product, and the outputs' only where those are that narrow.
 * FP8's block scales have range enough without D's. */
void attach_scales(call *call, matmul *m, const lt_matmul *desc) {
    attach_input_scales(call, m, desc);
    if (!is_bytes(desc->c_scaling) && is_narrow(&m->a))
        attach_scale(call, m, EPILOGUE_C_SCALE, "C_SCALE_POINTER", desc->c_scale, desc->c_scaling);
    if (is_bytes(desc->c_scaling) && m->epilogue.with[EPILOGUE_C].address)
        attach_byte_scales(call, m, &m->c, "C_SCALE_POINTER", desc->c_scale, desc->c_scaling);
    if (desc->d_out_scaling)
        attach_byte_scales(call, m, &m->d, "D_OUT_SCALE_POINTER", desc->d_out_scale,
                           desc->d_out_scaling);
    else if (desc->d_out_scale)
        call_fail(call, INVALID_VALUE, "D_OUT_SCALE_POINTER is set, but D_OUT_SCALE_MODE is not");
    if (m->d.encoding.is_fp4 || (is_float8(m->d.format) && !desc->d_out_scaling))
        attach_scale(call, m, EPILOGUE_D_SCALE, "D_SCALE_POINTER", desc->d_scale, 0);
    if (is_float8(m->aux.format))
        attach_scale(call, m, EPILOGUE_AUX_SCALE, "EPILOGUE_AUX_SCALE_POINTER", desc->aux_scale, 0);
    if (desc->amax)
        m->epilogue.amax = array_at(call, "AMAX_D_POINTER", desc->amax, F32, 1, 1).view.address;
    if (desc->aux_amax && m->aux.name && m->epilogue.activation == GELU)
        m->epilogue.aux_amax =
            array_at(call, "EPILOGUE_AUX_AMAX_POINTER", desc->aux_amax, F32, 1, 1).view.address;
}
