// Multiplies planes of INT8 in Hopper's pipeline. The chip's power limit bounds it.
#define AWAITS_BY_ITSELF
#define TRADES_REGISTERS
#include "gemm/emulation/fp64/products.cuh"
#include "gemm/emulation/verdicts.cuh"
#include "gemm/large/wgmma/multiply.cuh"

struct modular_roles {
    const modular_wgmma_params &p;
    pipeline &ring;

    DEVICE void consume() {
        ring.init(0, false);
        ring.await_start<CONSUMER>();
        for (block_tile tile; ring.next_to_consume(tile, WGMMA_ROWS);) {
            if (!receive_verdict(ring)) continue;
            i32 sums[1][MODULAR_COLS / 2] = {};
            tile_multiplier<WGMMA_ROWS, MODULAR_COLS>{p.wgmma, ring}
                .sum_from_shared<wgmma_type::s8>(sums);
            if (tile.row >= p.product.tiles.lines[0]) continue;
            warp_sums<16, MODULAR_COLS>{p.product, uint32_t(tile.entry),
                                        tile.row + ring.warp % 4 * 16, tile.col}
                .finish([&](int, int s, int e) { return sums[0][4 * s + e]; });
        }
    }

    // A cluster's blocks share B, so each sums its tile if either must.
    DEVICE void produce() {
        for (block_tile tile; ring.next_to_load(tile);) {
            ring.await_first_start();
            int row = tile.row + (own_lane() - ring.row_in_cluster()) * MODULAR_ROWS;
            bool is_wanted =
                own_lane() < ring.p.cluster_rows && is_summed(p.product, tile.entry, row, tile.col);
            if (send_verdict(ring, __any_sync(~0u, is_wanted)))
                load_tile(ring, p.wgmma.maps, p.wgmma.maps, tile, ring.p.tile_stages, [] {});
        }
        ring.await_last_releases();
    }

    DEVICE void help() { ring.await_start<HELPER>(); }
};

template <class> DEVICE void modular_wgmma(const modular_wgmma_params &p, slice work) {
    await_prior_grids();
    work = needed_items(p.product, work);
    if (work.first >= work.end) return;
    pipeline ring(p.wgmma.pipeline, work);
    take_roles<MODULAR_COLS / 2>(ring, modular_roles{p, ring});
}

MODULAR_WGMMA_KERNELS(DEFINE_KERNEL)
