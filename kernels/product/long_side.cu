// A tall A times a small B, in any layout and alignment. A and C move in whole chunks, and nothing
// is padded to a tensor core's sides, so the instructions stay in proportion to the bytes.
#include "product/formats.cuh"
#include "product/long_side.h"

struct long_side_tile {
    int rows, depth;
    int a, b, sums; // where the first entries are
};

template <class T, class Format, int WIDTH>
DEVICE void sum_patch(const long_side_params &p, long_side_tile tile, int row, int col) {
    constexpr int PIECE = (WIDTH & -WIDTH) < CHUNK<T> ? WIDTH & -WIDTH : CHUNK<T>;
    T sums[WIDTH][LONG_SIDE_ROWS] = {};
    int rows[LONG_SIDE_ROWS], b = tile.b + col * tile.depth * sizeof(T);
    // Rows past the last repeat it.
#pragma unroll
    for (int r = 0; r < LONG_SIDE_ROWS; r++)
        rows[r] = opaque(tile.a + min(row + r * WARP, tile.rows - 1) * p.a.row_pitch);
#pragma unroll 1
    for (int k = 0; k < tile.depth; k++, b += WIDTH * sizeof(T)) {
        T x[LONG_SIDE_ROWS];
#pragma unroll
        for (int r = 0; r < LONG_SIDE_ROWS; r++)
            x[r] = conjugate_if(p.a.conjugated, Format::widened(shared_at<typename Format::element>(
                                                    rows[r] + k * p.a.col_pitch)));
#pragma unroll
        for (int first = 0; first < WIDTH; first += PIECE) {
            auto y = shared_at<bundle<T, PIECE>>(b + first * sizeof(T));
#pragma unroll
            for (int s = 0; s < PIECE; s++)
#pragma unroll
                for (int r = 0; r < LONG_SIDE_ROWS; r++)
                    sums[first + s][r] = multiply_add(x[r], y.at[s], sums[first + s][r]);
        }
    }
#pragma unroll
    for (int r = 0; r < LONG_SIDE_ROWS; r++) {
        int to = tile.sums + (row + r * WARP) * p.sums.row_pitch + col * p.sums.col_pitch;
#pragma unroll
        for (int s = 0; s < WIDTH; s++)
            if (row + r * WARP < tile.rows && col + s < p.n)
                shared_at<T>(to + s * p.sums.col_pitch) = sums[s][r];
    }
}

template <class T, class Format, int WIDTH>
DEVICE void sum_patches(const long_side_params &p, long_side_tile tile) {
#pragma unroll 1
    for (uint32_t patch = threadIdx.x / WARP;; patch += LONG_SIDE_THREADS / WARP) {
        uint32_t down = patch;
        int col = take_digit(down, p.patches_across) * WIDTH, row = down * LONG_SIDE_ROWS * WARP;
        if (row >= tile.rows) return;
        sum_patch<T, Format, WIDTH>(p, tile, row + threadIdx.x % WARP, col);
    }
}

// Each patch's columns of B lie together, row after row.
template <class T>
DEVICE void stage_b(const long_side_params &p, long_side_tile tile, uint32_t entry) {
#pragma unroll 1
    for (int e = threadIdx.x; e < tile.depth * p.width * p.patches_across.value;
         e += LONG_SIDE_THREADS) {
        int line = e / p.width, col = line / p.k * p.width + e % p.width;
        shared_at<T>(tile.b + e * sizeof(T)) =
            col < p.n ? entry_of<T>(p.b, batch_address(&p.b, entry), line % p.k, col) : T{};
    }
}

template <class T> DEVICE void long_side(const long_side_params &p, slice work) {
    uint32_t entry = block_item(work);
    int64_t i = int64_t(take_digit(entry, p.tiles)) * p.rows;
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    int start = shared_start();
    long_side_tile tile = {int(smaller(p.m - i, p.rows)), is_zero(out.alpha) ? 0 : p.k,
                           start + p.b_bytes, start, start + p.b_bytes + p.a.bytes};
    char *c_first = address_in(p.sums, entry, i, 0);
    tile.sums += past_chunk<char>(c_first) << (p.c_type != traits<T>::type);

    if (tile.depth > 0) {
        char *a_first = address_in(p.a, entry, i, 0);
        tile.a += past_chunk<char>(a_first);
        with_format<T>(p.b.type, [&](auto format) {
            using E = typename decltype(format)::element;
            chunk_walk<E>(p.a, a_first, tile.a)
                .copy_along(p.a, 0, tile.rows, p.k, p.m - i < p.rows + CHUNK<E>);
        });
        stage_b<T>(p, tile, entry);
    }
    commit_copies(), wait_for_copies<0>();
    __syncthreads();

    with_format<T>(p.b.type, [&](auto format) {
#define SUM_PATCHES(WIDTH)                              \
    if constexpr (WIDTH <= LONG_SIDE_WIDEST(sizeof(T))) \
        if (p.width == WIDTH) sum_patches<T, decltype(format), WIDTH>(p, tile);
        LONG_SIDE_WIDTHS(SUM_PATCHES)
#undef SUM_PATCHES
    });
    __syncthreads();
    with_format<T>(p.c_type, [&](auto format) {
        staged_sums<T>{p.sums, tile.sums, tile.rows, p.n, 1}
            .template write_chunks<decltype(format)>(out, c_first);
    });
}

LONG_SIDE_KERNELS(DEFINE_KERNEL)
