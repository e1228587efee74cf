// Reads of an operand that passes through once.
#pragma once

#include "ptx/memory.cuh"

// copy_async() of 16 bytes, which also has L2 fetch the 256 around them.
template <class T> DEVICE void stream_async(int shared, const T *global, bool present) {
    static_assert(sizeof(T) == 16);
    asm volatile("{ .reg .pred absent; setp.eq.b32 absent, %2, 0;\n"
                 "cp.async.cg.shared.global.L2::256B [%0], [%1], 16, absent; }" ::"r"(shared),
                 "l"(global), "r"(int(present)));
}

// The same as load(), but the caches drop its line before others.
template <class T> DEVICE T load_streamed(const T *address) {
    T value;
    auto read_as = [&](auto word) {
        word = __ldcs(reinterpret_cast<const decltype(word) *>(address));
        memcpy(&value, &word, sizeof value);
    };
    if constexpr (sizeof(T) == 4)
        read_as(float{});
    else if constexpr (sizeof(T) == 8)
        read_as(double{});
    else
        read_as(double2{});
    return value;
}
