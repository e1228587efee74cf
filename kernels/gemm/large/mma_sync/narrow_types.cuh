// mma.sync products of 16-bit, TF32 and 8-bit operands, with a fused epilogue.
#pragma once

#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/large/mma_sync/mma_sync.cuh"

#include <type_traits>

// What the instructions that ldmatrix feeds share. A block's words are two halves of its lines by
// one or two times 16 bytes of k, in the order that the instruction takes them.
template <mma_type TYPE, int WORDS = 4> struct ldmatrix_fed {
    static constexpr int SIZE = TYPE == mma_type::tf32 ? 4 : TYPE <= mma_type::bf16 ? 2 : 1;
    static constexpr int STEP_K = 8 * WORDS / SIZE;
    static constexpr bool READS_MN_MAJOR = SIZE > 1;
    using sum = std::conditional_t<TYPE == mma_type::s8, i32, f32>;
    using sums = sum[BLOCK_VALUES];
    using block = uint32_t[WORDS];

    template <bool IS_B> static DEVICE int line_of(int word) {
        return (IS_B && WORDS == 4 ? word / 2 : word % 2) * 8;
    }
    template <bool IS_B> static DEVICE int k_of(int word) {
        return WORDS == 2 ? 0 : (IS_B ? word % 2 : word / 2) * 16 / SIZE;
    }

    template <class Layout, bool IS_B> static DEVICE int lane_place() {
        int lane = threadIdx.x % WARP, line = line_of<IS_B>(lane / 8), k = k_of<IS_B>(lane / 8);
        if (Layout::K_MAJOR) return Layout::place(line + lane % 8, k);
        return SIZE == 2 ? Layout::place(line, k + lane % 8) : Layout::place(lane / 4, lane % 4);
    }

    // ldmatrix can transpose only 16-bit values.
    template <class Layout, bool IS_B, class Place>
    static DEVICE void read(block &words, Place place_of, bool) {
        if constexpr (Layout::K_MAJOR || SIZE == 2)
            ldmatrix<!Layout::K_MAJOR>(words, place_of(0, 0));
        else
            for_each<4>([&](int n) {
                words[n] = shared_at<uint32_t>(place_of(line_of<IS_B>(n), k_of<IS_B>(n)));
            });
        if constexpr (SIZE == 4) for_each<4>([&](int n) { words[n] = rounded_to_tf32(words[n]); });
    }

    static DEVICE float result(sum x) { return std::is_same_v<sum, i32> ? __int_as_float(x) : x; }
};

template <mma_type A, mma_type B = A> struct ampere_mma : ldmatrix_fed<A> {
    static constexpr bool COPIES_ASYNC = true;

    // FP8's tensor cores keep only 13 bits of a sum, so ordinary additions carry it.
    template <class T>
    static DEVICE void multiply(T (&acc)[BLOCK_VALUES], const uint32_t (&a)[4],
                                const uint32_t (&b)[4]) {
        T part[BLOCK_VALUES] = {};
        T *to = A >= mma_type::e4m3 ? part : acc;
        mma<A, B>(to, a, b[0], b[1]);
        mma<A, B>(to + 4, a, b[2], b[3]);
        if (A >= mma_type::e4m3) for_each<BLOCK_VALUES>([&](int e) { acc[e] += part[e]; });
    }
};

template <mma_type TYPE> struct turing_mma : ldmatrix_fed<TYPE, 2> {
    static constexpr bool COPIES_ASYNC = false;

    template <class T>
    static DEVICE void multiply(T (&acc)[BLOCK_VALUES], const uint32_t (&a)[2],
                                const uint32_t (&b)[2]) {
        mma_turing(acc, a[0], a[1], b[0]);
        mma_turing(acc + 4, a[0], a[1], b[1]);
    }
};

