// How a warpgroup of wgmma.cu writes its half of a 16-bit tile: scaled and biased by rows, rounded,
// and turned into columns in shared memory. They leave from there while the next tile starts.
#pragma once

#include "gemm/large/warpgroups.cuh"
#include "gemm/large/wgmma.h"

struct wgmma_tile {
    int entry, split, i, j, k, stages;
};

struct row_terms {
    float factor[1], bias[1];
};

template <int WIDTH> struct narrow_writer {
    static constexpr int COUNT = WIDTH / 2, BOXES = WIDTH / BOX_RUNS;
    const wgmma_params &p;
    char (*outboxes)[BOX_BYTES];
    int warpgroup;
    unsigned boxes_sent = 0;
    // The last tile's results, of which these many boxes are yet to leave.
    uint32_t pairs[COUNT / 2];
    int waiting = 0;
    box_place next;

    // A box is 64 columns of this warpgroup's rows. The tensor cores go on while it travels.
    template <bool BY_ENGINE> DEVICE void send_box() {
        int lane = threadIdx.x % WARP, eighth = threadIdx.x / WARP % 4 * 2 + lane / 8 % 2;
        int own = (lane / 16 * 8 + lane % 8) * BOX_RUN_BYTES + (eighth ^ lane % 8) * 16;
        bool leads = threadIdx.x % 128 == 0;
        char *box = outboxes[boxes_sent++ % WGMMA_OUTBOXES];
        if (leads) wait_for_stores<WGMMA_OUTBOXES - 1>();
        sync_warpgroup(warpgroup);
#pragma unroll
        for (int col = 0; col < WIDTH; col += 16) {
            const uint32_t *four = pairs + col / 4;
            if (waiting == BOXES - col / BOX_RUNS)
                write_blocks_turned(box + col % BOX_RUNS * BOX_RUN_BYTES + own,
                                    {four[0], four[1], four[2], four[3]});
        }
        fence_for_copies();
        sync_warpgroup(warpgroup);
        if (!BY_ENGINE)
            copy_box(next, box);
        else if (leads)
            store_box(p.d_map, next, box);
        next.across += BOX_RUNS;
        waiting--;
    }

    template <bool BY_ENGINE = true> DEVICE void send_all() {
#pragma unroll 1
        while (waiting > 0) send_box<BY_ENGINE>();
    }

    // Frees the registers.
    DEVICE void forget() {
#pragma unroll
        for (uint32_t &pair : pairs) pair = 0;
    }

    // What TMA would do, for a D that it cannot take. A warp follows a column.
    DEVICE void copy_box(box_place to, const char *box) const {
        const matrix &d = p.epilogue.with[EPILOGUE_D];
        int row = threadIdx.x % BOX_RUNS, first = threadIdx.x / BOX_RUNS % 2;
        int cols = to.along + row < d.rows ? clamp(d.cols - to.across, 0, BOX_RUNS) : 0;
        uint16_t *column =
            corner<uint16_t>(d, to.entry) + to.along + row + (to.across + first) * d.col_stride;
#pragma unroll 1
        for (int group = first; group < cols; group += 16) {
            uint16_t values[8];
#pragma unroll
            for (int e = 0; e < 8; e++)
                values[e] = *reinterpret_cast<const uint16_t *>(
                    box + (group + 2 * e) * BOX_RUN_BYTES + (2 * row ^ (first + 2 * e) % 8 * 16));
#pragma unroll
            for (int e = 0; e < 8; e++, column += 2 * d.col_stride)
                if (group + 2 * e < cols) store(column, values[e]);
        }
    }

    DEVICE row_terms terms_of(const wgmma_tile &t, int r) const {
        row_terms terms = {{float(p.epilogue.alpha)}, {0}};
        auto row = piece_of_row<float, 1>(p.epilogue, t.entry, t.i + own_row() + 8 * r, 0,
                                          [](int) { return 0; });
        row.scale(terms.factor, EPILOGUE_ALPHA, EPILOGUE_B_SCALE);
        if (row.has(EPILOGUE_BIAS)) row.get(EPILOGUE_BIAS, terms.bias);
        return terms;
    }

    DEVICE void write(const wgmma_tile &t, float (&acc)[COUNT], const row_terms (&rows)[2]) {
        if (p.has_row_terms || p.factor != 1) {
            if (rows[0].factor[0] == 0 || rows[1].factor[0] == 0)
#pragma unroll
                for (int e = 0; e < COUNT; e++)
                    acc[e] = rows[e / 2 % 2].factor[0] == 0 ? 0 : acc[e];
#pragma unroll
            for (int e = 0; e < COUNT; e++)
                acc[e] = multiply_add(rows[e / 2 % 2].factor[0], acc[e], rows[e / 2 % 2].bias[0]);
        }
        auto round_with = [&](auto pair_of) {
#pragma unroll
            for (int e = 0; e < COUNT / 2; e++) pairs[e] = pair_of(acc[2 * e], acc[2 * e + 1]);
        };
        if (p.epilogue.with[EPILOGUE_D].type == BF16)
            round_with([](float low, float high) { return bf16_pair(low, high); });
        else
            round_with([](float low, float high) { return f16_pair(low, high); });
        waiting = BOXES;
        next = {t.i + warpgroup * BOX_RUNS, t.j, t.entry};
        if (p.writing != WRITE_BOXES) send_all<false>();
    }
};
