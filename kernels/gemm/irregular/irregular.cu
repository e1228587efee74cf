// Irregular products on the FP64 tensor cores.
#include "gemm/irregular/irregular.cuh"

template <class T, bool LIGHT = false>
DEVICE void irregular(const irregular_params &p, slice work) {
    if constexpr (traits<T>::complex)
        irregular_product<T, plain_format<T>, complex_subtile, LIGHT>(p, work);
    else
        irregular_product<T, plain_format<T>, real_subtile, LIGHT>(p, work);
}

template <class T> DEVICE void irregular_light(const irregular_params &p, slice work) {
    irregular<T, true>(p, work);
}

IRREGULAR_KERNELS(DEFINE_KERNEL)
