// kernels/ptx/bytes.cuh on the host.
#pragma once

#include "ptx/entry.cuh"

#define CONSTANT_TABLE static const

DEVICE uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t shift) {
    return (uint64_t(high) << 32 | low) >> shift % 32;
}

DEVICE uint32_t dp4a(uint32_t a, uint32_t b, uint32_t c) {
    for (int shift = 0; shift < 32; shift += 8) c += (a >> shift & 255) * (b >> shift & 255);
    return c;
}
