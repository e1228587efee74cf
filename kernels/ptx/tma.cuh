// Hopper's Tensor Memory Accelerator, which moves a box of a matrix with one instruction.
#pragma once

#include "params.h"
#include "ptx/cluster.cuh"

struct tma_coordinates {
    int inner, outer, entry; // along the contiguous side, along the other, and in the batch
};

// Puts ordinary writes to shared memory before what TMA or wgmma does next.
DEVICE void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

DEVICE void prefetch_tensor_map(const tensor_map &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

#define TMA_LOAD "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"

// What lies past the matrix arrives as zeros. L2 drops lines that are `streamed` before others.
// The usual policy is that of a load with no hint. createpolicy's evict_normal is another, which
// made an H100 a quarter slower where SMs share their lines.
DEVICE void tma_load(int shared, const tensor_map &map, tma_coordinates at, int barrier,
                     bool streamed = false) {
    constexpr uint64_t USUAL = 0x1000000000000000, EVICT_FIRST = 0x12F0000000000000;
    asm volatile(TMA_LOAD ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared),
                 "l"(&map), "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(barrier),
                 "l"(streamed ? EVICT_FIRST : USUAL)
                 : "memory");
}

// To the same place, and the same barrier, in each block whose bit is set.
DEVICE void tma_load_multicast(int shared, const tensor_map &map, tma_coordinates at, int barrier,
                               uint16_t ranks) {
    asm volatile(TMA_LOAD ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared),
                 "l"(&map), "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(barrier), "h"(ranks)
                 : "memory");
}

#undef TMA_LOAD

DEVICE void tma_prefetch(const tensor_map &map, tma_coordinates at) {
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(&map),
                 "r"(at.inner), "r"(at.outer), "r"(at.entry)
                 : "memory");
}

DEVICE void tma_store(const tensor_map &map, tma_coordinates at, int shared) {
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(
            &map),
        "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(shared)
        : "memory");
}

DEVICE void tma_commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// Until none of this thread's committed stores still needs its shared memory.
DEVICE void tma_wait_for_stores() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }

// Writes four 8 x 8 blocks of 16-bit values. Lane 4 g + t brings entries 2 t and 2 t + 1 of row g
// of each block, and lane 8 i + r names the place of row r of block i; of column r, if TRANSPOSED.
template <bool TRANSPOSED> DEVICE void stmatrix(int shared, const uint32_t (&words)[4]) {
#define STMATRIX(how)                                                       \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" how                        \
                 ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared),       \
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]) \
                 : "memory")
    if constexpr (TRANSPOSED)
        STMATRIX(".trans");
    else
        STMATRIX("");
#undef STMATRIX
}
