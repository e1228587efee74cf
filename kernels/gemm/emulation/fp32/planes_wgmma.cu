// Multiplies planes in Hopper's pipeline. The tensor cores, and the chip's power limit, bound it.
// They truncate as they add. So they sum the largest products over only 32 values of k, and
// ordinary additions, which round to nearest, carry the total.
#define AWAITS_BY_ITSELF
#define TRADES_REGISTERS
#include "gemm/emulation/fp32/results.cuh"
#include "gemm/large/wgmma/box_store.cuh"
#include "gemm/large/wgmma/multiply.cuh"

constexpr int COUNT = PLANES_TILE / 2;
static_assert(PLANE_K * 2 == STEP_BYTES, "an instruction takes a plane's values");

// Three planes fill three stages for each two that two planes fill.
DEVICE int stages_for(const wgmma_pipeline &p, verdict v) {
    return v == THREE_PRODUCTS ? p.tile_stages : p.tile_stages / 2 * 3;
}

struct planes_roles {
    const planes_wgmma_params &p;
    pipeline &ring;

    // Each instruction's operands are the `a`th and `b`th 32 bytes of a stage.
    template <wgmma_type TYPE>
    DEVICE void multiply(float (&acc)[COUNT], int a_stage, int a, int b_stage, int b,
                         bool accumulate) const {
        wgmma<TYPE, TYPE>(
            acc,
            advanced(descriptor_at(a_stage + ring.consumer() * ROW_BLOCK_BYTES), a * STEP_BYTES),
            advanced(descriptor_at(b_stage + ring.p.b.offset), b * STEP_BYTES), accumulate);
    }

    // The cross terms are 2^11 times smaller, so they can stay in the tensor cores, which work on
    // them while the high ones are added.
    DEVICE void sum_three(float (&total)[COUNT]) {
        float high[COUNT] = {}, cross[COUNT] = {};
        int previous = -1, left = ring.p.tile_stages;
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
            for_each<COUNT>([&](int e) { total[e] += high[e]; });
            previous = ring.stage;
            ring.advance();
        } while (--left > 0);
        wgmma_wait<0>();
        pin_all(cross);
        ring.release(previous);
        for_each<COUNT>([&](int e) { total[e] = multiply_add(cross[e], 1 / LOW_SCALE, total[e]); });
    }

    // Six slots from the `first` of two stages hold 32 values of k. The smallest terms go first.
    DEVICE void add_six(float (&total)[COUNT], const int (&stages)[2], int first) const {
        float part[COUNT];
        wgmma_fence();
#pragma unroll
        for (int order = 2; order >= 0; order--)
#pragma unroll
            for (int n = 0; n < 2 * (order + 1); n++) {
                int a = first + n % 2 * 3 + n / 2, b = first + n % 2 * 3 + order - n / 2;
                multiply<wgmma_type::bf16>(part, stages[a / STEPS], a % STEPS, stages[b / STEPS],
                                           b % STEPS, order < 2 || n > 0);
            }
        wgmma_commit();
        wgmma_wait<0>();
        pin_all(part);
        for_each<COUNT>([&](int e) { total[e] += part[e]; });
    }

    DEVICE void sum_six(float (&total)[COUNT]) {
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > 0; left -= 2, ring.advance()) {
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
        for_each<COUNT>([&](int e) { total[e] *= 1 / (BFLOAT_SCALE * BFLOAT_SCALE); });
    }

    // The factors are fetched before the sum and used after it.
    DEVICE void sum_scaled(float (&total)[COUNT], block_tile tile,
                           const tile_writer<WGMMA_ROWS, PLANES_TILE> &writer, int turn) {
        const packed_planes *x = p.product.planes.operands;
        int row = tile.row + writer.warp() * PIECE_ROWS + own_lane() / 4,
            own = threadIdx.x % WARPGROUP;
        float rows[2] = {factor_of(x[0], tile.entry, row), factor_of(x[0], tile.entry, row + 8)};
        float col = factor_of(x[1], tile.entry, tile.col + own);
        sum_three(total);
        float *cols = &shared_at<float>(ring.start + p.output.terms - PLANES_FACTOR_BYTES) +
                      (2 * ring.consumer() + turn % 2) * PLANES_TILE;
        cols[own] = col;
        writer.sync();
        for_each<COUNT>([&](int e) {
            total[e] = total[e] * rows[e / 2 % 2] * cols[e / 4 * 8 + own_lane() % 4 * 2 + e % 2];
        });
    }

    // A tile's first stage brings its verdict, and nothing else if it is not to be summed here.
    DEVICE void consume() {
        const planes_product &product = p.product;
        ring.init(0, false);
        tile_writer<WGMMA_ROWS, PLANES_TILE> writer(p.output, product.epilogue, ring);
        ring.await_start<CONSUMER>();
        int scaled_tiles = 0;
        for (block_tile tile; ring.next_to_consume(tile, WGMMA_ROWS);) {
            product.has_epilogue
                ? writer.begin(tile)
                : prefetch_update<WARPGROUP>(product, tile.entry, tile.row, WGMMA_ROWS, tile.col);
            ring.await_full();
            int v = __shfl_sync(~0u, own_lane() ? 0 : ring.stage_note(), 0);
            if (v < THREE_PRODUCTS) {
                ring.release(ring.stage);
                ring.advance();
                continue;
            }
            float total[1][COUNT] = {};
            v == THREE_PRODUCTS ? sum_scaled(total[0], tile, writer, scaled_tiles++)
                                : sum_six(total[0]);
            if (p.output.stored_pieces) {
                box_store<WGMMA_ROWS, PLANES_TILE>{writer, ring, p.results.d}.write(total);
                continue;
            }
            writer.for_each_piece(total, [&](float(&x)[PIECE_VALUES], int row, int col) {
                product.has_epilogue
                    ? writer.write_piece(x, false, row, col)
                    : update_piece(product, tile.entry, tile.row + row, tile.col + col, x);
            });
        }
        writer.end();
    }

    DEVICE void produce() {
        for (block_tile tile; ring.next_to_load(tile);) {
            ring.await_first_start();
            verdict v = judge_and_flag(
                p.product, tile.entry, tile.row - ring.row_in_cluster() * PLANES_TILE,
                ring.p.cluster_rows * PLANES_TILE, tile.col - ring.col_in_cluster() * PLANES_TILE,
                ring.p.cluster_cols * PLANES_TILE, tile.row, tile.col);
            ring.await_empty();
            if (elect_one()) {
                ring.stage_note() = v;
                if (v < THREE_PRODUCTS) mbarrier_arrive(ring.full_barrier());
            }
            if (v < THREE_PRODUCTS) {
                ring.advance();
                continue;
            }
            const tensor_map *maps = v == THREE_PRODUCTS ? p.halves_maps : p.bfloats_maps;
            tile.k = ring.layer() * stages_for(ring.p, v) * ring.p.stage_k;
            load_tile(ring, maps, maps, tile, stages_for(ring.p, v));
            load_c<WGMMA_ROWS, PLANES_TILE>(ring, p.output, p.product.epilogue, p.results.c, tile);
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
    take_roles<3 * COUNT>(ring, planes_roles{p, ring});
}

PLANES_WGMMA_KERNELS(DEFINE_KERNEL)
