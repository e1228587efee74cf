// kernels/ptx/word_copy.cuh on the host.
#pragma once

#include "ptx/memory.cuh"

extern "C" __attribute__((visibility("default"))) int sim_capability(void);

DEVICE bool has_async_copies() { return sim_capability() >= 80; }

template <class T>
DEVICE void copy_word_async_if(bool wanted, int shared, const T *global, bool present) {
    if (wanted) copy_async(&shared_at<T>(shared), global, present);
}
