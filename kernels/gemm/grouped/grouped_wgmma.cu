// Grouped products of 16-bit and FP8 operands on Hopper. A producer warpgroup finds the tiles and
// fills a ring of stages, and two consumers multiply 64 rows each, at the narrowest width that
// covers the tile. The tensor cores bound wide groups, and memory bounds narrow ones.
#define TRADES_REGISTERS

#include "gemm/grouped/box_loader.cuh"
#include "gemm/grouped/tile_update.cuh"

constexpr int FP8_ACCUMULATORS = GROUPED_FP8_COLS / 2;
constexpr int B_OFFSET = GROUPED_WGMMA_ROWS * GROUPED_RUN_BYTES;
constexpr int SCALES_OFFSET = B_OFFSET + GROUPED_FP8_COLS * GROUPED_RUN_BYTES;
// Finding a tile takes longer than the ring lasts, so many are found at once. Meanwhile each stage
// may hold a tile, while one more is being written and another loaded.
constexpr int FOUND_TOGETHER = 16, FOUND_TILES = 2 * FOUND_TOGETHER;
static_assert(FOUND_TILES >= FOUND_TOGETHER + GROUPED_MOST_STAGES + 2);

struct grouped_header {
    char staging[2][GROUPED_BOX_BYTES];
    uint64_t full[GROUPED_MOST_STAGES], empty[GROUPED_MOST_STAGES];
    group_tile tiles[FOUND_TILES];
    tile_finder<float> finder;
};
static_assert(sizeof(grouped_header) <= GROUPED_HEADER_BYTES && GROUPED_HEADER_BYTES % 1024 == 0);

// A tile has at least one stage, whose barrier also brings its description.
struct stage_ring {
    const grouped_params &p;
    int start = shared_start();
    int stage = 0, lap = 0;

    DEVICE grouped_header &header() const { return shared_at<grouped_header>(start); }
    DEVICE int place() const { return start + GROUPED_HEADER_BYTES + stage * p.stage_bytes; }
    DEVICE int full(int s) const { return start + offsetof(grouped_header, full) + 8 * s; }
    DEVICE int empty(int s) const { return start + offsetof(grouped_header, empty) + 8 * s; }

    DEVICE void await_empty() const { mbarrier_wait(empty(stage), ~lap & 1); }
    DEVICE void await_full() const { mbarrier_wait(full(stage), lap & 1); }

    // Each thread arrives for its copies, and each warp for its ordinary stores.
    DEVICE void fill() const {
        mbarrier_arrive_after_copies(full(stage));
        __syncwarp();
        if (own_lane() == 0) mbarrier_arrive(full(stage));
    }
    DEVICE void release(int s) const {
        if (own_lane() == 0) mbarrier_arrive(empty(s));
    }

    DEVICE void init() const {
        if (threadIdx.x >= p.stages) return;
        mbarrier_init(full(threadIdx.x), WARPGROUP + WARPGROUP / WARP);
        mbarrier_init(empty(threadIdx.x), 2 * WARPGROUP / WARP);
    }

    DEVICE void advance() {
        if (++stage < p.stages) return;
        stage = 0;
        lap++;
    }
};

DEVICE int after(int slot, int tiles = 1) { return uint32_t(slot + tiles) % FOUND_TILES; }

struct producer {
    const grouped_params &p;
    stage_ring &ring;

    static DEVICE void sync() { named_barrier(1, WARPGROUP); }

    DEVICE void find(int slot, int count) const {
        if (threadIdx.x < WARP)
            ring.header().finder.find(ring.header().tiles[after(slot, threadIdx.x)], p, count);
        __syncwarp();
    }

    DEVICE void load_scales(const group_tile &tile, int k) const {
        float *to = &shared_at<float>(ring.place() + SCALES_OFFSET) + threadIdx.x;
        for_each<2>([&](int side) {
            const group_input &x = tile.in[side];
            int64_t line = int64_t(side ? tile.col : tile.row) + threadIdx.x;
            copy_async(to + side * GROUPED_WGMMA_ROWS,
                       static_cast<const float *>(x.scales) +
                           scale_index(x.scheme, x.lines, tile.k, line, k),
                       line < x.lines && k < tile.k);
        });
    }

