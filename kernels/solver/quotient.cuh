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
