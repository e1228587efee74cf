// kernels/ptx/streaming.cuh on the host.
#pragma once

#include "ptx/memory.cuh"

template <class T> DEVICE void stream_async(int shared, const T *global, bool present) {
    copy_async_if(true, shared, global, present);
}

template <class T> DEVICE T load_streamed(const T *address) { return load(address); }