    // Loads at least one stage, and goes on until `left` is down to `until`.
    template <class Loader>
    DEVICE void load_stages(const group_tile &tile, Loader &a, Loader &b, int &left,
                            int until) const {
        // A few tokens leave half a microsecond for a stage, which the general loop's branches
        // take.
        if (Loader::SIZE == 2 && b.lines <= GROUPED_BOX_LINES && a.has_whole_lines() &&
            b.has_whole_lines() && left >= a.STAGE_K) {
#pragma unroll 1
            do {
                ring.await_empty();
                a.template load_lines<GROUPED_WGMMA_ROWS>(ring.place() + a.place());
                b.template load_lines<GROUPED_BOX_LINES>(ring.place() + a.place() + B_OFFSET);
                ring.fill();
                ring.advance();
            } while ((left -= a.STAGE_K) >= until + a.STAGE_K);
            if (left <= until) return;
        }
#pragma unroll 1
        do {
            ring.await_empty();
            a.template load_stage<GROUPED_WGMMA_ROWS>(ring.place(), left);
            b.template load_stage<GROUPED_WGMMA_COLS>(ring.place() + B_OFFSET, left);
            if (Loader::SIZE == 1 && tile.in[0].scheme.format) load_scales(tile, tile.k - left);
            ring.fill();
            ring.advance();
        } while ((left -= a.STAGE_K) > until);
    }

    // The next tiles are found once the ring is full, when there is nothing else to do.
    template <class Element> DEVICE void load_tile(const group_tile &tile, int slot) const {
        box_loader<Element> a(tile.in[0], tile.row, tile.rows), b(tile.in[1], tile.col, tile.cols);
        int left = tile.k;
#pragma unroll 1
        for (bool finds = slot % FOUND_TOGETHER == 0;; finds = false) {
            load_stages(tile, a, b, left, finds ? max(left - p.stages * a.STAGE_K, 0) : 0);
            if (finds) find(after(slot), FOUND_TOGETHER);
            if (left <= 0) return;
        }
    }

    DEVICE void run(slice work) const {
        ring.header().finder.start(p, work, sync);
        find(0, 1);
#pragma unroll 1
        for (int slot = 0;; slot = after(slot)) {
            sync();
            const group_tile &tile = ring.header().tiles[slot];
            if (tile.rows == 0) break;
            if (p.op.input_type == U8)
                load_tile<uint8_t>(tile, slot);
            else
                load_tile<uint16_t>(tile, slot);
        }
        ring.await_empty();
        ring.fill();
        commit_copies();
        wait_for_copies<0>();
    }
};

// The compiler keeps descriptors in uniform registers only if it can see that a warp agrees.
DEVICE int uniform(int value) { return __shfl_sync(~0u, value, 0); }

struct consumer {
    const grouped_params &p;
    stage_ring &ring;
    int index, warp = own_warp() % 4;

    // Starts the stage's multiplications. Its copies were not made by the proxy that wgmma reads
    // by.
    template <wgmma_type A, wgmma_type B, bool A_MN_MAJOR, bool B_MN_MAJOR, int COUNT>
    DEVICE void multiply_stage(float (&acc)[COUNT], bool accumulates) const {
        constexpr int MN_STEP = STEP_BYTES / 2 * GROUPED_RUN_BYTES;
        uint64_t a = descriptor_at(ring.place() + index * GROUPED_BOX_BYTES);
        uint64_t b = descriptor_at(ring.place() + B_OFFSET);
        ring.await_full();
        fence_proxy_async();
        wgmma_fence();
        for_each<STEPS>([&](int step) {
            wgmma<A, B, A_MN_MAJOR, B_MN_MAJOR>(
                acc, advanced(a, step * (A_MN_MAJOR ? MN_STEP : STEP_BYTES)),
                advanced(b, step * (B_MN_MAJOR ? MN_STEP : STEP_BYTES)), accumulates || step > 0);
        });
        wgmma_commit();
    }

    // A stage is released one late, which keeps the tensor cores busy.
    template <wgmma_type TYPE, bool A_MN_MAJOR, bool B_MN_MAJOR, int COUNT>
    DEVICE void sum_in_cores(float (&acc)[COUNT], int left) const {
        int previous = -1;
#pragma unroll 1
        do {
            multiply_stage<TYPE, TYPE, A_MN_MAJOR, B_MN_MAJOR>(acc, previous >= 0);
            wgmma_wait<1>();
            if (previous >= 0) ring.release(previous);
            previous = ring.stage;
            ring.advance();
        } while ((left -= GROUPED_RUN_BYTES / 2) > 0);
        wgmma_wait<0>();
        pin_all(acc);
        ring.release(previous);
    }

