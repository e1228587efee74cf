/* Kernel times as the GPU records them. */
#include "cli/measure/machine.h"
#include "core/os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONCURRENT_KERNEL = 10, BUFFER_BYTES = 1 << 20 };

/* The start of CUPTI's kernel record, which is the same in CUDA 12 and 13. */
typedef struct {
    uint32_t kind, configuration[3];
    uint64_t start_ns, end_ns;
    char launch[72];
    const char *name;
} kernel_record;

static void *cupti;
static launch_trace trace;

#define CUPTI(name, parameters, ...) ((int(*) parameters)function_in(cupti, #name))(__VA_ARGS__)

static void give_buffer(void **buffer, size_t *bytes, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = BUFFER_BYTES;
    *most_records = 0;
}

static void note(const kernel_record *record) {
    double ms = (double)(record->end_ns - record->start_ns) / 1e6;
    trace.longest_ms = fmax(trace.longest_ms, ms);
    for (int i = 0; i < MOST_KERNELS; i++) {
        char *name = trace.kernels[i].name;
        if (!name[0]) snprintf(name, sizeof trace.kernels[i].name, "%s", record->name);
        if (strncmp(name, record->name, sizeof trace.kernels[i].name - 1) != 0) continue;
        trace.kernels[i].launches++;
        trace.kernels[i].ms += ms;
        return;
    }
}

static void take_buffer(void *context, uint32_t stream, void *buffer, size_t bytes, size_t filled) {
    (void)context;
    (void)stream;
    (void)bytes;
    for (kernel_record *record = NULL;
         CUPTI(cuptiActivityGetNextRecord, (void *, size_t, kernel_record **), buffer, filled,
               &record) == 0;)
        if (record->kind == CONCURRENT_KERNEL) note(record);
    free(buffer);
}

void begin_trace(void) {
    static const char *const sonames[] = {"libcupti.so.13", "libcupti.so.12"};
    trace = (launch_trace){.longest_ms = NAN};
    for (size_t i = 0; i < COUNT_OF(sonames) && on_gpu && !cupti; i++)
        cupti = os_open_library(sonames[i]);
    if (cupti &&
        CUPTI(cuptiActivityRegisterCallbacks, (void *, void *), give_buffer, take_buffer) == 0)
        CUPTI(cuptiActivityEnable, (int), CONCURRENT_KERNEL);
}

launch_trace end_trace(void) {
    wait_for_work();
    if (cupti)
        CUPTI(cuptiActivityFlushAll, (int), 1),
            CUPTI(cuptiActivityDisable, (int), CONCURRENT_KERNEL);
    return trace;
}
