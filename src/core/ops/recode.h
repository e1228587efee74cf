/* Between an encoded matrix and a plain one. Never declined. */
#pragma once

#include "core/encoding.h"

/* `plain` is the block of `stored` that starts at (entry, row, col), with any scales applied.
 *
 * - The lines of the scales are the columns of `stored`.
 * - Encoding chooses the scales, so the block then starts at a multiple of their length. It writes
 *   FP4 only by columns that start on whole bytes.
 * - Conjugation is left to the caller. */
typedef struct {
    matrix stored;
    byte_format format;
    matrix_encoding encoding;
    int64_t entry, row, col;
    matrix plain;
    int64_t batch;
    element_type compute; /* F32 or F64 */
    bool encodes;
    bool shares_scales; /* one matrix, with its scales, serves the whole batch */
} recode_op;

typedef struct {
    char *base;
    int64_t index; /* of the entry, or of its real part */
} stored_place;

/* These two take coordinates in the block. */
SHARED_INLINE stored_place place_in_storage(const recode_op *op, int64_t entry, int64_t i,
                                            int64_t j) {
    const matrix *m = &op->stored;
    entry += op->entry;
    i += op->row;
    j += op->col;
    tile_order order = op->encoding.order;
    int64_t index = !order               ? i * m->row_stride + j * m->col_stride
                    : m->row_stride == 1 ? tiled_index(order, m->col_stride, i, j)
                                         : tiled_index(order, m->row_stride, j, i);
    if (!m->indirect) index += entry * m->batch_stride;
    stored_place place = {m->indirect ? batch_address(m, entry) : (char *)m->address,
                          is_complex(m->type) && !op->encoding.plane_bytes ? 2 * index : index};
    return place;
}

SHARED_INLINE uint8_t *scale_address(const recode_op *op, int64_t entry, int64_t i, int64_t j) {
    scale_scheme s = op->encoding.scheme;
    int64_t lines = op->stored.cols, length = op->stored.rows;
    entry = op->shares_scales ? 0 : op->entry + entry;
    return op->encoding.scales + entry * scale_count(s, lines, length) +
           scale_index(s, lines, length, op->col + j, op->row + i);
}

/* From a real part to its imaginary part. */
SHARED_INLINE int64_t bytes_between_parts(const recode_op *op) {
    return op->encoding.plane_bytes ? op->encoding.plane_bytes
                                    : element_size(real_type(op->stored.type));
}

/* The scale of a block whose largest magnitude is `most`. */
SHARED_INLINE uint8_t scale_for(const recode_op *op, float most) {
    float largest = op->encoding.is_fp4 ? 6.0F : op->format == E4M3 ? 448.0F : 57344.0F;
    return nearest_scale(op->encoding.scheme, most / largest);
}

SHARED_INLINE float unscaled(const recode_op *op, float value, uint8_t scale) {
    float factor = scale_in(op->encoding.scheme, scale);
    return factor == 0 ? 0 : value * (1 / factor);
}
