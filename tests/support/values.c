#include "values.h"

#include <string.h>

const type_facts *facts_of(cudaDataType type) {
    static const type_facts facts[] = {
        [CUDA_R_32F] = {"f32", 4, CUDA_R_32F, CUDA_R_32F, 0x1p-24},
        [CUDA_R_64F] = {"f64", 8, CUDA_R_64F, CUDA_R_64F, 0x1p-53},
        [CUDA_C_32F] = {"c32", 8, CUDA_R_32F, CUDA_C_32F, 0x1p-24},
        [CUDA_C_64F] = {"c64", 16, CUDA_R_64F, CUDA_C_64F, 0x1p-53},
        [CUDA_R_16F] = {"f16", 2, CUDA_R_16F, CUDA_R_32F, 0x1p-11},
        [CUDA_R_16BF] = {"bf16", 2, CUDA_R_16BF, CUDA_R_32F, 0x1p-8},
        [CUDA_C_16F] = {"c16", 4, CUDA_R_16F, CUDA_C_32F, 0x1p-11},
        [CUDA_C_16BF] = {"cbf16", 4, CUDA_R_16BF, CUDA_C_32F, 0x1p-8},
        [CUDA_R_8F_E4M3] = {"e4m3", 1, CUDA_R_8F_E4M3, CUDA_R_32F, 0x1p-4},
        [CUDA_R_8F_E5M2] = {"e5m2", 1, CUDA_R_8F_E5M2, CUDA_R_32F, 0x1p-3},
        [CUDA_R_8I] = {"i8", 1, CUDA_R_8I, CUDA_R_32F, 0},
        [CUDA_C_8I] = {"ci8", 2, CUDA_R_8I, CUDA_C_32F, 0},
        [CUDA_R_32I] = {"i32", 4, CUDA_R_32I, CUDA_R_32I, 0},
        [CUDA_R_64I] = {"i64", 8, CUDA_R_64I, CUDA_R_64I, 0}};
    return &facts[type];
}

typedef union {
    float f32;
    double f64;
    _Float16 f16;
    uint16_t bf16;
    int8_t i8;
    int32_t i32;
    int64_t i64;
} part;

/* E5M2 is the upper byte of a half. */
static double float8_value(cudaDataType type, int code) {
    if (type == CUDA_R_8F_E5M2) return (double)(part){.bf16 = (uint16_t)(code << 8)}.f16;
    int exponent = code >> 3 & 15, fraction = code & 7;
    double size = exponent ? (1 + fraction / 8.0) * pow(2, exponent - 7) : fraction / 512.0;
    return (code & 0x7F) == 0x7F ? NAN : code & 0x80 ? -size : size;
}

/* The nearest finite value, found by bisection. Ties go to the even code. */
static int8_t float8_code(cudaDataType type, double x) {
    int low = 0, high = type == CUDA_R_8F_E5M2 ? 0x7B : 0x7E;
    while (high - low > 1)
        *(float8_value(type, (low + high) / 2) <= fabs(x) ? &low : &high) = (low + high) / 2;
    double middle = (float8_value(type, low) + float8_value(type, high)) / 2;
    int code = fabs(x) < middle || (fabs(x) == middle && low % 2 == 0) ? low : high;
    return (int8_t)(signbit(x) ? code - 128 : code);
}

static part encoded_part(cudaDataType type, double x) {
    int exponent;
    switch (type) {
    case CUDA_R_32F: return (part){.f32 = (float)x};
    case CUDA_R_64F: return (part){.f64 = x};
    case CUDA_R_16F: return (part){.f16 = (_Float16)x};
    case CUDA_R_16BF:
        x = rint(256 * frexp(x, &exponent));
        return (part){.bf16 = (uint16_t)((part){.f32 = (float)ldexp(x, exponent - 8)}.i32 >> 16)};
    case CUDA_R_8F_E4M3:
    case CUDA_R_8F_E5M2: return (part){.i8 = float8_code(type, x)};
    case CUDA_R_8I: return (part){.i8 = (int8_t)rint(fmax(-128, fmin(x, 127)))};
    case CUDA_R_32I: return (part){.i32 = (int32_t)x};
    default: return (part){.i64 = (int64_t)x};
    }
}

static double decoded_part(cudaDataType type, const char *bytes) {
    part p = {.i64 = 0};
    memcpy(&p, bytes, (size_t)facts_of(type)->size);
    switch (type) {
    case CUDA_R_32F: return p.f32;
    case CUDA_R_64F: return p.f64;
    case CUDA_R_16F: return (double)p.f16;
    case CUDA_R_16BF: return (part){.i64 = (int64_t)p.bf16 << 16}.f32;
    case CUDA_R_8F_E4M3:
    case CUDA_R_8F_E5M2: return float8_value(type, p.i8 & 0xFF);
    case CUDA_R_8I: return p.i8;
    case CUDA_R_32I: return p.i32;
    default: return (double)p.i64;
    }
}

void encode(cudaDataType type, value v, char *bytes) {
    cudaDataType real = facts_of(type)->real;
    size_t size = (size_t)facts_of(real)->size;
    part re = encoded_part(real, creal(v)), im = encoded_part(real, real == type ? 0 : cimag(v));
    memcpy(bytes, &re, size);
    if (real != type) memcpy(bytes + size, &im, size);
}

value decode(cudaDataType type, const char *bytes) {
    cudaDataType real = facts_of(type)->real;
    return __builtin_complex(decoded_part(real, bytes),
                             real == type ? 0 : decoded_part(real, bytes + facts_of(real)->size));
}

value rounded(cudaDataType type, value v) {
    char bytes[sizeof v];
    encode(type, v, bytes);
    return decode(type, bytes);
}
