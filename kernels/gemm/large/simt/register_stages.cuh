// The main loop for any operands on any GPU. They pass through registers into two stages, which
// absorbs transposes, conjugation, structure and other types.
#pragma once

#include "gemm/large/simt/simt_tile.cuh"

template <class T>
DEVICE_OUTLINED T rare_entry(const matrix &m, const char *base, int64_t i, int64_t j) {
    count_conversion();
    return entry_of<T>(m, base, i, j);
}

// A thread takes pieces of 16 bytes, along whichever direction is closer together in memory.
template <class T, int LINES, int STAGE_K, int THREADS, bool IS_A, bool PLAIN> struct stage_reader {
    static constexpr int PIECE = 16 / sizeof(T), PIECES = LINES * STAGE_K / PIECE / THREADS;
    static constexpr int PITCH = LINES + SIMT_PAD_BYTES / sizeof(T);
    static constexpr int K_LANES = STAGE_K / PIECE, LINE_LANES = LINES / PIECE;
    static_assert(PIECES >= 1 && THREADS % LINE_LANES == 0);
    using piece = bundle<T, PIECE>;

    const matrix &m;
    const char *base;
    int64_t first_line, first_k;
    bool k_major, is_aligned;
    int line, k, lines;
    const T *next;
    piece held[PIECES] = {};

    DEVICE int64_t line_stride() const { return IS_A ? m.row_stride : m.col_stride; }
    DEVICE int64_t k_stride() const { return IS_A ? m.col_stride : m.row_stride; }
    DEVICE int line_step() const { return k_major ? THREADS / K_LANES : 0; }
    DEVICE int k_step() const { return k_major ? 0 : THREADS / LINE_LANES; }

    DEVICE stage_reader(const matrix &m, int64_t entry, int64_t first_line, int64_t first_k)
        : m(m), base(batch_address(&m, entry)), first_line(first_line), first_k(first_k),
          k_major(llabs(k_stride()) < llabs(line_stride())) {
        line = k_major ? threadIdx.x / K_LANES : threadIdx.x % LINE_LANES * PIECE;
        k = k_major ? threadIdx.x % K_LANES * PIECE : threadIdx.x / LINE_LANES;
        lines = smaller((IS_A ? m.rows : m.cols) - first_line, LINES) - line;
        if (!PLAIN) return;
        next =
            corner<T>(m, entry) + (first_line + line) * line_stride() + (first_k + k) * k_stride();
        int64_t near = k_major ? k_stride() : line_stride(),
                far = k_major ? line_stride() : k_stride();
        is_aligned =
            PIECE == 1 || (near == 1 && (uintptr_t(next) | far * sizeof(T)) % sizeof(piece) == 0 &&
                           (k_major || lines >= PIECE || lines <= 0));
    }

    // Only structure, and narrow complex types, take a call.
    DEVICE T any_entry(int64_t i, int64_t j) const {
        if constexpr (sizeof(T) == 4)
            if (is_dense(&m))
                return load_part<T>(m.type, base,
                                    m.offset + (m.first_row + i) * m.row_stride +
                                        (m.first_col + j) * m.col_stride);
        return rare_entry<T>(m, base, i, j);
    }

    DEVICE void fetch(int done, int k_size) {
        int64_t step = line_step() * line_stride() + k_step() * k_stride();
        if (PLAIN && is_aligned && done + STAGE_K <= k_size) {
            // What lines past the last yield is never written.
            for_each<PIECES>([&](int n) {
                if (n * line_step() < lines)
                    held[n] = load(reinterpret_cast<const piece *>(next + n * step));
            });
        } else {
            for_each<PIECES * PIECE>([&](int e) {
                int n = e / PIECE, along = e % PIECE;
                int l = n * line_step() + (k_major ? 0 : along),
                    d = done + k + n * k_step() + (k_major ? along : 0);
                int64_t i = first_line + line + l, j = first_k + d;
                int64_t offset = n * step + along * (k_major ? k_stride() : line_stride());
                held[n].at[along] = l >= lines || d >= k_size ? T{}
                                    : PLAIN                   ? load(next + offset)
                                            : any_entry(IS_A ? i : j, IS_A ? j : i);
            });
        }
        if (PLAIN) next += STAGE_K * k_stride();
    }

    DEVICE void deposit(T *stage) {
        stage += k * PITCH + line;
        for_each<PIECES * PIECE>([&](int e) {
            T &value = held[e / PIECE].at[e % PIECE];
            value = conjugate_if(PLAIN && m.conjugated, value);
        });
        if (k_major)
            for_each<PIECES * PIECE>([&](int e) {
                stage[e % PIECE * PITCH + e / PIECE * (THREADS / K_LANES)] =
                    held[e / PIECE].at[e % PIECE];
            });
        else
            for_each<PIECES>([&](int n) {
                *reinterpret_cast<piece *>(stage + n * (THREADS / LINE_LANES) * PITCH) = held[n];
            });
    }
};

template <class Tile, bool PLAIN>
DEVICE void sum_register_stages(typename Tile::sums &acc, const product_op &op, simt_item at,
                                int64_t first_k, int k_size) {
    using T = typename Tile::element;
    constexpr int STAGE_K = Tile::STAGE_K;
    stage_reader<T, Tile::rows::LINES, STAGE_K, Tile::THREADS, true, PLAIN> a(op.a, at.entry, at.i,
                                                                              first_k);
    stage_reader<T, Tile::cols::LINES, STAGE_K, Tile::THREADS, false, PLAIN> b(op.b, at.entry, at.j,
                                                                               first_k);
    a.fetch(0, k_size);
    b.fetch(0, k_size);
#pragma unroll 1
    for (int done = 0, stage = 0; done < k_size; done += STAGE_K, stage = Tile::STAGE - stage) {
        T *of_a = shared_memory<T>() + stage, *of_b = of_a + Tile::TO_B;
        a.deposit(of_a);
        b.deposit(of_b);
        __syncthreads();
        a.fetch(done + STAGE_K, k_size);
        b.fetch(done + STAGE_K, k_size);
#pragma unroll(PLAIN && sizeof(T) == 4 ? STAGE_K : PLAIN ? 2 : 1)
        for (int k = 0; k < STAGE_K; k++) {
            typename Tile::fragments held;
            held.read(of_a + Tile::first_row(), of_b + Tile::first_col(), k);
            held.add_to(acc);
        }
    }
}
