// A simple epilogue, into a D with contiguous columns. The tile goes to shared memory two pieces at
// a time, and TMA writes those while the consumer goes on. The tensor cores may be idle meanwhile,
// and the code runs too seldom to stay in the nearest cache. So each type and layout has a straight
// copy.
#pragma once

#include "gemm/large/wgmma/boxes.cuh"
#include "ptx/mma.cuh"

// F32 stands for any type of its size.
template <int ROWS, int COLS, element_type TYPE, bool SWAPPED> struct box_store {
    using writer_type = tile_writer<ROWS, COLS>;
    static constexpr int BLOCKS = writer_type::BLOCKS, COUNT = writer_type::COUNT;
    static constexpr int ACROSS = writer_type::ACROSS, PIECES = writer_type::PIECES;
    static constexpr int SIZE = TYPE == F32 ? 4 : 2, PIECE_BYTES = STORED_PIECE_ENTRIES * SIZE;
    static constexpr int HALF_COLS = PIECE_COLS / 2, PAIRS = (PIECES + 1) / 2;
    const writer_type &writer;
    uint32_t own = own_place();

    static DEVICE uint32_t place_of(uint32_t row, uint32_t col) {
        return place_in_piece<COLS, SIZE, SWAPPED>(row, col);
    }

    static DEVICE uint32_t own_place() {
        uint32_t thread = pinned(threadIdx.x), lane = thread % WARP;
        uint32_t top = thread % WARPGROUP / WARP * PIECE_ROWS;
        if (SIZE == 4) return place_of(top + lane / 4, lane % 4 * 2);
        return SWAPPED ? place_of(top + lane % 16, lane / 16 * 8)
                       : place_of(top + (lane & 8), lane / 16 * 8 + lane % 8);
    }

    // The swizzle is linear over bits, so a lane's place and a value's combine by exclusive or.
    DEVICE int value_place(int piece, int col, int n = 0) const {
        return piece + (own ^ place_of(n / 2 % 2 * 8, col + n / 4 * 8 + n % 2));
    }

    // Calls `use(values, col)` for a lane's eight values in each half of a piece.
    template <class Values, class Use>
    static DEVICE void for_each_half(Values &acc, int piece, Use use) {
        for_each<2>([&](int half) {
            int col = piece % ACROSS * PIECE_COLS + half * HALF_COLS;
            if (piece < PIECES && col < COLS) use(acc[piece / ACROSS] + col / 2, half * HALF_COLS);
        });
    }

    DEVICE void stage_half(const float *x, int piece, int col) const {
        if constexpr (SIZE == 2) {
            uint32_t pairs[4];
            round_pairs(pairs, *reinterpret_cast<const float(*)[8]>(x), TYPE == BF16);
            stmatrix<!SWAPPED>(value_place(piece, col), pairs);
        } else {
            for_each<8>([&](int n) {
                int to = value_place(piece, col, n);
                if (!SWAPPED) shared_at<float>(to) = x[n];
                if (SWAPPED && n % 2 == 0) shared_at<bundle<float, 2>>(to) = {x[n], x[n + 1]};
            });
        }
    }

    DEVICE void add_half(float *x, int piece, int col) const {
        uint32_t pairs[4];
        if (SIZE == 2) ldmatrix<!SWAPPED>(pairs, value_place(piece, col));
        for_each<8>([&](int n) {
            float c = SIZE == 4      ? shared_at<float>(value_place(piece, col, n))
                      : TYPE == BF16 ? bf16_to_float(uint16_t(pairs[n / 2] >> n % 2 * 16))
                                     : f16_to_float(uint16_t(pairs[n / 2] >> n % 2 * 16));
            x[n] = multiply_add(writer.epilogue.e.beta, c, x[n]);
        });
    }

    DEVICE void add_c(pipeline &ring, float (&acc)[BLOCKS][COUNT]) const {
        int share = writer.p.c_pieces, left = 0, place = 0;
        auto release_stage = [&] {
            fence_proxy_async(); // TMA refills the stage, and must not overtake these reads
            __syncwarp();
            ring.release(ring.stage);
            ring.advance();
        };
        for_each<PIECES>([&](int piece) {
            if (left == 0) {
                if (piece > 0) release_stage();
                // Helpers pass over these stages too, and must not be lapped.
                if (writer.p.has_transposers) ring.await_transposed();
                ring.await_full();
                place = ring.stage_place() + ring.consumer_row(share) * PIECE_BYTES;
                left = share;
            }
            for_each_half(acc, piece, [&](float *x, int col) { add_half(x, place, col); });
            place += PIECE_BYTES;
            left--;
        });
        release_stage();
        ring.pass_turn();
    }

    // What TMA would do, for a D that is not aligned for it. A warp follows eight columns down.
    template <class Word> DEVICE void copy_out(int first, int place) const {
        constexpr int OWN = PIECE_COLS * WARP / WARPGROUP, RUN = 128;
        static_assert(OWN == 8, "the swizzle's period");
        const output_tile &t = writer.epilogue.tile;
        int64_t across = writer.epilogue.e.with[EPILOGUE_D].col_stride;
#pragma unroll 1
        for (int piece = first; piece < min(first + 2, PIECES); piece++, place += PIECE_BYTES) {
            int top = piece / ACROSS * WGMMA_ROWS, own = writer.warp() * OWN;
            int left = piece % ACROSS * PIECE_COLS + own;
            int bytes = min(t.rows - top, WGMMA_ROWS) * SIZE;
            char *to = writer.epilogue.origin + top * SIZE + left * across;
#pragma unroll 1
            for (int at = own_lane() * sizeof(Word); at < bytes; at += WARP * sizeof(Word)) {
                Word words[OWN];
                for_each<OWN>([&](int n) {
                    int run = place + (at / RUN * PIECE_COLS + own + n) * RUN;
                    words[n] = shared_at<Word>(run + (at % RUN ^ n * 16));
                });
                for_each<OWN>([&](int n) {
                    if (left + n < t.cols)
                        store(reinterpret_cast<Word *>(to + at + n * across), words[n]);
                });
            }
        }
        __syncwarp();
    }

    DEVICE void send(const tensor_map &map, int first, int place) const {
        for_each<2>([&](int n) {
            if (PIECES % 2 == 0 || first + n < PIECES)
                for_each_box<COLS>(writer.corner, SWAPPED, SIZE, first + n, place + n * PIECE_BYTES,
                                   [&](tma_coordinates at, int box) { tma_store(map, at, box); });
        });
        tma_commit_stores();
    }

    DEVICE void write(const tensor_map &map, const float (&acc)[BLOCKS][COUNT]) const {
        const wgmma_output &p = writer.p;
        int slot = 0, copied_bytes = SWAPPED ? 0 : pinned(p.copied_bytes);
#pragma unroll 1
        for (int pair = 0; pair < PAIRS; pair++) {
            int place = writer.staging() + slot * 2 * PIECE_BYTES;
            bool sends = writer.warp() == slot;
            if (p.reuses_slots) {
                if (sends) tma_wait_for_stores();
                writer.sync();
            }
            with_constant<0, PAIRS>(pair, [&](int pair) {
                for_each<2>([&](int n) {
                    for_each_half(acc, 2 * pair + n, [&](const float *x, int col) {
                        stage_half(x, place + n * PIECE_BYTES, col);
                    });
                });
            });
            fence_proxy_async();
            writer.sync();
            if (!copied_bytes) {
                if (sends && elect_one()) send(map, 2 * pair, place);
                __syncwarp();
            } else if (SIZE == 2 && copied_bytes == 2) {
                copy_out<uint16_t>(2 * pair, place);
            } else {
                copy_out<uint32_t>(2 * pair, place);
            }
            if (++slot == p.slots) slot = 0;
        }
    }
};

