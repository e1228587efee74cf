// A triangular system with one right-hand side, in one launch. A block owns SIDE unknowns: it
// subtracts each earlier block's as they arrive, then solves its own. That chain's latency bounds
// it.
//
// Blocks take their numbers as they start, so a block waits only for ones that are already running.
#include "kernel.cuh"
#include "operands.cuh"
#include "solver/quotient.cuh"
#include "vector/substitute.h"

template <class T> struct system_of {
    static constexpr int SIDE = SUBSTITUTE_SIDE(sizeof(T)), PITCH = SIDE + 1, WORDS = sizeof(T) / 4;
    static constexpr int PHASES = SUBSTITUTE_THREADS / SIDE, OWN = SIDE / PHASES;
    const matrix &a;
    int row, phase; // a thread has one row of each tile, and every PHASES-th column

    DEVICE system_of(const matrix &a) : a(a) {
        bool by_rows = a.col_stride == 1 && !a.col_growth;
        row = by_rows ? threadIdx.x / PHASES : threadIdx.x % SIDE;
        phase = by_rows ? threadIdx.x % PHASES : threadIdx.x / SIDE;
    }

    // An upper triangle is a lower one with its rows and columns numbered from the end.
    DEVICE int64_t in_order(int64_t i) const { return is_lower(&a) ? i : a.rows - 1 - i; }
    DEVICE int64_t band() const { return is_lower(&a) ? a.below : a.above; }

    // The thread's entries of the tile at (i, k); zeros where there are none to read.
    DEVICE void fetch(T (&own)[OWN], int64_t i, int64_t k) const {
        i += row;
        k += phase;
        int64_t col = a.first_col + in_order(k), step = is_lower(&a) ? PHASES : -PHASES;
        const T *next = reinterpret_cast<const T *>(batch_address(&a, 0)) +
                        stored_index(&a, a.first_row + in_order(i), col);
        int64_t stride = step * a.col_stride + a.col_growth * (step * col + step * (step - 1) / 2);
        int first = clamp(i - band() - k, 0, SIDE);
        int end = i < a.rows ? smaller(i - k + !a.unit_diagonal, SIDE) : 0;
#pragma unroll
        for (int e = 0; e < OWN; e++) {
            own[e] = e * PHASES >= first && e * PHASES < end ? load(next) : T{};
            next += stride;
            stride += a.col_growth * PHASES * PHASES;
        }
    }
};

constexpr uint64_t ARRIVED = uint64_t(1) << 32;

template <class T> DEVICE void post(uint64_t *mail, T value) {
    uint32_t words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int w = 0; w < sizeof(T) / 4; w++) store_fresh(mail + w, ARRIVED | words[w]);
}

// Dividing each row by its diagonal entry now keeps divisions out of the chain. False if one of the
// thread's quotients has left the type's range.
template <class T> DEVICE bool prepare_diagonal(const system_of<T> &s, T *block, int64_t i) {
    using S = system_of<T>;
    T own[S::OWN], *row = block + s.row * S::PITCH;
    s.fetch(own, i, i);
#pragma unroll
    for (int e = 0; e < S::OWN; e++)
        if (s.phase + e * S::PHASES == s.row)
            row[S::SIDE] = s.a.unit_diagonal || i + s.row >= s.a.rows ? convert<T>(1) : own[e];
    __syncthreads();
    bool fits = true;
#pragma unroll
    for (int e = 0; e < S::OWN; e++) {
        T ratio = quotient(own[e], row[S::SIDE]);
        fits &= is_in_range(own[e], ratio);
        row[s.phase + e * S::PHASES] = ratio;
    }
    return fits;
}

// Plain substitution, by one warp, from `x` to `x`. It divides last, so that it overflows only
// where the solution does.
template <class T> DEVICE_OUTLINED void substitute_plainly(const matrix &a, int64_t i, T *x) {
    const system_of<T> s(a);
    auto entry = [&](int r, int c) {
        return entry_of<T>(a, batch_address(&a, 0), s.in_order(i + r), s.in_order(i + c));
    };
    int rows = smaller(a.rows - i, s.SIDE);
#pragma unroll 1
    for (int c = 0; c < rows; c++) {
        T solved = quotient(x[c], entry(c, c));
        __syncwarp();
        for (int r = c + threadIdx.x; r < rows; r += WARP)
            x[r] = r == c ? solved : multiply_add(-entry(r, c), solved, x[r]);
        __syncwarp();
    }
}

