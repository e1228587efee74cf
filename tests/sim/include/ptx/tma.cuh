// kernels/ptx/tma.cuh on the host.
#pragma once

#include "params.h"
#include "ptx/cluster.cuh"

struct tma_coordinates {
    int inner, outer, entry;
};

DEVICE void fence_proxy_async() {}
DEVICE void prefetch_tensor_map(const tensor_map &) {}
DEVICE void tma_prefetch(const tensor_map &, tma_coordinates) {}

DEVICE void tma_load_multicast(int shared, const tensor_map &map, tma_coordinates at, int barrier,
                               uint16_t ranks) {
    const int coordinates[] = {at.inner, at.outer, at.entry};
    sim_tma_load(shared, &map, coordinates, barrier, ranks);
}

DEVICE void tma_load(int shared, const tensor_map &map, tma_coordinates at, int barrier,
                     bool = false) {
    tma_load_multicast(shared, map, at, barrier, 1 << sim_here.rank);
}

DEVICE void tma_store(const tensor_map &map, tma_coordinates at, int shared) {
    const int coordinates[] = {at.inner, at.outer, at.entry};
    sim_tma_store(&map, coordinates, shared);
}

DEVICE void tma_commit_stores() { sim_tma_commit_stores(); }
DEVICE void tma_wait_for_stores() { sim_tma_wait_for_stores(); }

template <bool TRANSPOSED> DEVICE void stmatrix(int shared, const uint32_t (&words)[4]) {
    const sim_offer *offers = sim_exchange(~0u, words, sizeof words);
    auto *line = static_cast<uint16_t *>(sim_cluster_memory(shared, 16));
    for (int e = 0; e < 8; e++) {
        int row = TRANSPOSED ? e : sim_lane() % 8, col = TRANSPOSED ? sim_lane() % 8 : e;
        line[e] = sim_bits<bundle<uint16_t, 8>>(offers[4 * row + col / 2])
                      .at[sim_lane() / 8 * 2 + col % 2];
    }
}
