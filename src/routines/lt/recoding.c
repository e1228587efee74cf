#include "routines/lt/recoding.h"

/* Tiled orders keep neighbouring columns together. Blocks of scales need their rows together. */
matrix room_for_block(call *call, const lt_operand *x, element_type type, batch_block b) {
    bool by_rows =
        (x->view.row_stride != 1 || is_row_major(&x->view)) != (x->encoding.order != NOT_TILED);
    if (!by_rows || x->encoding.scheme.format || x->encoding.is_fp4)
        return scratch_matrix(&call->scratch, type, b.rows, b.cols, b.entries);
    return shown_row_major(
        transposed(scratch_matrix(&call->scratch, type, b.cols, b.rows, b.entries)));
}

static void recode(call *call, const lt_operand *x, matrix plain, batch_block b, bool encodes) {
    bool is_wide = real_type(plain.type) == F64 || plain.type == I32;
    recode_op op = {x->view, x->format, x->encoding,         b.entry, b.row,        b.col,
                    plain,   b.entries, is_wide ? F64 : F32, encodes, x->batch == 1};
    (void)OFFER(call, recode, &op);
}

matrix decoded_block(call *call, const lt_operand *x, element_type type, batch_block where) {
    matrix plain = room_for_block(call, x, type, where);
    recode(call, x, plain, where, false);
    plain.conjugated = x->view.conjugated;
    return plain;
}

void encode_block(call *call, const lt_operand *x, matrix plain, batch_block where) {
    recode(call, x, plain, where, true);
}

void for_each_panel(call *call, const lt_operand *whole, batch_block most, panel_work *work,
                    const void *argument) {
    const matrix *m = &whole->view;
    int64_t held = call->scratch.used;
    for (int64_t entry = 0; entry < whole->batch && call->status == SUCCESS; entry += most.entries)
        for (int64_t col = 0; col < m->cols && call->status == SUCCESS; col += most.cols)
            for (int64_t row = 0; row < m->rows && call->status == SUCCESS; row += most.rows) {
                work(call, argument,
                     (batch_block){entry, row, col, smaller(most.entries, whole->batch - entry),
                                   smaller(most.rows, m->rows - row),
                                   smaller(most.cols, m->cols - col)});
                call->scratch.used = held;
            }
}