template <class T> DEVICE void substitute(const substitute_params &p, slice) {
    using S = system_of<T>;
    constexpr int SIDE = S::SIDE, PER_LANE = SIDE / WARP;
    const S s(p.op.a);
    const matrix &b = p.op.b;
    T *diagonal = shared_memory<T>(), *known = diagonal + SIDE * S::PITCH, *sums = known + 2 * SIDE;
    unsigned *ticket = reinterpret_cast<unsigned *>(sums + SUBSTITUTE_THREADS);
    if (threadIdx.x == 0) *ticket = atomicAdd(reinterpret_cast<unsigned *>(p.mail), 1u);
    __syncthreads();
    int64_t i = int64_t(*ticket) * SIDE;
    auto unknown = [&](int r) { return corner<T>(b, 0) + s.in_order(i + r) * b.row_stride; };
    bool has_row = threadIdx.x < SIDE && i + threadIdx.x < b.rows, conjugated = s.a.conjugated;
    T alpha = value_of<T>(p.op.alpha);
    if (is_zero(alpha)) {
        if (has_row) store(unknown(threadIdx.x), T{});
        return;
    }
    T given = has_row ? scaled(alpha, load(unknown(threadIdx.x))) : T{};
    bool fits = prepare_diagonal(s, diagonal, i);
    T pivot = conjugate_if(conjugated, diagonal[threadIdx.x % SIDE * S::PITCH + SIDE]), sum{};

    for (int64_t k = round_down(larger(0, i - s.band()), SIDE); k < i; k += SIDE) {
        T own[S::OWN], *x = known + k / SIDE % 2 * SIDE;
        s.fetch(own, i, k);
        if (threadIdx.x < SIDE * S::WORDS) {
            uint64_t word;
            do word = load_fresh(p.mail + 1 + k * S::WORDS + threadIdx.x);
            while (word < ARRIVED);
            reinterpret_cast<uint32_t *>(x)[threadIdx.x] = uint32_t(word);
        }
        __syncthreads();
        T part{};
#pragma unroll
        for (int e = 0; e < S::OWN; e++)
            part = multiply_add(conjugate_if(conjugated, own[e]), x[s.phase + e * S::PHASES], part);
        sum = sum + part;
    }
    sums[s.phase * SIDE + s.row] = sum;
    __syncthreads();
    if (threadIdx.x < SIDE) {
        for (int phase = 0; phase < S::PHASES; phase++)
            given = given - sums[phase * SIDE + threadIdx.x];
        sums[threadIdx.x] = quotient(given, pivot);
        sums[SIDE + threadIdx.x] = given;
    }
    fits = __syncthreads_and(fits);
    if (threadIdx.x >= WARP) return;

    // An unknown joins its terms only when its turn nears, or they would all round at its size.
    T x[PER_LANE] = {};
#pragma unroll
    for (int c = 0; c < SIDE; c++) {
        if (c % WARP == 0) x[c / WARP] = x[c / WARP] + sums[c + threadIdx.x];
        T solved = from_lane(x[c / WARP], c % WARP);
#pragma unroll
        for (int e = c / WARP; e < PER_LANE; e++) {
            int r = e * WARP + threadIdx.x;
            T factor = conjugate_if(conjugated, diagonal[r * S::PITCH + c]);
            if (r > c) x[e] = multiply_add(-factor, solved, x[e]);
        }
    }
#pragma unroll
    for (T value : x) fits &= is_finite(value);
    if (!__all_sync(~0u, fits)) {
        substitute_plainly(p.op.a, i, sums + SIDE);
#pragma unroll
        for (int e = 0; e < PER_LANE; e++) x[e] = sums[SIDE + e * WARP + threadIdx.x];
    }
#pragma unroll
    for (int e = 0; e < PER_LANE; e++) {
        int r = e * WARP + threadIdx.x;
        post(p.mail + 1 + (i + r) * S::WORDS, x[e]);
        if (i + r < b.rows) store(unknown(r), x[e]);
    }
}

SUBSTITUTE_KERNELS(DEFINE_KERNEL)
