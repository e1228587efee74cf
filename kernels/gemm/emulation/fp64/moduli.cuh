// The moduli, and the arithmetic from which the compiler makes each kernel's tables.
//
// A complex modulus p has a j with j^2 = -1 mod p. Putting j and -j in the place of i gives two
// planes, whose products are re + j im and re - j im: two real products, where others need three.
#pragma once

#include "gemm/emulation/fp64/modular.h"
#include "kernel.cuh"
#include "operands.cuh"
#include "ptx/bytes.cuh"

using uint128 = unsigned __int128;

template <class T> constexpr int PARTS = traits<T>::complex ? 2 : 1;
template <class T>
constexpr int MOST_MODULI = traits<T>::complex ? MOST_COMPLEX_MODULI : MOST_REAL_MODULI;

// The largest that fit a byte and share no factor.
constexpr int modulus_of(bool is_complex, int index) {
    constexpr int REAL[MOST_REAL_MODULI] = {256, 255, 253, 251, 247, 241, 239, 233,
                                            229, 227, 223, 217, 211, 199, 197, 193};
    constexpr int COMPLEX[MOST_COMPLEX_MODULI] = {241, 233, 229, 221, 205, 197, 193, 181, 173,
                                                  157, 149, 137, 113, 109, 101, 97,  89};
    return is_complex ? COMPLEX[index] : REAL[index];
}

constexpr int root_of_minus_one(int p) {
    int j = 1;
    while (j * j % p != p - 1) j++;
    return j;
}

// By Euclid's algorithm.
constexpr int inverse_of(int x, int p) {
    return x == 1 ? 1 : p - (inverse_of(p % x, x) * p - 1) / x;
}

DEVICE int exponent_of(float x) { return (__float_as_int(x) >> 23) - 127; }

// Times 2 to this power, the line's 2-norm lies between half of the radius and all of it.
DEVICE int scale_log2(const line_survey &line, float radius) {
    return exponent_of(radius / line.norms.norm) - line.unit;
}

// The low bytes of four words.
DEVICE uint32_t packed_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

DEVICE const line_survey *survey_at(const modular_tiles &t, int side, int entry, int line) {
    return t.surveys[side] + int64_t(entry) * t.lines[side] + line;
}

// The lane's word of the block at (row, col) of the panel. `sum` counts entries, then planes.
DEVICE uint32_t *residues_at(const modular_tiles &t, const residue_panel &panel, int64_t sum,
                             int row, int col) {
    return panel.words + (sum * panel.cols + col) * (t.lines[0] / 4) + 2 * row + threadIdx.x % WARP;
}
