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
    if constexpr (sizeof(T) == 4) {
        float word;
        asm volatile("ld.global.cs.f32 %0, [%1];" : "=f"(word) : "l"(address));
        memcpy(&value, &word, sizeof value);
    } else {
        double words[2];
        if constexpr (sizeof(T) == 8)
            asm volatile("ld.global.cs.f64 %0, [%1];" : "=d"(words[0]) : "l"(address));
        else
            asm volatile("ld.global.cs.v2.f64 {%0, %1}, [%2];"
                         : "=d"(words[0]), "=d"(words[1])
                         : "l"(address));
        memcpy(&value, words, sizeof value);
    }
    return value;
}
