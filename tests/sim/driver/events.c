/* Events, for the ballast command. Work runs as it is submitted, so they read the host's clock. */
#include "internal.h"

#include <stdlib.h>
#include <time.h>

struct cu_event {
    struct timespec recorded;
};

cu_result cuEventCreate(cu_event *event, unsigned flags) {
    (void)flags;
    *event = calloc(1, sizeof **event);
    return *event ? CU_SUCCESS : CU_OUT_OF_MEMORY;
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
    (void)stream;
    clock_gettime(CLOCK_MONOTONIC, &event->recorded);
    return CU_SUCCESS;
}

cu_result cuEventElapsedTime(float *ms, cu_event from, cu_event to) {
    *ms = (float)(to->recorded.tv_sec - from->recorded.tv_sec) * 1e3f +
          (float)(to->recorded.tv_nsec - from->recorded.tv_nsec) / 1e6f;
    return CU_SUCCESS;
}
