// Hopper's clusters and transaction barriers (mbarrier). Shared memory goes by 32-bit addresses.
#pragma once

#include "ptx/memory.cuh"

// The same place in the block of the cluster that has this rank.
DEVICE int cluster_address(int address, int rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

template <class T> DEVICE T load_remote(int address) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 16);
    uint32_t w[4];
    if constexpr (sizeof(T) == 4)
        asm volatile("ld.shared::cluster.b32 %0, [%1];" : "=r"(w[0]) : "r"(address) : "memory");
    else
        asm volatile("ld.shared::cluster.v4.b32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])
                     : "r"(address)
                     : "memory");
    T value;
    memcpy(&value, w, sizeof value);
    return value;
}

DEVICE void cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
// Orders no memory access, which spares it a wait for all that are in flight.
DEVICE void cluster_arrive_relaxed() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
DEVICE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

// True for one lane of a whole warp, always the same. The compiler then knows that the instructions
// which a warp issues once need no loop over its lanes.
DEVICE bool elect_one() {
    int is_elected;
    asm volatile("{ .reg .pred one; elect.sync _|one, 0xFFFFFFFF; selp.b32 %0, 1, 0, one; }"
                 : "=r"(is_elected));
    return is_elected;
}

// Id 0 is __syncthreads().
DEVICE void named_barrier(int id, int threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

// Counts towards it, and goes on.
DEVICE void arrive_at_named_barrier(int id, int threads) {
    asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

// A phase ends when `arrivals` threads, and all the bytes that they expect, have arrived.
DEVICE void mbarrier_init(int barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

// Makes initialised barriers visible to the cluster and to TMA.
DEVICE void fence_mbarrier_init() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

DEVICE void mbarrier_arrive(int barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Takes a cluster_address().
DEVICE void mbarrier_arrive_remote(int barrier) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

DEVICE void mbarrier_arrive_expect_tx(int barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

// Arrives once this thread's earlier copy_async() have landed.
DEVICE void mbarrier_arrive_after_copies(int barrier) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

// Waits for the end of the phase with this parity. On a fresh barrier, parity 1 passes at once.
DEVICE void mbarrier_wait(int barrier, int parity) {
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

// Stores a word and arrives with it. Both are a cluster_address(). From CUDA 12.1 it needs no
// fence.
DEVICE void send_word(int address, uint32_t word, int barrier) {
#if IS_CUDA_12_0
    asm volatile("st.shared::cluster.b32 [%0], %1;\n"
                 "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%2];" ::"r"(address),
                 "r"(word), "r"(barrier)
                 : "memory");
#else
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cluster.b64 _, [%2], 4;\n"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(
            address),
        "r"(word), "r"(barrier)
        : "memory");
#endif
}
