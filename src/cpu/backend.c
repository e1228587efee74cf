/* The CPU back end: "device" memory is the host's, and every call is complete when it returns. */
#include "core/settings.h"
#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

static void *cpu_open(call *call) {
    (void)call;
    return (void *)&cpu_backend;
}

static void cpu_close(void *device) { (void)device; }

static void *cpu_allocate(call *call, int64_t bytes) {
    void *address = malloc((size_t)bytes);
    if (!address)
        call_fail(call, ALLOC_FAILED, "cannot get %lld bytes of host memory; use smaller sizes",
                  (long long)bytes);
    return address;
}

static void cpu_release(call *call, void *address) {
    (void)call;
    free(address);
}

static place cpu_locate(call *call, const void *address) {
    (void)call;
    (void)address;
    return (place){.device_can_reach = true, .host_can_reach = true};
}

static bool cpu_settle(call *call) { return call->status == SUCCESS; }

static void cpu_run(call *call, call_work *work, const void *arguments) {
    int64_t need = call_rehearse(call, work, arguments, current_settings().scratch_bytes);
    void *memory = need > 0 && call->status == SUCCESS ? cpu_allocate(call, need) : NULL;
    if (call->status == SUCCESS) call_perform(call, work, arguments, memory);
    free(memory);
}

static bool cpu_copy(call *call, const copy_op *op) {
    bool has_gaps = op->to_pitch != op->run_bytes || op->from_pitch != op->run_bytes;
    int64_t together = has_gaps ? 1 : op->count;
    for (int64_t i = 0; i < op->count && !call->rehearsing; i += together)
        memmove((char *)op->to + i * op->to_pitch, (const char *)op->from + i * op->from_pitch,
                (size_t)(together * op->run_bytes));
    return true;
}

static bool cpu_make_rotation(call *call, const rotation_op *op) {
    if (!call->rehearsing) make_rotation_on_host(op);
    return true;
}

const backend cpu_backend = {.name = "cpu",
                             .open = cpu_open,
                             .close = cpu_close,
                             .allocate = cpu_allocate,
                             .release = cpu_release,
                             .locate = cpu_locate,
                             .settle = cpu_settle,
                             .run = cpu_run,
                             .copy = cpu_copy,
                             .map = cpu_map,
                             .reduce = cpu_reduce,
                             .make_rotation = cpu_make_rotation,
                             .product = cpu_product,
                             .epilogue = cpu_epilogue,
                             .recode = cpu_recode,
                             .solve = cpu_solve,
                             .factor = cpu_factor,
                             .invert = cpu_invert,
                             .interchange = cpu_interchange};
