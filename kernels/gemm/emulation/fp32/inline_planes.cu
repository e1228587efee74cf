// BF16x6 in one launch and no scratch, for products that would spend longer packing than they save.
// Two warpgroups split the operands on their way to shared memory, whose bandwidth
// bounds it. A stage with a value that is out of range is summed in native arithmetic.
#define AWAITS_BY_ITSELF
#define TRADES_REGISTERS
#include "gemm/common/dense_matrix.cuh"
#include "gemm/emulation/fp32/planes_writer.cuh"
#include "gemm/large/wgmma/multiply.cuh"

// A plane's two halves have 64 lines each. A K-major half has runs of 64 bytes, and an MN-major
// one has runs of 128.
constexpr int HALF_BYTES = WGMMA_ROWS * INLINE_STAGE_K * 2, PLANE_BYTES = 2 * HALF_BYTES;
constexpr int OPERAND_BYTES = INLINE_STAGE_BYTES / 2, SPLITTING_THREADS = SPLITTING_WARPS * WARP;
static_assert(OPERAND_BYTES == 3 * PLANE_BYTES);

template <bool K_MAJOR> DEVICE uint64_t plane_descriptor(int place) {
    constexpr uint64_t NEXT_BOX = uint64_t(0x3FFF) << 16;
    if (K_MAJOR) return descriptor_at<2 * INLINE_STAGE_K>(place);
    return descriptor_at(place) & ~NEXT_BOX | uint64_t(HALF_BYTES) >> 4 << 16;
}

// A tile's part of an operand. An alpha of zero leaves it unread.
struct tile_lines {
    const char *corner;
    int lines, k_size;

    DEVICE tile_lines(const inline_planes_params &p, int side, block_tile tile, int line) {
        const planes_layout &planes = p.product.planes;
        const mma_operand &x = p.operands[side];
        uint32_t entry = tile.entry;
        int64_t first_k = int64_t(divmod(entry, planes.splits)) * planes.split_k + tile.k;
        corner = address_in(x.matrix, entry, line, first_k);
        lines = x.lines - line;
        k_size =
            min(k_of_sum(planes, tile.entry) - tile.k, p.pipeline.tile_stages * INLINE_STAGE_K);
        if (is_zero(value_of<f32>(planes.alpha))) k_size = 0;
    }
};

// A thread has four quads of an operand's stage, each of four neighbours in memory.
template <bool IS_ALIGNED> struct operand_splitter {
    using quad = bundle<float, 4>;
    const char *next;
    int64_t near, far, stage_step; // to the quad after next, to the next, and to the next stage
    int lines_left, k_left, own;
    bool k_major;
    quad held[4];

    DEVICE operand_splitter(const mma_operand &x, tile_lines at) : k_major(x.k_major) {
        int thread = threadIdx.x % SPLITTING_THREADS, lanes = k_major ? 8 : 16;
        int run = k_major ? thread / 8 : thread / 16, along = (thread & (lanes - 1)) * 4;
        int line = k_major ? run : along, k = k_major ? along : run;
        next = at.corner + line * x.matrix.row_stride + k * x.matrix.col_stride;
        near = k_major ? 32 * x.matrix.row_stride : 16 * x.matrix.col_stride;
        far = WGMMA_ROWS * x.matrix.row_stride;
        stage_step = INLINE_STAGE_K * x.matrix.col_stride;
        lines_left = at.lines - line;
        k_left = at.k_size - k;
        own = run * lanes * 8 + (2 * along ^ (k_major ? run / 2 % 4 : run % 8) * 16);
    }

    // With zeros past the edges.
    DEVICE void fetch() {
        for_each<4>([&](int n) {
            int lines = lines_left - n % 2 * WGMMA_ROWS - (k_major ? n / 2 * 32 : 0);
            int k = k_left - (k_major ? 0 : n / 2 * 16);
            int count = min(lines, k) <= 0 ? 0 : k_major ? k : lines;
            auto *from = reinterpret_cast<const float *>(next + n / 2 * near + n % 2 * far);
            if constexpr (IS_ALIGNED)
                held[n] = min(lines, k) > 0 ? load(reinterpret_cast<const quad *>(from)) : quad{};
            else
                for_each<4>([&](int e) { held[n].at[e] = e < count ? load(from + e) : 0; });
        });
        next += stage_step;
        k_left -= INLINE_STAGE_K;
    }

    // Returns the sum of the scaled values' squares.
    DEVICE float deposit(int place) const {
        float squares[2] = {};
        for_each<4>([&](int n) {
            float x[4];
            for_each<4>([&](int e) {
                x[e] = held[n].at[e] * BFLOAT_SCALE;
                squares[e % 2] += x[e] * x[e];
            });
            for_each<3>([&](int plane) {
                int to =
                    place + own + n / 2 * HALF_BYTES / 2 + n % 2 * HALF_BYTES + plane * PLANE_BYTES;
                shared_at<bundle<uint32_t, 2>>(to) = {take_bfloats(x[0], x[1]),
                                                      take_bfloats(x[2], x[3])};
            });
        });
        return squares[0] + squares[1];
    }
};

