#include "core/element.h"

#include "core/bfloat16.h"

#include <math.h>

/* Scalars arrive with any alignment, so values move as bytes. */
typedef union {
    float f32;
    double f64;
    int32_t i32;
    int64_t i64;
    int8_t i8;
    uint8_t u8;
    _Float16 f16;
    uint16_t bf16;
} part;

static inline double read_part(element_type type, const char *address) {
    part p;
    switch (type) {
    case F32: memcpy(&p, address, 4); return p.f32;
    case F64: memcpy(&p, address, 8); return p.f64;
    case I32: memcpy(&p, address, 4); return p.i32;
    case I64: memcpy(&p, address, 8); return (double)p.i64;
    case I8: memcpy(&p, address, 1); return p.i8;
    case U8: memcpy(&p, address, 1); return p.u8;
    case F16: memcpy(&p, address, 2); return (double)p.f16;
    default: memcpy(&p, address, 2); return bf16_to_float(p.bf16);
    }
}

static inline void write_part(element_type type, char *address, double value) {
    switch (type) {
    case F32: memcpy(address, &(part){.f32 = (float)value}, 4); break;
    case F64: memcpy(address, &(part){.f64 = value}, 8); break;
    case I32: memcpy(address, &(part){.i32 = (int32_t)(int64_t)value}, 4); break;
    case I64: memcpy(address, &(part){.i64 = (int64_t)value}, 8); break;
    case I8: memcpy(address, &(part){.i8 = saturated_signed_byte(value)}, 1); break;
    case U8: memcpy(address, &(part){.u8 = saturated_byte(value)}, 1); break;
    case F16: memcpy(address, &(part){.f16 = (_Float16)value}, 2); break;
    default: memcpy(address, &(part){.bf16 = float_to_bf16((float)value)}, 2); break;
    }
}

number read_element(element_type type, const void *address) {
    if (!is_complex(type)) return (number){read_part(type, address), 0};
    element_type half = real_type(type);
    return (number){read_part(half, address),
                    read_part(half, (const char *)address + element_size(half))};
}

void write_element(element_type type, void *address, number value) {
    element_type half = real_type(type);
    write_part(half, address, value.re);
    if (is_complex(type)) write_part(half, (char *)address + element_size(half), value.im);
}

const char *element_name(element_type type) {
    static const char *const names[ELEMENT_TYPE_COUNT] = {
        [F32] = "f32", [F64] = "f64", [C32] = "c32",    [C64] = "c64", [I32] = "i32",
        [I64] = "i64", [I8] = "i8",   [U8] = "u8",      [F16] = "f16", [BF16] = "bf16",
        [CI8] = "ci8", [C16] = "c16", [CBF16] = "cbf16"};
    return names[type];
}