    template <wgmma_type TYPE, int COUNT>
    DEVICE void sum_16bit(float (&acc)[COUNT], const group_tile &tile) const {
        switch (int k = uniform(tile.k); uniform(2 * tile.in[0].k_major + tile.in[1].k_major)) {
        case 0: return sum_in_cores<TYPE, true, true>(acc, k);
        case 1: return sum_in_cores<TYPE, true, false>(acc, k);
        case 2: return sum_in_cores<TYPE, false, true>(acc, k);
        default: return sum_in_cores<TYPE, false, false>(acc, k);
        }
    }

    DEVICE void add_scaled(float *acc, const float *part) const {
        const float *scales = &shared_at<float>(ring.place() + SCALES_OFFSET);
        const float *rows = scales + index * WGMMA_ROWS + warp * PIECE_ROWS + own_lane() / 4;
        const float *cols = scales + GROUPED_WGMMA_ROWS + own_lane() % 4 * 2;
        for_each<FP8_ACCUMULATORS>([&](int e) {
            acc[e] = multiply_add(rows[e / 2 % 2 * 8] * cols[e / 4 * 8 + e % 2], part[e], acc[e]);
        });
        __syncwarp();
    }

    // FP8's tensor cores keep only 13 bits of a sum, so ordinary additions carry it between stages.
    template <wgmma_type A, wgmma_type B>
    DEVICE void sum_promoted(float (&acc)[FP8_ACCUMULATORS], const group_tile &tile) const {
        int left = uniform(tile.k);
        bool has_scales = uniform(tile.in[0].scheme.format);
#pragma unroll 1
        do {
            float part[FP8_ACCUMULATORS];
            multiply_stage<A, B, false, false>(part, false);
            wgmma_wait<0>();
            pin_all(part);
            if (has_scales) add_scaled(acc, part);
            ring.release(ring.stage);
            if (!has_scales) for_each<FP8_ACCUMULATORS>([&](int e) { acc[e] += part[e]; });
            ring.advance();
        } while ((left -= GROUPED_RUN_BYTES) > 0);
    }

    DEVICE void sum_fp8(float (&acc)[FP8_ACCUMULATORS], const group_tile &tile) const {
        using type = wgmma_type;
        switch (uniform(2 * (tile.in[0].format == E5M2) + (tile.in[1].format == E5M2))) {
        case 0: return sum_promoted<type::e4m3, type::e4m3>(acc, tile);
        case 1: return sum_promoted<type::e4m3, type::e5m2>(acc, tile);
        case 2: return sum_promoted<type::e5m2, type::e4m3>(acc, tile);
        default: return sum_promoted<type::e5m2, type::e5m2>(acc, tile);
        }
    }

    // Puts 64 columns of 16-bit results in a box, whose runs are those of D.
    DEVICE void stage_box(int staging, const float *acc, float alpha, bool runs_are_cols) const {
        int block = own_lane() / 8, r = own_lane() % 8;
        for_each<GROUPED_BOX_LINES / 16>([&](int n) {
            float x[8];
            uint32_t pairs[4];
            for_each<8>([&](int e) { x[e] = alpha * acc[8 * n + e]; });
            round_pairs(pairs, x, p.op.output_type == BF16);
            int row_block = 2 * warp + block % 2, col_block = 2 * n + block / 2;
            if (runs_are_cols)
                stmatrix<true>(staging + box_share::place_of(8 * col_block + r, row_block), pairs);
            else
                stmatrix<false>(staging + box_share::place_of(8 * row_block + r, col_block), pairs);
        });
    }

