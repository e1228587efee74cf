// kernels/ptx/arrival.cuh on the host, where a launch's threads take turns.
#pragma once

#include "ptx/entry.cuh"

DEVICE uint32_t count_arrival(uint32_t *counter, uint32_t last) {
    return atomicExch<uint32_t>(counter, *counter >= last ? 0 : *counter + 1);
}
