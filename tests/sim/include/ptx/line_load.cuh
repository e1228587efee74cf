// kernels/ptx/line_load.cuh on the host.
#pragma once

#include "ptx/memory.cuh"

template <class T> DEVICE T load_with_line(const T *address) { return load(address); }
