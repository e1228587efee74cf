// Division by a value that many entries share, or that a chain of them waits for. The slow part is
// done once; what is left is a product with the reciprocal, which a remainder corrects.
#pragma once

#include "solver/quotient.cuh"

template <class T> struct alignas(16) prepared_divisor {
    using R = real_of<T>;
    // It takes the divisor to a real number of middling size: a power of two, times Smith's ratio.
    T factor;
    R value, reciprocal;

    DEVICE prepared_divisor() {}
    DEVICE explicit prepared_divisor(T divisor) {
        const R limit = sizeof(R) == 4 ? 0x1p64 : 0x1p512;
        R re = real_part(divisor), im = imaginary_part(divisor), size = magnitude(divisor);
        R scale = size < 1 / limit ? limit : size > limit ? 1 / limit : 1;
        if constexpr (traits<T>::complex) {
            bool is_steep = fabs(re) < fabs(im);
            R ratio = scale * ((is_steep ? re : im) / (is_steep ? im : re));
            factor = is_steep ? T{ratio, -scale} : T{scale, -ratio};
        } else {
            factor = scale;
        }
        value = real_part(divisor * factor);
        reciprocal = 1 / value;
    }

    DEVICE R over_value(R x) const {
        R near = x * reciprocal, nearest = fma(fma(-near, value, x), reciprocal, near);
        // Zeros and infinities have no remainder.
        return near != 0 && fabs(near) < R(INFINITY) ? nearest : near;
    }

    DEVICE T divide(T x) const {
        T turned = x * factor;
        if constexpr (traits<T>::complex)
            return {over_value(turned.re), over_value(turned.im)};
        else
            return over_value(turned);
    }
};
