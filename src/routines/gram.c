#include "routines/gram.h"

#include <math.h>

static gram_method method_for(call *call, const product_op *op) {
    const backend *backend = call->from.handle->backend;
    return backend->gram_method ? backend->gram_method(call, op) : GRAM_LOWER_HALF;
}

/* Leaves at least the lower half of C right. */
static void multiply_lower(call *call, product_op op, gram_method method, plain_product *multiply) {
    if (method == GRAM_LOWER_HALF) op.c = triangle(op.c, LOWER);
    multiply(call, &op);
}

/* C = alpha sums + beta C */
static void add_sums(call *call, const product_op *op, matrix sums, matrix c) {
    map(call, &(map_op){.kind = MAP_COMBINE,
                        .alpha = op->alpha,
                        .x = sums,
                        .beta = op->beta,
                        .y = c,
                        .z = c,
                        .batch = op->batch,
                        .compute = op->compute});
}

/* The same product of A and B, unscaled, with its result in scratch. */
static product_op into_scratch(call *call, product_op op, matrix a, matrix b) {
    op.a = a;
    op.b = b;
    op.c = scratch_matrix(&call->scratch, op.compute, a.rows, b.cols, op.batch);
    op.alpha = constant(1);
    op.beta = constant(0);
    return op;
}

/* Whole tiles keep the operands' alignment. */
static int64_t block_side(const call *call, const product_op *op) {
    enum { TILE = 128 };
    int64_t most = (int64_t)sqrt((double)room_for(call, op->compute));
    return most >= op->c.rows ? op->c.rows : even_piece(op->c.rows, most, most >= TILE ? TILE : 1);
}

/* Adds one block of sums, below or on the diagonal, to C's block and to the one across from it. */
static void update_pair(call *call, const product_op *op, int64_t row, int64_t col, int64_t side,
                        plain_product *multiply) {
    int64_t held = call->scratch.used;
    int64_t rows = smaller(side, op->c.rows - row), cols = smaller(side, op->c.cols - col);
    product_op sums =
        into_scratch(call, *op, row_block(op->a, row, rows), col_block(op->b, col, cols));
    matrix_structure structure = gram_structure(op);
    if (row == col) {
        multiply_lower(call, sums, method_for(call, &sums), multiply);
        add_sums(call, op, mirrored(sums.c, LOWER, structure), block(op->c, row, row, rows, rows));
    } else {
        multiply(call, &sums);
        add_sums(call, op, sums.c, block(op->c, row, col, rows, cols));
        add_sums(call, op, mirror_image(sums.c, structure), block(op->c, col, row, cols, rows));
    }
    call->scratch.used = held;
}

/* The C that comes in need not be symmetric, so the sums are kept apart from it. */
static void update_in_blocks(call *call, const product_op *op, plain_product *multiply) {
    int64_t side = block_side(call, op);
    int64_t entries = even_piece(op->batch, room_for(call, op->compute) / (side * side), 1);
    for (int64_t entry = 0; entry < op->batch && call->status == SUCCESS; entry += entries) {
        product_op some = batch_range(op, entry, entries);
        for (int64_t col = 0; col < op->c.cols && call->status == SUCCESS; col += side)
            for (int64_t row = col; row < op->c.rows && call->status == SUCCESS; row += side)
                update_pair(call, &some, row, col, side, multiply);
    }
}

void gram_product(call *call, const product_op *op, plain_product *multiply) {
    gram_method method = method_for(call, op);
    matrix_structure structure = gram_structure(op);
    bool keeps_structure =
        structure == SYMMETRIC || (!op->alpha.address && op->alpha.value.im == 0);
    if (method == GRAM_AS_IT_IS) {
        multiply(call, op);
    } else if (known_to_be(op->beta, 0) && keeps_structure) {
        multiply_lower(call, *op, method, multiply);
        /* Reading a Hermitian matrix as such also makes its diagonal real. */
        matrix image =
            structure == HERMITIAN ? adjoint(mirrored(op->c, LOWER, HERMITIAN)) : transposed(op->c);
        map(call, &(map_op){.kind = MAP_COPY,
                            .x = image,
                            .z = triangle(op->c, UPPER),
                            .batch = op->batch,
                            .compute = op->compute});
    } else {
        update_in_blocks(call, op, multiply);
    }
}

void gram_block(call *call, const product_op *op, matrix_structure structure) {
    bool is_image = structure != GENERAL;
    matrix a = is_image ? mirror_image(op->b, structure) : op->a;
    matrix b = is_image ? mirror_image(op->a, structure) : op->b;
    int64_t side =
        larger(1, (int64_t)sqrt((double)room_for(call, op->compute) / (double)op->batch));
    for (int64_t col = 0; col < b.cols; col += side)
        for (int64_t row = 0; row < a.rows; row += side) {
            int64_t held = call->scratch.used;
            int64_t rows = smaller(side, a.rows - row), cols = smaller(side, b.cols - col);
            product_op sums =
                into_scratch(call, *op, row_block(a, row, rows), col_block(b, col, cols));
            product(call, &sums);
            if (is_image)
                add_sums(call, op, mirror_image(sums.c, structure),
                         block(op->c, col, row, cols, rows));
            else
                add_sums(call, op, sums.c, block(op->c, row, col, rows, cols));
            call->scratch.used = held;
        }
}
