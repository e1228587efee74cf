// The skeleton of products on mma.sync, for any Instruction and Tile. A block sums one tile, from
// stages that are copied several ahead. The tensor cores, and the reads of shared memory that feed
// them, bound large products; memory bounds those with a narrow side.
//
// An Instruction multiplies 16 x 16 blocks. It has:
//   SIZE, STEP_K      the bytes of an element, and the values of k in a step
//   COPIES_ASYNC      or else stages pass through registers
//   READS_MN_MAJOR    or else both operands must be K-major
//   sums, block       a lane's share of a block's accumulators, and of 16 lines by STEP_K
//   lane_place, read  where a lane finds its part of a block, and how it reads it
//   multiply          which adds the product of two blocks to the sums
#pragma once

#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/mma_sync/tile_loader.cuh"
#include "ptx/mma.cuh"

constexpr int BLOCK_SIDE = 16, BLOCK_VALUES = BLOCK_SIDE * BLOCK_SIDE / WARP;

// A small tile has SLICES sets of warps, which take a stage's steps in turn. Its caller adds their
// sums.
template <int HEIGHT, int WIDTH, int STAGE_K_BYTES, int STAGE_COUNT, int WARPS_DOWN,
          int WARPS_ACROSS, int SLICE_COUNT = 1>
struct mma_tile {
    static constexpr int ROWS = HEIGHT, COLS = WIDTH, K_BYTES = STAGE_K_BYTES, STAGES = STAGE_COUNT;
    static constexpr int SLICES = SLICE_COUNT, SLICE_THREADS = WARPS_DOWN * WARPS_ACROSS * WARP;
    static constexpr int THREADS = SLICES * SLICE_THREADS, STAGE_BYTES = (ROWS + COLS) * K_BYTES;
    // A warp's tile, in blocks.
    static constexpr int DOWN = ROWS / WARPS_DOWN / BLOCK_SIDE,
                         ACROSS = COLS / WARPS_ACROSS / BLOCK_SIDE;
    static_assert(DOWN > 0 && ACROSS > 0 && STAGES >= 2);
    static constexpr bool IS_FRUGAL = false, IS_UNALIGNED = false;

    static DEVICE int warp_row() { return threadIdx.x / WARP % WARPS_DOWN * DOWN * BLOCK_SIDE; }
    static DEVICE int warp_col() {
        return threadIdx.x / WARP / WARPS_DOWN % WARPS_ACROSS * ACROSS * BLOCK_SIDE;
    }
    static DEVICE int slice() { return SLICES > 1 ? threadIdx.x / SLICE_THREADS : 0; }
};

// For kernels that lack the registers to hold two steps of A. Each block is read again after its
// last use.
template <class Tile> struct frugal_tile : Tile {
    static constexpr bool IS_FRUGAL = true;
};

// For doubles that make no whole chunks. Their many copies are spread over a stage's steps, where
// they leave the tensor cores no gap.
template <class Tile> struct unaligned_tile : Tile {
    static constexpr bool IS_UNALIGNED = true;
};

// Where a tile's lines of an operand begin.
struct operand_view {
    const char *corner;
    int64_t stride, lines;
    bool k_major, conjugated;
};

DEVICE operand_view view_of(const mma_operand &x, int entry, int64_t line, int64_t k) {
    return {address_in(x.matrix, entry, line, k),
            x.k_major ? x.matrix.row_stride : x.matrix.col_stride, x.lines - line, x.k_major,
            x.matrix.conjugated};
}

// Where a block's work lies. Finding out takes a microsecond, so a dependent launch does it while
// the launch before it ends.
template <class Tile> struct block_inputs {
    work_tile tile;
    operand_view a, b;
    int k_size;

    DEVICE block_inputs(const mma_inputs &in, slice work)
        : tile(tile_of(in.schedule, block_item(work))) {
        int64_t k = int64_t(tile.split) * in.split_k;
        k_size = clamp(in.k - k, 0, in.split_k);
        if (in.a.matrix.indirect || in.b.matrix.indirect) overlap_launches();
        a = view_of(in.a, tile.entry, row(), k);
        b = view_of(in.b, tile.entry, col(), k);
    }

    DEVICE int64_t row() const { return int64_t(tile.row) * Tile::ROWS; }
    DEVICE int64_t col() const { return int64_t(tile.col) * Tile::COLS; }

    DEVICE void skip_zeros(const triangular_operand &t, int element_bytes) {
        int stage_k = Tile::K_BYTES / element_bytes;
        bool is_b = t.place == TRIANGLE_IN_B;
        k_span span = span_of(t, is_b ? col() : row(), is_b ? Tile::COLS : Tile::ROWS, stage_k,
                              (k_size + stage_k - 1) / stage_k);
        int first = span.first * stage_k;
        a.corner += first * (a.k_major ? element_bytes : a.stride);
        b.corner += first * (b.k_major ? element_bytes : b.stride);
        k_size = min(k_size - first, span.count * stage_k);
    }

    // A's lines of the tile's columns, and B's of its rows.
    DEVICE void turn_to_mirror_image(const mma_inputs &in, slice work) {
        tile = tile_of(in.schedule, pinned(int(block_item(work))));
        int64_t k = int64_t(tile.split) * in.split_k;
        k_size = clamp(in.k - k, 0, in.split_k);
        a = view_of(in.b, tile.entry, row(), k);
        b = view_of(in.a, tile.entry, col(), k);
    }

    // A large tile works its place out again, which is cheaper than keeping it in registers.
    DEVICE void recall_tile(const mma_inputs &in, slice work, int accumulator_registers) {
        if (accumulator_registers >= 128) tile = tile_of(in.schedule, opaque(block_item(work)));
    }
};

