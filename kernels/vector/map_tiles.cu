// Copies and linear combinations, where an operand lies the other way from z, or is a triangle,
// packed or symmetric. Memory bounds it.
#define AWAITS_BY_ITSELF
#include "kernel.cuh"
#include "vector/map_rule.cuh"
#include "vector/map_tiles.h"

// A lane has a row of the tile, and a warp some columns.
constexpr int SIDE = MAP_TILE_SIDE, OWN = MAP_TILE_OWN(sizeof(ELEMENT));

DEVICE int own_row() { return threadIdx.x % WARP; }
DEVICE int own_col() { return threadIdx.x / WARP * OWN; }

DEVICE bool stores(const stored_band &m, int i, int j) {
    return i - j <= m.lowest && i - j >= m.highest;
}

template <class T> DEVICE T *entry_in(const stored_band &m, int i, int j) {
    return static_cast<T *>(m.first) + int64_t(i) * m.row_stride + int64_t(j) * m.col_stride +
           (int64_t(m.col_growth * j) * (j - 1) >> 1);
}

struct tile_place {
    int i, j, rows, cols;

    DEVICE tile_place mirror_image(const stored_band &m) const {
        return {j + m.diagonal, i - m.diagonal, cols, rows};
    }
    DEVICE bool is_outside(const stored_band &m) const {
        return i - j - (cols - 1) > m.lowest || i - j + (rows - 1) < m.highest;
    }
    // Its entries are then simply those at two strides from the first.
    DEVICE bool is_inside(const stored_band &m) const {
        bool has_diagonal = uint32_t(m.diagonal - (i - j - SIDE)) < 2 * SIDE;
        return stores(m, i + rows - 1, j) && stores(m, i, j + cols - 1) && !m.col_growth &&
               !(has_diagonal && (m.unit_diagonal || m.structure == HERMITIAN));
    }
};

// A thread's entries of one operand. No load is waited for until finish().
template <class T> struct tile_reader {
    const stored_band &m;
    tile_place at;
    T values[OWN] = {};
    bool is_crossed = false;

    DEVICE void start() {
        bool is_image = m.structure != GENERAL && at.is_outside(m);
        tile_place from = is_image ? at.mirror_image(m) : at;
        if (from.is_outside(m)) return;
        if (!from.is_inside(m)) return start_mixed();
        bool by_rows = m.col_stride && abs(m.col_stride) < abs(m.row_stride);
        is_crossed = by_rows != is_image;
        const T *next = by_rows ? entry_in<T>(m, from.i + own_col(), from.j + own_row())
                                : entry_in<T>(m, from.i + own_row(), from.j + own_col());
        int64_t stride = by_rows ? m.row_stride : m.col_stride;
        int count = own_row() < (by_rows ? from.cols : from.rows)
                        ? (by_rows ? from.rows : from.cols) - own_col()
                        : 0;
        for_each<OWN>([&](int s) { values[s] = s < count ? load(next + s * stride) : T{}; });
    }

    DEVICE bool is_mirrored(int i, int j) const {
        return m.structure != GENERAL && !stores(m, i, j);
    }

    DEVICE void start_mixed() {
        for_each<OWN>([&](int s) {
            int i = at.i + own_row(), j = at.j + own_col() + s;
            int row = is_mirrored(i, j) ? j + m.diagonal : i;
            int col = is_mirrored(i, j) ? i - m.diagonal : j;
            bool is_one = m.unit_diagonal && i - j == m.diagonal;
            bool is_present = own_row() < at.rows && own_col() + s < at.cols;
            values[s] = is_present && stores(m, row, col) && !is_one
                            ? load(entry_in<T>(m, row, col))
                            : convert<T>(int(is_one));
        });
    }

    DEVICE void finish() {
        if (is_crossed) {
            T *tile = shared_memory<T>();
            for_each<OWN>(
                [&](int s) { tile[own_row() * MAP_TILE_PITCH + own_col() + s] = values[s]; });
            __syncthreads();
            for_each<OWN>(
                [&](int s) { values[s] = tile[(own_col() + s) * MAP_TILE_PITCH + own_row()]; });
            __syncthreads();
        }
        if constexpr (traits<T>::complex)
            for_each<OWN>([&](int s) {
                int i = at.i + own_row(), j = at.j + own_col() + s;
                bool is_hermitian = m.structure == HERMITIAN;
                values[s] =
                    conjugate_if(m.conjugated != (is_hermitian && is_mirrored(i, j)), values[s]);
                if (is_hermitian && i - j == m.diagonal) values[s].im = 0;
            });
    }
};

// If z stores any of the block's tile, `make(x)` leaves the thread's results in x.
template <class T, class Make>
DEVICE void write_tile(const map_tiles_params &p, slice work, Make make) {
    uint32_t across = uint32_t(block_item(work));
    int i = divmod(across, p.row_tiles) * SIDE, j = across * SIDE;
    tile_place at = {i, j, min(p.rows - i, SIDE), min(p.cols - j, SIDE)};
    i += own_row();
    j += own_col();
    T *to = pinned(entry_in<T>(p.z, i, j));
    int first = i - j - min(p.z.lowest, i - j),
        end = own_row() < at.rows
                  ? min(at.cols - own_col(), i - j - max(p.z.highest, i - j - OWN) + 1)
                  : 0;
    overlap_launches();
    if (at.is_outside(p.z)) return;
    tile_reader<T> x = {p.x, at};
    make(x);
    for_each<OWN>([&](int s) {
        if (s >= first && s < end) store(to, x.values[s]);
        to += p.z.col_stride + p.z.col_growth * (j + s);
    });
}

template <class T> DEVICE void copy_tiles(const map_tiles_params &p, slice work) {
    write_tile<T>(p, work, [](tile_reader<T> &x) {
        x.start();
        x.finish();
    });
}

template <class T> DEVICE void combine_tiles(const map_tiles_params &p, slice work) {
    write_tile<T>(p, work, [&](tile_reader<T> &x) {
        rule<T> r(MAP_COMBINE, p.alpha, p.beta);
        tile_reader<T> y = {p.y, x.at};
        if (r.reads_x) x.start();
        if (r.reads_y) y.start();
        x.finish();
        y.finish();
        for_each<OWN>([&](int s) { x.values[s] = r.new_z(x.values[s], y.values[s]); });
    });
}

MAP_TILES_KERNELS(DEFINE_KERNEL)
