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
DEVICE uint64_t advanced(uint64_t descriptor, uint32_t bytes) {
    return descriptor >> 32 << 32 | uint32_t(uint32_t(descriptor) + bytes / 16);
}

template <class T, int COUNT> DEVICE void pin_all(T (&acc)[COUNT]) {
    for_each<COUNT>([&](int e) { pin(acc[e]); });
}

template <int ROWS, int COLS> struct tile_multiplier {
    static constexpr int BLOCKS = ROWS / WGMMA_ROWS, COUNT = COLS / 2;
    static_assert(ROWS % WGMMA_ROWS == 0 && COLS % 8 == 0 && COLS <= 256, "wgmma's shapes");
    static constexpr bool MAY_BE_DEEP = BLOCKS == 1 && COLS <= MOST_DEEP_COLS;
    const wgmma_params &p;
    pipeline &ring;
    int first_row = ring.consumer_row(ROWS);

    DEVICE int a_place() const { return ring.stage_place() + first_row * STAGE_K_BYTES; }

    // The main loop's instructions delay a narrow tile's arithmetic, so these take one each.
    DEVICE uint64_t in_this_stage(uint64_t in_first) const {
        return in_first >> 32 << 32 |
               uint32_t(in_first) + ring.stage * (uint32_t(ring.p.stage_bytes) / 16);
    }
    DEVICE uint64_t a_descriptor() const {
        return in_this_stage(descriptor_at(ring.start + BARRIER_BYTES + first_row * STAGE_K_BYTES));
    }
    template <int RUN_BYTES = STAGE_K_BYTES> DEVICE uint64_t b_descriptor() const {
        return in_this_stage(
            descriptor_at<RUN_BYTES>(ring.start + BARRIER_BYTES + ring.p.b.offset));
    }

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
            auto multiply_slab = [&](int slab, bool adds) {
                uint64_t a = advanced(a_descriptor(), slab),
                         b = advanced(b_descriptor<B_RUN>(), slab);
                wgmma_fence();
                for_each<STEPS * BLOCKS>([&](int e) {
                    int step = e / BLOCKS, block = e % BLOCKS;
                    wgmma<A, B, A_MN_MAJOR, B_MN_MAJOR>(
                        acc[block], advanced(a, block * ROW_BLOCK_BYTES + step * A_STEP),
                        advanced(b, step * B_STEP), adds || step > 0);
                });
                wgmma_commit();
            };
            multiply_slab(0, accumulate);
            if (MAY_BE_DEEP && ring.p.second_slab) multiply_slab(ring.p.second_slab, true);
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
            uint64_t b = b_descriptor();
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
    DEVICE void start_part(float (&part)[PART], int slab, int col) const {
        uint64_t a = advanced(a_descriptor(), slab);
        uint64_t b = advanced(advanced(b_descriptor(), slab), col * STAGE_K_BYTES);
        pin_all(part);
        wgmma_fence();
        for_each<STEPS>([&](int step) {
            wgmma<A, B>(part, advanced(a, step * STEP_BYTES), advanced(b, step * STEP_BYTES),
                        step > 0);
        });
        wgmma_commit();
    }

    // Those of a slab of the ring: of the lane's first row, and of the tile's first column.
    DEVICE const float *slab_scales(int slab) const {
        return &shared_at<float>(ring.start + p.scales_place) + slab * (ring.p.tile_rows + COLS);
    }
    DEVICE const float *row_scales(int slab) const {
        return slab_scales(slab) + first_row + ring.warp % 4 * 16 + own_lane() / 4;
    }
    DEVICE const float *col_scales(int slab) const { return slab_scales(slab) + ring.p.tile_rows; }

    // Where the columns' scales are for squares, a run of columns that no square's edge can cut has
    // one factor for each row. The scales are read while the tensor cores work.
    template <int PART>
    DEVICE void await_and_add_by_squares(float *acc, float (&part)[PART], int col) const {
        constexpr int RUN = COLS_OF_ONE_SCALE(2 * PART), RUNS = 2 * PART / RUN;
        const float rows[] = {row_scales(ring.stage)[0], row_scales(ring.stage)[8]};
        float cols[RUNS];
        for_each<RUNS>([&](int n) { cols[n] = col_scales(ring.stage)[col + n * RUN]; });
        wgmma_wait<0>();
        pin_all(part);
        if (col + 2 * PART == COLS) ring.release(ring.stage);
        for_each<PART>([&](int e) {
            acc[e] = multiply_add(rows[e / 2 % 2] * cols[2 * e / RUN], part[e], acc[e]);
        });
    }

    // With the scales of that slab, if there are any.
    template <int PART>
    DEVICE void add_part(float *acc, float (&part)[PART], int slab, int col) const {
        pin_all(part);
        if (!p.scales_place) return for_each<PART>([&](int e) { acc[e] += part[e]; });
        const float *rows = row_scales(slab), *cols = col_scales(slab) + col + own_lane() % 4 * 2;
        for_each<PART / 4>([&](int group) {
            auto pair = *reinterpret_cast<const bundle<float, 2> *>(cols + 8 * group);
            for_each<4>([&](int n) {
                int e = 4 * group + n;
                acc[e] = multiply_add(rows[n / 2 * 8] * pair.at[n % 2], part[e], acc[e]);
            });
        });
        __syncwarp();
    }

    // One slab's sums are added while the tensor cores make the other's.
    template <wgmma_type A, wgmma_type B> DEVICE void promote_by_turns(float (&acc)[COUNT]) {
        float first[COUNT] = {}, second[COUNT] = {};
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > 0; left--, ring.advance()) {
            ring.await_full();
            start_part<A, B>(first, 0, 0);
            start_part<A, B>(second, ring.p.second_slab, 0);
            wgmma_wait<1>();
            add_part(acc, first, 2 * ring.stage, 0);
            wgmma_wait<0>();
            if (!p.scales_place) ring.release(ring.stage);
            add_part(acc, second, 2 * ring.stage + 1, 0);
            if (p.scales_place) ring.release(ring.stage);
        }
    }

    // One consumer adds while the other multiplies.
    template <wgmma_type A, wgmma_type B> DEVICE void promote(float (&acc)[COUNT]) {
        constexpr int PARTS = COUNT <= 96 ? 1 : 2, PART = COUNT / PARTS;
        float part[PART] = {};
        int left = ring.p.tile_stages;
#pragma unroll 1
        for (; left > 0 && HAS_SQUARES_LOOP(COLS) && p.cols_have_squares; left--, ring.advance()) {
            ring.await_full();
            for_each<PARTS>([&](int n) {
                start_part<A, B>(part, 0, n * 2 * PART);
                await_and_add_by_squares(acc + n * PART, part, n * 2 * PART);
            });
        }
#pragma unroll 1
        for (; left > 0; left--, ring.advance()) {
            ring.await_full();
            for_each<PARTS>([&](int n) {
                start_part<A, B>(part, 0, n * 2 * PART);
                wgmma_wait<0>();
                if (n == PARTS - 1 && !p.scales_place) ring.release(ring.stage);
                add_part(acc + n * PART, part, ring.stage, n * 2 * PART);
            });
            if (p.scales_place) ring.release(ring.stage);
        }
    }

    // FP8's tensor cores keep only 13 bits of a sum, so ordinary additions carry it between slabs:
    // the "promotion" of DeepSeek-V3, arXiv:2412.19437. The largest tiles have no registers for
    // that.
    template <bool MAY_PROMOTE, wgmma_type A, wgmma_type B>
    DEVICE void sum_float8(float (&acc)[BLOCKS][COUNT]) {
        if (!MAY_PROMOTE || p.kind == KIND_FP8_FAST) return sum_from_shared<A, B>(acc);
        if (COLS <= MOST_DEEP_COLS && ring.p.second_slab)
            promote_by_turns<A, B>(acc[0]);
        else
            promote<A, B>(acc[0]);
        ring.end_main_loop();
    }

    DEVICE void sum_integers(float (&acc)[BLOCKS][COUNT]) {
        i32 sums[BLOCKS][COUNT] = {};
        sum_from_shared<wgmma_type::s8>(sums);
        for_each<BLOCKS * COUNT>(
            [&](int e) { acc[e / COUNT][e % COUNT] = __int_as_float(sums[e / COUNT][e % COUNT]); });
    }

    template <bool MAY_PROMOTE> DEVICE void sum(float (&acc)[BLOCKS][COUNT]) {
        using type = wgmma_type;
        // Unpinned, each case would clear them in its own, slower way.
        for_each<BLOCKS * COUNT>([&](int e) { acc[e / COUNT][e % COUNT] = 0; });
        for_each<BLOCKS>([&](int block) { pin_all(acc[block]); });
        ring.await_turn();
        switch (p.kind) {
        case KIND_BF16: return sum_16bit<type::bf16>(acc);
        case KIND_F16: return sum_16bit<type::f16>(acc);
        case KIND_TF32:
            return ring.p.a.mn_major ? sum_from_registers(acc) : sum_from_shared<type::tf32>(acc);
        case KIND_I8: return sum_integers(acc);
        default:
            if (p.e5m2_operands == 0) return sum_float8<MAY_PROMOTE, type::e4m3, type::e4m3>(acc);
            if constexpr (HAS_E5M2_LOOPS(COLS))
                if (p.e5m2_operands != 1)
                    return sum_float8<MAY_PROMOTE, type::e5m2, type::e5m2>(acc);
            return sum_float8<MAY_PROMOTE, type::e4m3, type::e5m2>(acc);
        }
    }
};
