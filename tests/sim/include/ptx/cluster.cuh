// kernels/ptx/cluster.cuh on the host.
#pragma once

#include "ptx/memory.cuh"

DEVICE int cluster_address(int address, int rank) { return sim_cluster_address(address, rank); }

template <class T> DEVICE T load_remote(int address) {
    return *static_cast<T *>(sim_cluster_memory(address, sizeof(T)));
}

DEVICE void cluster_arrive() { sim_cluster_arrive(); }
DEVICE void cluster_arrive_relaxed() { sim_cluster_arrive(); }
DEVICE void cluster_wait() { sim_cluster_wait(); }
DEVICE bool elect_one() {
    __syncwarp();
    return sim_lane() == 0;
}
DEVICE void named_barrier(int id, int threads) { sim_named_barrier(id, threads, true); }
DEVICE void arrive_at_named_barrier(int id, int threads) { sim_named_barrier(id, threads, false); }

DEVICE void mbarrier_init(int barrier, int arrivals) { sim_mbarrier_init(barrier, arrivals); }
DEVICE void fence_mbarrier_init() {}
DEVICE void mbarrier_arrive(int barrier) { sim_mbarrier_update(barrier, 1, 0); }
DEVICE void mbarrier_arrive_remote(int barrier) { sim_mbarrier_update(barrier, 1, 0); }
DEVICE void mbarrier_arrive_expect_tx(int barrier, int bytes) {
    sim_mbarrier_update(barrier, 1, bytes);
}
DEVICE void mbarrier_wait(int barrier, int parity) { sim_mbarrier_wait(barrier, parity); }

DEVICE void mbarrier_arrive_after_copies(int barrier) {
    commit_copies();
    wait_for_copies<0>();
    mbarrier_arrive(barrier);
}

DEVICE void send_word(int address, uint32_t word, int barrier) {
    *static_cast<uint32_t *>(sim_cluster_memory(address, sizeof word)) = word;
    mbarrier_arrive(barrier);
}
