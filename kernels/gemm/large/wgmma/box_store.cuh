// A simple epilogue into an aligned D. The tile goes to shared memory in TMA's swizzled boxes, and
// TMA writes them while the consumer goes on. With a short k this is most of the work, so it is
// unrolled, and has few branches.
#pragma once

#include "gemm/large/wgmma/writer.cuh"

template <int ROWS, int COLS> struct box_store {
    using writer_type = tile_writer<ROWS, COLS>;
    static constexpr int BLOCKS = writer_type::BLOCKS, COUNT = writer_type::COUNT;
    static constexpr int ACROSS = writer_type::ACROSS, PIECES = writer_type::PIECES;
    static constexpr int BOX_COLS = STORED_BOX_COLS(COLS), HALF_COLS = PIECE_COLS / 2;
    const writer_type &writer;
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
    template <int SIZE, bool SWAPPED>
    DEVICE void stage_half(const float *x, int piece, int col) const {
        int lane = own_lane(), top = writer.warp() * PIECE_ROWS;
        if constexpr (SIZE == 2) {
            int own = SWAPPED ? place_of<2, true>(top + lane % 16, lane / 16 * 8)
                              : place_of<2, false>(top + (lane & 8), lane / 16 * 8 + lane % 8);
            uint32_t pairs[4];
            round_pairs(pairs, *reinterpret_cast<const float(*)[8]>(x),
                        writer.epilogue.e.with[EPILOGUE_D].type == BF16);
            stmatrix<!SWAPPED>(piece + (own ^ place_of<2, SWAPPED>(0, col)), pairs);
        } else {
            int own = place_of<4, SWAPPED>(top + lane / 4, lane % 4 * 2);
            for_each<8>([&](int n) {
                int to =
                    piece + (own ^ place_of<4, SWAPPED>(n / 2 % 2 * 8, col + n / 4 * 8 + n % 2));
                if (!SWAPPED) shared_at<float>(to) = x[n];
                if (SWAPPED && n % 2 == 0) shared_at<bundle<float, 2>>(to) = {x[n], x[n + 1]};
            });
        }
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

    // The warps share out the pieces of a round.
    DEVICE void send(int first, int end, int size) const {
        const output_tile &t = writer.epilogue.tile;
        bool is_swapped = writer.p.is_swapped;
        int box_rows = is_swapped ? WGMMA_ROWS : 128 / size;
        fence_proxy_async();
        writer.sync();
        if (!elect_one()) return;
#pragma unroll 1
        for (int piece = first + writer.warp(); piece < end; piece += WARPGROUP / WARP) {
            int from = writer.staging() + (piece - first) * STORED_PIECE_ENTRIES * size;
#pragma unroll 1
            for (int down = 0; down < WGMMA_ROWS; down += box_rows)
                for_each<PIECE_COLS / BOX_COLS>([&](int box) {
                    int row = piece / ACROSS * WGMMA_ROWS + down,
                        col = piece % ACROSS * PIECE_COLS + box * BOX_COLS;
                    tma_coordinates at = {int(t.i) + (is_swapped ? col : row),
                                          int(t.j) + (is_swapped ? row : col), int(t.entry)};
                    if (col < COLS) tma_store(map, at, from);
                    from += box_rows * BOX_COLS * size;
                });
        }
        tma_commit_stores();
    }

    DEVICE void write(float (&acc)[BLOCKS][COUNT]) const {
        if constexpr (COLS >= FEWEST_STORED_COLS) {
            const epilogue_params &e = writer.epilogue.e;
            for_each<BLOCKS>([&](int block) {
                writer.epilogue.scale(acc[block], block * WGMMA_ROWS + writer.warp() * PIECE_ROWS,
                                      0);
                activate(e, acc[block]);
            });
            writer.await_free_ring();
            bool is_narrow = is_16bit(e.with[EPILOGUE_D]), is_swapped = writer.p.is_swapped;
            int size = is_narrow ? 2 : 4;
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
                send(first, end, size);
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
