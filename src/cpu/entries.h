/* Reading and writing operands of any structure, storage and type, an entry at a time. */
#pragma once

#include "core/view.h"

#include <math.h>

static inline number sum_of(number a, number b) { return (number){a.re + b.re, a.im + b.im}; }

/* A real factor leaves the other's parts apart, so that an infinite one makes no NaN. */
static inline number product_of(number a, number b) {
    if (a.im == 0) return (number){a.re * b.re, b.im == 0 ? 0 : a.re * b.im};
    if (b.im == 0) return (number){a.re * b.re, a.im * b.re};
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* c - a b */
static inline number less_product(number c, number a, number b) {
    number subtracted = product_of(a, b);
    return (number){c.re - subtracted.re, c.im - subtracted.im};
}

/* Smith's method, which squares nothing and so keeps the whole exponent range. */
static inline number quotient_of(number a, number b) {
    if (b.im == 0) return (number){a.re / b.re, a.im == 0 ? 0 : a.im / b.re};
    if (fabs(b.re) < fabs(b.im)) {
        a = (number){a.im, -a.re};
        b = (number){b.im, -b.re};
    }
    double ratio = b.im / b.re, scale = b.re + b.im * ratio;
    return (number){(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
}

static inline number conjugate_if(bool wanted, number x) {
    return (number){x.re, wanted ? -x.im : x.im};
}

static inline bool is_zero(number x) { return x.re == 0 && x.im == 0; }

/* read_element() for the types up to C64, where a call for each entry would cost too much. */
static inline number read_arithmetic(element_type type, const void *address) {
    const float *narrow = address;
    const double *wide = address;
    switch (type) {
    case F32: return (number){narrow[0], 0};
    case F64: return (number){wide[0], 0};
    case C32: return (number){narrow[0], narrow[1]};
    default: return (number){wide[0], wide[1]};
    }
}

static inline void write_arithmetic(element_type type, void *address, number x) {
    float *narrow = address;
    double *wide = address;
    switch (type) {
    case F32: narrow[0] = (float)x.re; break;
    case F64: wide[0] = x.re; break;
    case C32:
        narrow[0] = (float)x.re;
        narrow[1] = (float)x.im;
        break;
    default:
        wide[0] = x.re;
        wide[1] = x.im;
        break;
    }
}

static inline number value_of(const scalar *s) {
    return s->address ? conjugate_if(s->conjugated, read_element(s->type, s->address)) : s->value;
}

static inline number entry_of(const matrix *m, const char *base, int64_t i, int64_t j) {
    int64_t row = m->first_row + i, col = m->first_col + j;
    if (m->unit_diagonal && row == col) return (number){1, 0};
    bool mirror = m->structure != GENERAL && !is_stored(m, row, col);
    int64_t stored_row = mirror ? col : row, stored_col = mirror ? row : col;
    if (!is_stored(m, stored_row, stored_col)) return (number){0, 0};
    int64_t index = stored_index(m, stored_row, stored_col);
    number value = read_element(m->type, base + index * element_size(m->type));
    if (m->structure == HERMITIAN && row == col) return (number){value.re, 0};
    return conjugate_if(m->conjugated != (mirror && m->structure == HERMITIAN), value);
}
