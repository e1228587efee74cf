/* What the matrix-vector families share. */
#pragma once

#include "cuda/plan/gemm/common/last_split.h"

/* False unless the product is, or is the transpose of, a matrix times a plain column. */
static inline bool find_column_product(const gemm *g, product_op *op) {
    if (g->op.compute == I32 || g->op.c.type != g->op.compute || g->op.a.cols == 0 ||
        smaller(g->op.c.rows, g->op.c.cols) > 1)
        return false;
    *op = g->op.c.cols == 1 ? g->op : transposed_product(&g->op);
    return op->a.type == op->compute && is_plain(&op->b, op->compute) && is_dense(&op->c);
}

/* For `blocks` that each read `entries` of the large operand, in `turns`. */
static inline counts stream_counts(const gpu *gpu, kernel_class class, const kernel *kernel,
                                   const product_op *op, double blocks, double entries,
                                   double turns) {
    sm_share own = share_of(gpu, blocks, kernel->blocks_per_sm);
    double size = (double)element_size(op->compute), warps = (double)kernel->threads / WARP;
    return (counts){class, .plain_unit = unit_for(op->compute),
                    .of = {[PLAIN_OPERATIONS] = own.blocks * entries * real_terms(op),
                           [INSTRUCTIONS] = own.blocks * turns * warps * 100,
                           [LOADED_BYTES] = own.blocks * entries * size,
                           [READ_BYTES] = fmin(input_bytes(op), blocks * entries * size),
                           [ROUND_TRIPS] = own.waves * turns,
                           [WARPS] = own.blocks * warps,
                           [WAVES] = own.waves}};
}

static inline bool has_contiguous_columns(const matrix *m) {
    return m->row_stride == 1 && !m->row_growth;
}

/* The entries in a row of a band that is narrow enough for gbmv.cu; else 0. */
static inline int64_t narrow_band_width(const matrix *a) {
    enum { WIDEST = 256 };
    int64_t sides = a->below + a->above;
    return sides >= (a->structure == GENERAL ? WIDEST : WIDEST / 2)
               ? 0
               : (a->structure == GENERAL ? sides : 2 * sides) + 1;
}

static inline item_cost entries_cost(element_type type, int64_t entries, int64_t vector_entries) {
    return (item_cost){.flops = 4 * (double)entries * multiply_add_flops(type),
                       .unit = unit_for(type),
                       .bytes =
                           (double)(entries * element_size(type) + vector_entries * SECTOR_BYTES),
                       .waits = (double)divide_up(entries * element_size(type), 16 * KIB) + 2};
}
