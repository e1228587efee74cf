// A simple epilogue, into a D with contiguous columns. The tile goes to shared memory in TMA's
// swizzled boxes, and TMA writes them while the consumer goes on. With a short k this is most of
// the work, so it is unrolled, and has few branches. C comes through the ring in the same boxes,
// behind the last values of k, so it is there when the main loop ends.
#pragma once

#include "gemm/large/wgmma/writer.cuh"
#include "ptx/mma.cuh"

DEVICE int stored_size(const epilogue_params &e) { return is_16bit(e.with[EPILOGUE_D]) ? 2 : 4; }

// Calls `move(coordinates, place)` for each box of a piece that lies at `place`. `origin` is that
// of the consumer's tile, in D.
template <int COLS, class Move>
DEVICE void for_each_box(tma_coordinates origin, bool is_swapped, int size, int piece, int place,
                         Move move) {
    constexpr int BOX_COLS = STORED_BOX_COLS(COLS), ACROSS = (COLS + PIECE_COLS - 1) / PIECE_COLS;
    int box_rows = is_swapped ? WGMMA_ROWS : 128 / size;
#pragma unroll 1
    for (int down = 0; down < WGMMA_ROWS; down += box_rows)
        for_each<PIECE_COLS / BOX_COLS>([&](int box) {
            int row = piece / ACROSS * WGMMA_ROWS + down;
            int col = piece % ACROSS * PIECE_COLS + box * BOX_COLS;
            tma_coordinates at = {origin.inner + (is_swapped ? col : row),
                                  origin.outer + (is_swapped ? row : col), origin.entry};
            if (col < COLS) move(at, place);
            place += box_rows * BOX_COLS * size;
        });
}

// The producer's part.
template <int ROWS, int COLS>
DEVICE void load_c(pipeline &ring, const wgmma_output &out, const epilogue_params &e,
                   const tensor_map &map, block_tile tile) {
    constexpr int PIECES = tile_writer<ROWS, COLS>::PIECES;
    int size = stored_size(e), entry = tile.entry * ring.p.schedule.splits.value + tile.split;
    int piece_bytes = STORED_PIECE_ENTRIES * size;
    int box_bytes = (out.is_swapped ? WGMMA_ROWS * size : 128) * STORED_BOX_COLS(COLS);
#pragma unroll 1
    for (int stage = 0; stage < ring.p.c_stages; stage++, ring.advance()) {
        ring.await_empty();
        if (!elect_one()) continue;
        int first = stage * out.c_pieces, bytes = 0, place = ring.stage_place();
#pragma unroll 1
        for (int row = tile.row; row < tile.row + ring.p.tile_rows; row += ROWS) {
            tma_coordinates origin = {out.is_swapped ? tile.col : row,
                                      out.is_swapped ? row : tile.col, entry};
#pragma unroll 1
            for (int piece = first; piece < first + out.c_pieces; piece++, place += piece_bytes) {
                if (piece >= PIECES) continue;
                for_each_box<COLS>(origin, out.is_swapped, size, piece, place,
                                   [&](tma_coordinates at, int to) {
                                       tma_load(to, map, at, ring.full_barrier());
                                       bytes += box_bytes;
                                   });
            }
        }
        mbarrier_arrive_expect_tx(ring.full_barrier(), bytes);
    }
}

