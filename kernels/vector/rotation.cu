// rotg and rotmg on scalars in device memory, which must not be read back.
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/rotation.h"

// The slots are known at compile time, so they stay in registers and their loads overlap.
template <int INPUTS, int SLOTS, class T, class Construct>
DEVICE void construct_in_place(const rotation_op &op, Construct construct) {
    T given[INPUTS];
    number v[ROTATION_SLOTS] = {};
    for_each<INPUTS>([&](int i) { given[i] = load_as<T>(op.slot[i].type, op.slot[i].address, 0); });
    for_each<INPUTS>([&](int i) { v[i] = {real_part(given[i]), imaginary_part(given[i])}; });
    unsigned set = construct(v);
    for_each<SLOTS>([&](int i) {
        if (!(set >> i & 1)) return;
        if (op.slot[i].type == traits<real_of<T>>::type)
            store(static_cast<real_of<T> *>(op.slot[i].address), real_of<T>(v[i].re));
        else
            store_as(op.slot[i].type, op.slot[i].address, 0, from_parts<T>(v[i].re, v[i].im));
    });
}

template <class T> DEVICE void make_rotation(const rotation_op &op, slice) {
    if constexpr (traits<T>::complex)
        construct_in_place<2, GIVENS_S + 1, T>(op, [](number *v) { return complex_givens(v); });
    else if (op.modified)
        construct_in_place<4, ROTATION_SLOTS, T>(op, [](number *v) { return modified_givens(v); });
    else
        construct_in_place<2, GIVENS_S + 1, T>(op, [](number *v) { return real_givens(v); });
}

ROTATION_KERNELS(DEFINE_KERNEL)
