// The arithmetic of an epilogue: scales, bias, C, activations and maxima. Products do this to their
// accumulators, and epilogue_pass.cu to sums in memory. Every path has the same roundings:
//
//     y = fma(beta, c, fma(factor, x, bias))
#pragma once

#include "gemm/common/epilogue_runs.cuh"
#include "gemm/common/prefetch.cuh"

DEVICE bool has(const epilogue_params &e, int which) { return e.present >> which & 1; }
DEVICE bool has_terms(const epilogue_params &e) { return e.present & TERM_OPERANDS; }

template <class T> DEVICE T alpha_of(const epilogue_params &e) {
    return sizeof(T) == 4 ? T(e.alpha) : T(e.exact_alpha);
}
template <class T> DEVICE T beta_of(const epilogue_params &e) {
    return sizeof(T) == 4 ? T(e.beta) : T(e.exact_beta);
}

// A rectangle of D.
struct output_tile {
    int64_t entry, i, j;
    int rows, cols;
};

DEVICE output_tile clipped(const epilogue_params &e, output_tile t) {
    return {t.entry, t.i, t.j, int(clamp(e.rows - t.i, 0, t.rows)),
            int(clamp(e.cols - t.j, 0, t.cols))};
}

// In shared memory, for a tile of LINES rows and columns together, the rows first. An entry's
// factor and beta are the products of its row's and its column's, and its bias is their sum.
// Scalars join the caller's rows, so that a transposed product rounds alike.
template <class T, int LINES> struct tile_terms {
    enum kind { FACTOR, BIAS, BETA };
    int place;

    template <int COUNT = 1> DEVICE bundle<T, COUNT> &at(kind which, int line) const {
        return shared_at<bundle<T, COUNT>>(place + (which * LINES + line) * sizeof(T));
    }

    // THREADS threads call this, and pass a barrier before they read it.
    template <int THREADS, bool ANY_TYPE = false>
    DEVICE void stage(const epilogue_params &e, output_tile tile, int height) const {
        constexpr int OWN = (LINES + THREADS - 1) / THREADS;
        auto line_of = [](int s) { return int(threadIdx.x % THREADS) + s * THREADS; };
        T factor[OWN], bias[OWN], beta[OWN];
        for_each<OWN>([&](int s) {
            bool takes_scalars = line_of(s) < height != e.is_transposed;
            factor[s] = takes_scalars ? alpha_of<T>(e) : 1;
            beta[s] = takes_scalars ? beta_of<T>(e) : 1;
            bias[s] = T(-0.0); // which leaves even a zero's sign as it is
        });
#pragma unroll 1
        for (uint32_t left = e.present & TERM_OPERANDS; left; left &= left - 1) {
            int which = __ffs(left) - 1;
            const dense_matrix &m = e.with[which];
            bool by_cols = e.is_transposed ? m.row_stride == 0 : m.col_stride != 0;
            const char *first = address_in(m, tile.entry, tile.i, tile.j);
            auto own = [&](int s) { return uint32_t(line_of(s) - (by_cols ? height : 0)); };
            auto applies = [&](int s) { return own(s) < (by_cols ? tile.cols : tile.rows); };
            auto address = [&](int s) { return first + own(s) * (m.row_stride + m.col_stride); };
            auto read = [&](auto zero, int s) {
                return applies(s)
                           ? load(reinterpret_cast<decltype(&zero)>(const_cast<char *>(address(s))))
                           : zero;
            };
            T x[OWN];
            if (is_16bit(m))
                for_each<OWN>([&](int s) { x[s] = widened(m, read(uint16_t{}, s)); });
            else if (!ANY_TYPE || m.type == traits<T>::type)
                for_each<OWN>([&](int s) { x[s] = read(T{}, s); });
            else
                for_each<OWN>([&](int s) { x[s] = applies(s) ? load_any<T>(m, address(s)) : 0; });
            for_each<OWN>([&](int s) {
                if (applies(s) && FACTOR_OPERANDS >> which & 1) factor[s] *= x[s];
                if (applies(s) && BETA_OPERANDS >> which & 1) beta[s] *= x[s];
                if (applies(s) && which == EPILOGUE_BIAS) bias[s] = x[s];
            });
        }
        for_each<OWN>([&](int s) {
            if (line_of(s) >= LINES) return;
            at(FACTOR, line_of(s)).at[0] = factor[s];
            at(BIAS, line_of(s)).at[0] = bias[s];
            at(BETA, line_of(s)).at[0] = beta[s];
        });
    }

    // For runs from `row`, in the columns whose lines are `step` apart from `col`.
    template <int COUNT, class Combine>
    DEVICE void of_runs(T (&x)[COUNT], kind which, int row, int col, int step,
                        Combine combine) const {
        bundle<T, RUN_ROWS> rows = at<RUN_ROWS>(which, row);
        for_each<COUNT>([&](int e) {
            int line = min(col + e / RUN_ROWS * step, LINES - 1);
            x[e] = combine(rows.at[e % RUN_ROWS], at(which, line).at[0]);
        });
    }
};

