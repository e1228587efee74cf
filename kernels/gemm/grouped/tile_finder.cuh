// Deals the tiles of all groups out to a launch's blocks, which stay until there are none left.
// Blocks take them in turn, so each gets a share of every large group, however uneven the groups.
#pragma once

#include "gemm/grouped/grouped.h"
#include "kernel.cuh"
#include "operands.cuh"

static_assert(sizeof(grouped_params) + sizeof(slice) <= 4096, "older drivers take no more");

// A group's operand: A, or B transposed. Its "runs" are its lines if it is K-major.
struct group_input {
    const char *address;
    int64_t leading; // from run to run, in entries
    int lines;
    bool k_major;
    byte_format format;
    scale_scheme scheme;
    const void *scales;
};

// From a tile's corner. Counts are bytes.
struct group_output {
    char *corner;
    int64_t down, across;
};

// It has no rows if there are no more tiles. Its k is 0 if alpha is.
struct group_tile {
    group_input in[2]; // for its rows, and for its columns
    int row, col, rows, cols, k;
    group_output c, d;
    double alpha, beta;
};
static_assert(sizeof(group_tile) <= FOUND_TILE_BYTES);

struct group_shape {
    int m, n, k, first_entry, entries;
    int64_t leading[GROUP_OPERANDS];
    bool by_rows[GROUP_OPERANDS];
};

DEVICE int64_t size_in(const void *sizes, bool is_wide, int group) {
    return is_wide ? load(static_cast<const int64_t *>(sizes) + group)
                   : load(static_cast<const int32_t *>(sizes) + group);
}

DEVICE group_shape shape_on_device(const grouped_op &op, int group) {
    int64_t rows[GROUP_OPERANDS], cols[GROUP_OPERANDS];
    group_shape s = {};
    bool is_good = true;
    for_each<GROUP_OPERANDS>([&](int x) {
        const size_arrays &of = op.on_device.sizes[x];
        rows[x] = size_in(of.rows, of.has_wide_sizes, group);
        cols[x] = size_in(of.cols, of.has_wide_sizes, group);
        s.leading[x] = size_in(of.leading, of.has_wide_leading, group);
        s.by_rows[x] = of.by_rows;
    });
    int64_t m = rows[GROUP_D], n = cols[GROUP_D], k = cols[GROUP_A];
    for_each<GROUP_OPERANDS>([&](int x) {
        int64_t least = x != GROUP_D ? 0 : s.by_rows[x] ? n : m;
        is_good &= rows[x] == (x == GROUP_B ? k : m) && cols[x] == (x == GROUP_A ? k : n) &&
                   (s.leading[x] >= least || (s.by_rows[x] ? rows[x] : cols[x]) <= 1);
    });
    s.m = m;
    s.n = n;
    s.k = k;
    s.first_entry = group;
    s.entries = is_good && (m | n | k) >> 31 == 0;
    return s;
}

DEVICE group_shape shape_of(const grouped_op &op, int group) {
    if (!op.is_listed) return shape_on_device(op, group);
    const listed_group *row = &op.list[group].group;
#if __CUDA_ARCH__ >= 700
    // Constant memory would serve a warp's groups one after another, and each line slowly. Earlier
    // GPUs would copy the parameters to have their address.
    row = pinned(row);
#endif
    listed_group g = *row;
    return {g.m,
            g.n,
            g.k,
            int(g.first_entry),
            int(g.entries),
            {g.lda, g.ldb, g.ldc, g.ldc},
            {bool(g.a_by_rows), bool(g.b_by_rows), false, false}};
}

DEVICE const void *values_of(group_values v, int group) {
    return v.is_per_group ? load(static_cast<const void *const *>(v.address) + group) : v.address;
}

template <class T> DEVICE T factor_of(group_values v, int group) {
    return v.address ? load(static_cast<const T *>(values_of(v, group))) : 1;
}

struct group_grid {
    bool is_swapped; // a tile's rows are D's columns
    uint32_t rows, cols, col_units;

    DEVICE group_grid(const group_shape &s, group_tiling t) : is_swapped(s.n > s.m) {
        rows = (uint32_t(max(s.m, s.n)) + t.rows - 1) / t.rows;
        col_units = (uint32_t(min(s.m, s.n)) + t.col_unit - 1) / t.col_unit;
        cols = (col_units * t.col_unit + t.cols - 1) / t.cols;
    }
};