    // The usual results leave through shared memory, in whole cache lines. False for any others.
    template <int COUNT>
    DEVICE bool store_boxes(const float (&acc)[COUNT], const group_tile &tile) const {
        using share = box_share;
        constexpr int SIZE = sizeof(uint16_t);
        bool runs_are_cols = tile.d.down == SIZE;
        int64_t stride = runs_are_cols ? tile.d.across : tile.d.down;
        int length = runs_are_cols ? tile.rows : tile.cols;
        if (p.op.output_type == F32 || tile.beta != 0 ||
            (runs_are_cols ? 0 : tile.d.across - SIZE) ||
            (uintptr_t(tile.d.corner) | stride | length * SIZE) % BOX_CHUNK_BYTES)
            return false;
        int staging = ring.start + index * GROUPED_BOX_BYTES, rows = tile.rows - index * WGMMA_ROWS;
        char *first = tile.d.corner + index * WGMMA_ROWS * tile.d.down + share::run() * stride +
                      share::byte();
        float alpha = tile.alpha;
        for_each<2 * COUNT / GROUPED_BOX_LINES>([&](int box) {
            int cols = tile.cols - box * GROUPED_BOX_LINES;
            named_barrier(2 + index, WARPGROUP);
            stage_box(staging, acc + box * GROUPED_BOX_LINES / 2, alpha, runs_are_cols);
            named_barrier(2 + index, WARPGROUP);
            char *to = first + box * GROUPED_BOX_LINES * tile.d.across;
            int runs = (runs_are_cols ? cols : rows) - share::run();
            if (share::byte() >= (runs_are_cols ? rows : cols) * SIZE) runs = 0;
            for_each<share::CHUNKS>([&](int n) {
                auto chunk = shared_at<box_chunk>(staging + share::place() + n * share::TURN_BYTES);
                if (n * share::TURN < runs)
                    store(reinterpret_cast<box_chunk *>(to + n * share::TURN * stride), chunk);
            });
        });
        return true;
    }

    template <int COUNT>
    DEVICE void update(const float (&acc)[COUNT], const group_tile &tile) const {
#pragma unroll 1
        for (int piece = 0; piece * PIECE_COLS < tile.cols; piece++) {
            float x[PIECE_VALUES];
            select_piece<0, COUNT / PIECE_VALUES>(
                x, piece, [&](int piece, int e) { return acc[piece * PIECE_VALUES + e]; });
            update_piece(tile, element_type(p.op.output_type), x,
                         index * WGMMA_ROWS + warp * PIECE_ROWS, piece * PIECE_COLS);
        }
    }

    // Widths that shared accumulators would make the compiler serialise their wgmma.
    template <int COLS> DEVICE void compute(const group_tile &tile, int cols) const {
        if constexpr (COLS > GROUPED_BOX_LINES)
            if (cols <= COLS - GROUPED_BOX_LINES)
                return compute<COLS - GROUPED_BOX_LINES>(tile, cols);
        float acc[COLS / 2] = {};
        if (p.op.input_type == BF16)
            sum_16bit<wgmma_type::bf16>(acc, tile);
        else if (p.op.input_type == F16)
            sum_16bit<wgmma_type::f16>(acc, tile);
        else if constexpr (COLS == GROUPED_FP8_COLS)
            sum_fp8(acc, tile);
        if (!store_boxes(acc, tile)) update(acc, tile);
    }

    DEVICE void run() const {
#pragma unroll 1
        for (int slot = 0;; slot = after(slot)) {
            ring.await_full();
            const group_tile &tile = ring.header().tiles[slot];
            if (uniform(tile.rows) == 0) return;
            prefetch_update<2 * WARPGROUP>(tile);
            compute<GROUPED_WGMMA_COLS>(tile, p.op.input_type == U8 ? GROUPED_FP8_COLS
                                                                    : uniform(tile.cols));
            __syncwarp(); // one lane's next release frees the slot for them all
        }
    }
};

template <class T> DEVICE void grouped_wgmma(const grouped_params &p, slice work) {
    constexpr int FEW = 88, MANY = 208;
    static_assert(FEW + 2 * MANY == 3 * (65536 / WGMMA_THREADS / 8 * 8));
    stage_ring ring = {p};
    ring.init();
    __syncthreads();
    if (int warpgroup = own_warp() / 4; warpgroup > 0) {
        raise_registers_to<MANY>();
        consumer{p, ring, warpgroup - 1}.run();
    } else {
        lower_registers_to<FEW>();
        producer{p, ring}.run(work);
    }
}

GROUPED_WGMMA_KERNELS(DEFINE_KERNEL)
