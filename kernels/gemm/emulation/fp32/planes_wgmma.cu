// Multiplies planes in Hopper's pipeline. The tensor cores, and the chip's power limit, bound it.
// They truncate as they add. So they sum the largest products over only 32 values of k, and
// ordinary additions, which round to nearest, carry the total.
#define AWAITS_BY_ITSELF
#define TRADES_REGISTERS
#include "gemm/emulation/fp32/planes_writer.cuh"
#include "gemm/emulation/verdicts.cuh"
#include "gemm/large/wgmma/multiply.cuh"

static_assert(PLANE_K * 2 == STEP_BYTES, "an instruction takes a plane's values");

DEVICE int planes_for(verdict v) { return v == THREE_PRODUCTS ? 2 : 3; }

struct planes_roles {
    const planes_wgmma_params &p;
    pipeline &ring;

    // The blocks of a cluster share their loads, and so their slices.
    DEVICE k_span slices_of(block_tile tile) const {
        int slices = ring.p.tile_stages / 2;
        if (!p.triangle.place) return {ring.layer() * slices, slices};
        bool is_b = p.triangle.place == TRIANGLE_IN_B;
        int lines = (is_b ? ring.p.cluster_cols : ring.p.cluster_rows) * PLANES_TILE;
        return stored_slices(p.triangle, p.product.is_complex,
                             (is_b ? tile.col : tile.row) & -lines, lines, slices);
    }

    // Each instruction's operands are the `a`th and `b`th 32 bytes of a stage.
    template <wgmma_type TYPE>
    DEVICE void multiply(float (&acc)[TOTALS], int a_stage, int a, int b_stage, int b,
                         bool accumulate) const {
        wgmma<TYPE, TYPE>(
            acc,
            advanced(descriptor_at(a_stage + ring.consumer() * ROW_BLOCK_BYTES), a * STEP_BYTES),
            advanced(descriptor_at(b_stage + ring.p.b.offset), b * STEP_BYTES), accumulate);
    }

    // The cross terms are 2^11 times smaller, so they can stay in the tensor cores, which work on
    // them while the high ones are added.
    DEVICE void sum_three(float (&total)[TOTALS], int slices) {
        float high[TOTALS] = {}, cross[TOTALS] = {};
        int previous = -1, left = 2 * slices;
#pragma unroll 1
        do {
            ring.await_full();
            int stage = ring.stage_place();
            pin_all(high);
            wgmma_fence();
            for_each<2>(
                [&](int n) { multiply<wgmma_type::f16>(high, stage, 2 * n, stage, 2 * n, n > 0); });
            wgmma_commit();
            for_each<4>(
                [&](int n) { multiply<wgmma_type::f16>(cross, stage, n, stage, n ^ 1, true); });
            wgmma_commit();
            wgmma_wait<1>();
            pin_all(high);
            if (previous >= 0) ring.release(previous);
            for_each<TOTALS>([&](int e) { total[e] += high[e]; });
            previous = ring.stage;
            ring.advance();
        } while (--left > 0);
        wgmma_wait<0>();
        pin_all(cross);
        ring.release(previous);
        for_each<TOTALS>(
            [&](int e) { total[e] = multiply_add(cross[e], 1 / LOW_SCALE, total[e]); });
    }

    // Six slots from the `first` of two stages hold 32 values of k.
    DEVICE void add_six(float (&total)[TOTALS], const int (&stages)[2], int first) const {
        float part[TOTALS];
        wgmma_fence();
        for_six_products([&](int of_a, int of_b, int step, bool accumulate) {
            int a = first + step * 3 + of_a, b = first + step * 3 + of_b;
            multiply<wgmma_type::bf16>(part, stages[a / STEPS], a % STEPS, stages[b / STEPS],
                                       b % STEPS, accumulate);
        });
        wgmma_commit();
        wgmma_wait<0>();
        pin_all(part);
        for_each<TOTALS>([&](int e) { total[e] += part[e]; });
    }

