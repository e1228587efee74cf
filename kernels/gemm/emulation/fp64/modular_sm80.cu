#include "gemm/emulation/fp64/modular_mma.cuh"

template <class> DEVICE void modular_sm80(const modular_mma_params &p, slice work) {
    multiply_planes<ampere_mma<mma_type::s8>, MODULAR_SM80_STAGES>(p, work);
}

MODULAR_SM80_KERNELS(DEFINE_KERNEL)
