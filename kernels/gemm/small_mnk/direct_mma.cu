// Small products and batches of them, in any layout. Lanes read entry by entry, so the first
// cache's rate of lines bounds a batch.
#include "gemm/common/subtiles.cuh"
#include "gemm/small_mnk/direct_mma.cuh"

// A lane's two lines of an operand. Lines past the last repeat it.
template <class E> struct global_lines {
    const dense_matrix &m;
    const char *first;
    uint32_t places[2];

    DEVICE global_lines(const dense_matrix &m, uint32_t entry, int line, int lines, int k)
        : m(m), first(address_in(m, entry, 0, 0)) {
        for_each<2>([&](int e) { places[e] = min(line + 8 * e, lines - 1) * int(m.row_stride); });
        skip(k);
    }

    DEVICE bool is_conjugated() const { return m.conjugated; }
    DEVICE void skip(int k) {
        for_each<2>([&](int e) { places[e] += k * int(m.col_stride); });
    }
    DEVICE E at(int line, int k, bool present) const {
        uint32_t place = places[line] + k * int(m.col_stride);
        return present ? load(reinterpret_cast<const E *>(first + place)) : E{};
    }
};

// A whole turn of those, for subtiles whose lanes take every fourth value of k.
template <class E> struct held_lines {
    static constexpr int COUNT = DIRECT_MMA_SIDE / 4;
    E values[2][COUNT];
    bool conjugated;
    int next = 0;

    DEVICE held_lines(const global_lines<E> &x, int k_size) : conjugated(x.is_conjugated()) {
        for_each<2 * COUNT>(
            [&](int e) { values[e % 2][e / 2] = x.at(e % 2, e / 2 * 4, e / 2 * 4 < k_size); });
    }

    DEVICE bool is_conjugated() const { return conjugated; }
    DEVICE E at(int line, int k, bool) const { return values[line][(next + k) / 4]; }
};

template <class Subtile, class E>
DEVICE void add_turn(Subtile &sums, const global_lines<E> &a, const global_lines<E> &b,
                     int k_size) {
    if constexpr (sizeof(E) == 2) {
        sums.add_step(a, b, k_size);
    } else {
        constexpr int STEP = SUBTILE_STEP(sizeof(E), traits<E>::complex);
        held_lines<E> x(a, k_size), y(b, k_size);
        // Or ptxas would put each step's loads behind the step before, and so wait for each. The
        // widest type lacks the registers for all.
        if (sizeof(E) < 16) __syncwarp();
        for_each<DIRECT_MMA_SIDE / STEP>([&](int step) {
            x.next = y.next = step * STEP;
            sums.add_step(x, y, k_size - step * STEP);
        });
    }
}

template <class Format, template <class, int, int> class Subtile, class T>
DEVICE void sum_slice(T (&acc)[OWN_SUMS], const warp_tile &at) {
    using E = typename Format::element;
    const direct_mma_params &p = at.p;
    Subtile<Format, 1, 2> sums = {};
    int line = threadIdx.x % WARP / 4, own_k = threadIdx.x % 4 * sums.NEIGHBOURS;
    int first = at.slice * DIRECT_MMA_SIDE, apart = p.slices.value * DIRECT_MMA_SIDE;
    global_lines<E> a(p.a, at.entry, at.i + line, p.rows, first + own_k);
    global_lines<E> b(p.b, at.entry, at.j + line, p.cols, first + own_k);
#pragma unroll 1
    for (int left = p.k - first; left > 0; left -= apart, a.skip(apart), b.skip(apart))
        add_turn(sums, a, b, left - own_k);
    for_each<OWN_SUMS>([&](int e) { acc[e] = sums.sum_at(e % 2, e / 2); });
}

template <class T> DEVICE void direct_mma(const direct_mma_params &p, slice work) {
    warp_tile at(p, work);
    at.multiply<T>([&](T(&acc)[OWN_SUMS]) {
        with_format<T>(element_type(p.a.type), [&](auto format) {
            using Format = decltype(format);
            if constexpr (sizeof(typename Format::element) == 2)
                sum_slice<Format, half_subtile>(acc, at);
            else if constexpr (traits<T>::complex)
                sum_slice<Format, complex_subtile>(acc, at);
            else
                sum_slice<Format, real_subtile>(acc, at);
        });
    });
}

DIRECT_MMA_KERNELS(DEFINE_KERNEL, traits<ELEMENT>::type)
