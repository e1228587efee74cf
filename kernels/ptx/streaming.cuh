// Copies for a kernel that will go on to read the rest of the row.
#pragma once

#include "ptx/memory.cuh"

// copy_async() of 16 bytes, which also has L2 fetch the 256 around them.
template <class T> DEVICE void stream_async(int shared, const T *global, bool present) {
    static_assert(sizeof(T) == 16);
    asm volatile("{ .reg .pred absent; setp.eq.b32 absent, %2, 0;\n"
                 "cp.async.cg.shared.global.L2::256B [%0], [%1], 16, absent; }" ::"r"(shared),
                 "l"(global), "r"(int(present)));
}
