#include "gemm/emulation/fp64/modular_mma.cuh"

template <class> DEVICE void modular_sm75(const modular_mma_params &p, slice work) {
    multiply_planes<turing_mma<mma_type::s8>, MODULAR_SM75_STAGES>(p, work);
}

MODULAR_SM75_KERNELS(DEFINE_KERNEL)
