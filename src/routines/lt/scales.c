#include "routines/lt/scales.h"

enum {
    BY_LINES = CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F,
    BY_RUNS = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F,
    BY_SQUARES = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F
};

static bool is_for_blocks(int mode) { return mode == BY_RUNS || mode == BY_SQUARES; }
static bool is_served(int mode) { return mode == 0 || mode == BY_LINES || is_for_blocks(mode); }

void check_scale_modes(call *call, const matmul *m, const lt_matmul *desc) {
    bool of_a = is_for_blocks(desc->a_scaling), of_b = is_for_blocks(desc->b_scaling);
    if (!is_served(desc->a_scaling) || !is_served(desc->b_scaling) || desc->c_scaling ||
        desc->d_scaling || desc->aux_scaling || desc->d_out_scaling || desc->d_out_scale)
        call_fail(call, NOT_SUPPORTED,
                  "a scale mode asks for one-byte scales, or for more than one scale of C or an "
                  "output, but Ballast has block scaling only by FP32 scales of A and B");
    else if (of_a != of_b || (of_a && !is_float8(m->a.format)))
        call_fail(call, NOT_SUPPORTED,
                  "A_SCALE_MODE is %d and B_SCALE_MODE is %d, but block scaling needs FP8 "
                  "operands that both have it",
                  desc->a_scaling, desc->b_scaling);
}

static lt_operand floats_at(call *call, const char *name, const void *address, int64_t length) {
    lt_operand x = vector_operand(call, name, address, (lt_type){F32, AS_TYPED}, length, 0, 1);
    needs_operand(call, &x);
    return x;
}

static void attach_scale(call *call, matmul *m, epilogue_operand which, const char *name,
                         const void *address, int64_t length) {
    if (!address) return;
    lt_operand x = floats_at(call, name, address, length);
    if (which == EPILOGUE_B_SCALE) x.view = transposed(x.view);
    attach(&m->epilogue, which, &x);
}

/* Scales for single lines lie by columns. Those for squares lie by rows, padded to 16 bytes. */
static block_scales block_scales_at(call *call, const matmul *m, const char *name,
                                    const void *address, int mode, int64_t lines) {
    enum { SQUARE_SHIFT = 7, ROW_UNIT = 4 };
    int shift = mode == BY_SQUARES ? SQUARE_SHIFT : 0;
    int64_t rows = divide_up(lines, 1 << shift), cols = divide_up(m->a.view.cols, SCALED_K);
    int64_t length = rows * (shift ? round_up(cols, ROW_UNIT) : cols);
    if (length == 0) return (block_scales){0};
    lt_operand x =
        vector_operand(call, name, address, (lt_type){F32, AS_TYPED}, length, length, m->d.batch);
    needs_operand(call, &x);
    x.view.rows = rows;
    x.view.cols = cols;
    x.view.row_stride = shift ? length / rows : 1;
    x.view.col_stride = shift ? 1 : rows;
    return (block_scales){x.view, shift};
}

/* C's scale applies in any FP8 product, and the outputs' only where those are FP8. */
void attach_scales(call *call, matmul *m, const lt_matmul *desc) {
    if (is_for_blocks(desc->a_scaling)) {
        m->block_scales[0] = block_scales_at(call, m, "A_SCALE_POINTER", desc->a_scale,
                                             desc->a_scaling, m->d.view.rows);
        m->block_scales[1] = block_scales_at(call, m, "B_SCALE_POINTER", desc->b_scale,
                                             desc->b_scaling, m->d.view.cols);
    } else {
        attach_scale(call, m, EPILOGUE_A_SCALE, "A_SCALE_POINTER", desc->a_scale,
                     desc->a_scaling ? m->d.view.rows : 1);
        attach_scale(call, m, EPILOGUE_B_SCALE, "B_SCALE_POINTER", desc->b_scale,
                     desc->b_scaling ? m->d.view.cols : 1);
    }
    if (is_float8(m->a.format))
        attach_scale(call, m, EPILOGUE_C_SCALE, "C_SCALE_POINTER", desc->c_scale, 1);
    if (is_float8(m->d.format))
        attach_scale(call, m, EPILOGUE_D_SCALE, "D_SCALE_POINTER", desc->d_scale, 1);
    if (is_float8(m->aux.format))
        attach_scale(call, m, EPILOGUE_AUX_SCALE, "EPILOGUE_AUX_SCALE_POINTER", desc->aux_scale, 1);
    if (desc->amax)
        m->epilogue.amax = floats_at(call, "AMAX_D_POINTER", desc->amax, 1).view.address;
    if (desc->aux_amax && m->aux.name && m->epilogue.activation == GELU)
        m->epilogue.aux_amax =
            floats_at(call, "EPILOGUE_AUX_AMAX_POINTER", desc->aux_amax, 1).view.address;
}
