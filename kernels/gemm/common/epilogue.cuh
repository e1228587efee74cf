// cuBLASLt's scales, bias and activations, on a thread's share of one row. Products do this to
// their own sums, and finish.cu to sums in memory.
#pragma once

#include "core/ops/epilogue.h"
#include "operands.cuh"
#include "params.h"

template <class T> DEVICE T sigmoid_of(T x) {
    return 1 / (1 + exp(-x * (T(GELU_LINEAR) + T(GELU_CUBIC) * x * x)));
}

template <class T> DEVICE T gelu_slope(T x) {
    T s = sigmoid_of(x), bend = s * (1 - s);
    return bend == 0 ? s : s + x * bend * (T(GELU_LINEAR) + T(3 * GELU_CUBIC) * x * x);
}

template <class T>
DEVICE_OUTLINED T load_formatted(element_type type, byte_format format, const char *address) {
    count_conversion();
    if (format == AS_TYPED) return load_part<T>(type, address, 0);
    uint8_t byte = load(reinterpret_cast<const uint8_t *>(address));
    return format == BIT_MASK ? T(byte) : T(byte_to_float(format, byte));
}

template <class T>
DEVICE_OUTLINED void store_formatted(element_type type, byte_format format, char *address, T x) {
    count_conversion();
    if (format == AS_TYPED) return store_part(type, address, 0, x);
    store(reinterpret_cast<uint8_t *>(address), float_to_byte(format, f32(x)));
}

// Magnitudes order like their bits, with NaN on top. So a maximum needs only an integer atomic.
struct epilogue_maxima {
    uint32_t of_d = 0, of_aux = 0;

    // A whole warp calls this.
    DEVICE void publish(const epilogue_op &op) const {
        raise(op.amax, of_d);
        raise(op.aux_amax, of_aux);
    }

    static DEVICE void raise(f32 *amax, uint32_t bits) {
        if (!amax) return;
        for (int mask = WARP / 2; mask > 0; mask /= 2) bits = max(bits, from_lane_xor(bits, mask));
        if (threadIdx.x % WARP == 0) atomicMax(reinterpret_cast<uint32_t *>(amax), bits);
    }
};