template <int ROWS, int COLS> struct box_store {
    using writer_type = tile_writer<ROWS, COLS>;
    static constexpr int BLOCKS = writer_type::BLOCKS, COUNT = writer_type::COUNT;
    static constexpr int ACROSS = writer_type::ACROSS, PIECES = writer_type::PIECES;
    static constexpr int BOX_COLS = STORED_BOX_COLS(COLS), HALF_COLS = PIECE_COLS / 2;
    const writer_type &writer;
    pipeline &ring;
    const tensor_map &map;

    // Where the entry of SIZE bytes at (row, col) of a warpgroup's piece lies. A box's runs follow
    // D's columns, and have at most 128 bytes.
    template <int SIZE, bool SWAPPED> static DEVICE int place_of(int row, int col) {
        constexpr int RUN = SWAPPED ? BOX_COLS * SIZE : 128,
                      RUNS = SWAPPED ? WGMMA_ROWS : PIECE_COLS;
        int inner = (SWAPPED ? col : row) * SIZE, run = (SWAPPED ? row : col) * RUN;
        return inner / RUN * RUNS * RUN + run + (inner % RUN ^ run >> 3 & (RUN - 16));
    }

    // The swizzle is linear over bits, so a lane's place and a value's combine by exclusive or.
    template <int SIZE, bool SWAPPED> DEVICE int own_place() const {
        int lane = own_lane(), top = writer.warp() * PIECE_ROWS;
        if (SIZE == 4) return place_of<4, SWAPPED>(top + lane / 4, lane % 4 * 2);
        return SWAPPED ? place_of<2, true>(top + lane % 16, lane / 16 * 8)
                       : place_of<2, false>(top + (lane & 8), lane / 16 * 8 + lane % 8);
    }

    template <int SIZE, bool SWAPPED> DEVICE int value_place(int piece, int col, int n = 0) const {
        return piece + (own_place<SIZE, SWAPPED>() ^
                        place_of<SIZE, SWAPPED>(n / 2 % 2 * 8, col + n / 4 * 8 + n % 2));
    }

    template <int SIZE, bool SWAPPED>
    DEVICE void stage_half(const float *x, int piece, int col) const {
        if constexpr (SIZE == 2) {
            uint32_t pairs[4];
            round_pairs(pairs, *reinterpret_cast<const float(*)[8]>(x),
                        writer.epilogue.e.with[EPILOGUE_D].type == BF16);
            stmatrix<!SWAPPED>(value_place<2, SWAPPED>(piece, col), pairs);
        } else {
            for_each<8>([&](int n) {
                int to = value_place<4, SWAPPED>(piece, col, n);
                if (!SWAPPED) shared_at<float>(to) = x[n];
                if (SWAPPED && n % 2 == 0) shared_at<bundle<float, 2>>(to) = {x[n], x[n + 1]};
            });
        }
    }

    template <int SIZE, bool SWAPPED> DEVICE void add_half(float *x, int piece, int col) const {
        const epilogue_params &e = writer.epilogue.e;
        uint32_t pairs[4];
        if (SIZE == 2) ldmatrix<!SWAPPED>(pairs, value_place<2, SWAPPED>(piece, col));
        for_each<8>([&](int n) {
            float c = SIZE == 2 ? widened(e.with[EPILOGUE_C], uint16_t(pairs[n / 2] >> n % 2 * 16))
                                : shared_at<float>(value_place<4, SWAPPED>(piece, col, n));
            x[n] = multiply_add(e.beta, c, x[n]);
        });
    }

    template <int SIZE, bool SWAPPED> DEVICE void add_c(float (&acc)[BLOCKS][COUNT]) const {
        int share = writer.p.c_pieces, slot = 0;
        int first_slot = ring.p.is_pingpong ? 0 : writer.consumer * share;
        for_each<PIECES>([&](int piece) {
            // Helpers pass over these stages too, and must not be lapped.
            if (slot == 0 && writer.p.has_transposers) ring.await_transposed();
            if (slot == 0) ring.await_full();
            int place = ring.stage_place() + (first_slot + slot) * STORED_PIECE_ENTRIES * SIZE;
            for_each<2>([&](int half) {
                int col = piece % ACROSS * PIECE_COLS + half * HALF_COLS;
                if (col < COLS)
                    add_half<SIZE, SWAPPED>(acc[piece / ACROSS] + col / 2, place, col % PIECE_COLS);
            });
            if (++slot < share && piece < PIECES - 1) return;
            fence_proxy_async(); // TMA refills the stage, and must not overtake these reads
            __syncwarp();
            ring.release(ring.stage);
            ring.advance();
            slot = 0;
        });
        ring.pass_turn();
    }

    template <int SIZE, bool SWAPPED>
    DEVICE void stage_pair(const float (&acc)[BLOCKS][COUNT], int first, int place) const {
        for_each<4>([&](int half) {
            int piece = first + half / 2, col = piece % ACROSS * PIECE_COLS + half % 2 * HALF_COLS;
            if (piece < PIECES && col < COLS)
                stage_half<SIZE, SWAPPED>(acc[piece / ACROSS] + col / 2,
                                          place + half / 2 * STORED_PIECE_ENTRIES * SIZE,
                                          col % PIECE_COLS);
        });
    }

    // What TMA would do, for a D that is not aligned for it. A warp follows eight columns down.
    template <class Word> DEVICE void copy_out(int first, int end, int size) const {
        constexpr int OWN = PIECE_COLS * WARP / WARPGROUP, RUN = 128;
        static_assert(OWN == 8, "the swizzle's period");
        const output_tile &t = writer.epilogue.tile;
        int64_t across = writer.epilogue.e.with[EPILOGUE_D].col_stride;
        writer.sync();
#pragma unroll 1
        for (int piece = first; piece < end; piece++) {
            int top = piece / ACROSS * WGMMA_ROWS, own = writer.warp() * OWN;
            int left = piece % ACROSS * PIECE_COLS + own;
            int bytes = min(t.rows - top, WGMMA_ROWS) * size;
            int from = writer.staging() + (piece - first) * STORED_PIECE_ENTRIES * size + own * RUN;
            char *to = writer.epilogue.origin + top * size + left * across;
#pragma unroll 1
            for (int at = own_lane() * sizeof(Word); at < bytes; at += WARP * sizeof(Word)) {
                Word words[OWN];
                for_each<OWN>([&](int n) {
                    int run = from + (at / RUN * PIECE_COLS + n) * RUN;
                    words[n] = shared_at<Word>(run + (at % RUN ^ n * 16));
                });
                for_each<OWN>([&](int n) {
                    if (left + n < t.cols)
                        store(reinterpret_cast<Word *>(to + at + n * across), words[n]);
                });
            }
        }
    }

    // The warps share out the pieces of a round.
    DEVICE void send(int first, int end, int size) const {
        const output_tile &t = writer.epilogue.tile;
        fence_proxy_async();
        writer.sync();
        if (!elect_one()) return;
#pragma unroll 1
        for (int piece = first + writer.warp(); piece < end; piece += WARPGROUP / WARP) {
            int from = writer.staging() + (piece - first) * STORED_PIECE_ENTRIES * size;
            for_each_box<COLS>({int(t.i), int(t.j), int(t.entry)}, writer.p.is_swapped, size, piece,
                               from, [&](tma_coordinates at, int box) { tma_store(map, at, box); });
        }
        tma_commit_stores();
    }

    DEVICE void write(float (&acc)[BLOCKS][COUNT]) const {
        if constexpr (COLS >= FEWEST_STORED_COLS) {
            const epilogue_params &e = writer.epilogue.e;
            for_each<BLOCKS>([&](int block) {
                writer.scale(acc[block], block * WGMMA_ROWS + writer.warp() * PIECE_ROWS, 0);
            });
            int size = stored_size(e);
            bool is_narrow = size == 2, is_swapped = writer.p.is_swapped;
            if (ring.p.c_stages && is_narrow)
                is_swapped ? add_c<2, true>(acc) : add_c<2, false>(acc);
            else if (ring.p.c_stages)
                is_swapped ? add_c<4, true>(acc) : add_c<4, false>(acc);
            for_each<BLOCKS>([&](int block) { activate(e, acc[block]); });
            writer.await_free_ring();
#pragma unroll 1
            for (int first = 0; first < PIECES; first += writer.p.stored_pieces) {
                int end = min(first + writer.p.stored_pieces, PIECES);
                if (!writer.p.overlays_ring) {
                    tma_wait_for_stores();
                    writer.sync();
                }
                if (is_narrow)
                    is_swapped ? stage_round<2, true>(acc, first, end)
                               : stage_round<2, false>(acc, first, end);
                else
                    is_swapped ? stage_round<4, true>(acc, first, end)
                               : stage_round<4, false>(acc, first, end);
                if (!writer.p.copied_bytes)
                    send(first, end, size);
                else if (writer.p.copied_bytes == 2)
                    copy_out<uint16_t>(first, end, size);
                else
                    copy_out<uint32_t>(first, end, size);
                __syncwarp();
            }
        }
    }

    template <int SIZE, bool SWAPPED>
    DEVICE void stage_round(const float (&acc)[BLOCKS][COUNT], int first, int end) const {
        for_each<(PIECES + 1) / 2>([&](int pair) {
            if (2 * pair >= first && 2 * pair < end)
                stage_pair<SIZE, SWAPPED>(acc, 2 * pair,
                                          writer.staging() +
                                              (2 * pair - first) * STORED_PIECE_ENTRIES * SIZE);
        });
    }
};
