/* Creating cublasXt's handles, and their settings. */
#include "routines/checks.h"
#include "xt/routines.h"
#include "xt/xt.h"

#include <stdlib.h>

void ballast_xt_create(call *call, const arguments *args) {
    if (!call_needs(call, args->result.name, args->result.address)) return;
    const backend *chosen = chosen_backend(call, BACKEND_AUTO);
    const char *reason;
    if (chosen == &cuda_backend && start_driver(&reason) != DRIVER_READY)
        call_fail(call, NOT_INITIALIZED, "%s", reason);
    if (call->status != SUCCESS) return;
    xt_handle *xt = malloc(sizeof *xt);
    if (!xt) {
        call_fail(call, ALLOC_FAILED, "the host is out of memory");
        return;
    }
    *xt = (xt_handle){.handle.backend = chosen == &cuda_backend ? &tiled_backend : chosen,
                      .busy = OS_LOCK_INIT};
    *(void **)args->result.address = xt;
}

void ballast_xt_destroy(call *call, const arguments *args) {
    (void)args;
    close_gpus(xt_of(call));
    free(xt_of(call));
}

static xt_handle *begin_change(const call *call) {
    os_acquire(&xt_of(call)->busy);
    return xt_of(call);
}

static void end_change(const call *call) { os_release(&xt_of(call)->busy); }

static void give(call *call, const arguments *args, int value) {
    if (call_needs(call, args->result.name, args->result.address))
        *(int *)args->result.address = value;
}

static bool has_device_list(call *call, const arguments *args) {
    return is_between(call, args->count, 1, MOST_GPUS) &&
           call_needs(call, args->x.name, args->x.address);
}

void ballast_xt_select(call *call, const arguments *args) {
    if (has_device_list(call, args) && call->from.handle->backend == &tiled_backend) {
        select_gpus(call, begin_change(call), (int)args->count.value, args->x.address);
        end_change(call);
    }
}

void ballast_xt_count_boards(call *call, const arguments *args) {
    if (!has_device_list(call, args)) return;
    int boards = 0;
    for (int i = 0; i < args->count.value; i++) boards += is_first_mention(args->x.address, i);
    give(call, args, boards);
}

void ballast_xt_most_boards(call *call, const arguments *args) { give(call, args, MOST_GPUS); }

void ballast_xt_set_block(call *call, const arguments *args) {
    if (is_between(call, args->n, 1, INT32_MAX)) {
        begin_change(call)->block = (int)args->n.value;
        end_change(call);
    }
}

void ballast_xt_get_block(call *call, const arguments *args) {
    enum { NVIDIA_DEFAULT = 1024 };
    int block = begin_change(call)->block;
    end_change(call);
    give(call, args, block ? block : NVIDIA_DEFAULT);
}

void ballast_xt_set_pinning(call *call, const arguments *args) {
    if (is_between(call, args->n, 0, 1)) {
        begin_change(call)->pins = args->n.value;
        end_change(call);
    }
}

void ballast_xt_get_pinning(call *call, const arguments *args) {
    give(call, args, begin_change(call)->pins);
    end_change(call);
}

/* cublasXtOpType_t is in the order of element_type. */
static bool is_shared_routine(call *call, const arguments *args) {
    enum { GEMM, LAST_ROUTINE = 11 };
    return is_between(call, args->algo, GEMM, LAST_ROUTINE) &&
           is_between(call, args->compute, F32, C64) &&
           (args->algo.value == GEMM ||
            call_fail(call, NOT_SUPPORTED, "blasOp is %d, but the CPU can share only CUBLASXT_GEMM",
                      (int)args->algo.value));
}

void ballast_xt_set_cpu_routine(call *call, const arguments *args) {
    if (is_shared_routine(call, args)) {
        begin_change(call)->cpu[args->compute.value].gemm = (void *)args->more;
        end_change(call);
    }
}

void ballast_xt_set_cpu_ratio(call *call, const arguments *args) {
    float ratio = *(const float *)args->more;
    if (!(ratio >= 0 && ratio <= 1))
        call_fail(call, INVALID_VALUE, "ratio is %g, but must be from 0 to 1", ratio);
    else if (is_shared_routine(call, args)) {
        begin_change(call)->cpu[args->compute.value].ratio = ratio;
        end_change(call);
    }
}
