// A consumer's main loops, one for each kind of operand.
#pragma once

#include "gemm/large/wgmma/pipeline.cuh"
#include "operands.cuh"

constexpr int STEP_BYTES = 32, STEPS = STAGE_K_BYTES / STEP_BYTES; // of k, in one instruction
constexpr int ROW_BLOCK_BYTES = WGMMA_ROWS * STAGE_K_BYTES;

// A matrix descriptor, for swizzled runs of RUN_BYTES that come in groups of eight. An MN-major
// operand goes on in the next box.
template <int RUN_BYTES = STAGE_K_BYTES> DEVICE uint64_t descriptor_at(int place) {
    constexpr uint64_t BOX_BYTES = STAGE_K_BYTES / 2 * RUN_BYTES;
    constexpr uint64_t SWIZZLE = RUN_BYTES == 128 ? 1 : RUN_BYTES == 64 ? 2 : 3;
    return (uint32_t(place) & 0x3FFFF) >> 4 | BOX_BYTES >> 4 << 16 |
           uint64_t(8 * RUN_BYTES) >> 4 << 32 | SWIZZLE << 62;
}
// An address never carries out of its field, so this is one 32-bit addition.
DEVICE uint64_t advanced(uint64_t descriptor, int bytes) {
    return descriptor >> 32 << 32 | uint32_t(uint32_t(descriptor) + bytes / 16);
}

template <class T, int COUNT> DEVICE void pin_all(T (&acc)[COUNT]) {
    for_each<COUNT>([&](int e) { pin(acc[e]); });
}

