// Division by a value that many entries share, or that a chain of them waits for. The slow part is
// done once; what is left is a product with the reciprocal, which a remainder corrects. Nothing
// here branches, so other work can fill its waits.
#pragma once

#include "ptx/convert.cuh"
#include "ptx/reciprocal.cuh"
#include "solver/quotient.cuh"

// A real divisor that is far from both ends of the range, or else zero or infinite.
template <class T> struct middling_divisor {
    using R = real_of<T>;
    R value, reciprocal;

    DEVICE middling_divisor() {}
    DEVICE explicit middling_divisor(R x) : value(x) {
        if constexpr (sizeof(R) == 4) {
            reciprocal = fast_reciprocal(x);
        } else {
            R rough = rough_reciprocal(x), error = fma(-x, rough, R(1));
            reciprocal = fabs(error) < 1 ? fma(rough, fma(error, error, error), rough) : rough;
        }
    }

    DEVICE R divide(R x) const {
        R near = x * reciprocal, nearest = fma(fma(-near, value, x), reciprocal, near);
        // Zeros and infinities have no remainder. With &&, the compiler keeps divisions one after
        // another: that is slower, but double complex lacks the registers to overlap them.
        if (sizeof(T) == 16) return near != 0 && fabs(near) < R(INFINITY) ? nearest : near;
        return (near != 0) & (fabs(near) < R(INFINITY)) ? nearest : near;
    }
};

template <class T> struct alignas(16) prepared_divisor {
    using R = real_of<T>;
    T factor; // that takes the divisor to `real`: a power of two, times Smith's ratio
    middling_divisor<T> real;

    DEVICE prepared_divisor() {}
    DEVICE prepared_divisor(T factor, middling_divisor<T> real) : factor(factor), real(real) {}
    DEVICE explicit prepared_divisor(T divisor) {
        const R limit = sizeof(R) == 4 ? 0x1p64 : 0x1p512;
        R size = magnitude(divisor), scale = size < 1 / limit ? limit
                                             : size > limit   ? 1 / limit
                                                              : 1;
        if constexpr (traits<T>::complex) {
            R re = scale * divisor.re, im = scale * divisor.im;
            bool is_steep = fabs(divisor.re) < fabs(divisor.im);
            R ratio = scale * middling_divisor<T>(is_steep ? im : re).divide(is_steep ? re : im);
            factor = is_steep ? T{ratio, -scale} : T{scale, -ratio};
        } else {
            factor = scale;
        }
        real = middling_divisor<T>(real_part(divisor * factor));
    }

    DEVICE T divide(T x) const {
        T turned = x * factor;
        if constexpr (traits<T>::complex)
            return {real.divide(turned.re), real.divide(turned.im)};
        else
            return real.divide(turned);
    }
};
