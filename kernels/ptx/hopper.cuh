// Hopper's asynchronous machinery: transaction barriers, clusters and bulk copies.
// These need sm_90a and have no counterpart in the simulator.
#pragma once

#include "params.h"
#include "ptx/entry.cuh"

#include <stdint.h>

DEVICE uint32_t shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// Puts ordinary writes to shared memory before what the copy engine does next.
DEVICE void fence_for_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// A phase of a barrier ends when `arrivals` threads, and all announced bytes, have arrived.
DEVICE void barrier_init(uint64_t *barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(arrivals)
                 : "memory");
    fence_for_copies();
}

DEVICE void barrier_arrive(uint64_t *barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
                 : "memory");
}

// At the same barrier of the cluster's block with this rank.
DEVICE void barrier_arrive_in(uint64_t *barrier, int rank) {
    asm volatile(
        "{ .reg .b32 theirs; mapa.shared::cluster.u32 theirs, %0, %1;\n"
        "mbarrier.arrive.shared::cluster.b64 _, [theirs]; }" ::"r"(shared_address(barrier)),
        "r"(rank)
        : "memory");
}

DEVICE void barrier_arrive_expecting(uint64_t *barrier, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
        "r"(bytes)
        : "memory");
}

// Waits for the end of the phase with this parity. On a fresh barrier, parity 1 passes at once.
DEVICE void barrier_wait(uint64_t *barrier, int parity) {
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }" ::"r"(shared_address(barrier)),
                 "r"(parity)
                 : "memory");
}

// Orders only the barriers' initialisation, which spares it a wait for all memory traffic.
DEVICE void sync_cluster() {
    asm volatile("fence.mbarrier_init.release.cluster;\n"
                 "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                     : "memory");
}

DEVICE void sync_warpgroup(int warpgroup) {
    asm volatile("bar.sync %0, 128;" ::"r"(warpgroup + 1) : "memory");
}

// A whole warpgroup hands registers back to its block, or takes those.
template <int COUNT> DEVICE void lower_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}
template <int COUNT> DEVICE void raise_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

// Addresses and size are multiples of 16. The bytes arrive at `barrier`.
DEVICE void bulk_copy(void *shared, const void *global, int bytes, uint64_t *barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(shared)),
                 "l"(global), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

struct box_place {
    int along, across, entry; // along its runs, across them, and in the batch
};

DEVICE void prefetch_map(const tensor_map &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

#define LOAD_BOX "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"

// What lies past the matrix arrives as zeros.
DEVICE void load_box(void *shared, const tensor_map &map, box_place at, uint64_t *barrier) {
    asm volatile(LOAD_BOX " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(shared)),
                 "l"(&map), "r"(at.along), "r"(at.across), "r"(at.entry),
                 "r"(shared_address(barrier))
                 : "memory");
}

// To the same place, and the same barrier, in both blocks of a cluster.
DEVICE void load_box_for_pair(void *shared, const tensor_map &map, box_place at,
                              uint64_t *barrier) {
    asm volatile(LOAD_BOX ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(
                     shared_address(shared)),
                 "l"(&map), "r"(at.along), "r"(at.across), "r"(at.entry),
                 "r"(shared_address(barrier)), "h"(uint16_t(3))
                 : "memory");
}

#undef LOAD_BOX

DEVICE void store_box(const tensor_map &map, box_place at, const void *shared) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
                 "cp.async.bulk.commit_group;" ::"l"(&map),
                 "r"(at.along), "r"(at.across), "r"(at.entry), "r"(shared_address(shared))
                 : "memory");
}

// Until at most PENDING of this thread's stores still need their shared memory.
template <int PENDING> DEVICE void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

// Writes four 8 x 8 blocks of 16-bit values by columns. Lane 4 g + t brings entries 2 t and 2 t + 1
// of row g of each block, and lane 8 i + c names the place of column c of block i.
DEVICE void write_blocks_turned(void *column, const uint32_t (&words)[4]) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     shared_address(column)),
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
                 : "memory");
}

DEVICE void prefetch_to_l2(const void *global) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}
