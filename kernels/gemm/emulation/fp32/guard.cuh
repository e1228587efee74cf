// Which arithmetic a tile gets.
#pragma once

#include "gemm/emulation/fp32/bfloats.cuh"
#include "gemm/emulation/fp32/planes.h"
#include "kernel.cuh"
#include "operands.cuh"

// FP16x3's low plane is scaled by this, which keeps it from underflow.
constexpr float LOW_SCALE = 1 << 11;

enum verdict { NOT_STORED = -1, NATIVE, THREE_PRODUCTS, SIX_PRODUCTS };

DEVICE int k_of_sum(const planes_layout &p, uint32_t sum) {
    return clamp(p.k - int64_t(divmod(sum, p.splits)) * p.split_k, 0, p.split_k);
}

// The slices of k that a tile sums, if it has these lines of a triangle.
DEVICE k_span stored_slices(triangular_operand t, bool is_complex, int first, int lines,
                            int slices) {
    int doubling = t.place == TRIANGLE_IN_B && is_complex;
    return span_of(t, first >> doubling, lines >> doubling, PLANES_SLICE_K >> int(is_complex),
                   slices);
}

DEVICE line_counts counts_at(const packed_planes &x, int sum, int group) {
    return load(x.counts + int64_t(sum) * x.groups + group);
}

// A warp's lanes share out the groups of up to a strip of lines.
DEVICE line_counts lane_counts(const packed_planes &x, int sum, int first, int lines) {
    static_assert(PLANES_STRIP <= WARP * GROUP_LINES);
    int own = threadIdx.x % WARP * GROUP_LINES;
    return own < min(lines, x.lines - first) ? counts_at(x, sum, (first + own) / GROUP_LINES)
                                             : line_counts{};
}

DEVICE line_counts warp_worst(line_counts own) {
    return {int(warp_max(own.small)), int16_t(warp_max(own.tiny)), int16_t(warp_max(own.integers))};
}

// For a block that packs. `shared` has room for each warp's.
DEVICE line_counts block_worst(line_counts own, uint32_t *shared) {
    auto *of_warps = reinterpret_cast<line_counts *>(shared);
    own = warp_worst(own);
    if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = own;
    __syncthreads();
    return warp_worst(of_warps[threadIdx.x % (PACK_THREADS / WARP)]);
}

// At least `large` terms of each entry are large on both sides. They make |A||B| large enough to
// hide what the tiny entries lose.
DEVICE bool admits(line_counts a, line_counts b, int k) {
    int large = k - a.small - b.small;
    return large >= FEWEST_LARGE_TERMS && a.tiny + b.tiny <= large &&
           a.integers + b.integers < NARROW_INTEGERS + WIDE_INTEGERS;
}

// The scaled values of the strip that has this line are below 2 to this power.
DEVICE int bfloat_bound(const planes_layout &p, const packed_planes &x, int sum, int line) {
    const uint32_t *first =
        x.exponents + (int64_t(sum) * x.strips + line / PLANES_STRIP) * p.chunks;
    uint32_t most = 0;
    for (int chunk = threadIdx.x % WARP; chunk < p.chunks; chunk += WARP)
        most = max(most, load(first + chunk));
    return int(warp_max(most)) - 126 + BFLOAT_SCALE_LOG2;
}

// For `rows` x `cols` real numbers, which lie within a strip each way. A whole warp calls this.
DEVICE verdict judge(const planes_layout &p, int sum, int row, int rows, int col, int cols) {
    const packed_planes &a = p.operands[0], &b = p.operands[1];
    if (is_zero(value_of<c32>(p.alpha))) return NATIVE;
    if (a.halves) {
        line_counts of_a = lane_counts(a, sum, row, rows), of_b = lane_counts(b, sum, col, cols);
        bool cancels = load(p.cancels + sum);
        if (admits(warp_worst(of_a), warp_worst(of_b), k_of_sum(p, sum)) & !cancels)
            return THREE_PRODUCTS;
    }
    int log_a = bfloat_bound(p, a, sum, row), log_b = bfloat_bound(p, b, sum, col);
    bool may_overflow = max(log_a, log_b) > 126 || log_a + log_b + PLANES_MOST_K_LOG2 > 126;
    return may_overflow ? NATIVE : SIX_PRODUCTS;
}
