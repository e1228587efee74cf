// The kernels' numbers, as the steps that they share with device.cuh ask for them.
#pragma once

#include "numbers.cuh"

template <class T> struct team_arithmetic {
    using real = real_of<T>;

    static DEVICE T multiply_add(T a, T b, T c) { return ::multiply_add(a, b, c); }
    static DEVICE T negated(T a) { return -a; }
    static DEVICE bool is_zero(T a) { return ::is_zero(a); }
    static DEVICE real re(T a) { return real_part(a); }
    static DEVICE real im(T a) { return imaginary_part(a); }
    static DEVICE T of_parts(real re, real im) { return from_parts<T>(re, im); }
};
