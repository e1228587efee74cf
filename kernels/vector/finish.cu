// cuBLASLt's scales, bias and activations, and conversions of one-byte formats. Memory bounds it.
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/finish.h"

template <class T> struct position {
    const finish_op &op;
    int64_t entry, i, j;

    DEVICE bool has(finish_operand which) const { return op.with[which].address != nullptr; }
    DEVICE char *base(finish_operand which) const { return batch_address(&op.with[which], entry); }
    DEVICE uint8_t *byte(finish_operand which) const {
        return reinterpret_cast<uint8_t *>(base(which)) + index(which);
    }
    DEVICE int64_t index(finish_operand which) const {
        const matrix &m = op.with[which];
        return m.offset +
               (m.first_row + (op.format[which] == BIT_MASK ? i / 8 : i)) * m.row_stride +
               (m.first_col + j) * m.col_stride;
    }

    DEVICE T get(finish_operand which, T absent) const {
        if (!has(which)) return absent;
        byte_format format = op.format[which];
        if (format == AS_TYPED) return load_as<T>(op.with[which].type, base(which), index(which));
        uint8_t stored = load(byte(which));
        return format == BIT_MASK ? T(stored >> i % 8 & 1) : T(byte_to_float(format, stored));
    }

    DEVICE void put(finish_operand which, T value) const {
        if (op.format[which] == AS_TYPED)
            store_as(op.with[which].type, base(which), index(which), value);
        else
            store(byte(which), float_to_byte(op.format[which], f32(value)));
    }

    DEVICE T sum() const {
        T alpha =
            T(op.alpha) * get(FINISH_ALPHA, 1) * get(FINISH_A_SCALE, 1) * get(FINISH_B_SCALE, 1);
        T beta = T(op.beta) * get(FINISH_BETA, 1) * get(FINISH_C_SCALE, 1);
        T y = alpha == 0 ? 0 : alpha * get(FINISH_X, 0);
        if (beta != 0) y = multiply_add(beta, get(FINISH_C, 0), y);
        return y + get(FINISH_BIAS, T(-0.0));
    }
};

template <class T> DEVICE T sigmoid_of(T x) {
    return 1 / (1 + exp(-x * (T(GELU_LINEAR) + T(GELU_CUBIC) * x * x)));
}

template <class T> DEVICE T gelu_slope(T x) {
    T s = sigmoid_of(x), bend = s * (1 - s);
    return bend == 0 ? s : s + x * bend * (T(GELU_LINEAR) + T(3 * GELU_CUBIC) * x * x);
}

template <class T> DEVICE T activated(const position<T> &at, T y) {
    switch (at.op.activation) {
    case RELU: return y < 0 ? 0 : y;
    case GELU: return y * sigmoid_of(y);
    case RELU_GRADIENT: return at.get(FINISH_AUX, 0) != 0 ? y : 0;
    case GELU_GRADIENT: return y * gelu_slope(at.get(FINISH_AUX, 0));
    default: return y;
    }
}

// Magnitudes order like their bits, with NaN on top. So the maximum needs only an integer atomic.
DEVICE uint32_t magnitude_bits(f32 x) { return __float_as_uint(x) & 0x7FFFFFFF; }

DEVICE void raise_amax(f32 *amax, uint32_t bits) {
    if (!amax) return;
    for (int mask = WARP / 2; mask > 0; mask /= 2) bits = max(bits, from_lane_xor(bits, mask));
    if (threadIdx.x % WARP == 0) atomicMax(reinterpret_cast<uint32_t *>(amax), bits);
}

template <class T> DEVICE void finish_entries(const finish_params &p, slice work) {
    const finish_op &op = p.op;
    int thread_cols = FINISH_THREADS / p.thread_rows;
    position<T> at = {op, block_item(work), 0, 0};
    at.i = take_digit(at.entry, p.tile_rows) * p.thread_rows + threadIdx.x % p.thread_rows;
    at.j =
        take_digit(at.entry, p.tile_cols) * thread_cols * FINISH_OWN + threadIdx.x / p.thread_rows;
    bool writes_aux = at.has(FINISH_AUX) && !is_gradient(op.activation);
    uint32_t most = 0, most_aux = 0;

#pragma unroll 1
    for (int e = 0; e < FINISH_OWN; e++, at.j += thread_cols) {
        bool inside = at.i < op.with[FINISH_D].rows && at.j < op.with[FINISH_D].cols;
        T y = inside ? at.sum() : 0;
        if (writes_aux && op.format[FINISH_AUX] == BIT_MASK) {
            uint32_t positive = __ballot_sync(~0u, y > 0) >> threadIdx.x % WARP;
            if (inside && at.i % 8 == 0) store(at.byte(FINISH_AUX), uint8_t(positive));
        } else if (writes_aux && inside) {
            at.put(FINISH_AUX, y * at.get(FINISH_AUX_SCALE, 1));
        }
        if (!inside) continue;
        T result = activated(at, y);
        at.put(FINISH_D, result * at.get(FINISH_D_SCALE, 1));
        most = max(most, magnitude_bits(result)), most_aux = max(most_aux, magnitude_bits(y));
    }
    raise_amax(op.amax, most), raise_amax(op.aux_amax, most_aux);
}

FINISH_KERNELS(DEFINE_KERNEL)
