// How a consumer's accumulators leave: in pieces of 32 columns, after a sum over the cluster's
// layers if they split k.
#pragma once

#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/large/wgmma/lane_terms.cuh"
#include "gemm/large/wgmma/pipeline.cuh"

// In wgmma's rows and columns. Each split of k has an entry of its own.
struct output_corner {
    int entry, row, col;
};

DEVICE output_corner corner_of(const pipeline &ring, block_tile tile) {
    return {int(tile.entry * ring.p.schedule.splits.value + tile.split), tile.row, tile.col};
}

template <int ROWS, int COLS> struct tile_writer {
    static constexpr int BLOCKS = ROWS / WGMMA_ROWS, COUNT = COLS / 2;
    static constexpr int ACROSS = (COLS + PIECE_COLS - 1) / PIECE_COLS, PIECES = BLOCKS * ACROSS;
    static constexpr int QUADS = COUNT / 4,
                         PIECE_QUADS = COLS < PIECE_COLS ? QUADS : PIECE_VALUES / 4;
    using quad = bundle<float, 4>;

    const wgmma_output &p;
    const pipeline &ring;
    int consumer;
    fragment_epilogue<ROWS, COLS> epilogue;
    lane_terms<BLOCKS> own_terms;
    output_corner corner;

    DEVICE tile_writer(const wgmma_output &output, const epilogue_params &e, const pipeline &ring)
        : p(output), ring(ring), consumer(ring.consumer()),
          epilogue{e,
                   output.is_swapped,
                   {ring.start + output.terms + consumer * TERMS_PER_LINE * (ROWS + COLS) * 4}} {}

    DEVICE void sync() const { named_barrier(FIRST_CONSUMER_BARRIER + consumer, WARPGROUP); }
    DEVICE int staging() const { return ring.start + p.staging + consumer * p.staging_bytes; }
    DEVICE int warp() const { return ring.warp & 3; }

    // Fetches what the epilogue needs while the first stage is on its way.
    DEVICE void begin(block_tile tile) {
        corner = corner_of(ring, tile);
        int row = tile.row + warp() * PIECE_ROWS + own_lane() / 4;
        if (p.has_lane_terms) own_terms.fetch(epilogue.e, p.is_swapped, corner.entry, row);
        if (p.is_placed_by_tma) return;
        epilogue.move_to(corner.entry, corner.row, corner.col);
        if (p.has_lane_terms) return;
        epilogue.template prefetch<WARPGROUP>();
        epilogue.template stage_terms<WARPGROUP>([&] { sync(); });
    }

    // For a lane's values of the 16 rows from (row, col).
    template <int VALUES> DEVICE void scale(float (&x)[VALUES], int row, int col) const {
        if (p.has_lane_terms)
            own_terms.scale(epilogue.e, x, row >= WGMMA_ROWS);
        else
            epilogue.scale(x, row, col);
    }

    DEVICE void await_free_ring() const {
        if (p.overlays_ring) named_barrier(ALL_CONSUMERS_BARRIER, ring.p.consumers * WARPGROUP);
    }

    DEVICE int partial_place(int block, int group) const {
        int index =
            ((consumer * BLOCKS + block) * QUADS + group) * WARPGROUP + threadIdx.x % WARPGROUP;
        return ring.start + BARRIER_BYTES + index * sizeof(quad);
    }

    DEVICE void share_partials(const float (&acc)[BLOCKS][COUNT]) const {
        for_each<BLOCKS * QUADS>([&](int n) {
            const float *four = acc[n / QUADS] + n % QUADS * 4;
            shared_at<quad>(partial_place(n / QUADS, n % QUADS)) = {four[0], four[1], four[2],
                                                                    four[3]};
        });
        cluster_arrive();
        cluster_wait();
    }

    // Adds the layers in their order, through distributed shared memory.
    DEVICE void sum_layers(float (&x)[PIECE_VALUES], int piece) const {
        constexpr int AHEAD = PIECE_QUADS <= 2 ? 4 : BLOCKS * COUNT <= 128 ? 2 : 1;
        int first = piece % ACROSS * PIECE_QUADS, layers = p.layers.value,
            sharers = opaque(ring.sharers());
        int own = partial_place(piece / ACROSS, first), position = ring.rank - ring.first_sharer();
        for_each<PIECE_VALUES>([&](int e) { x[e] = 0; });
#pragma unroll 1
        for (int layer = 0; layer < layers; layer += AHEAD) {
            quad terms[AHEAD * PIECE_QUADS] = {};
            for_each<AHEAD * PIECE_QUADS>([&](int n) {
                int from = layer + n / PIECE_QUADS, group = n % PIECE_QUADS;
                int remote = cluster_address(own, min(from, layers - 1) * sharers + position);
                if (from < layers && first + group < QUADS)
                    terms[n] = load_remote<quad>(remote + group * WARPGROUP * sizeof(quad));
            });
            for_each<AHEAD * PIECE_QUADS * 4>(
                [&](int e) { x[e % (4 * PIECE_QUADS)] += terms[e / 4].at[e % 4]; });
        }
    }

    // Calls `use(x, row, col)` for each of the warp's pieces that this block is to write.
    template <bool MAY_SPLIT = true, class Use>
    DEVICE void for_each_piece(const float (&acc)[BLOCKS][COUNT], Use use) const {
        bool is_split = MAY_SPLIT && p.layers.value > 1;
        await_free_ring();
        if (is_split) share_partials(acc);
#pragma unroll 1
        for (int piece = 0; piece < PIECES; piece++) {
            float x[PIECE_VALUES];
            if (is_split) {
                uint32_t unit = (piece * ring.p.consumers + consumer) * 4 + warp();
                if (divmod(unit, p.layers) != ring.layer()) continue;
                sum_layers(x, piece);
            } else {
                select_piece<0, PIECES>(x, piece, [&](int piece, int e) {
                    e += piece % ACROSS * PIECE_VALUES;
                    return e < COUNT ? acc[piece / ACROSS][e] : 0;
                });
            }
            use(x, piece / ACROSS * WGMMA_ROWS + warp() * PIECE_ROWS, piece % ACROSS * PIECE_COLS);
        }
        if (!is_split) return;
        cluster_arrive_relaxed();
        cluster_wait();
    }

    DEVICE void write_directly(const float (&acc)[COUNT]) const {
        float x[PIECE_VALUES];
        for_each<PIECE_VALUES>([&](int e) { x[e] = e < COUNT ? acc[e] : 0; });
        own_terms.scale(epilogue.e, x, false);
        epilogue.store_directly(x, warp() * PIECE_ROWS, 0);
    }

    DEVICE void write_piece(float (&x)[PIECE_VALUES], bool holds_integers, int row, int col) {
        epilogue.write(x, holds_integers, row, col, staging() + warp() * PIECE_STAGING_BYTES,
                       [&] { scale(x, row, col); });
    }

    DEVICE void end() const {
        epilogue.maxima.publish(epilogue.e);
        tma_wait_for_stores();
    }
};
