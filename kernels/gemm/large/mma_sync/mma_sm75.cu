// FP16 and INT8 on Turing, whose instructions take half as much of k, and which has no cp.async.
#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/narrow_types.cuh"

struct kinds {
    template <class Product> static DEVICE void sum(const mma_params &p, Product &product) {
        p.kind == KIND_F16 ? product.template sum<turing_mma<mma_type::f16>>()
                           : product.template sum<turing_mma<mma_type::s8>>();
    }
};

MMA_SM75_TILES(DEFINE_TILE)