// The tanh form of GELU is x sigmoid_of(x).
DEVICE double sigmoid_of(double x) {
    return 1 / (1 + exp(-x * (GELU_LINEAR + GELU_CUBIC * x * x)));
}
DEVICE float sigmoid_of(float x) {
    constexpr double LOG2_E = 1.4426950408889634;
    constexpr float LINEAR = -LOG2_E * GELU_LINEAR, CUBIC = -LOG2_E * GELU_CUBIC;
    return fast_reciprocal(1 + fast_exp2(x * multiply_add(CUBIC, x * x, LINEAR)));
}

template <class T> DEVICE T gelu_slope(T x) {
    T s = sigmoid_of(x), bend = s * (1 - s);
    return bend == 0
               ? s
               : multiply_add(x * bend, multiply_add(T(3 * GELU_CUBIC), x * x, T(GELU_LINEAR)), s);
}

template <class T, int COUNT> DEVICE void activate(const epilogue_params &e, T (&y)[COUNT]) {
    if (e.activation == RELU) for_each<COUNT>([&](int n) { y[n] = y[n] < 0 ? 0 : y[n]; });
    if (e.activation == GELU) for_each<COUNT>([&](int n) { y[n] *= sigmoid_of(y[n]); });
}

// Magnitudes order like their bits, with NaN on top. So a maximum needs only an integer atomic.
struct epilogue_maxima {
    uint32_t of_d = 0, of_aux = 0;

    // A whole warp calls this.
    DEVICE void publish(const epilogue_params &e) const {
        if (e.is_simple) return;
        raise(e.amax, of_d);
        raise(e.aux_amax, of_aux);
    }

    static DEVICE void raise(f32 *amax, uint32_t bits) {
        if (!amax) return;
        bits = warp_max(bits);
        if (threadIdx.x % WARP == 0) atomicMax(reinterpret_cast<uint32_t *>(amax), bits);
    }
};

