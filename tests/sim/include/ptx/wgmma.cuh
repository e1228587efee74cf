// kernels/ptx/wgmma.cuh on the host.
#pragma once

#include "ptx/tma.cuh"

template <int COUNT> DEVICE void lower_registers_to() {}
template <int COUNT> DEVICE void raise_registers_to() {}

DEVICE void wgmma_fence() {}
DEVICE void wgmma_commit() { sim_wgmma_commit(); }
template <int PENDING> DEVICE void wgmma_wait() { sim_wgmma_wait(PENDING); }
template <class T> DEVICE void pin(T &) {}

enum class wgmma_type {
    f16 = SIM_F16,
    bf16 = SIM_BF16,
    tf32 = SIM_TF32,
    s8 = SIM_S8,
    e4m3 = SIM_E4M3,
    e5m2 = SIM_E5M2
};

// Each kind takes the time of 16 values of k in 16 bits.
inline void sim_issue(sim_wgmma instruction, void *acc, const uint32_t (&a)[4]) {
    sim_done.tensor += instruction.cols * 8;
    sim_wgmma_start(&instruction, acc, a);
}

template <wgmma_type A, wgmma_type B, bool A_MN_MAJOR = false, bool B_MN_MAJOR = false, class T,
          int COUNT>
DEVICE void wgmma(T (&acc)[COUNT], uint64_t a, uint64_t b, int accumulate) {
    sim_issue({{a, sim_format(A), A_MN_MAJOR},
               {b, sim_format(B), B_MN_MAJOR},
               2 * COUNT,
               accumulate != 0},
              acc, {});
}

template <int COUNT>
DEVICE void wgmma_from_registers(float (&acc)[COUNT], uint32_t (&a)[4], uint64_t b,
                                 int accumulate) {
    sim_issue({{0, SIM_TF32}, {b, SIM_TF32}, 2 * COUNT, accumulate != 0}, acc, a);
}
