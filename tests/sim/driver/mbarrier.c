/* Hopper's transaction barriers, kept in the eight bytes that the kernel sets aside. */
#include "internal.h"

typedef struct {
    int32_t bytes; /* still to come; negative if some came before they were expected */
    int16_t pending;
    uint8_t arrivals, phase;
} mbarrier;

static mbarrier *barrier_at(uint32_t address) {
    mbarrier *b = sim_cluster_memory(address, sizeof *b);
    if (b->phase > 1) trap(CU_LAUNCH_FAILED, "uses an mbarrier that is not initialised");
    return b;
}

void sim_mbarrier_init(uint32_t address, int arrivals) {
    if (arrivals < 1 || arrivals > UINT8_MAX)
        trap(CU_LAUNCH_FAILED, "expects %d arrivals", arrivals);
    *(mbarrier *)sim_cluster_memory(address, sizeof(mbarrier)) =
        (mbarrier){0, (int16_t)arrivals, (uint8_t)arrivals, 0};
}

void sim_mbarrier_update(uint32_t address, int arrivals, int bytes) {
    mbarrier *b = barrier_at(address);
    b->pending = (int16_t)(b->pending - arrivals);
    b->bytes += bytes;
    if (b->pending < 0) trap(CU_LAUNCH_FAILED, "arrives once too often at an mbarrier");
    if (b->pending > 0 || b->bytes != 0) return;
    b->pending = b->arrivals;
    b->phase ^= 1;
    wake_waiters(b);
}

void sim_mbarrier_wait(uint32_t address, int parity) {
    const mbarrier *b = barrier_at(address);
    while (b->phase == parity) wait_for_event(b);
}
