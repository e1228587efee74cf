// FP16 and INT8 on Turing, whose instructions take half as much of k, and which has no cp.async.
#include "gemm/large/mma_sync/narrow_types.cuh"

template <mma_type TYPE> struct turing_mma : ldmatrix_fed<TYPE, 2> {
    static constexpr bool COPIES_ASYNC = false;

    template <class T>
    static DEVICE void multiply(T (&acc)[BLOCK_VALUES], const uint32_t (&a)[2],
                                const uint32_t (&b)[2]) {
        mma_turing(acc, a[0], a[1], b[0]);
        mma_turing(acc + 4, a[0], a[1], b[1]);
    }
};

struct kinds {
    template <class Product> static DEVICE void sum(const mma_params &p, Product &product) {
        p.kind == KIND_F16 ? product.template sum<turing_mma<mma_type::f16>>()
                           : product.template sum<turing_mma<mma_type::s8>>();
    }
};

MMA_SM75_TILES(DEFINE_TILE)