template <class Tile> struct narrow_product {
    static constexpr int VALUES = Tile::ACROSS * BLOCK_VALUES; // in a row of blocks
    static constexpr int ACROSS = (VALUES + PIECE_VALUES - 1) / PIECE_VALUES,
                         PIECES = Tile::DOWN * ACROSS;
    static_assert(Tile::ACROSS > 1 || Tile::COLS == BLOCK_SIDE,
                  "a piece has only its own warp's columns");
    static_assert(Tile::THREADS / WARP * PIECE_STAGING_BYTES +
                      TERMS_PER_LINE * (Tile::ROWS + Tile::COLS) * 4 <=
                  Tile::STAGES * Tile::STAGE_BYTES);

    operand_view a, b;
    int k_size;
    float acc[Tile::DOWN][VALUES];

    template <class Instruction, class Stages = Tile> DEVICE void sum() {
        warp_accumulators<Instruction, Tile> sums = {};
        sum_tile<Instruction, Stages>(sums, a, b, k_size);
        for_each<Tile::DOWN * VALUES>([&](int e) {
            acc[e / VALUES][e % VALUES] =
                Instruction::result(sums[e / VALUES][e % VALUES / BLOCK_VALUES][e % BLOCK_VALUES]);
        });
    }

    // Calls `use(x, row, col)` for each of the warp's pieces.
    template <class Use> DEVICE void for_each_piece(Use use) const {
#pragma unroll 1
        for (int piece = 0; piece < PIECES; piece++) {
            float x[PIECE_VALUES];
            select_piece<0, PIECES>(x, piece, [&](int piece, int n) {
                n += piece % ACROSS * PIECE_VALUES;
                return n < VALUES ? acc[piece / ACROSS][n] : 0;
            });
            use(x, Tile::warp_row() + piece / ACROSS * PIECE_ROWS,
                Tile::warp_col() + piece % ACROSS * PIECE_COLS);
        }
    }

    // BLAS's update of a 16-bit C, with the roundings of epilogue.cuh.
    DEVICE void add_halves(const epilogue_params &e, int64_t entry, int64_t row, int64_t col) {
        const dense_matrix &c = e.with[EPILOGUE_D];
        row += Tile::warp_row() + threadIdx.x % WARP / 4;
        col += Tile::warp_col() + threadIdx.x % 4 * 2;
        int rows = smaller(e.cols - row, Tile::ROWS), cols = smaller(e.rows - col, Tile::COLS);
        const char *from = address_in(c, entry, col, row);
        for_each<2 * Tile::DOWN>([&](int r) {
            int present = opaque(8 * r < rows ? cols : 0);
            for_each<2 * Tile::ACROSS>([&](int s) {
                uint32_t pair =
                    8 * s < present ? load(reinterpret_cast<const uint32_t *>(from) + 4 * s) : 0;
                float *x = acc[r / 2] + 4 * s + r % 2 * 2;
                for_each<2>([&](int n) {
                    x[n] = multiply_add(e.beta, widened(c, pair >> 16 * n),
                                        multiply_add(e.alpha, x[n], -0.0f));
                });
            });
            from += 8 * c.col_stride;
        });
    }

    // The quickest way out, for mma_params::writes_runs. A lane stores 8 bytes at a time, and four
    // lanes fill a sector.
    DEVICE void write_runs(const epilogue_params &e, int64_t entry, int64_t row, int64_t col) {
        using run = bundle<uint32_t, MMA_RUN_BYTES / 4>;
        if (!e.is_simple) add_halves(e, entry, row, col);
        float alpha = e.is_simple ? e.alpha : 1;
        const dense_matrix &d = e.with[EPILOGUE_D];
        int t = threadIdx.x % 4;
        row += Tile::warp_row() + threadIdx.x % WARP / 4;
        col += Tile::warp_col() + (is_16bit(d) ? t / 2 * 4 + t % 2 * 8 : 2 * t);
        int rows = smaller(e.cols - row, Tile::ROWS), cols = smaller(e.rows - col, Tile::COLS);
        char *to = address_in(d, entry, col, row);
        // Calls `use(first column, x, present columns)`, where a lane has x[0], x[1], x[4] and
        // x[5].
        auto for_each_block = [&](auto use) {
            for_each<2 * Tile::DOWN>([&](int r) {
                int present = opaque(8 * r < rows ? cols : 0);
                for_each<Tile::ACROSS>([&](int s) {
                    use(s * BLOCK_SIDE, acc[r / 2] + s * BLOCK_VALUES + r % 2 * 2, present);
                });
                to += 8 * d.col_stride;
            });
        };
        // Neighbours trade pairs, so that each has four values in a row.
        auto write_halves = [&](auto pair_of) {
            for_each_block([&](int s, const float *x, int present) {
                uint32_t early = pair_of(alpha * x[0], alpha * x[1]),
                         late = pair_of(alpha * x[4], alpha * x[5]);
                uint32_t other = from_lane_xor(t % 2 ? early : late, 1);
                if (s < present)
                    store(reinterpret_cast<run *>(to + s * sizeof(uint16_t)),
                          run{t % 2 ? other : early, t % 2 ? late : other});
            });
        };
        if (d.type == BF16) return write_halves([](float x, float y) { return bf16_pair(x, y); });
        if (d.type == F16) return write_halves([](float x, float y) { return f16_pair(x, y); });
        // Integers come only with an alpha of 1, and keep their bits.
        auto bits = [&](float x) { return __float_as_uint(alpha == 1 ? x : alpha * x); };
        for_each_block([&](int s, const float *x, int present) {
            for_each<2>([&](int half) {
                if (s + 8 * half < present)
                    store(reinterpret_cast<run *>(to + (s + 8 * half) * sizeof(float)),
                          run{bits(x[4 * half]), bits(x[4 * half + 1])});
            });
        });
    }

    static DEVICE void prefetch(const epilogue_params &e, bool is_swapped, int64_t entry,
                                int64_t row, int64_t col) {
        fragment_epilogue<Tile::ROWS, Tile::COLS> epilogue = {e, is_swapped};
        epilogue.move_to(entry, row, col);
        epilogue.template prefetch<Tile::THREADS>();
    }

    // The epilogue has the stages' memory. `holds_integers` tells what the accumulators are.
    DEVICE void write(const epilogue_params &e, bool is_swapped, bool holds_integers, int64_t entry,
                      int64_t row, int64_t col) const {
        int start = shared_start();
        fragment_epilogue<Tile::ROWS, Tile::COLS> epilogue = {
            e, is_swapped, {start + Tile::THREADS / WARP * PIECE_STAGING_BYTES}};
        epilogue.move_to(entry, row, col);
        if (!e.is_simple) __syncthreads();
        epilogue.template stage_terms<Tile::THREADS>([] { __syncthreads(); });
        for_each_piece([&](float(&x)[PIECE_VALUES], int piece_row, int piece_col) {
            epilogue.write(x, holds_integers, piece_row, piece_col,
                           start + threadIdx.x / WARP * PIECE_STAGING_BYTES);
        });
        epilogue.maxima.publish(e);
    }
};