// What follows the factor and the bias, for a thread's runs. A whole warp does it together.
template <class T, int RUNS, int LINES, bool ANY_TYPE = false> struct run_epilogue {
    static constexpr int COUNT = RUNS * RUN_ROWS;
    const epilogue_params &e;
    tile_terms<T, LINES> terms;
    int row_line, col_line;
    thread_runs<T, RUNS, ANY_TYPE> runs;

    DEVICE run_epilogue(const epilogue_params &e, tile_terms<T, LINES> terms, output_tile tile,
                        int height, int row, int col, int step)
        : e(e), terms(terms), row_line(row), col_line(height + col),
          runs{tile.entry, tile.i + row, tile.j + col, step, tile.rows - row, tile.cols - col} {}

    DEVICE void get_terms(T (&x)[COUNT], typename tile_terms<T, LINES>::kind which, T usual) const {
        if (!has_terms(e)) return for_each<COUNT>([&](int n) { x[n] = usual; });
        terms.of_runs(x, which, row_line, col_line, runs.step,
                      [&](T a, T b) { return which == terms.BIAS ? a + b : a * b; });
    }

    DEVICE void scale(T (&x)[COUNT]) const {
        T factor[COUNT], bias[COUNT];
        get_terms(factor, terms.FACTOR, alpha_of<T>(e));
        get_terms(bias, terms.BIAS, T(-0.0));
        for_each<COUNT>(
            [&](int n) { x[n] = multiply_add(factor[n], factor[n] == 0 ? T(0) : x[n], bias[n]); });
    }

    DEVICE void add(T (&y)[COUNT], const T (&c)[COUNT]) const {
        T beta[COUNT];
        get_terms(beta, terms.BETA, beta_of<T>(e));
        for_each<COUNT>(
            [&](int n) { y[n] = beta[n] == 0 ? y[n] : multiply_add(beta[n], c[n], y[n]); });
    }

    DEVICE uint32_t integer_scalar(int which, double usual) const {
        return has(e, which) ? load(reinterpret_cast<const i32 *>(e.with[which].address))
                             : i32(usual);
    }

    DEVICE void update_integers(T (&y)[COUNT], const T (&c)[COUNT]) const {
        uint32_t alpha = integer_scalar(EPILOGUE_ALPHA, e.exact_alpha);
        uint32_t beta = integer_scalar(EPILOGUE_BETA, e.exact_beta);
        for_each<COUNT>([&](int n) {
            y[n] = __uint_as_float(alpha * __float_as_uint(y[n]) + beta * __float_as_uint(c[n]));
        });
    }

    // The operands that are read, C and a gradient's AUX, share one copy of the loading code.
    DEVICE void take_inputs(T (&y)[COUNT]) const {
        bool is_integer = !ANY_TYPE && e.is_integer;
#pragma unroll 1
        for (int which = EPILOGUE_C;; which = EPILOGUE_AUX) {
            T x[COUNT] = {};
            if (has(e, which)) runs.get(e.with[which], x);
            if (is_integer) return update_integers(y, x);
            if (which == EPILOGUE_AUX)
                return for_each<COUNT>([&](int n) { y[n] *= gelu_slope(x[n]); });
            if (has(e, which)) add(y, x);
            if (e.activation != GELU_GRADIENT) return;
        }
    }

    DEVICE void apply_mask(T (&y)[COUNT]) const {
        uint32_t bits = 0;
        if (e.activation == RELU) {
            for_each<COUNT>([&](int n) { bits |= uint32_t(runs.exists(n) && y[n] >= 0) << n; });
            return runs.put_mask(e.with[EPILOGUE_AUX], bits);
        }
        bits = runs.get_mask(e.with[EPILOGUE_AUX]);
        for_each<COUNT>([&](int n) { y[n] = bits >> n & 1 ? y[n] : 0; });
    }

    // Notes the largest magnitude, and applies an output's scale.
    DEVICE void prepare_output(T (&x)[COUNT], bool is_d, epilogue_maxima &maxima) const {
        if (is_d ? e.amax : e.aux_amax) {
            uint32_t most = 0;
            for_each<COUNT>([&](int n) {
                most = max(most, runs.exists(n) ? __float_as_uint(f32(x[n])) & 0x7FFFFFFF : 0);
            });
            maxima.of_d = max(maxima.of_d, is_d ? most : 0);
            maxima.of_aux = max(maxima.of_aux, is_d ? 0 : most);
        }
        int scale = is_d ? EPILOGUE_D_SCALE : EPILOGUE_AUX_SCALE;
        if (!has(e, scale)) return;
        T factor = load(reinterpret_cast<const f32 *>(e.with[scale].address));
        for_each<COUNT>([&](int n) { x[n] *= factor; });
    }

    // GELU's AUX and D share one copy of the storing code.
    DEVICE void finish(T (&y)[COUNT], epilogue_maxima &maxima) const {
        bool is_d = true;
        if (!e.is_simple) {
            take_inputs(y);
            if (has(e, EPILOGUE_AUX) && e.with[EPILOGUE_AUX].format == BIT_MASK) apply_mask(y);
            is_d = !has(e, EPILOGUE_AUX) || e.activation != GELU;
        }
#pragma unroll 1
        for (;; is_d = true) {
            T x[COUNT];
            for_each<COUNT>([&](int n) { x[n] = y[n]; });
            if (is_d) activate(e, x);
            if (!e.is_simple) prepare_output(x, is_d, maxima);
            runs.put(e.with[is_d ? EPILOGUE_D : EPILOGUE_AUX], x);
            if (is_d) return;
        }
    }
};

// All blocks reach their tiles' ends together, and would otherwise all wait for these together.
template <int THREADS> DEVICE void prefetch_inputs(const epilogue_params &e, output_tile tile) {
    int which = e.activation == GELU_GRADIENT ? EPILOGUE_AUX : EPILOGUE_C;
    if (!has(e, which)) return;
    const dense_matrix &m = e.with[which];
    if (m.row_stride > sizeof(double)) return;
    prefetch_runs<THREADS>(address_in(m, tile.entry, tile.i, tile.j), m.col_stride, tile.cols,
                           tile.rows * int(m.row_stride));
}
