// Multiplies the bytes as they are, four at a time, and then corrects for their zero points by the
// sums of A's rows and B's columns (Jacob et al., arXiv:1712.05877).
#include "gemm/quantised/quantised.h"
#include "kernel.cuh"
#include "operands.cuh"
#include "ptx/bytes.cuh"

constexpr int OWN = 4; // a thread's rows and columns of C, and its words of a stage
using words = bundle<uint32_t, OWN>;
static_assert(QUANTISED_THREADS * OWN * OWN == QUANTISED_SIDE * QUANTISED_SIDE);

DEVICE uint8_t *byte_at(const matrix &m, int64_t i, int64_t j) {
    return corner<uint8_t>(m, 0) + i * m.row_stride + j * m.col_stride;
}

// OWN threads share a line: a row of A, or a column of B.
struct line_loader {
    const uint8_t *next;
    int64_t step;
    int line, part, k_left;
    uint32_t held[OWN], sum = 0;

    DEVICE line_loader(const matrix &m, int64_t first_line) : step(m.col_stride) {
        line = step == 1 ? threadIdx.x / OWN : threadIdx.x % QUANTISED_SIDE;
        part = step == 1 ? threadIdx.x % OWN : threadIdx.x / QUANTISED_SIDE;
        k_left = first_line + line < m.rows ? int(m.cols) - 4 * OWN * part : 0;
        next = byte_at(m, first_line + line, 4 * OWN * part);
    }

    DEVICE void fetch() {
        for_each<OWN>([&](int w) {
            held[w] = 0;
            for_each<4>([&](int e) {
                if (4 * w + e < k_left) held[w] |= uint32_t(load(next)) << 8 * e;
                next += step;
            });
        });
        next += (QUANTISED_SIDE - 4 * OWN) * step;
        k_left -= QUANTISED_SIDE;
    }

    DEVICE void deposit(uint32_t *stage) {
        for_each<OWN>([&](int w) {
            stage[(OWN * part + w) * QUANTISED_PITCH + line] = held[w];
            sum = dp4a(held[w], 0x01010101, sum);
        });
    }

    DEVICE void deposit_sum(uint32_t *stage) const { stage[part * QUANTISED_PITCH + line] = sum; }
};

DEVICE words row_of(const uint32_t *stage, int row, int line) {
    return *reinterpret_cast<const words *>(stage + row * QUANTISED_PITCH + line);
}

template <class> DEVICE void quantised(const quantised_params &p, slice work) {
    const quantised_op &op = p.op;
    int64_t j = block_item(work), i = divmod(j, p.tiles_down) * QUANTISED_SIDE;
    j *= QUANTISED_SIDE;
    int row = threadIdx.x * OWN % QUANTISED_SIDE, col = threadIdx.x * OWN / QUANTISED_SIDE * OWN;
    uint32_t *of_a = shared_memory<uint32_t>(), *of_b = of_a + QUANTISED_STAGE_WORDS;
    line_loader a(op.a, i), b(op.b, j);
    uint32_t acc[OWN * OWN] = {};
    auto add_rows = [&](int count, auto add) {
        __syncthreads();
#pragma unroll 4
        for (int l = 0; l < count; l++) {
            words x = row_of(of_a, l, row), y = row_of(of_b, l, col);
            for_each<OWN * OWN>([&](int e) { acc[e] = add(x.at[e % OWN], y.at[e / OWN], acc[e]); });
        }
        __syncthreads();
    };

    a.fetch();
    b.fetch();
#pragma unroll 1
    for (int k = 0; k < op.a.cols; k += QUANTISED_SIDE) {
        a.deposit(of_a);
        b.deposit(of_b);
        a.fetch();
        b.fetch();
        add_rows(QUANTISED_SIDE / 4,
                 [](uint32_t x, uint32_t y, uint32_t z) { return dp4a(x, y, z); });
    }

    uint32_t a_zero = op.a_zero, b_zero = op.b_zero;
    a.deposit_sum(of_a);
    b.deposit_sum(of_b);
    add_rows(OWN, [&](uint32_t x, uint32_t y, uint32_t z) { return z - b_zero * x - a_zero * y; });
    for_each<OWN * OWN>([&](int e) {
        int64_t r = i + row + e % OWN, s = j + col + e / OWN;
        int32_t sum = int32_t(acc[e] + uint32_t(op.a.cols) * a_zero * b_zero);
        if (r < op.c.rows && s < op.c.cols)
            store(byte_at(op.c, r, s), saturated_byte(op.factor * sum + op.offset));
    });
}

QUANTISED_KERNELS(DEFINE_KERNEL)
