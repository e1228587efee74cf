// FP16, BF16, TF32 and INT8, from Ampere on.
#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/narrow_types.cuh"

struct kinds {
    template <class Product> static DEVICE void sum(const mma_params &p, Product &product) {
        switch (p.kind) {
        case KIND_F16: return product.template sum<ampere_mma<mma_type::f16>>();
        case KIND_BF16: return product.template sum<ampere_mma<mma_type::bf16>>();
        case KIND_TF32: return product.template sum<ampere_mma<mma_type::tf32>>();
        default: return product.template sum<ampere_mma<mma_type::s8>>();
        }
    }
};

MMA_SM80_TILES(DEFINE_TILE)
