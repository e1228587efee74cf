// How a consumer's tile of C or D lies in shared memory: in pieces of 32 columns, each made of
// TMA's swizzled boxes. C comes through the ring, behind the last values of k, so it is there when
// the main loop ends.
#pragma once

#include "gemm/large/wgmma/writer.cuh"

DEVICE int stored_size(const epilogue_params &e) { return is_16bit(e.with[EPILOGUE_D]) ? 2 : 4; }

// Calls `move(coordinates, place)` for each box of a piece that lies at `place`.
template <int COLS, class Move>
DEVICE void for_each_box(output_corner corner, bool is_swapped, int size, int piece, int place,
                         Move move) {
    constexpr int BOX_COLS = STORED_BOX_COLS(COLS), ACROSS = (COLS + PIECE_COLS - 1) / PIECE_COLS;
    int box_rows = is_swapped ? WGMMA_ROWS : 128 / size;
#pragma unroll 1
    for (int down = 0; down < WGMMA_ROWS; down += box_rows)
        for_each<PIECE_COLS / BOX_COLS>([&](int box) {
            int row = corner.row + uint32_t(piece) / ACROSS * WGMMA_ROWS + down;
            int own = uint32_t(piece) % ACROSS * PIECE_COLS + box * BOX_COLS,
                col = corner.col + own;
            if (box == 0 || own < COLS)
                move(tma_coordinates{is_swapped ? col : row, is_swapped ? row : col, corner.entry},
                     place);
            place += box_rows * BOX_COLS * size;
        });
}

// Where the entry of SIZE bytes at (row, col) of a warpgroup's piece lies. A box's runs follow D's
// columns, and have at most 128 bytes.
template <int COLS, int SIZE, bool SWAPPED>
DEVICE uint32_t place_in_piece(uint32_t row, uint32_t col) {
    constexpr uint32_t RUN = SWAPPED ? STORED_BOX_COLS(COLS) * SIZE : 128,
                       RUNS = SWAPPED ? WGMMA_ROWS : PIECE_COLS;
    uint32_t inner = (SWAPPED ? col : row) * SIZE, run = (SWAPPED ? row : col) * RUN;
    return inner / RUN * RUNS * RUN + run + (inner % RUN ^ run >> 3 & (RUN - 16));
}

// The producer's part.
template <int ROWS, int COLS> struct c_feed {
    static constexpr int PIECES = tile_writer<ROWS, COLS>::PIECES;
    pipeline &ring;
    const wgmma_output &out;
    const epilogue_params &e;
    const tensor_map &map;

    // For `count` pieces of each consumer, of which some may be past the last.
    template <class Move>
    DEVICE void for_boxes(block_tile tile, int first, int count, int place, Move move) const {
        output_corner corner = corner_of(ring, tile);
        int size = stored_size(e);
#pragma unroll 1
        for (; corner.row < tile.row + ring.p.tile_rows; corner.row += ROWS)
#pragma unroll 1
            for (int piece = first; piece < first + count; piece++) {
                if (piece < PIECES)
                    for_each_box<COLS>(corner, out.is_swapped, size, piece, place, move);
                place += STORED_PIECE_ENTRIES * size;
            }
    }

    // All blocks reach their tiles' ends together, and memory could not bring all their C in time.
    DEVICE void prefetch(block_tile tile) const {
        if (ring.p.c_stages && elect_one())
            for_boxes(tile, 0, PIECES, 0, [&](tma_coordinates at, int) { tma_prefetch(map, at); });
    }

    DEVICE void load(block_tile tile) const {
#pragma unroll 1
        for (int stage = 0; stage < ring.p.c_stages; stage++, ring.advance()) {
            ring.await_empty();
            if (!elect_one()) continue;
            int boxes = 0, run_bytes = out.is_swapped ? WGMMA_ROWS * stored_size(e) : 128;
            for_boxes(tile, stage * out.c_pieces, out.c_pieces, ring.stage_place(),
                      [&](tma_coordinates at, int to) {
                          tma_load(to, map, at, ring.full_barrier());
                          boxes++;
                      });
            mbarrier_arrive_expect_tx(ring.full_barrier(),
                                      boxes * run_bytes * STORED_BOX_COLS(COLS));
        }
    }
};