// It lives in shared memory.
template <class T> struct tile_finder {
    int64_t first[MOST_GROUPS], end[MOST_GROUPS]; // the launch's tiles of each group
    int64_t next;                                 // counted from the first of `group`
    int group;

    // Keeps the tiles whose weight, added to that of all before them, is in the launch's range.
    // Until then, `first` has the weight of one tile.
    DEVICE void keep_slice(const grouped_params &p, slice work) {
        int64_t total = 0;
        for (int g = 0; g < p.op.count; g++) total += end[g] * first[g];
        int64_t item_weight = larger(p.item_weight, divide_up(total, p.items));
        int64_t low = work.first * item_weight, high = work.end * item_weight;
#pragma unroll 1
        for (int g = 0; g < p.op.count; g++) {
            int64_t each = first[g], all = end[g] * each;
            first[g] = low <= 0 ? 0 : low >= all ? end[g] : divide_up(low, each);
            end[g] = high <= 0 ? 0 : high >= all ? end[g] : divide_up(high, each);
            low -= all;
            high -= all;
        }
    }

    // The block's first MOST_GROUPS threads call this, and `sync` is a barrier of theirs.
    template <class Sync> DEVICE void start(const grouped_params &p, slice work, Sync sync) {
        static_assert(sizeof(tile_finder) <= FINDER_BYTES);
        bool is_whole = work.end - work.first == p.items;
        if (int g = threadIdx.x; g < p.op.count) {
            group_shape s = shape_of(p.op, g);
            group_grid grid(s, p.tiling);
            first[g] =
                is_whole ? 0
                         : (uint32_t(s.k) + p.tiling.stage_k - 1) / p.tiling.stage_k + TILE_WEIGHT;
            end[g] = int64_t(grid.rows) * grid.cols * s.entries;
        }
        sync();
        if (threadIdx.x > 0) return;
        if (!is_whole) keep_slice(p, work);
        next = blockIdx.x;
        group = 0;
    }

    // Tiles run in raster groups, and the short side varies fastest, so that neighbouring blocks
    // share the long operand. Gives the entry.
    static DEVICE int place_tile(group_tile &tile, const group_shape &s, group_tiling t,
                                 int64_t number) {
        constexpr uint32_t RASTER_COLS = 8;
        group_grid grid(s, t);
        int64_t within = divmod(number, int64_t(grid.rows) * grid.cols);
        int64_t row = divmod(within, grid.rows * RASTER_COLS);
        uint32_t col = within * RASTER_COLS;
        col += divmod(row, min(RASTER_COLS, grid.cols - col));
        uint32_t units = grid.col_units / grid.cols, wider = grid.col_units % grid.cols;
        tile.row = row * t.rows;
        tile.col = (col * units + min(col, wider)) * t.col_unit;
        tile.rows = min(t.rows, max(s.m, s.n) - tile.row);
        tile.cols = min(int(units + (col < wider)) * t.col_unit, min(s.m, s.n) - tile.col);
        return s.first_entry + number;
    }

    static DEVICE void read_scalars(group_tile &tile, const grouped_op &op, int group,
                                    bool is_swapped) {
        if (op.is_listed) {
            tile.alpha = listed_scalar(&op, &op.list[group].group, false);
            tile.beta = listed_scalar(&op, &op.list[group].group, true);
            return;
        }
        const device_groups &all = op.on_device;
        T alpha = T(all.alpha) * factor_of<T>(all.alphas, group);
        for_each<2>([&](int x) {
            group_input &in = tile.in[x != is_swapped];
            in.scheme = all.schemes[x];
            if (all.schemes[x].format)
                in.scales = values_of(all.scales[x], group);
            else
                alpha *= factor_of<float>(all.scales[x], group);
        });
        tile.alpha = alpha;
        tile.beta = T(all.beta) * factor_of<T>(all.betas, group) *
                    factor_of<float>(all.scales[GROUP_C], group);
    }

    static DEVICE void describe(group_tile &tile, const grouped_params &p, int group,
                                int64_t number) {
        const grouped_op &op = p.op;
        group_shape s = shape_of(op, group);
        int entry = place_tile(tile, s, p.tiling, number);
        bool is_swapped = group_grid(s, p.tiling).is_swapped;
        char *addresses[GROUP_OPERANDS];
        for_each<GROUP_OPERANDS>([&](int x) {
            addresses[x] = op.matrices[x]
                               ? static_cast<char *>(load(op.matrices[x] + entry)) + op.offsets[x]
                               : nullptr;
        });
        for_each<2>([&](int x) {
            tile.in[x != is_swapped] = {addresses[x], s.leading[x], x == GROUP_A ? s.m : s.n,
                                        s.by_rows[x] == (x == GROUP_A), byte_format(op.formats[x])};
        });
        auto output = [&](int x) {
            int64_t size = element_size(element_type(op.output_type)), far = s.leading[x] * size;
            int64_t down = s.by_rows[x] == is_swapped ? size : far;
            int64_t across = s.by_rows[x] == is_swapped ? far : size;
            return group_output{addresses[x] + tile.row * down + tile.col * across, down, across};
        };
        tile.c = output(GROUP_C);
        tile.d = output(GROUP_D);
        read_scalars(tile, op, group, is_swapped);
        tile.k = tile.alpha == 0 ? 0 : s.k;
        if (s.k == 0) tile.alpha = 0;
    }

    // For the block's first warp. Its first `count` lanes each find one of the next tiles, in the
    // time that one would take.
    DEVICE void find(group_tile &tile, const grouped_params &p, int count) {
        __syncwarp();
        int64_t number = next + int64_t(threadIdx.x) * gridDim.x;
        int g = group;
        __syncwarp();
        if (threadIdx.x >= count) return;
        for (; g < p.op.count && number >= end[g] - first[g]; g++) number -= end[g] - first[g];
        if (threadIdx.x == count - 1) {
            next = number + gridDim.x;
            group = g;
        }
        tile.rows = 0;
        if (g < p.op.count) describe(tile, p, g, first[g] + number);
    }
};

// For kernels whose threads all work on one tile at a time. The finder is at `place`.
template <class T, class Compute>
DEVICE void for_each_tile(const grouped_params &p, slice work, int place, Compute compute) {
    auto &finder = shared_at<tile_finder<T>>(place);
    auto &tile = shared_at<group_tile>(place + FINDER_BYTES);
    finder.start(p, work, [] { __syncthreads(); });
#pragma unroll 1
    for (;;) {
        if (threadIdx.x < WARP) finder.find(tile, p, 1);
        __syncthreads();
        if (tile.rows == 0) return;
        compute(tile);
        __syncthreads();
    }
}