// Each module defines `kinds`, whose sum(p, product) calls product.sum() with the instruction that
// `p` names.
struct kinds;
template <class Tile, class Kinds = kinds>
DEVICE void multiply_narrow(const mma_params &p, slice work) {
    const mma_inputs &in = p.inputs;
    block_inputs<Tile> at(in, work);
    overlap_launches();
    narrow_product<Tile> product = {at.a, at.b, at.k_size};
    // It would make the tile with the shortest ring spill. Only whole sums gain from it.
    if (Tile::STAGES * Tile::K_BYTES > 192)
        product.prefetch(p.epilogue, p.is_swapped, at.tile.entry, at.row(), at.col());
    Kinds::sum(p, product);
    at.recall_tile(in, work, Tile::DOWN * Tile::ACROSS * BLOCK_VALUES);
    int entry = at.tile.entry * in.schedule.splits.value + at.tile.split;
    // Only the device can see where the matrices of a pointer batch lie.
    if (p.writes_runs &&
        uintptr_t(address_in(p.epilogue.with[EPILOGUE_D], entry, 0, 0)) % MMA_RUN_BYTES == 0)
        return product.write_runs(p.epilogue, entry, at.row(), at.col());
    product.write(p.epilogue, p.is_swapped, p.kind == KIND_I8, entry, at.row(), at.col());
}

#define DEFINE_TILE(...) DEFINE_MMA_TILE(__VA_ARGS__, f32, mma_params, multiply_narrow)