// The entries (i, j + col_of(s)) for s below N. Only those with col_of(s) below `cols` exist.
template <class T, int N, class Col> struct row_piece {
    const epilogue_op &op;
    int64_t entry, i, j;
    Col col_of;
    int cols;

    template <class Step> static DEVICE void each(Step step) {
#pragma unroll
        for (int s = 0; s < N; s++) step(s);
    }
    DEVICE bool exists(int s) const { return col_of(s) < cols; }
    DEVICE bool has(int which) const { return op.with[which].address != nullptr; }

    DEVICE char *first_of(int which) const {
        const matrix &m = op.with[which];
        int64_t row = m.first_row + (op.format[which] == BIT_MASK ? i / 8 : i);
        return batch_address(&m, entry) +
               (m.offset + row * m.row_stride + (m.first_col + j) * m.col_stride) *
                   element_size(m.type);
    }

    // Factors are seldom 16-bit, and can do without that path's code.
    template <bool IS_FACTOR = false> DEVICE void get(int which, T (&x)[N]) const {
        element_type type = op.with[which].type;
        int64_t step = op.with[which].col_stride * element_size(type);
        char *first = first_of(which);
        auto as = [&](auto zero, int s) {
            return exists(s) ? load(reinterpret_cast<decltype(&zero)>(first + col_of(s) * step))
                             : zero;
        };
        if (step == 0 || N == 1) {
            T all = exists(0) ? load_formatted<T>(type, op.format[which], first) : 0;
            each([&](int s) { x[s] = all; });
        } else if (type == traits<T>::type) {
            each([&](int s) { x[s] = as(T{}, s); });
        } else if (!IS_FACTOR && (type == BF16 || type == F16)) {
            uint16_t bits[N];
            each([&](int s) { bits[s] = as(uint16_t{}, s); });
            each([&](int s) {
                x[s] = type == BF16 ? bf16_to_float(bits[s]) : f16_to_float(bits[s]);
            });
        } else {
            T held[N] = {}; // in local memory, which keeps this path's code small
#pragma unroll 1
            for (int s = 0; s < N && exists(s); s++)
                held[s] = load_formatted<T>(type, op.format[which], first + col_of(s) * step);
            each([&](int s) { x[s] = held[s]; });
        }
    }

    DEVICE void put(int which, const T (&x)[N]) const {
        element_type type = op.with[which].type;
        int64_t step = op.with[which].col_stride * element_size(type);
        char *first = first_of(which);
        auto as = [&](auto value, int s) {
            if (exists(s))
                store(reinterpret_cast<decltype(&value)>(first + col_of(s) * step), value);
        };
        if (type == traits<T>::type) {
            each([&](int s) { as(x[s], s); });
        } else if (type == BF16 || type == F16) {
            each([&](int s) {
                as(type == BF16 ? narrowed_to_bf16(f32(x[s])) : float_to_f16(f32(x[s])), s);
            });
        } else {
            T held[N];
            each([&](int s) { held[s] = x[s]; });
#pragma unroll 1
            for (int s = 0; s < N && exists(s); s++)
                store_formatted(type, op.format[which], first + col_of(s) * step, held[s]);
        }
    }

    // Multiplies by those of the operands from `first` to `last` that are there.
    DEVICE void scale(T (&x)[N], int first, int last) const {
#pragma unroll 1
        for (int which = first; which <= last; which++) {
            if (!has(which)) continue;
            T factor[N];
            get<true>(which, factor);
            each([&](int s) { x[s] *= factor[s]; });
        }
    }

    DEVICE void scale_and_add(T (&y)[N]) const {
        T factor[N], term[N];
        each([&](int s) { factor[s] = op.alpha; });
        scale(factor, EPILOGUE_ALPHA, EPILOGUE_B_SCALE);
        each([&](int s) { y[s] = factor[s] == 0 ? 0 : factor[s] * y[s]; });
        if (has(EPILOGUE_C)) {
            each([&](int s) { factor[s] = op.beta; });
            scale(factor, EPILOGUE_BETA, EPILOGUE_C_SCALE);
            get(EPILOGUE_C, term);
            each([&](int s) {
                y[s] = factor[s] == 0 ? y[s] : multiply_add(factor[s], term[s], y[s]);
            });
        }
        if (!has(EPILOGUE_BIAS)) return;
        get(EPILOGUE_BIAS, term);
        each([&](int s) { y[s] += term[s]; });
    }

    DEVICE void activate(T (&y)[N]) const {
        T aux[N];
        if (is_gradient(op.activation)) get(EPILOGUE_AUX, aux);
        if (op.activation == RELU) each([&](int s) { y[s] = y[s] < 0 ? 0 : y[s]; });
        if (op.activation == GELU) each([&](int s) { y[s] *= sigmoid_of(y[s]); });
        if (op.activation == RELU_GRADIENT)
            each([&](int s) { y[s] = int(aux[s]) >> i % 8 & 1 ? y[s] : 0; });
        if (op.activation == GELU_GRADIENT) each([&](int s) { y[s] *= gelu_slope(aux[s]); });
    }

    DEVICE void put_mask(const T (&y)[N], int lanes_apart) const {
        auto *first = reinterpret_cast<uint8_t *>(first_of(EPILOGUE_AUX));
        uint32_t bytes[N / 4] = {};
        each([&](int s) {
            bytes[s / 4] |= uint32_t(exists(s) && y[s] >= 0) << (s % 4 * 8 + i % 8);
        });
#pragma unroll
        for (uint32_t &word : bytes)
            for (int rows = 1; rows < 8; rows *= 2) word |= from_lane_xor(word, rows * lanes_apart);
        each([&](int s) {
            if (exists(s) && i % 8 == 0)
                store(first + col_of(s) * op.with[EPILOGUE_AUX].col_stride,
                      uint8_t(bytes[s / 4] >> s % 4 * 8));
        });
    }

    DEVICE void note_largest(uint32_t &most, const T (&y)[N]) const {
        each([&](int s) {
            most = max(most, exists(s) ? __float_as_uint(f32(y[s])) & 0x7FFFFFFF : 0);
        });
    }

    DEVICE void put_scaled(int which, int scale_by, const T (&y)[N]) const {
        T x[N], factor = has(scale_by) ? load_formatted<T>(op.with[scale_by].type, AS_TYPED,
                                                           first_of(scale_by))
                                       : 1;
        each([&](int s) { x[s] = factor * y[s]; });
        put(which, x);
    }

    // Takes the sums. A whole warp calls this, with consecutive rows `lanes_apart`.
    DEVICE void epilogue(T (&y)[N], int lanes_apart, epilogue_maxima &maxima) const {
        scale_and_add(y);
        if (op.aux_amax) note_largest(maxima.of_aux, y);
        if (has(EPILOGUE_AUX) && !is_gradient(op.activation))
            op.format[EPILOGUE_AUX] == BIT_MASK ? put_mask(y, lanes_apart)
                                                : put_scaled(EPILOGUE_AUX, EPILOGUE_AUX_SCALE, y);
        activate(y);
        if (op.amax) note_largest(maxima.of_d, y);
        put_scaled(EPILOGUE_D, EPILOGUE_D_SCALE, y);
    }
};

template <class T, int N, class Col>
DEVICE row_piece<T, N, Col> piece_of_row(const epilogue_op &op, int64_t entry, int64_t i, int64_t j,
                                         Col col_of) {
    const matrix &d = op.with[EPILOGUE_D];
    return {op, entry, i, j, col_of, i < d.rows ? int(clamp(d.cols - j, 0, INT32_MAX)) : 0};
}
