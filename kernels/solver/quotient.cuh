// Division. A product with the reciprocal would overflow for a subnormal divisor, and would not
// make a real x / x one, on which finding that equal rows are singular depends.
#pragma once

#include "numbers.cuh"

template <class R> DEVICE R quotient(R x, R divisor) { return x / divisor; }

// Smith's method, which squares nothing and so keeps the whole exponent range.
template <class R> DEVICE_OUTLINED complex_of<R> quotient(complex_of<R> x, complex_of<R> divisor) {
    if (fabs(divisor.re) < fabs(divisor.im)) {
        x = {x.im, -x.re};
        divisor = {divisor.im, -divisor.re};
    }
    R ratio = divisor.im / divisor.re, scale = multiply_add(divisor.im, ratio, divisor.re);
    return {multiply_add(x.im, ratio, x.re) / scale, multiply_add(-x.re, ratio, x.im) / scale};
}

template <class T> DEVICE bool is_finite(T x) { return magnitude(x) < real_of<T>(INFINITY); }

// Whether a quotient of x has kept clear of overflow and of the subnormals.
template <class T> DEVICE bool is_in_range(T x, T quotient) {
    const real_of<T> least = sizeof(real_of<T>) == 4 ? 0x1p-126 : 0x1p-1022;
    return is_finite(quotient) && (is_zero(x) || magnitude(quotient) >= least);
}

template <class T> DEVICE T times_power_of_two(T x, int exponent) {
    return from_parts<T>(ldexp(real_part(x), exponent), ldexp(imaginary_part(x), exponent));
}

// a b / divisor, with the exponents kept apart so that only the result can leave the range.
template <class T> DEVICE_OUTLINED T product_over(T a, T b, T divisor) {
    int exponent = 0;
    auto fraction = [&](T x, int sign) {
        int own = 0;
        if (is_finite(x)) frexp(magnitude(x), &own);
        exponent += sign * own;
        return times_power_of_two(x, -own);
    };
    T product = fraction(a, 1) * fraction(b, 1);
    T result = quotient(product, fraction(divisor, -1));
    return times_power_of_two(result, exponent);
}

template <class T> DEVICE_OUTLINED T rare_quotient(T x, T divisor) { return quotient(x, divisor); }
