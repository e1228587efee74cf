// Division. A product with the reciprocal would overflow for a subnormal divisor, and would not
// make x / x one, on which finding that equal rows are singular depends.
#pragma once

#include "numbers.cuh"

template <class R> DEVICE R quotient(R x, R divisor) { return x / divisor; }

// Smith's method, which squares nothing and so keeps the whole exponent range.
template <class R> DEVICE_OUTLINED complex_of<R> quotient(complex_of<R> x, complex_of<R> divisor) {
    if (fabs(divisor.re) < fabs(divisor.im)) x = {x.im, -x.re}, divisor = {divisor.im, -divisor.re};
    R ratio = divisor.im / divisor.re, scale = multiply_add(divisor.im, ratio, divisor.re);
    return {multiply_add(x.im, ratio, x.re) / scale, multiply_add(-x.re, ratio, x.im) / scale};
}

template <class T> DEVICE_OUTLINED T rare_quotient(T x, T divisor) { return quotient(x, divisor); }

// Divides those of `values` that are `wanted`. If none is larger than a real divisor of middling
// size, they share its reciprocal, and a remainder corrects each product to the same quotient.
template <int COUNT, class T>
DEVICE void divide(T (&values)[COUNT], const bool (&wanted)[COUNT], T divisor, bool is_largest) {
    if constexpr (!traits<T>::complex)
        if (is_largest && fabs(divisor) > T(0x1p-60) && fabs(divisor) < T(0x1p60)) {
            T reciprocal = 1 / divisor;
#pragma unroll
            for (int e = 0; e < COUNT; e++) {
                T near = values[e] * reciprocal, remainder = fma(-near, divisor, values[e]);
                values[e] = wanted[e] ? fma(remainder, reciprocal, near) : values[e];
            }
            return;
        }
#pragma unroll
    for (int e = 0; e < COUNT; e++)
        if (wanted[e]) values[e] = rare_quotient(values[e], divisor);
}
