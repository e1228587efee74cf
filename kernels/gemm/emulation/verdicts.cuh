// In Hopper's pipeline, the producer decides what becomes of a tile. Its first stage brings that
// verdict, and nothing else if the tile is not to be summed.
#pragma once

#include "gemm/large/wgmma/pipeline.cuh"

// Verdicts up to 0 skip the tile. Both of these return the verdict.
DEVICE int send_verdict(pipeline &ring, int verdict) {
    ring.await_empty();
    if (elect_one()) {
        ring.stage_note() = max(verdict, 0);
        if (verdict <= 0) mbarrier_arrive(ring.full_barrier());
    }
    if (verdict <= 0) ring.advance();
    return max(verdict, 0);
}

DEVICE int receive_verdict(pipeline &ring) {
    ring.await_full();
    int verdict = __shfl_sync(~0u, own_lane() ? 0 : ring.stage_note(), 0);
    if (verdict == 0) {
        ring.release(ring.stage);
        ring.advance();
    }
    return verdict;
}
