// 16-bit products whose operands run along k in whole chunks, as in decoding a few tokens. A sum
// may take k in any order, so a lane gives the tensor cores the eight values of its chunk as they
// come. Latency bounds it, and then memory.
#include "gemm/small_mnk/direct_mma.cuh"

constexpr int CHUNK_K = CHUNK<uint16_t>, STEP_K = 4 * CHUNK_K, STEPS = CHUNKED_TURN_K / STEP_K;
using words = chunk_of<uint32_t>;

// A lane's two lines of an operand, which are 8 apart.
struct chunked_lines {
    const char *next;
    int apart, lines_left;

    DEVICE chunked_lines(const dense_matrix &m, uint32_t entry, int line, int lines, int k)
        : next(m.address + m.offset + entry * m.batch_stride + line * int(m.row_stride) + 2 * k),
          apart(8 * int(m.row_stride)), lines_left(lines - line) {}

    DEVICE void fetch(words (&x)[STEPS][2], int k_left) const {
        for_each<2 * STEPS>([&](int n) {
            int line = n / STEPS, step = n % STEPS;
            auto *from = reinterpret_cast<const words *>(next + line * apart) + 4 * step;
            x[step][line] = 8 * line < lines_left && step * STEP_K < k_left ? load(from) : words{};
        });
    }
};

template <mma_type TYPE>
DEVICE void add_turn(float (&sums)[2][4], const words (&a)[STEPS][2], const words (&b)[STEPS][2]) {
    for_each<4 * STEPS>([&](int n) {
        int step = n / 4, word = n & 2, block = n % 2;
        const uint32_t *upper = a[step][0].at + word, *lower = a[step][1].at + word;
        mma<TYPE>(sums[block], {upper[0], lower[0], upper[1], lower[1]}, b[step][block].at[word],
                  b[step][block].at[word + 1]);
    });
}

template <class T> DEVICE void direct_mma_chunked(const direct_mma_params &p, slice work) {
    warp_tile at(p, work);
    int line = threadIdx.x % WARP / 4, k = at.slice * CHUNKED_TURN_K + threadIdx.x % 4 * CHUNK_K;
    chunked_lines a(p.a, at.entry, at.i + line, p.rows, k),
        b(p.b, at.entry, at.j + line, p.cols, k);
    at.multiply<T>([&](T(&acc)[OWN_SUMS]) {
        float sums[2][4] = {};
        int apart = p.slices.value * CHUNKED_TURN_K;
#pragma unroll 1
        for (; k / CHUNKED_TURN_K * CHUNKED_TURN_K < p.k; k += apart) {
            words x[STEPS][2], y[STEPS][2];
            a.fetch(x, p.k - k);
            b.fetch(y, p.k - k);
            a.next += 2 * apart;
            b.next += 2 * apart;
            p.a.type == BF16 ? add_turn<mma_type::bf16>(sums, x, y)
                             : add_turn<mma_type::f16>(sums, x, y);
        }
        for_each<OWN_SUMS>([&](int e) { acc[e] = sums[e / 4][e % 2 * 2 + e / 2 % 2]; });
    });
}

CHUNKED_KERNELS(DEFINE_KERNEL)