template <int ROWS, int COLS, class Use>
DEVICE void with_box_store(const tile_writer<ROWS, COLS> &writer, Use use) {
    int type = writer.epilogue.e.with[EPILOGUE_D].type;
    if (bool is_swapped = writer.p.is_swapped; type == BF16)
        is_swapped ? use(box_store<ROWS, COLS, BF16, true>{writer})
                   : use(box_store<ROWS, COLS, BF16, false>{writer});
    else if (type == F16)
        is_swapped ? use(box_store<ROWS, COLS, F16, true>{writer})
                   : use(box_store<ROWS, COLS, F16, false>{writer});
    else
        is_swapped ? use(box_store<ROWS, COLS, F32, true>{writer})
                   : use(box_store<ROWS, COLS, F32, false>{writer});
}

template <int ROWS, int COLS>
DEVICE void write_in_boxes(const tile_writer<ROWS, COLS> &writer, pipeline &ring,
                           const tensor_map &map, float (&acc)[ROWS / WGMMA_ROWS][COLS / 2]) {
    constexpr int BLOCKS = ROWS / WGMMA_ROWS;
    if constexpr (COLS >= FEWEST_STORED_COLS) {
        const epilogue_params &e = writer.epilogue.e;
        if (writer.p.has_lane_terms)
            for_each<BLOCKS>([&](int block) { writer.own_terms.scale(e, acc[block], block); });
        if (!writer.p.is_bare) {
            if (!writer.p.has_lane_terms)
                for_each<BLOCKS>([&](int block) {
                    int row = block * WGMMA_ROWS + writer.warp() * PIECE_ROWS;
                    writer.epilogue.scale(acc[block], row, 0);
                });
            if (ring.p.c_stages)
                with_box_store(writer, [&](auto store) { store.add_c(ring, acc); });
            for_each<BLOCKS>([&](int block) { activate(e, acc[block]); });
        }
        writer.await_free_ring();
        with_box_store(writer, [&](auto store) { store.write(map, acc); });
    }
}
