// Reading and writing operands. The general forms serve any structure, storage and element type;
// hot loops test is_plain() and then walk the strides themselves.
#pragma once

#include "core/bfloat16.h"
#include "core/matrix.h"
#include "numbers.cuh"
#include "ptx/convert.cuh"
#include "ptx/memory.cuh"

template <class R> DEVICE R load_part(element_type type, const void *base, int64_t index) {
    switch (type) {
    case F32: return R(load(static_cast<const f32 *>(base) + index));
    case F64: return R(load(static_cast<const f64 *>(base) + index));
    case I32: return R(load(static_cast<const i32 *>(base) + index));
    case I8: return R(load(static_cast<const int8_t *>(base) + index));
    case U8: return R(load(static_cast<const uint8_t *>(base) + index));
    case F16: return R(f16_to_float(load(static_cast<const uint16_t *>(base) + index)));
    default: return R(bf16_to_float(load(static_cast<const uint16_t *>(base) + index)));
    }
}

template <class R> DEVICE void store_part(element_type type, void *base, int64_t index, R value) {
    switch (type) {
    case F32: return store(static_cast<f32 *>(base) + index, f32(value));
    case F64: return store(static_cast<f64 *>(base) + index, f64(value));
    case I32: return store(static_cast<i32 *>(base) + index, i32(value));
    case I64: return store(static_cast<int64_t *>(base) + index, int64_t(value));
    case I8: return store(static_cast<int8_t *>(base) + index, saturated_signed_byte(value));
    case U8: return store(static_cast<uint8_t *>(base) + index, saturated_byte(value));
    case F16: return store(static_cast<uint16_t *>(base) + index, float_to_f16(f32(value)));
    default: return store(static_cast<uint16_t *>(base) + index, float_to_bf16(f32(value)));
    }
}

template <class T>
DEVICE_OUTLINED T load_converted(element_type type, const void *base, int64_t index) {
    using R = real_of<T>;
    count_conversion();
    if (!is_complex(type)) return from_parts<T>(load_part<R>(type, base, index), R(0));
    return from_parts<T>(load_part<R>(real_type(type), base, 2 * index),
                         load_part<R>(real_type(type), base, 2 * index + 1));
}

template <class T>
DEVICE_OUTLINED void store_converted(element_type type, void *base, int64_t index, T value) {
    count_conversion();
    if (!is_complex(type)) return store_part(type, base, index, real_part(value));
    store_part(real_type(type), base, 2 * index, real_part(value));
    store_part(real_type(type), base, 2 * index + 1, imaginary_part(value));
}

// Element `index` of an array of `type`.
template <class T> DEVICE T load_as(element_type type, const void *base, int64_t index) {
    if (type == traits<T>::type) return load(static_cast<const T *>(base) + index);
    return load_converted<T>(type, base, index);
}

template <class T> DEVICE void store_as(element_type type, void *base, int64_t index, T value) {
    if (type == traits<T>::type) return store(static_cast<T *>(base) + index, value);
    store_converted(type, base, index, value);
}

template <class T, int COUNT>
DEVICE void round_pairs(uint32_t (&pairs)[COUNT / 2], const T (&x)[COUNT], bool to_bfloat) {
    if (to_bfloat)
#pragma unroll
        for (int e = 0; e < COUNT / 2; e++) pairs[e] = bf16_pair(f32(x[2 * e]), f32(x[2 * e + 1]));
    else
#pragma unroll
        for (int e = 0; e < COUNT / 2; e++) pairs[e] = f16_pair(f32(x[2 * e]), f32(x[2 * e + 1]));
}

template <class T> DEVICE T value_of(const scalar &s) {
    if (!s.address) return from_parts<T>(s.value.re, s.value.im);
    return conjugate_if(s.conjugated, load_as<T>(s.type, s.address, 0));
}

template <class T> DEVICE bool is_plain(const matrix &m) {
    return m.type == traits<T>::type && is_dense(&m);
}

// The first entry of a plain view.
template <class T> DEVICE T *corner(const matrix &m, int64_t entry) {
    return reinterpret_cast<T *>(batch_address(&m, entry)) + m.offset + m.first_row * m.row_stride +
           m.first_col * m.col_stride;
}

// In a ring of up to four stages, of which all but one are on their way.
DEVICE void wait_for_oldest_copies(int stages) {
    stages <= 2 ? wait_for_copies<0>() : stages == 3 ? wait_for_copies<1>() : wait_for_copies<2>();
}

// Entry (i, j) of the view, whose matrix is at `base`, a batch_address().
template <class T> DEVICE T entry_of(const matrix &m, const void *base, int64_t i, int64_t j) {
    int64_t row = m.first_row + i, col = m.first_col + j;
    if (m.unit_diagonal && row == col) return convert<T>(1);
    bool mirror = m.structure != GENERAL && !is_stored(&m, row, col);
    int64_t stored_row = mirror ? col : row, stored_col = mirror ? row : col;
    if (!is_stored(&m, stored_row, stored_col)) return T{};
    T value = load_as<T>(m.type, base, stored_index(&m, stored_row, stored_col));
    if (m.structure == HERMITIAN && row == col) return convert<T>(real_part(value));
    return conjugate_if(m.conjugated != (mirror && m.structure == HERMITIAN), value);
}
