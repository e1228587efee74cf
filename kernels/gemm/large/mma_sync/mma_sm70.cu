// K-major FP16 on Volta, which has no ldmatrix, and whose instruction has a layout of its own.
#define AWAITS_BY_ITSELF
#include "gemm/large/mma_sync/narrow_types.cuh"

// The four quad pairs take the quarters of a block. Their lines are chosen so that each lane ends
// with the 8 values that some lane of a later GPU would have, and one shuffle then moves them
// there.
struct volta_mma {
    static constexpr int SIZE = 2, STEP_K = 8;
    static constexpr bool COPIES_ASYNC = false, READS_MN_MAJOR = false;
    using sums = float[BLOCK_VALUES];
    using block = bundle<uint32_t, 4>;

    template <class Layout, bool IS_B> static DEVICE int lane_place() {
        int lane = threadIdx.x % WARP;
        return Layout::place(IS_B ? (lane & 3) + (lane & 4) + (lane & 16) / 2
                                  : (lane & 1) + (lane & 16) / 8 + (lane & 8) / 2 + (lane & 2) * 4,
                             0);
    }

    template <class, bool, class Place>
    static DEVICE void read(block &words, Place place_of, bool) {
        words = shared_at<block>(place_of(0, 0));
    }

    static DEVICE void multiply(float (&acc)[BLOCK_VALUES], block a, block b) {
        mma_volta(acc, a.at[0], a.at[1], b.at[0], b.at[1]);
        mma_volta(acc, a.at[2], a.at[3], b.at[2], b.at[3]);
    }

    static DEVICE float result(float x) {
        int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
        return from_lane(x, (g & 1) + 2 * t + (g & 4) * 2 + (g & 2) * 8);
    }
};

struct kinds {
    template <class Product> static DEVICE void sum(const mma_params &, Product &product) {
        product.template sum<volta_mma>();
    }
};

MMA_SM70_TILES(DEFINE_TILE)
