// rotg and rotmg on scalars in device memory, which must not be read back.
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/rotation.h"

template <class> DEVICE void make_rotation(const rotation_op &op, slice) {
    number v[ROTATION_SLOTS] = {};
    for (int i = 0; i < rotation_inputs(&op); i++) {
        c64 value = load_as<c64>(op.slot[i].type, op.slot[i].address, 0);
        v[i] = {value.re, value.im};
    }
    unsigned set = construct_rotation(&op, v);
    for (int i = 0; i < ROTATION_SLOTS; i++)
        if (set >> i & 1) store_as(op.slot[i].type, op.slot[i].address, 0, c64{v[i].re, v[i].im});
}

ROTATION_KERNELS(DEFINE_KERNEL)