template <class Instruction, class Tile, bool IS_B, bool K_MAJOR> struct operand_stream {
    static constexpr int LINES = IS_B ? Tile::COLS : Tile::ROWS,
                         BLOCKS = IS_B ? Tile::ACROSS : Tile::DOWN;
    static constexpr int OFFSET = IS_B ? Tile::ROWS * Tile::K_BYTES : 0;
    using layout = swizzled_tile<Instruction::SIZE, LINES, Tile::K_BYTES, K_MAJOR>;
    using loader_type = tile_loader<layout, Tile::THREADS, Tile::IS_UNALIGNED>;

    loader_type loader;
    bool conjugated;
    int own, start = shared_start() + OFFSET;
    typename loader_type::chunk held[loader_type::COPIES];
    // A step's blocks are read while those of the step before are multiplied.
    typename Instruction::block blocks[2][BLOCKS];

    DEVICE operand_stream(operand_view x, int k_size)
        : loader(x.corner, x.stride, x.lines, k_size), conjugated(x.conjugated),
          own(joined_places(Instruction::template lane_place<layout, IS_B>(),
                            layout::place(IS_B ? Tile::warp_col() : Tile::warp_row(),
                                          Tile::slice() * Instruction::STEP_K))) {}

    DEVICE void start_copy(int stage) {
        if constexpr (Instruction::COPIES_ASYNC)
            loader.copy_chunks(start + stage * Tile::STAGE_BYTES);
        else
            loader.fetch_chunks(held);
    }

    DEVICE void start_half(int stage, int half) const {
        loader.copy_half(start + stage * Tile::STAGE_BYTES, half, loader.k_left > 0);
    }

    DEVICE void end_copy(int stage) {
        if (!Instruction::COPIES_ASYNC)
            loader.deposit_chunks(start + stage * Tile::STAGE_BYTES, held);

        loader.advance();
    }

    DEVICE int first_place(int stage) const {
        return opaque(start + stage * Tile::STAGE_BYTES + own);
    }

    DEVICE void read_block(int first, int step, int n) {
        auto place_of = [&](int line, int k) {
            return joined_places(first,
                                 layout::place(n * BLOCK_SIDE + line,
                                               step * Tile::SLICES * Instruction::STEP_K + k));
        };
        Instruction::template read<layout, IS_B>(blocks[step % 2][n], place_of, conjugated);
    }

    DEVICE void read(int stage, int step) {
        int first = first_place(stage);
        for_each<BLOCKS>([&](int n) { read_block(first, step, n); });
    }
};

template <class Instruction, class Tile>
using warp_accumulators = typename Instruction::sums[Tile::DOWN][Tile::ACROSS];

