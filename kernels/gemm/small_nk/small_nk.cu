// A tall A times a small B, in any layout and alignment. A and C move in whole chunks, and nothing
// is padded to a tensor core's sides, so the instructions stay in proportion to the bytes.
#include "gemm/common/formats.cuh"
#include "gemm/small_nk/small_nk.h"

struct small_nk_tile {
    int rows, k_size;
    int a, b, acc; // where the first entries are
};

template <class T, class Format, int WIDTH>
DEVICE void sum_subtile(const small_nk_params &p, small_nk_tile tile, int row, int col) {
    constexpr int PIECE = (WIDTH & -WIDTH) < CHUNK<T> ? WIDTH & -WIDTH : CHUNK<T>;
    T acc[WIDTH][SMALL_NK_ROWS] = {};
    int rows[SMALL_NK_ROWS], b = tile.b + col * tile.k_size * sizeof(T);
    // Rows past the last repeat it.
#pragma unroll
    for (int r = 0; r < SMALL_NK_ROWS; r++)
        rows[r] = opaque(tile.a + min(row + r * WARP, tile.rows - 1) * p.a.row_pitch);
#pragma unroll 1
    for (int k = 0; k < tile.k_size; k++, b += WIDTH * sizeof(T)) {
        T x[SMALL_NK_ROWS];
#pragma unroll
        for (int r = 0; r < SMALL_NK_ROWS; r++)
            x[r] = conjugate_if(
                p.a.global.conjugated,
                Format::widened(shared_at<typename Format::element>(rows[r] + k * p.a.col_pitch)));
#pragma unroll
        for (int first = 0; first < WIDTH; first += PIECE) {
            auto y = shared_at<bundle<T, PIECE>>(b + first * sizeof(T));
#pragma unroll
            for (int s = 0; s < PIECE; s++)
#pragma unroll
                for (int r = 0; r < SMALL_NK_ROWS; r++)
                    acc[first + s][r] = multiply_add(x[r], y.at[s], acc[first + s][r]);
        }
    }
#pragma unroll
    for (int r = 0; r < SMALL_NK_ROWS; r++) {
        int to = tile.acc + (row + r * WARP) * p.acc.row_pitch + col * p.acc.col_pitch;
#pragma unroll
        for (int s = 0; s < WIDTH; s++)
            if (row + r * WARP < tile.rows && col + s < p.n)
                shared_at<T>(to + s * p.acc.col_pitch) = acc[s][r];
    }
}

template <class T, class Format, int WIDTH>
DEVICE void sum_subtiles(const small_nk_params &p, small_nk_tile tile) {
#pragma unroll 1
    for (uint32_t subtile = threadIdx.x / WARP;; subtile += SMALL_NK_THREADS / WARP) {
        uint32_t down = subtile;
        int col = divmod(down, p.subtiles_across) * WIDTH, row = down * SMALL_NK_ROWS * WARP;
        if (row >= tile.rows) return;
        sum_subtile<T, Format, WIDTH>(p, tile, row + threadIdx.x % WARP, col);
    }
}

// Each subtile's columns of B lie together, row after row.
template <class T>
DEVICE void stage_b(const small_nk_params &p, small_nk_tile tile, uint32_t entry) {
#pragma unroll 1
    for (int e = threadIdx.x; e < tile.k_size * p.width * p.subtiles_across.value;
         e += SMALL_NK_THREADS) {
        int line = e / p.width, col = line / p.k * p.width + e % p.width;
        shared_at<T>(tile.b + e * sizeof(T)) =
            col < p.n ? entry_of<T>(p.b, batch_address(&p.b, entry), line % p.k, col) : T{};
    }
}

template <class T> DEVICE void small_nk(const small_nk_params &p, slice work) {
    uint32_t entry = block_item(work);
    int64_t i = int64_t(divmod(entry, p.tiles)) * p.rows;
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    int start = shared_start();
    small_nk_tile tile = {int(smaller(p.m - i, p.rows)), is_zero(out.alpha) ? 0 : p.k,
                          start + p.b_bytes, start, start + p.b_bytes + p.a.bytes};
    char *c_first = address_in(p.acc.global, entry, i, 0);
    tile.acc += past_chunk<char>(c_first) << (p.c_type != traits<T>::type);

    if (tile.k_size > 0) {
        char *a_first = address_in(p.a.global, entry, i, 0);
        tile.a += past_chunk<char>(a_first);
        with_format<T>(p.b.type, [&](auto format) {
            using E = typename decltype(format)::element;
            chunk_loader<E>(p.a, a_first, tile.a)
                .copy_along(p.a, 0, tile.rows, p.k, p.m - i < p.rows + CHUNK<E>);
        });
        stage_b<T>(p, tile, entry);
    }
    commit_copies();
    if (!is_zero(out.beta)) prefetch_chunks(p.acc, c_first, tile.rows, p.n);
    wait_for_copies<0>();
    __syncthreads();

    with_format<T>(p.b.type, [&](auto format) {
#define SUM_SUBTILES(WIDTH)                            \
    if constexpr (WIDTH <= SMALL_NK_WIDEST(sizeof(T))) \
        if (p.width == WIDTH) sum_subtiles<T, decltype(format), WIDTH>(p, tile);
        SMALL_NK_WIDTHS(SUM_SUBTILES)
#undef SUM_SUBTILES
    });
    __syncthreads();
    with_format<T>(p.c_type, [&](auto format) {
        staged_accumulators<T>{p.acc, tile.acc, tile.rows, p.n, 1}
            .template write_chunks<decltype(format)>(out, c_first);
    });
}

SMALL_NK_KERNELS(DEFINE_KERNEL)
