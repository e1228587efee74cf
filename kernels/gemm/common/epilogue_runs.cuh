// Reading and writing an epilogue's matrices, in runs of four rows that move as one access.
#pragma once

#include "gemm/common/dense_matrix.cuh"
#include "gemm/common/epilogue.h"
#include "operands.cuh"

constexpr int RUN_ROWS = 4;

// For the pairings that no product makes, such as FP32 beside an FP64 epilogue.
template <class T> DEVICE_OUTLINED T load_any(const dense_matrix &m, const char *address) {
    count_conversion();
    if (m.format == AS_TYPED) return load_part<T>(element_type(m.type), address, 0);
    return byte_to_float(byte_format(m.format), load(reinterpret_cast<const uint8_t *>(address)));
}

template <class T> DEVICE_OUTLINED void store_any(const dense_matrix &m, char *address, T x) {
    count_conversion();
    if (m.format == AS_TYPED) return store_part(element_type(m.type), address, 0, x);
    store(reinterpret_cast<uint8_t *>(address), float_to_byte(byte_format(m.format), f32(x)));
}

DEVICE bool is_16bit(const dense_matrix &m) { return m.type == F16 || m.type == BF16; }
DEVICE float widened(const dense_matrix &m, uint16_t bits) {
    return m.type == BF16 ? bf16_to_float(bits) : f16_to_float(bits);
}

// Half precision has E5M2's exponent, and holds E4M3 as if it were 256 times smaller.
DEVICE float byte_value(const dense_matrix &m, uint8_t byte) {
    if (m.format == E5M2) return f16_to_float(byte << 8);
    if (m.format != E4M3) return m.type == U8 && !m.format ? float(byte) : float(int8_t(byte));
    return (byte & 0x7F) == 0x7F ? NAN
                                 : 256 * f16_to_float((byte & 0x80) << 8 | (byte & 0x7F) << 7);
}

