// Every operation that goes entry by entry. Memory bounds it.
#define AWAITS_BY_ITSELF
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/map.h"
#include "vector/map_rule.cuh"

// A thread's entries: `count` of them from (i, j), each a step further.
struct trail {
    int64_t entry, i, j;
    int row_step, col_step, count;
};

template <class T> struct walker {
    T *first;
    int64_t step;
    DEVICE walker(const matrix &m, const trail &t, bool used)
        : first(used ? corner<T>(m, t.entry) + t.i * m.row_stride + t.j * m.col_stride : nullptr),
          step(t.row_step * m.row_stride + t.col_step * m.col_stride) {}
    DEVICE T *at(int e) const { return first + e * step; }
};

// Fetches all of a thread's entries before it stores any. An operand gives the address of each.
template <int OWN, class T, class Operand, class Has>
DEVICE void apply(const rule<T> &r, const Operand &from_x, const Operand &from_y, const Operand &to,
                  bool conjugates_x, bool conjugates_y, Has has) {
    T x[OWN], y[OWN];
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        x[e] = r.reads_x && has(e) ? load(from_x.at(e)) : T{};
        y[e] = r.reads_y && has(e) ? load(from_y.at(e)) : T{};
    }
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        if (!has(e)) break;
        x[e] = conjugate_if(conjugates_x, x[e]);
        y[e] = conjugate_if(conjugates_y, y[e]);
        store(to.at(e), r.new_z(x[e], y[e]));
        if (updates_x(r.kind)) store(from_x.at(e), r.new_x(x[e], y[e]));
    }
}

template <class T> DEVICE void map_plain(const map_op &op, const rule<T> &r, const trail &t) {
    apply<MAP_OWN(sizeof(T))>(r, walker<T>(op.x, t, r.reads_x), walker<T>(op.y, t, r.reads_y),
                              walker<T>(op.z, t, true), op.x.conjugated, op.y.conjugated,
                              [&](int e) { return e < t.count; });
}

template <class T> DEVICE void map_any(const map_op &op, const rule<T> &r, const trail &t) {
    char *x_base = r.reads_x ? batch_address(&op.x, t.entry) : nullptr;
    char *y_base = r.reads_y ? batch_address(&op.y, t.entry) : nullptr;
#pragma unroll 1
    for (int e = 0; e < t.count; e++) {
        int64_t i = t.i + e * t.row_step, j = t.j + e * t.col_step;
        int64_t row = op.z.first_row + i, col = op.z.first_col + j;
        if (!is_stored(&op.z, row, col)) continue;
        T x = r.reads_x ? entry_of<T>(op.x, x_base, i, j) : T{};
        T y = r.reads_y ? entry_of<T>(op.y, y_base, i, j) : T{};
        store_as(op.z.type, batch_address(&op.z, t.entry), stored_index(&op.z, row, col),
                 r.kind == MAP_FILL && row == col ? r.a : r.new_z(x, y));
        if (updates_x(r.kind))
            store_as(op.x.type, x_base, stored_index(&op.x, op.x.first_row + i, op.x.first_col + j),
                     r.new_x(x, y));
    }
}

template <class T> DEVICE void map_entries(const map_params &p, slice work) {
    const map_op &op = p.op;
    int rows_log2 = p.thread_rows_log2, rows = 1 << rows_log2, cols = MAP_THREADS >> rows_log2;
    trail t = {block_item(work), 0, 0, p.down ? rows : 0, p.down ? 0 : cols, 0};
    t.i = divmod(t.entry, p.tile_rows) * (p.down ? p.own * rows : rows) + threadIdx.x % rows;
    t.j = divmod(t.entry, p.tile_cols) * (p.down ? cols : p.own * cols) + threadIdx.x / rows;
    overlap_launches();
    if (t.i >= op.z.rows || t.j >= op.z.cols) return;
    int64_t more = p.down ? (op.z.rows - 1 - t.i) >> rows_log2
                          : (op.z.cols - 1 - t.j) >> (MAP_THREADS_LOG2 - rows_log2);
    t.count = smaller(more + 1, p.own);

    rule<T> r(op.kind, op.alpha, op.beta, op.param);
    if (!r.changes) return;
    bool uniform = r.kind != MAP_FILL || is_zero(r.a - r.b);
    if (uniform && is_plain<T>(op.z) && (!r.reads_x || is_plain<T>(op.x)) &&
        (!r.reads_y || is_plain<T>(op.y)))
        map_plain(op, r, t);
    else
        map_any(op, r, t);
}

template <class T, int OWN> struct flat_walker {
    T *first;
    int offsets[OWN];

    // Pinned, so that the parameters are fetched while the launch before this one ends.
    DEVICE flat_walker(const flat_operand &m, fast_divisor rows, uint32_t number)
        : first(pinned(static_cast<T *>(m.first))) {
        for_each<OWN>([&](int e) {
            uint32_t col = number + e * MAP_THREADS, row = divmod(col, rows);
            offsets[e] = row * m.row_stride + col * m.col_stride;
        });
        offsets[0] = pinned(offsets[0]);
    }
    DEVICE T *at(int e) const { return first + offsets[e]; }
};

template <class T, int OWN, class Rule>
DEVICE void map_numbered(const flat_map_params &p, slice work, Rule read_rule) {
    int own = OWN == 1 ? 1 : p.own;
    uint32_t number = uint32_t(block_item(work)) * own * MAP_THREADS + threadIdx.x;
    flat_walker<T, OWN> x(p.x, p.rows, number), y(p.y, p.rows, number), z(p.z, p.rows, number);
    overlap_launches();
    rule<T> r = read_rule();
    if (!r.changes) return;
    apply<OWN>(r, x, y, z, p.conjugates_x, p.conjugates_y,
               [&](int e) { return e < own && number + e * MAP_THREADS < p.entries; });
}

template <class T, int OWN = MAP_OWN(sizeof(T))>
DEVICE void map_flat(const flat_map_params &p, slice work) {
    map_numbered<T, OWN>(p, work, [&] { return rule<T>(map_kind(p.kind), p.alpha, p.beta); });
}
template <class T> DEVICE void map_flat_single(const flat_map_params &p, slice work) {
    map_flat<T, 1>(p, work);
}
template <class T> DEVICE void rotate_flat(const flat_rotation_params &p, slice work) {
    map_numbered<T, MAP_ROTATED_OWN>(
        p.flat, work, [&] { return rule<T>(MAP_ROTATE_MODIFIED, scalar{}, scalar{}, p.param); });
}

MAP_KERNELS(DEFINE_KERNEL)