template <class Instruction, class Tile, bool A_K_MAJOR, bool B_K_MAJOR> struct tile_summer {
    static constexpr int STAGE_K = Tile::K_BYTES / Instruction::SIZE,
                         STEPS = STAGE_K / Instruction::STEP_K / Tile::SLICES;
    static_assert(STEPS % 2 == 0 && (Instruction::COPIES_ASYNC || Tile::STAGES == 2));
    // A branch does least harm at the top of the loop, but TF32 lacks the registers for a call
    // there.
    static constexpr bool RESTS_COME_LAST = Instruction::SIZE == 4;

    operand_stream<Instruction, Tile, false, A_K_MAJOR> a;
    operand_stream<Instruction, Tile, true, B_K_MAJOR> b;
    int k_with_rest;
    int oldest = 0, empty = Tile::STAGES - 1;

    DEVICE tile_summer(operand_view of_a, operand_view of_b, int k_size)
        : a(of_a, k_size), b(of_b, k_size),
          k_with_rest(max(a.loader.k_with_rest(), b.loader.k_with_rest())) {}

    DEVICE void copy_rests(int stage) const {
        if (__builtin_expect(uint32_t(a.loader.k_left - 1) >= uint32_t(k_with_rest), true)) return;
        a.loader.copy_rest(a.start + stage * Tile::STAGE_BYTES);
        b.loader.copy_rest(b.start + stage * Tile::STAGE_BYTES);
    }

    DEVICE void end_copies(int stage) {
        a.end_copy(stage);
        b.end_copy(stage);
        commit_copies();
    }

    DEVICE void prime() {
#pragma unroll 1
        for (int stage = 0; stage < Tile::STAGES - 1; stage++) {
            a.start_copy(stage);
            b.start_copy(stage);
            copy_rests(stage);
            end_copies(stage);
        }
    }

    DEVICE void await_oldest() {
        wait_for_copies<Tile::STAGES - 2>();
        __syncthreads();
    }

    DEVICE void start_copies(int step) {
        if constexpr (Tile::IS_UNALIGNED) {
            static_assert(Instruction::SIZE == 8 && STEPS >= 4);
            if (step < 2) a.start_half(empty, step);
            if (step == 1 || step == 2) b.start_half(empty, step - 1);
        } else {
            if (step == 0) a.start_copy(empty);
            if (step == (Instruction::COPIES_ASYNC && STEPS > 2)) b.start_copy(empty);
        }
    }

    // The barrier comes before a stage's last step, so the tensor cores have work across it.
    DEVICE void add_stage(warp_accumulators<Instruction, Tile> &acc) {
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            if (step == STEPS - 1) {
                if (RESTS_COME_LAST) copy_rests(empty);
                end_copies(empty);
                await_oldest();
                empty = oldest;
                oldest = oldest == Tile::STAGES - 1 ? 0 : oldest + 1;
            }
            int next = (step + 1) % STEPS, of_a = a.first_place(oldest);
            if (!Tile::IS_FRUGAL) for_each<Tile::DOWN>([&](int r) { a.read_block(of_a, next, r); });
            b.read(oldest, next);
            start_copies(step);
            for_each<Tile::DOWN * Tile::ACROSS>([&](int n) {
                int r = n / Tile::ACROSS,
                    s = r % 2 ? Tile::ACROSS - 1 - n % Tile::ACROSS : n % Tile::ACROSS;
                Instruction::multiply(acc[r][s], a.blocks[step % 2][r], b.blocks[step % 2][s]);
                if (Tile::IS_FRUGAL && (n + 1) % Tile::ACROSS == 0) a.read_block(of_a, next, r);
            });
        }
    }

    // No copy starts past the end of k, so none is on its way when this returns.
    DEVICE void sum(warp_accumulators<Instruction, Tile> &acc) {
        constexpr int END = -(Tile::STAGES - 1) * STAGE_K; // the copies are that far ahead
        prime();
        await_oldest();
        a.read(oldest, 0);
        b.read(oldest, 0);
#pragma unroll 1
        while (a.loader.k_left > END) {
            if (!RESTS_COME_LAST && !Tile::IS_UNALIGNED) copy_rests(empty);
            // Stages of doubles that have no rest run in a loop with no other branch. Narrower
            // types' rests take a call, and two loops around one would spill.
            int until =
                !Tile::IS_UNALIGNED && a.loader.k_left > 0 && k_with_rest > 0 ? k_with_rest : END;
#pragma unroll 1
            do add_stage(acc);
            while (Instruction::SIZE >= 8 && a.loader.k_left > until);
        }
    }
};

template <class Instruction, class Tile>
DEVICE void sum_tile(warp_accumulators<Instruction, Tile> &acc, operand_view a, operand_view b,
                     int k_size) {

    if constexpr (Instruction::READS_MN_MAJOR) {
        if (!a.k_major && !b.k_major)
            return tile_summer<Instruction, Tile, false, false>(a, b, k_size).sum(acc);
        if (!a.k_major) return tile_summer<Instruction, Tile, false, true>(a, b, k_size).sum(acc);
        if (!b.k_major) return tile_summer<Instruction, Tile, true, false>(a, b, k_size).sum(acc);
    }
    tile_summer<Instruction, Tile, true, true>(a, b, k_size).sum(acc);
}

#define DEFINE_MMA_TILE(module, rows, cols, k_bytes, stages, down, across, blocks, type, params,   \
                        body)                                                                      \
    ENTRY_POINT(module##_##rows##x##cols##x##k_bytes##_##type, params, down *across *WARP, blocks, \
                (body<mma_tile<rows, cols, k_bytes, stages, down, across>>))
