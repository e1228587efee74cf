/* Ways of storing numbers that a `matrix` cannot describe: two to a byte, under scales for blocks,
 * in tiles, or with the parts of complex numbers in two planes. */
#pragma once

#include "core/float8.h"
#include "core/matrix.h"

typedef enum { NO_SCALES, FLOAT_SCALES, UE8M0, UE4M3, UE5M3 } scale_format;

typedef enum {
    SCALES_IN_TILES, /* of 128 lines by 4 blocks */
    SCALES_IN_WORDS, /* of 4 blocks */
    SCALES_BY_LINES,
    SCALES_BY_SQUARES /* one serves 128 lines */
} scale_layout;

/* A *line* is a row of A or a column of another operand. Each block of a line has a scale. */
typedef struct {
    uint8_t format, layout; /* a scale_format and a scale_layout */
    uint8_t block_shift;
} scale_scheme;

enum { SCALE_TILE_LINES = 128, SCALE_TILE_BLOCKS = 4 };

SHARED_INLINE int64_t blocks_in(scale_scheme s, int64_t length) {
    return (length + (1 << s.block_shift) - 1) >> s.block_shift;
}

/* Of one matrix, with the padding. */
SHARED_INLINE int64_t scale_count(scale_scheme s, int64_t lines, int64_t length) {
    int64_t padded = round_up(blocks_in(s, length), SCALE_TILE_BLOCKS);
    switch (s.layout) {
    case SCALES_IN_TILES: return round_up(lines, SCALE_TILE_LINES) * padded;
    case SCALES_IN_WORDS: return round_up(lines, 4) * padded;
    case SCALES_BY_LINES: return lines * blocks_in(s, length);
    default: return divide_up(lines, SCALE_TILE_LINES) * padded;
    }
}

/* Of the scale for entry `along` of a line. */
SHARED_INLINE int64_t scale_index(scale_scheme s, int64_t lines, int64_t length, int64_t line,
                                  int64_t along) {
    int64_t block = along >> s.block_shift, padded = (blocks_in(s, length) + 3) & -4;
    switch (s.layout) {
    case SCALES_IN_TILES:
        return SCALE_TILE_LINES * ((line >> 7) * padded + (block & -4)) + 16 * (line & 31) +
               4 * (line >> 5 & 3) + (block & 3);
    case SCALES_IN_WORDS: return (block & -4) * ((lines + 3) & -4) + 4 * line + (block & 3);
    case SCALES_BY_LINES: return block * lines + line;
    default: return (line >> 7) * padded + block;
    }
}

/* Unsigned floating-point codes with `bits` of fraction, whose normal exponents start at `least`.
 */
SHARED_INLINE float value_of_code(int code, int bits, int least) {
    int steps = code >> bits ? (code >> bits) - 1 : 0;
    return (float)(code - (steps << bits)) *
           float_of_bits((uint32_t)(127 + steps + least - bits) << 23);
}

SHARED_INLINE int nearest_code(float size, int bits, int least) {
    int exponent = (int)larger((int)(bits_of_float(size) >> 23) - 127, least);
    return ((exponent - least) << bits) + (int)rintf(ldexpf(size, bits - exponent));
}

/* FP4 is E2M1. The earlier of a byte's two entries is in its low bits. */
SHARED_INLINE float fp4_in(uint8_t byte, int64_t index) {
    int code = byte >> 4 * (index & 1);
    float size = value_of_code(code & 7, 1, 0);
    return code & 8 ? -size : size;
}

/* Rounds to nearest, ties to even, and saturates. It has no NaN. */
SHARED_INLINE uint8_t float_to_fp4(float value) {
    int sign = (int)(bits_of_float(value) >> 31);
    return (uint8_t)(nearest_code(fminf(fabsf(value), 6), 1, 0) | sign << 3);
}

SHARED_INLINE float scale_in(scale_scheme s, uint8_t byte) {
    if (s.format == UE4M3) return byte_to_float(E4M3, byte & 0x7F);
    if (byte == 0xFF) return NAN;
    if (s.format == UE5M3) return value_of_code(byte, 3, -14);
    return byte ? float_of_bits((uint32_t)byte << 23) : 0x1p-127F;
}

/* A power of two is rounded up, so that its block's largest entry does not saturate. */
SHARED_INLINE uint8_t nearest_scale(scale_scheme s, float size) {
    if (s.format == UE4M3) return float_to_byte(E4M3, size);
    if (size != size) return 0xFF;
    if (s.format == UE5M3) return (uint8_t)nearest_code(fminf(size, 114688), 3, -14);
    uint32_t exponent = bits_of_float(size) >> 23, fraction = bits_of_float(size) & 0x7FFFFF;
    return (uint8_t)(exponent + (exponent ? fraction && exponent < 254 : fraction > 0x400000));
}

/* cuBLASLt's orders. Each has groups of 32 columns, a leading dimension apart. */
typedef enum { NOT_TILED, COL32, COL4_4R2_8C, COL32_2R_4R4 } tile_order;

enum { TILE_ORDER_COLS = 32 };

SHARED_INLINE int64_t rows_per_tile(tile_order order) {
    return order == COL32 ? 1 : order == COL4_4R2_8C ? 8 : 32;
}

SHARED_INLINE int64_t tiled_index(tile_order order, int64_t leading, int64_t row, int64_t col) {
    int r = (int)(row & (rows_per_tile(order) - 1)), c = (int)(col & 31);
    int64_t tile = (col >> 5) * leading + TILE_ORDER_COLS * (row - r);
    if (order == COL4_4R2_8C)
        return tile + (128 * (r % 2) + 32 * (c / 8) + 16 * (c / 4 % 2) + 4 * (r / 2) + c % 4);
    return tile + (TILE_ORDER_COLS * (r % 8 / 2 * 8 + r / 8 * 2 + r % 2) + c);
}

/* What a view's numbers need beside it. Its offset and strides count FP4 entries, or the entries of
 * one plane. In a tiled order they are those of column-major storage. */
typedef struct {
    tile_order order;
    bool is_fp4;
    int64_t plane_bytes; /* from a real part to its imaginary part; 0 if they lie side by side */
    scale_scheme scheme; /* of one-byte scales */
    uint8_t *scales;     /* a batch's lie one after another */
} matrix_encoding;

SHARED_INLINE bool is_encoded(const matrix_encoding *e) {
    return e->order || e->is_fp4 || e->plane_bytes || e->scheme.format;
}
