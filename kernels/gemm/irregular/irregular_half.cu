// Irregular products of half and bfloat16, with sums in FP32.
#include "gemm/common/formats.cuh"
#include "gemm/irregular/irregular.cuh"

template <class T> DEVICE void irregular_f16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<false>, half_subtile, false>(p, work);
}
template <class T> DEVICE void irregular_bf16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<true>, half_subtile, false>(p, work);
}
template <class T> DEVICE void irregular_light_f16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<false>, half_subtile, true>(p, work);
}
template <class T> DEVICE void irregular_light_bf16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<true>, half_subtile, true>(p, work);
}

IRREGULAR_HALF_KERNELS(DEFINE_KERNEL)
