// Products whose k and columns are few: batches of small matrices, or one very tall A in pieces.
// A block reads several whole ones into shared memory, in their order in memory, which bounds it.
#include "gemm/common/output.cuh"
#include "gemm/small_mnk/compact.h"
#include "kernel.cuh"

template <class T, class E> DEVICE T widened(const matrix &m, E x) {
    if constexpr (sizeof(E) == 2)
        return m.type == BF16 ? bf16_to_float(x) : f16_to_float(x);
    else
        return conjugate_if(m.conjugated, x);
}

// The lines past an operand's last are never filled. What they yield is never written.
template <class E, bool IS_B, class T>
DEVICE void stage(T *to, const compact_tile *tiles, int count, const compact_params &p) {
    constexpr int AHEAD = 64 / sizeof(T);
    const matrix &m = IS_B ? p.op.b : p.op.a;
    const compact_lines &lines = IS_B ? p.b : p.a;
    int64_t far_stride = lines.k_major == IS_B ? m.col_stride : m.row_stride;
    int total = count * lines.near.value * lines.far.value, elements = compact_elements(&p);
#pragma unroll 1
    for (int start = threadIdx.x; start < total; start += AHEAD * COMPACT_THREADS) {
        E values[AHEAD];
        int places[AHEAD];
#pragma unroll
        for (int e = 0; e < AHEAD; e++) {
            uint32_t tile = min(start + e * COMPACT_THREADS, total - 1);
            int near = divmod(tile, lines.near), far = divmod(tile, lines.far);
            int line = lines.k_major ? far : near, k = lines.k_major ? near : far;
            bool exists = IS_B || line < tiles[tile].rows;
            values[e] = exists ? load(static_cast<const E *>(tiles[tile].first[IS_B]) + near +
                                      far * far_stride)
                               : E{};
            places[e] = start + e * COMPACT_THREADS < total
                            ? int(tile) * elements + k * lines.pitch + line
                            : -1;
        }
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
            if (places[e] >= 0) to[places[e]] = widened<T>(m, values[e]);
    }
}

template <class E, class T>
DEVICE void stage_operands(T *to, compact_tile *tiles, int64_t first, int count,
                           const compact_params &p) {
    const product_op &op = p.op;
    if (threadIdx.x < count) {
        int64_t entry = first + threadIdx.x, rows = p.down.value * COMPACT_OWN,
                i = divmod(entry, p.row_blocks) * rows;
        tiles[threadIdx.x] = {
            {corner<E>(op.a, entry) + i * op.a.row_stride, corner<E>(op.b, entry)},
            int(smaller(op.a.rows - i, rows))};
    }
    __syncthreads();
    stage<E, false>(to, tiles, count, p);
    stage<E, true>(to + op.a.cols * p.a.pitch, tiles, count, p);
    __syncthreads();
}

template <class T> DEVICE void compact(const compact_params &p, slice work) {
    const product_op &op = p.op;
    int64_t first = block_item(work) * p.tiles;
    int count = smaller(p.row_blocks * op.batch - first, p.tiles),
        k_size = k_size_from<T>(op, 0, op.a.cols);
    T *operands = shared_memory<T>();
    auto *tiles =
        reinterpret_cast<compact_tile *>(operands + round_up(p.tiles * compact_elements(&p), 2));
    if constexpr (traits<T>::type == F32)
        if (k_size > 0 && op.a.type != F32)
            stage_operands<uint16_t>(operands, tiles, first, count, p);
    if (k_size > 0 && op.a.type == traits<T>::type)
        stage_operands<T>(operands, tiles, first, count, p);

    uint32_t tile = threadIdx.x;
    int row = divmod(tile, p.down), col = divmod(tile, p.across) * COMPACT_OWN,
        apart = p.down.value;
    if (int(tile) >= count) return;
    const T *a = operands + tile * compact_elements(&p), *b = a + k_size * p.a.pitch + col;
    T acc[COMPACT_OWN][COMPACT_OWN] = {};
    a += row;
#pragma unroll 2
    for (int k = 0; k < k_size; k++, a += p.a.pitch, b += p.b.pitch)
#pragma unroll
        for (int r = 0; r < COMPACT_OWN; r++)
#pragma unroll
            for (int s = 0; s < COMPACT_OWN; s++)
                acc[r][s] = multiply_add(a[r * apart], b[s], acc[r][s]);
    int64_t entry = first + tile, i = divmod(entry, p.row_blocks) * apart * COMPACT_OWN;
    write_block<COMPACT_OWN, COMPACT_OWN, sizeof(T) == 4 ? 4 : 1>(
        output_of<T>(op, entry), i + row, col, [=](int r) { return r * apart; },
        [](int s) { return s; }, [&](int r, int s) { return acc[r][s]; });
}

COMPACT_KERNELS(DEFINE_KERNEL)