template <int ROWS, int COLS> struct tile_multiplier {
    static constexpr int BLOCKS = ROWS / WGMMA_ROWS, COUNT = COLS / 2;
    static_assert(ROWS % WGMMA_ROWS == 0 && COLS % 8 == 0 && COLS <= 256, "wgmma's shapes");
    const wgmma_params &p;
    pipeline &ring;
    int first_row = ring.consumer_row(ROWS);

    DEVICE int a_place() const { return ring.stage_place() + first_row * STAGE_K_BYTES; }
    DEVICE int b_place() const { return ring.stage_place() + ring.p.b.offset; }

    // `start(accumulate)` issues a stage, and returns once the stage before it is finished. That
    // one is released a stage late, which keeps the tensor cores busy.
    template <class T, class Start> DEVICE void sum_in_cores(T (&acc)[BLOCKS][COUNT], Start start) {
        int previous = -1, left = ring.p.tile_stages;
#pragma unroll 1
        do {
            ring.await_full();
            start(previous >= 0);
            if (previous >= 0) ring.release(previous);
            previous = ring.stage;
            ring.advance();
        } while (--left > 0);
        ring.end_main_loop();
        wgmma_wait<0>();
        for_each<BLOCKS>([&](int block) { pin_all(acc[block]); });
        ring.release(previous);
    }

    template <wgmma_type A, wgmma_type B = A, bool A_MN_MAJOR = false, bool B_MN_MAJOR = false,
              class T>
    DEVICE void sum_from_shared(T (&acc)[BLOCKS][COUNT]) {
        constexpr int B_RUN = B_MN_MAJOR ? 2 * MN_MAJOR_BOX_LINES(COLS, 2) : STAGE_K_BYTES;
        constexpr int A_STEP = A_MN_MAJOR ? STEP_BYTES / 2 * STAGE_K_BYTES : STEP_BYTES;
        constexpr int B_STEP = B_MN_MAJOR ? STEP_BYTES / 2 * B_RUN : STEP_BYTES;
        sum_in_cores(acc, [&](bool accumulate) {
            uint64_t a = descriptor_at(a_place()), b = descriptor_at<B_RUN>(b_place());
            wgmma_fence();
            for_each<STEPS * BLOCKS>([&](int e) {
                int step = e / BLOCKS, block = e % BLOCKS;
                wgmma<A, B, A_MN_MAJOR, B_MN_MAJOR>(
                    acc[block], advanced(a, block * ROW_BLOCK_BYTES + step * A_STEP),
                    advanced(b, step * B_STEP), accumulate || step > 0);
            });
            wgmma_commit();
            wgmma_wait<1>();
        });
    }

    template <wgmma_type TYPE> DEVICE void sum_16bit(float (&acc)[BLOCKS][COUNT]) {
        if (bool b_mn_major = ring.p.b.mn_major; ring.p.a.mn_major)
            b_mn_major ? sum_from_shared<TYPE, TYPE, true, true>(acc)
                       : sum_from_shared<TYPE, TYPE, true, false>(acc);
        else
            b_mn_major ? sum_from_shared<TYPE, TYPE, false, true>(acc) : sum_from_shared<TYPE>(acc);
    }

    // A comes in boxes of 32 rows by 32 values of k. Half of the lanes fetch their two values of k
    // in the other order, or else the swizzle would put two lanes in each bank.
    DEVICE void sum_from_registers(float (&acc)[BLOCKS][COUNT]) {
        constexpr int BOX_BYTES = 32 * STAGE_K_BYTES, OWN = STEPS / 2 * BLOCKS;
        int row = threadIdx.x / WARP % 4 * 16 + own_lane() / 4;
        bool is_reversed = row & 4;
        int k = own_lane() % 4 + (row & 4);
        int own = row / 32 * BOX_BYTES + k * STAGE_K_BYTES + (row % 32 * 4 ^ k * 16);
        sum_in_cores(acc, [&](bool accumulate) {
            if (ring.p.b.mn_major) ring.await_transposed();
            uint64_t b = descriptor_at(b_place());
            for_each<2>([&](int half) {
                uint32_t a[OWN][4];
                auto step_of = [&](int e) { return half * STEPS / 2 + e / BLOCKS; };
                for_each<2 * OWN>([&](int n) {
                    int e = n / 2, lower = own ^ n % 2 * 32;
                    int from =
                        a_place() + e % BLOCKS * ROW_BLOCK_BYTES + step_of(e) * 8 * STAGE_K_BYTES;
                    uint32_t first = shared_at<uint32_t>(from + lower);
                    uint32_t second =
                        shared_at<uint32_t>(from + (lower ^ 4 * (STAGE_K_BYTES + 16)));
                    a[e][n % 2] = is_reversed ? second : first;
                    a[e][n % 2 + 2] = is_reversed ? first : second;
                });
                for_each<OWN>([&](int e) { pin_all(a[e]); });
                wgmma_fence();
                for_each<OWN>([&](int e) {
                    wgmma_from_registers(acc[e % BLOCKS], a[e],
                                         advanced(b, step_of(e) * STEP_BYTES),
                                         accumulate || step_of(e) > 0);
                });
                wgmma_commit();
                wgmma_wait<1>();
            });
        });
    }

    template <wgmma_type A, wgmma_type B, int PART>
    DEVICE void multiply_part(float (&part)[PART], int col) const {
        uint64_t a = descriptor_at(a_place());
        uint64_t b = descriptor_at(b_place() + col * STAGE_K_BYTES);
        wgmma_fence();
        for_each<STEPS>([&](int step) {
            wgmma<A, B>(part, advanced(a, step * STEP_BYTES), advanced(b, step * STEP_BYTES),
                        step > 0);
        });
        wgmma_commit();
        wgmma_wait<0>();
        pin_all(part);
    }

    template <int PART>
    DEVICE void add_scaled(float *acc, const float (&part)[PART], int col) const {
        const float *scales =
            &shared_at<float>(ring.start + p.scales_place) + ring.stage * (ring.p.tile_rows + COLS);
        const float *rows = scales + first_row + ring.warp % 4 * 16 + own_lane() / 4;
        const float *cols = scales + ring.p.tile_rows + col + own_lane() % 4 * 2;
        for_each<PART / 4>([&](int group) {
            auto pair = *reinterpret_cast<const bundle<float, 2> *>(cols + 8 * group);
            for_each<4>([&](int n) {
                int e = 4 * group + n;
                acc[e] = multiply_add(rows[n / 2 * 8] * pair.at[n % 2], part[e], acc[e]);
            });
        });
    }

    // FP8's tensor cores keep only 13 bits of a sum, so ordinary additions carry it between stages:
    // the "promotion" of DeepSeek-V3, arXiv:2412.19437. One consumer adds while the other
    // multiplies.
    DEVICE void sum_promoted(float (&acc)[BLOCKS][COUNT]) {
        using type = wgmma_type;
        constexpr int PARTS = COUNT <= 96 ? 1 : 2, PART = COUNT / PARTS;
        static_assert(BLOCKS == 1, "a taller tile has no registers to spare");
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > 0; left--, ring.advance()) {
            ring.await_full();
            for_each<PARTS>([&](int n) {
                int col = n * 2 * PART;
                float part[PART], *total = acc[0] + col / 2;
                if (p.e5m2_operands == 0)
                    multiply_part<type::e4m3, type::e4m3>(part, col);
                else if (p.e5m2_operands == 1)
                    multiply_part<type::e4m3, type::e5m2>(part, col);
                else
                    multiply_part<type::e5m2, type::e5m2>(part, col);
                if (p.scales_place) {
                    add_scaled(total, part, col);
                    __syncwarp();
                }
                if (n == PARTS - 1) ring.release(ring.stage);
                if (!p.scales_place) for_each<PART>([&](int e) { total[e] += part[e]; });
            });
        }
        ring.end_main_loop();
    }

    DEVICE void sum_integers(float (&acc)[BLOCKS][COUNT]) {
        i32 sums[BLOCKS][COUNT] = {};
        sum_from_shared<wgmma_type::s8>(sums);
        for_each<BLOCKS * COUNT>(
            [&](int e) { acc[e / COUNT][e % COUNT] = __int_as_float(sums[e / COUNT][e % COUNT]); });
    }

    DEVICE void sum(float (&acc)[BLOCKS][COUNT]) {
        using type = wgmma_type;
        ring.await_turn();
        switch (p.kind) {
        case KIND_BF16: return sum_16bit<type::bf16>(acc);
        case KIND_F16: return sum_16bit<type::f16>(acc);
        case KIND_TF32:
            return ring.p.a.mn_major ? sum_from_registers(acc) : sum_from_shared<type::tf32>(acc);
        case KIND_I8: return sum_integers(acc);
        case KIND_FP8:
            if constexpr (BLOCKS == 1) sum_promoted(acc);
            return;
        default:
            return p.e5m2_operands == 0   ? sum_from_shared<type::e4m3>(acc)
                   : p.e5m2_operands == 1 ? sum_from_shared<type::e4m3, type::e5m2>(acc)
                                          : sum_from_shared<type::e5m2>(acc);
        }
    }
};
