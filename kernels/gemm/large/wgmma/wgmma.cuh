// Products of 16-bit, TF32 and 8-bit operands on Hopper. The tensor cores and the chip's power
// limit bound large ones, memory bounds those with a narrow side, and latency bounds the rest.
#pragma once
#define AWAITS_BY_ITSELF
#define TRADES_REGISTERS

#include "gemm/common/head_start.cuh"
#include "gemm/large/wgmma/box_store.cuh"
#include "gemm/large/wgmma/helpers.cuh"
#include "gemm/large/wgmma/multiply.cuh"

template <int ROWS, int COLS, int CONSUMERS> struct wgmma_roles {
    static constexpr bool MAY_PROMOTE = ROWS == WGMMA_ROWS && CONSUMERS == 2;
    static constexpr bool IS_CRAMPED = CONSUMERS * ROWS * COLS / WARPGROUP >= 288;
    const wgmma_params &p;
    pipeline &ring;

    DEVICE void consume() {
        for_each<2>(
            [&](int n) { take_head_start(p.head_starts[n], ring.p.consumers * WARPGROUP); });
        __syncwarp();
        ring.init(p.scales_place ? HELPER_THREADS : 0, transposes_b(&p));
        tile_writer<ROWS, COLS> writer(p.output, p.epilogue, ring);
        ring.await_start<CONSUMER>();
        for (block_tile tile; ring.next_to_consume(tile, ROWS);) {
            writer.begin(tile);
            if (IS_CRAMPED) ring.find_producers();
            float acc[ROWS / WGMMA_ROWS][COLS / 2];
            tile_multiplier<ROWS, COLS>{p, ring}.template sum<MAY_PROMOTE>(acc);
            if (COLS <= PIECE_COLS && p.output.is_direct) {
                writer.write_directly(acc[0]);
                continue;
            }
            if (p.output.slots) {
                if (IS_CRAMPED) ring.find_producers();
                write_in_boxes(writer, ring, p.results.d, acc);
                continue;
            }
            writer.template for_each_piece<CONSUMERS == 2>(
                acc, [&](float(&x)[PIECE_VALUES], int row, int col) {
                    writer.write_piece(x, p.kind == KIND_I8, row, col);
                });
        }
        writer.end();
    }

    DEVICE void produce() {
        c_feed<ROWS, COLS> c = {ring, p.output, p.epilogue, p.results.c};
        for (block_tile tile; ring.next_to_load(tile);) {
            load_tile(ring, p.maps, p.edge_maps, tile, p.pipeline.tile_stages,
                      [&] { c.prefetch(tile); });
            c.load(tile);
        }
        ring.await_last_releases();
    }

    DEVICE void help() {
        ring.await_start<HELPER>();
        if (transposes_b(&p)) transpose_stages(ring);
        if (MAY_PROMOTE && p.scales_place) copy_block_scales<COLS>(ring, p);
    }
};

template <int ROWS, int COLS, int CONSUMERS>
DEVICE void wgmma_product(const wgmma_params &p, slice work) {
    if (threadIdx.x == 0) {
        prefetch_tensor_map(p.maps[0]);
        prefetch_tensor_map(p.maps[1]);
        if (p.pipeline.a.edge_savings) prefetch_tensor_map(p.edge_maps[0]);
        if (p.pipeline.b.edge_savings) prefetch_tensor_map(p.edge_maps[1]);
        if (stores_by_tma(&p.output)) prefetch_tensor_map(p.results.d);
    }
    pipeline ring(p.pipeline, work);
    take_roles<ROWS * COLS / WARPGROUP, CONSUMERS>(ring,
                                                   wgmma_roles<ROWS, COLS, CONSUMERS>{p, ring});
}

#define DEFINE_TILE(module, rows, cols, consumers)                                            \
    ENTRY_POINT(module##_##rows##x##cols##_f32, wgmma_params, (consumers + 1) * WARPGROUP, 1, \
                (wgmma_product<rows, cols, consumers>))