struct inline_roles {
    const inline_planes_params &p;
    pipeline &ring;

    // Each splitting warp sets its byte if the stage is out of range.
    DEVICE int alarms() const {
        return ring.start + p.output.terms - INLINE_ALARM_BYTES + ring.stage * SPLITTING_WARPS;
    }

    DEVICE bool is_stored(block_tile tile) const {
        return p.product.has_epilogue || touches(p.product.sum.op.c, tile.row & -PLANES_TILE,
                                                 tile.col, PLANES_TILE, PLANES_TILE);
    }

    template <bool A_K_MAJOR, bool B_K_MAJOR> DEVICE void multiply(float (&part)[TOTALS]) const {
        constexpr int MN_STEP = PLANE_K * STAGE_K_BYTES;
        uint64_t a = plane_descriptor<A_K_MAJOR>(ring.stage_place() + ring.consumer() * HALF_BYTES);
        uint64_t b = plane_descriptor<B_K_MAJOR>(ring.stage_place() + OPERAND_BYTES);
        wgmma_fence();
        for_six_products([&](int of_a, int of_b, int step, bool accumulate) {
            wgmma<wgmma_type::bf16, wgmma_type::bf16, !A_K_MAJOR, !B_K_MAJOR>(
                part, advanced(a, of_a * PLANE_BYTES + step * (A_K_MAJOR ? STEP_BYTES : MN_STEP)),
                advanced(b, of_b * PLANE_BYTES + step * (B_K_MAJOR ? STEP_BYTES : MN_STEP)),
                accumulate);
        });
        wgmma_commit();
        wgmma_wait<0>();
        pin_all(part);
    }

    DEVICE void add_planes(float (&total)[TOTALS]) const {
        float part[TOTALS];
        fence_proxy_async(); // in the splitting warps, it would wait for their loads
        if (bool b_k_major = p.operands[1].k_major; p.operands[0].k_major)
            b_k_major ? multiply<true, true>(part) : multiply<true, false>(part);
        else
            b_k_major ? multiply<false, true>(part) : multiply<false, false>(part);
        ring.release(ring.stage);
        for_each<TOTALS>([&](int e) {
            total[e] = multiply_add(part[e], 1 / (BFLOAT_SCALE * BFLOAT_SCALE), total[e]);
        });
    }

    // The consumers put the plain values in the place of the planes: one A's, and the other B's.
    DEVICE void add_natively(float (&total)[TOTALS], block_tile tile, int first_k) const {
        int side = ring.consumer(), own = threadIdx.x % WARPGROUP;
        const dense_matrix &m = p.operands[side].matrix;
        tile_lines at(p, side, tile, side ? tile.col : tile.row);
        float *a = &shared_at<float>(ring.stage_place()), *b = a + INLINE_STAGE_K * PLANES_TILE;
        const char *from = at.corner + own * m.row_stride + first_k * m.col_stride;
#pragma unroll 8
        for (int k = 0; k < INLINE_STAGE_K; k++, from += m.col_stride)
            (side ? b : a)[k * PLANES_TILE + own] =
                own < at.lines && first_k + k < at.k_size
                    ? load(reinterpret_cast<const float *>(from))
                    : 0;
        named_barrier(ALL_CONSUMERS_BARRIER, 2 * WARPGROUP);
        a += threadIdx.x / WARP * PIECE_ROWS + own_lane() / 4;
        b += own_lane() % 4 * 2;
#pragma unroll 1
        for (int k = 0; k < INLINE_STAGE_K; k++, a += PLANES_TILE, b += PLANES_TILE)
            for_each<TOTALS / 4>([&](int group) {
                auto pair = *reinterpret_cast<const bundle<float, 2> *>(b + 8 * group);
                for_each<4>([&](int e) {
                    total[4 * group + e] =
                        multiply_add(a[e / 2 * 8], pair.at[e % 2], total[4 * group + e]);
                });
            });
        fence_proxy_async();
        __syncwarp();
        ring.release(ring.stage);
    }