// A thread's RUNS runs, in columns `step` apart. Value 4 s + r is row r of run s. A product's own
// epilogue reads only T and 16-bit floats, and the separate pass ANY_TYPE.
template <class T, int RUNS, bool ANY_TYPE> struct thread_runs {
    static constexpr int COUNT = RUNS * RUN_ROWS;
    template <class E> using run_of = bundle<E, RUN_ROWS>;

    int64_t entry, i, j;
    int step;
    int rows, cols; // that exist from (i, j), and are the thread's tile's

    DEVICE bool has_run(int s) const { return s * step < cols; }
    DEVICE bool exists(int e) const { return e % RUN_ROWS < rows && has_run(e / RUN_ROWS); }

    // Calls `whole(s, run)` for each run if they are aligned, and else `single(e, element)`.
    template <class E, class Whole, class Single>
    DEVICE void walk(const dense_matrix &m, Whole whole, Single single) const {
        char *first = address_in(m, entry, i, j);
        int64_t next = step * m.col_stride;
        if (rows >= RUN_ROWS && m.row_stride == sizeof(E) &&
            (uintptr_t(first) | next) % sizeof(run_of<E>) == 0)
            return for_each<RUNS>([&](int s) {
                if (has_run(s)) whole(s, reinterpret_cast<run_of<E> *>(first + s * next));
            });
        for_each<COUNT>([&](int e) {
            char *address = first + e / RUN_ROWS * next + e % RUN_ROWS * m.row_stride;
            if (exists(e)) single(e, reinterpret_cast<E *>(address));
        });
    }

    template <class E> DEVICE void load_runs(const dense_matrix &m, E (&x)[COUNT]) const {
        for_each<COUNT>([&](int e) { x[e] = 0; });
        walk<E>(
            m,
            [&](int s, const run_of<E> *from) {
                run_of<E> run = load(from);
                for_each<RUN_ROWS>([&](int r) { x[s * RUN_ROWS + r] = run.at[r]; });
            },
            [&](int e, const E *from) { x[e] = load(from); });
    }

    template <class E, class Word, int WORDS>
    DEVICE void store_runs(const dense_matrix &m, const Word (&words)[WORDS]) const {
        run_of<E> runs[RUNS];
        static_assert(sizeof runs == sizeof words);
        memcpy(runs, words, sizeof runs);
        walk<E>(
            m, [&](int s, run_of<E> *to) { store(to, runs[s]); },
            [&](int e, E *to) { store(to, runs[e / RUN_ROWS].at[e % RUN_ROWS]); });
    }

    DEVICE char *address_of(const dense_matrix &m, int e) const {
        return address_in(m, entry, i + e % RUN_ROWS, j + e / RUN_ROWS * step);
    }

    // FP32 holds the bits of an integer epilogue's operands.
    DEVICE void get(const dense_matrix &m, T (&x)[COUNT]) const {
        if (is_16bit(m)) {
            uint16_t bits[COUNT];
            load_runs(m, bits);
            if (m.type == BF16)
                return for_each<COUNT>([&](int e) { x[e] = bf16_to_float(bits[e]); });
            for_each<COUNT>([&](int e) { x[e] = f16_to_float(bits[e]); });
        } else if (!ANY_TYPE || m.type == traits<T>::type) {
            load_runs(m, x);
        } else if (m.type == I32) {
            i32 whole[COUNT];
            load_runs(m, whole);
            for_each<COUNT>([&](int e) { x[e] = T(whole[e]); });
        } else if (m.type == U8 || m.type == I8) {
            uint8_t bytes[COUNT];
            load_runs(m, bytes);
            for_each<COUNT>([&](int e) { x[e] = byte_value(m, bytes[e]); });
        } else {
            for_each<COUNT>(
                [&](int e) { x[e] = exists(e) ? load_any<T>(m, address_of(m, e)) : 0; });
        }
    }

    DEVICE void put_bytes(const dense_matrix &m, const T (&x)[COUNT]) const {
        uint16_t pairs[COUNT / 2];
        auto round_with = [&](auto pair_of) {
            for_each<COUNT / 2>(
                [&](int e) { pairs[e] = pair_of(f32(x[2 * e]), f32(x[2 * e + 1])); });
        };
        if (m.format == SIGNED_BYTE)
            round_with([](float low, float high) { return int8_pair(low, high); });
        else if (m.format == E4M3)
            round_with([](float low, float high) { return float8_pair<E4M3>(low, high); });
        else
            round_with([](float low, float high) { return float8_pair<E5M2>(low, high); });
        store_runs<uint8_t>(m, pairs);
    }

    DEVICE void put(const dense_matrix &m, const T (&x)[COUNT]) const {
        if (is_16bit(m)) {
            uint32_t pairs[COUNT / 2];
            round_pairs(pairs, x, m.type == BF16);
            store_runs<uint16_t>(m, pairs);
        } else if (m.format != AS_TYPED) {
            put_bytes(m, x);
        } else if (!ANY_TYPE || m.type == traits<T>::type) {
            store_runs<T>(m, x);
        } else if (m.type == I32) {
            i32 whole[COUNT];
            for_each<COUNT>([&](int e) { whole[e] = i32(x[e]); });
            store_runs<i32>(m, whole);
        } else {
            for_each<COUNT>([&](int e) {
                if (exists(e)) store_any(m, address_of(m, e), x[e]);
            });
        }
    }

    // A mask has eight rows to a byte, so two neighbouring lanes share each of its bytes.
    DEVICE uint8_t *mask_byte(const dense_matrix &m, int s) const {
        return reinterpret_cast<uint8_t *>(address_in(m, entry, i / 8, j)) +
               s * step * m.col_stride;
    }

    DEVICE uint32_t get_mask(const dense_matrix &m) const {
        uint32_t bits = 0;
        for_each<RUNS>([&](int s) {
            if (exists(s * RUN_ROWS)) bits |= (load(mask_byte(m, s)) >> i % 8 & 15) << s * RUN_ROWS;
        });
        return bits;
    }

    DEVICE void put_mask(const dense_matrix &m, uint32_t bits) const {
        uint32_t next_rows = from_lane_xor(bits, 1);
        for_each<RUNS>([&](int s) {
            uint8_t byte = (bits >> s * RUN_ROWS & 15) | next_rows >> s * RUN_ROWS << RUN_ROWS;
            if (exists(s * RUN_ROWS) && i % 8 == 0) store(mask_byte(m, s), byte);
        });
    }
};
