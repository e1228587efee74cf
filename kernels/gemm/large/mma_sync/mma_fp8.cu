// FP8, from Ada on.
#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/narrow_types.cuh"

struct kinds {
    template <class Product> static DEVICE void sum(const mma_params &p, Product &product) {
        switch (p.e5m2_operands) {
        case 0: return product.template sum<ampere_mma<mma_type::e4m3>>();
        case 1: return product.template sum<ampere_mma<mma_type::e4m3, mma_type::e5m2>>();
        default: return product.template sum<ampere_mma<mma_type::e5m2>>();
        }
    }
};

MMA_FP8_TILES(DEFINE_TILE)
