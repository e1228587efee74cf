// Copies an operand to where TMA and tensor cores can take it. Memory bounds it.
#define AWAITS_BY_ITSELF
#include "gemm/common/repack.h"
#include "kernel.cuh"
#include "operands.cuh"
#include "ptx/bytes.cuh"

using chunk = bundle<uint32_t, REPACK_CHUNK / 4>;

DEVICE_OUTLINED chunk read_bytes(const uint8_t *first, int count) {
    chunk c = {};
#pragma unroll
    for (int e = 0; e < REPACK_CHUNK; e++)
        if (e < count) c.at[e / 4] |= uint32_t(load(first + e)) << e % 4 * 8;
    return c;
}

// The chunk at `start` in a column of `length` bytes, from the aligned chunks that hold it. Those
// may reach into the matrix's `later_bytes`, but not past its last entry.
struct chunk_reader {
    const uint8_t *first;
    int skew, count;
    bool is_inside;
    chunk low, high;

    DEVICE void begin(const uint8_t *column, int64_t start, int64_t length, int64_t later_bytes) {
        first = column + start;
        skew = uintptr_t(column) % REPACK_CHUNK;
        count = clamp(length - start, 0, REPACK_CHUNK);
        bool straddles = skew + count > REPACK_CHUNK;
        is_inside =
            count > 0 && start - skew + (1 + straddles) * REPACK_CHUNK <= length + later_bytes;
        const chunk *aligned = reinterpret_cast<const chunk *>(first - skew);
        low = is_inside ? load(aligned) : chunk{};
        high = is_inside && straddles ? load(aligned + 1) : chunk{};
    }

    DEVICE chunk shifted() const {
        uint32_t w[] = {low.at[0],  low.at[1],  low.at[2],  low.at[3],
                        high.at[0], high.at[1], high.at[2], high.at[3]};
#pragma unroll
        for (int words = 2; words > 0; words--)
#pragma unroll
            for (int e = 0; e < 4 + words; e++) w[e] = skew & 4 * words ? w[e + words] : w[e];
        chunk c;
#pragma unroll
        for (int e = 0; e < 4; e++) {
            uint32_t present = count >= 4 * e + 4 ? ~0u : ~(~0u << 8 * max(count - 4 * e, 0));
            c.at[e] = present & funnel_shift(w[e], w[e + 1], skew % 4 * 8);
        }
        return c;
    }

    DEVICE chunk end() const {
        return is_inside || count == 0 ? shifted() : read_bytes(first, count);
    }
};

struct thread_share {
    int64_t entry, start, col, length;
    int size;

    DEVICE thread_share(const repack_params &p, slice work, int cols)
        : entry(block_item(work)), size(element_size(p.from.type)) {
        start =
            (divmod(entry, p.down) * p.thread_rows + threadIdx.x % p.thread_rows) * REPACK_CHUNK;
        col = (divmod(entry, p.across) * (REPACK_THREADS / p.thread_rows) +
               threadIdx.x / p.thread_rows) *
              cols;
        length = p.from.rows * size;
    }

    DEVICE uint8_t *column(const matrix &m, int64_t j) const {
        return reinterpret_cast<uint8_t *>(batch_address(&m, entry)) +
               (m.offset + m.first_row + (m.first_col + j) * m.col_stride) * size;
    }

    template <int COLS> DEVICE bool read(chunk (&chunks)[COLS], const matrix &m) const {
        launch_dependents();
        await_prior_grids();
        if (start >= length || col >= m.cols) return false;
        const uint8_t *first = column(m, col);
#pragma unroll
        for (int group = 0; group < COLS; group += REPACK_OWN) {
            chunk_reader readers[REPACK_OWN];
#pragma unroll
            for (int c = group; c < group + REPACK_OWN; c++)
                readers[c - group].begin(first + c * m.col_stride * size, start,
                                         col + c < m.cols ? length : 0,
                                         (m.cols - 1 - col - c) * larger(m.col_stride, 0) * size);
#pragma unroll
            for (int c = 0; c < REPACK_OWN; c++) chunks[group + c] = readers[c].end();
        }
        return true;
    }
};

template <class> DEVICE void realign(const repack_params &p, slice work) {
    thread_share own(p, work, REPACK_OWN);
    chunk chunks[REPACK_OWN];
    if (!own.read(chunks, p.from)) return;
    uint8_t *to = own.column(p.to, own.col) + own.start;
#pragma unroll
    for (int c = 0; c < REPACK_OWN; c++, to += p.to.col_stride * own.size)
        if (own.col + c < p.to.cols) store(reinterpret_cast<chunk *>(to), chunks[c]);
}

// A thread transposes a square of elements E in its registers.
template <class E> DEVICE void transpose(const repack_params &p, slice work) {
    constexpr int SIDE = REPACK_CHUNK / sizeof(E);
    thread_share own(p, work, SIDE);
    chunk chunks[SIDE];
    if (!own.read(chunks, p.from)) return;
    int64_t row = own.start / sizeof(E);
    uint8_t *to = own.column(p.to, row) + own.col * sizeof(E);
#pragma unroll
    for (int r = 0; r < SIDE; r++, to += p.to.col_stride * sizeof(E)) {
        chunk across;
#pragma unroll
        for (int w = 0; w < 4; w++) {
            if constexpr (sizeof(E) == 4) {
                across.at[w] = chunks[w].at[r];
            } else if constexpr (sizeof(E) == 2) {
                across.at[w] = __byte_perm(chunks[2 * w].at[r / 2], chunks[2 * w + 1].at[r / 2],
                                           r % 2 ? 0x7632 : 0x5410);
            } else {
                auto pair = [&](int c) {
                    return __byte_perm(chunks[c].at[r / 4], chunks[c + 1].at[r / 4],
                                       0x40 + r % 4 * 0x11);
                };
                across.at[w] = __byte_perm(pair(4 * w), pair(4 * w + 2), 0x5410);
            }
        }
        if (row + r < p.to.cols) store(reinterpret_cast<chunk *>(to), across);
    }
}

template <class> DEVICE void transpose_bytes(const repack_params &p, slice work) {
    transpose<uint8_t>(p, work);
}
template <class> DEVICE void transpose_halves(const repack_params &p, slice work) {
    transpose<uint16_t>(p, work);
}
template <class> DEVICE void transpose_words(const repack_params &p, slice work) {
    transpose<uint32_t>(p, work);
}

REPACK_KERNELS(DEFINE_KERNEL)