    DEVICE void consume() {
        ring.init(SPLITTING_WARPS - 1, false);
        planes_writer writer(p.output, p.product, ring);
        ring.await_start<CONSUMER>();
        for (block_tile tile; ring.next_to_consume(tile, WGMMA_ROWS);) {
            if (!is_stored(tile)) continue;
            writer.prepare(tile);
            float total[1][TOTALS] = {};
#pragma unroll 1
            for (int stage = 0; stage < ring.p.tile_stages; stage++, ring.advance()) {
                ring.await_full();
                if (__shfl_sync(~0u, own_lane() ? 0 : shared_at<uint64_t>(alarms()) != 0, 0))
                    add_natively(total[0], tile, stage * INLINE_STAGE_K);
                else
                    add_planes(total[0]);
            }
            writer.write(total, tile, ring, p.results);
        }
        writer.end();
    }

    // One operand's next stage is on its way while the other's is split.
    template <bool IS_ALIGNED> DEVICE void split_tile(tile_lines of_a, tile_lines of_b) {
        // Below this, a stage's sum of scaled products cannot overflow. Inf and NaN are not below.
        constexpr float MOST_SQUARES = 0x1p120f;
        operand_splitter<IS_ALIGNED> a(p.operands[0], of_a), b(p.operands[1], of_b);
        a.fetch();
        b.fetch();
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > 0; left--, ring.advance()) {
            ring.await_empty();
            float squares = a.deposit(ring.stage_place());
            a.fetch();
            squares += b.deposit(ring.stage_place() + OPERAND_BYTES);
            bool is_out_of_range = __any_sync(~0u, !(squares < MOST_SQUARES));
            __syncwarp();
            if (own_lane() == 0) {
                shared_at<uint8_t>(alarms() + ring.warp % SPLITTING_WARPS) = is_out_of_range;
                mbarrier_arrive(ring.full_barrier());
            }
            b.fetch();
        }
    }

    // All eight warps split. The producer's also brings C.
    DEVICE void split() {
        bool is_producer = ring.is_producer();
        c_feed<WGMMA_ROWS, PLANES_TILE> c = {ring, p.output, p.product.epilogue, p.results.c};
        is_producer ? ring.await_first_start() : ring.await_start<HELPER>();
        for (block_tile tile; is_producer ? ring.next_to_load(tile) : ring.next_tile(tile);) {
            if (!is_stored(tile)) continue;
            if (is_producer) c.prefetch(tile);
            __syncwarp();
            tile_lines a(p, 0, tile, tile.row), b(p, 1, tile, tile.col);
            if (p.has_whole_quads && (uintptr_t(a.corner) | uintptr_t(b.corner)) % 16 == 0)
                split_tile<true>(a, b);
            else
                split_tile<false>(a, b);
            if (is_producer) {
                c.load(tile);
                continue;
            }
            for (int left = ring.p.c_stages; left > 0; left--, ring.advance()) {
                ring.await_empty();
                if (own_lane() == 0) mbarrier_arrive(ring.full_barrier());
            }
        }
    }
};

template <class> DEVICE void inline_planes(const inline_planes_params &p, slice work) {
    pipeline ring(p.pipeline, work);
    launch_dependents();
    inline_roles roles = {p, ring};
    constexpr int MANY = 168, FEW = 88;
    static_assert((MANY + FEW) * 2 * WARPGROUP == 65536 && SPLITTING_THREADS == 2 * WARPGROUP);
    if (ring.is_consumer()) {
        raise_registers_to<MANY>();
        roles.consume();
    } else {
        lower_registers_to<FEW>();
        roles.split();
    }
}

INLINE_PLANES_KERNELS(DEFINE_KERNEL)
