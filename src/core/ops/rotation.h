/* Constructing plane rotations: a few scalars in and out, by the same code on host and device. */
#pragma once

#include "core/element.h"

#include <math.h>

enum { GIVENS_A, GIVENS_B, GIVENS_C, GIVENS_S };
enum { ROTMG_D1, ROTMG_D2, ROTMG_X1, ROTMG_Y1, ROTMG_FLAG, H11, H21, H12, H22, ROTATION_SLOTS };

/* Never declined. */
typedef struct {
    bool modified;
    struct {
        void *address;
        element_type type;
    } slot[ROTATION_SLOTS];
} rotation_op;

SHARED_INLINE int rotation_inputs(const rotation_op *op) { return op->modified ? 4 : 2; }

/* Each of these returns a bit for each slot that it has set. */
SHARED_INLINE unsigned real_givens(number *v) {
    double a = v[GIVENS_A].re, b = v[GIVENS_B].re;
    bool a_leads = fabs(a) > fabs(b);
    double r = copysign(hypot(a, b), a_leads ? a : b);
    double c = b == 0 ? 1 : a == 0 ? 0 : a / r, s = b == 0 ? 0 : b / r;
    v[GIVENS_A].re = r;
    v[GIVENS_C].re = c;
    v[GIVENS_S].re = s;
    v[GIVENS_B].re = a_leads || b == 0 ? s : c != 0 ? 1 / c : 1;
    return 1U << GIVENS_A | 1U << GIVENS_B | 1U << GIVENS_C | 1U << GIVENS_S;
}

SHARED_INLINE unsigned complex_givens(number *v) {
    number a = v[GIVENS_A], b = v[GIVENS_B];
    double size = hypot(a.re, a.im), norm = hypot(size, hypot(b.re, b.im));
    if (size == 0) {
        v[GIVENS_A] = b;
        v[GIVENS_S].re = 1;
    } else {
        number phase = {a.re / size, a.im / size}, part = {b.re / norm, b.im / norm};
        v[GIVENS_A].re = phase.re * norm;
        v[GIVENS_A].im = phase.im * norm;
        v[GIVENS_C].re = size / norm;
        v[GIVENS_S].re = phase.re * part.re + phase.im * part.im;
        v[GIVENS_S].im = phase.im * part.re - phase.re * part.im;
    }
    return 1U << GIVENS_A | 1U << GIVENS_C | 1U << GIVENS_S;
}

/* Brings a weight within 2^24 of one; returns what its row of H must be multiplied by. */
SHARED_INLINE double rescale_weight(double *weight) {
    const double step = 4096, square = step * step;
    double factor = 1;
    if (*weight == 0 || isinf(*weight)) return factor;
    while (fabs(*weight) <= 1 / square) {
        *weight *= square;
        factor /= step;
    }
    while (fabs(*weight) >= square) {
        *weight /= square;
        factor *= step;
    }
    return factor;
}

/* The flag says which entries of H are stored: -1 all, 0 the off-diagonal, 1 the diagonal, and -2
 * none (Lawson, Hanson, Kincaid and Krogh, 1979). */
SHARED_INLINE unsigned modified_givens(number *v) {
    const unsigned always = 1U << ROTMG_D1 | 1U << ROTMG_D2 | 1U << ROTMG_X1 | 1U << ROTMG_FLAG;
    const unsigned diagonal = 1U << H11 | 1U << H22, across = 1U << H21 | 1U << H12;
    double d1 = v[ROTMG_D1].re, d2 = v[ROTMG_D2].re, x = v[ROTMG_X1].re, y = v[ROTMG_Y1].re;
    if (d1 >= 0 && d2 * y == 0) {
        v[ROTMG_FLAG].re = -2;
        return 1U << ROTMG_FLAG;
    }
    bool first_leads = fabs(d1 * x * x) > fabs(d2 * y * y);
    double h11 = first_leads ? 1 : d1 * x / (d2 * y), h12 = first_leads ? d2 * y / (d1 * x) : 1;
    double h21 = first_leads ? -y / x : -1, h22 = first_leads ? 1 : x / y;
    double determinant = h11 * h22 - h12 * h21;
    if (d1 < 0 || (first_leads ? determinant <= 0 : d2 < 0)) {
        v[ROTMG_D1].re = v[ROTMG_D2].re = v[ROTMG_X1].re = 0;
        v[ROTMG_FLAG].re = -1;
        return always | diagonal | across;
    }
    v[ROTMG_D1].re = (first_leads ? d1 : d2) / determinant;
    v[ROTMG_D2].re = (first_leads ? d2 : d1) / determinant;
    double top = rescale_weight(&v[ROTMG_D1].re), bottom = rescale_weight(&v[ROTMG_D2].re);
    v[ROTMG_X1].re = (first_leads ? x : y) * determinant * top;
    v[H11].re = h11 * top;
    v[H12].re = h12 * top;
    v[H21].re = h21 * bottom;
    v[H22].re = h22 * bottom;
    bool rescaled = top != 1 || bottom != 1;
    v[ROTMG_FLAG].re = rescaled ? -1 : first_leads ? 0 : 1;
    return always | (rescaled ? diagonal | across : first_leads ? across : diagonal);
}

/* `v` holds the inputs, and zeros after them. */
SHARED_INLINE unsigned construct_rotation(const rotation_op *op, number *v) {
    if (op->modified) return modified_givens(v);
    return is_complex(op->slot[GIVENS_A].type) ? complex_givens(v) : real_givens(v);
}

/* Fills in the entries of H, by columns, that the flag implies. False if H is the identity. */
SHARED_INLINE bool complete_modified_rotation(double flag, double h[4]) {
    if (flag == 0) h[0] = h[3] = 1;
    if (flag > 0) {
        h[1] = -1;
        h[2] = 1;
    }
    return flag != -2;
}

/* For operands in host memory. */
static inline void make_rotation_on_host(const rotation_op *op) {
    number v[ROTATION_SLOTS] = {{0, 0}};
    for (int i = 0; i < rotation_inputs(op); i++)
        v[i] = read_element(op->slot[i].type, op->slot[i].address);
    unsigned set = construct_rotation(op, v);
    for (int i = 0; i < ROTATION_SLOTS; i++)
        if (set >> i & 1) write_element(op->slot[i].type, op->slot[i].address, v[i]);
}
