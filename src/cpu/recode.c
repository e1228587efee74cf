#include "cpu/cpu.h"
#include "cpu/entries.h"

static char *plain_address(const recode_op *op, int64_t entry, int64_t i, int64_t j) {
    return entry_address(&op->plain, batch_address(&op->plain, entry), i, j);
}

static void decode_entry(const recode_op *op, int64_t entry, int64_t i, int64_t j) {
    stored_place at = place_in_storage(op, entry, i, j);
    element_type part = real_type(op->stored.type);
    const char *address = at.base + at.index * element_size(part);
    number x = {0};
    if (op->encoding.is_fp4)
        x.re = fp4_in((uint8_t)at.base[at.index >> 1], at.index);
    else if (is_float8(op->format))
        x.re = byte_to_float(op->format, (uint8_t)*address);
    else
        x = read_element(part, address);
    if (is_complex(op->stored.type))
        x.im = read_element(part, address + bytes_between_parts(op)).re;
    if (op->encoding.scheme.format)
        x.re *= scale_in(op->encoding.scheme, *scale_address(op, entry, i, j));
    write_element(op->plain.type, plain_address(op, entry, i, j), x);
}

static void choose_scale(const recode_op *op, int64_t entry, int64_t first, int64_t j) {
    int64_t end = smaller(first + (1 << op->encoding.scheme.block_shift), op->plain.rows);
    float most = 0;
    for (int64_t i = first; i < end; i++) {
        float size = (float)fabs(read_element(op->plain.type, plain_address(op, entry, i, j)).re);
        if (isnan(size) || size > most) most = size;
    }
    *scale_address(op, entry, first, j) = scale_for(op, most);
}

static void encode_entry(const recode_op *op, int64_t entry, int64_t i, int64_t j) {
    number x = read_element(op->plain.type, plain_address(op, entry, i, j));
    if (op->encoding.scheme.format) {
        if (i % (1 << op->encoding.scheme.block_shift) == 0) choose_scale(op, entry, i, j);
        x.re = unscaled(op, (float)x.re, *scale_address(op, entry, i, j));
    }
    stored_place at = place_in_storage(op, entry, i, j);
    element_type part = real_type(op->stored.type);
    char *address = at.base + at.index * element_size(part);
    if (op->encoding.is_fp4) {
        uint8_t *byte = (uint8_t *)at.base + (at.index >> 1);
        int shift = at.index & 1 ? 4 : 0;
        *byte = (uint8_t)((*byte & 0xF0 >> shift) | float_to_fp4((float)x.re) << shift);
    } else if (is_float8(op->format)) {
        *address = (char)float_to_byte(op->format, (float)x.re);
    } else {
        write_element(part, address, x);
    }
    if (is_complex(op->stored.type))
        write_element(part, address + bytes_between_parts(op), (number){x.im, 0});
}

bool cpu_recode(call *call, const recode_op *op) {
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++)
        for (int64_t j = 0; j < op->plain.cols; j++)
            for (int64_t i = 0; i < op->plain.rows; i++)
                (op->encodes ? encode_entry : decode_entry)(op, entry, i, j);
    return true;
}