    DEVICE void sum_six(float (&total)[TOTALS], int slices) {
#pragma unroll 1
        for (int left = slices; left > 0; left--, ring.advance()) {
            ring.await_full();
            for_each<2>([&](int half) {
                int earlier = ring.stage, earlier_place = ring.stage_place();
                ring.advance();
                ring.await_full();
                add_six(total, {earlier_place, ring.stage_place()}, 2 * half);
                ring.release(earlier);
            });
            ring.release(ring.stage);
        }
        for_each<TOTALS>([&](int e) { total[e] *= 1 / (BFLOAT_SCALE * BFLOAT_SCALE); });
    }

    // The factors are fetched before the sum and used after it.
    DEVICE void sum_scaled(float (&total)[TOTALS], block_tile tile, const planes_writer &writer,
                           int turn) {
        const packed_planes *x = p.product.planes.operands;
        int row = tile.row + writer.warp() * PIECE_ROWS + own_lane() / 4,
            own = threadIdx.x % WARPGROUP;
        float rows[2] = {factor_of(x[0], tile.entry, row), factor_of(x[0], tile.entry, row + 8)};
        float col = factor_of(x[1], tile.entry, tile.col + own);
        sum_three(total, slices_of(tile).count);
        float *cols = &shared_at<float>(ring.start + p.output.terms - PLANES_FACTOR_BYTES) +
                      (2 * ring.consumer() + turn % 2) * PLANES_TILE;
        cols[own] = col;
        writer.sync();
        for_each<TOTALS>([&](int e) {
            total[e] = total[e] * rows[e / 2 % 2] * cols[e / 4 * 8 + own_lane() % 4 * 2 + e % 2];
        });
    }

    DEVICE void consume() {
        ring.init(0, false);
        planes_writer writer(p.output, p.product, ring);
        ring.await_start<CONSUMER>();
        int scaled_tiles = 0;
        for (block_tile tile; ring.next_to_consume(tile, WGMMA_ROWS);) {
            writer.prepare(tile);
            int v = receive_verdict(ring);
            if (!v) continue;
            float total[1][TOTALS] = {};
            v == THREE_PRODUCTS ? sum_scaled(total[0], tile, writer, scaled_tiles++)
                                : sum_six(total[0], slices_of(tile).count);
            writer.write(total, tile, ring, p.results);
        }
        writer.end();
    }

    DEVICE void produce() {
        c_feed<WGMMA_ROWS, PLANES_TILE> c = {ring, p.output, p.product.epilogue, p.results.c};
        for (block_tile tile; ring.next_to_load(tile);) {
            ring.await_first_start();
            verdict v = judge_and_flag(
                p.product, tile.entry, tile.row - ring.row_in_cluster() * PLANES_TILE,
                ring.p.cluster_rows * PLANES_TILE, tile.col - ring.col_in_cluster() * PLANES_TILE,
                ring.p.cluster_cols * PLANES_TILE, tile.row, tile.col);
            if (!send_verdict(ring, v)) continue;
            const tensor_map *maps = v == THREE_PRODUCTS ? p.halves_maps : p.bfloats_maps;
            k_span slices = slices_of(tile);
            tile.k = slices.first * planes_for(v) * PLANES_SLICE_K;
            load_tile(ring, maps, maps, tile, slices.count * planes_for(v),
                      [&] { c.prefetch(tile); });
            c.load(tile);
        }
        ring.await_last_releases();
    }

    DEVICE void help() { ring.await_start<HELPER>(); }
};

template <class> DEVICE void planes_wgmma(const planes_wgmma_params &p, slice work) {
    if (threadIdx.x == 0) {
        const tensor_map *maps =
            p.product.planes.operands[0].halves ? p.halves_maps : p.bfloats_maps;
        prefetch_tensor_map(maps[0]);
        prefetch_tensor_map(maps[1]);
    }
    pipeline ring(p.pipeline, work);
    take_roles<3 * TOTALS>(ring, planes_roles{p, ring});
}

PLANES_WGMMA_KERNELS(DEFINE_KERNEL)
