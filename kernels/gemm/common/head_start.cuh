// Has memory bring an operand's first lines to L2 while the blocks get ready. L2 is coherent, so
// this need not wait for the launch before, even if that one writes the operand.
#pragma once

#include "gemm/common/head_start.h"
#include "kernel.cuh"
#include "ptx/memory.cuh"

// The first `threads` of each block share the lines out.
DEVICE void take_head_start(const head_start &h, int threads) {
#pragma unroll 1
    for (uint32_t n = blockIdx.x * threads + threadIdx.x; n < h.count; n += gridDim.x * threads) {
        uint32_t part = n;
        int line = divmod(part, h.lines), run = divmod(part, h.runs);
        int64_t offset = part * h.part_stride + run * h.run_stride + line * HEAD_START_LINE_BYTES;
        if (offset < h.span) prefetch_to_l2(h.address + offset);
    }
}
