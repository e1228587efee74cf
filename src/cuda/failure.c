#include "cuda/failure.h"

#include "core/backend.h"
#include "core/watch/history.h"
#include "cuda/device.h"

typedef enum {
    PASSING,
    STICKY,         /* every later call in the context fails too */
    STICKY_OR_RESET /* and a watchdog's reset may look like this */
} persistence;

typedef struct {
    cu_result error;
    status status; /* SUCCESS for the caller's usual one */
    persistence lasts;
    const char *advice;
} diagnosis;

static const char bad_address[] =
    "a kernel used a bad address; check that arrays are in GPU memory and as large as the sizes "
    "say, and that the pointer mode matches the scalars";
static const char crashed[] = "a kernel crashed or was stopped";
static const char wrong_build[] =
    "this build has no kernels that this GPU and driver can run; rebuild with nvcc and the GPU in "
    "BALLAST_ARCHITECTURES, or update the driver";
static const char lost_context[] =
    "the handle's context was destroyed or reset; create a new handle";
static const char not_capturable[] =
    "a stream capture forbids it; capture on the handle's own stream, and in device pointer mode "
    "for routines that return a value";

static const diagnosis diagnoses[] = {
    {CU_OUT_OF_MEMORY, ALLOC_FAILED, PASSING, "free some GPU memory, or use smaller sizes"},
    {CU_LAUNCH_TIMEOUT, EXECUTION_FAILED, STICKY,
     "the display watchdog reset the GPU; if the long kernel was Ballast's, lower "
     "BALLAST_LAUNCH_BUDGET_MS"},
    {CU_ILLEGAL_ADDRESS, EXECUTION_FAILED, STICKY, bad_address},
    {CU_MISALIGNED_ADDRESS, EXECUTION_FAILED, STICKY, bad_address},
    {CU_KERNEL_ASSERTED, EXECUTION_FAILED, STICKY,
     "an assertion failed in one of the program's own kernels"},
    {CU_LAUNCH_FAILED, EXECUTION_FAILED, STICKY_OR_RESET, crashed},
    {CU_UNKNOWN, EXECUTION_FAILED, STICKY_OR_RESET, crashed},
    {CU_NO_BINARY_FOR_GPU, ARCH_MISMATCH, PASSING, wrong_build},
    {CU_UNSUPPORTED_PTX_VERSION, ARCH_MISMATCH, PASSING, wrong_build},
    {CU_INVALID_IMAGE, ARCH_MISMATCH, PASSING, wrong_build},
    {CU_INVALID_CONTEXT, NOT_INITIALIZED, PASSING, lost_context},
    {CU_CONTEXT_IS_DESTROYED, NOT_INITIALIZED, PASSING, lost_context},
    {CU_DEINITIALIZED, NOT_INITIALIZED, PASSING, "the process is exiting"},
    {CU_NOT_INITIALIZED, NOT_INITIALIZED, PASSING,
     "this process is a fork of one that had started CUDA, which does not work in the child; fork "
     "before the first CUDA call, or start a new program (in Python, with the \"spawn\" method)"},
    {CU_INVALID_HANDLE, SUCCESS, PASSING,
     "check that the stream still exists, and belongs to the handle's context"},
    {CU_CAPTURE_UNSUPPORTED, SUCCESS, PASSING, not_capturable},
    {CU_CAPTURE_INVALIDATED, SUCCESS, PASSING, not_capturable},
    {CU_CAPTURE_IMPLICIT, SUCCESS, PASSING, not_capturable},
};

static void add_circumstances(text *more, const call *call, persistence lasts) {
    const device *d = call->from.handle ? call->from.handle->device : NULL;
    if (lasts == STICKY_OR_RESET && d && d->gpu.watchdog)
        text_add(more,
                 "; this GPU has a display watchdog, which stops any kernel that runs for seconds");
    text_add(more, ". %s. The program must start again",
             !call->has_started_work ? "The fault was there before this call"
             : call->began_idle      ? "The fault came from this call"
                                     : "The fault came from this call or from work before it, and "
                                       "BALLAST_CHECK=pointers tells which");
    text calls = {0};
    add_latest_calls(&calls);
    if (calls.length) text_add(more, ". The latest calls: %s", text_of(&calls));
    text_free(&calls);
}

bool driver_did(call *call, cu_result result, status usual, const char *action) {
    if (result == CU_SUCCESS) return true;
    diagnosis found = {result, SUCCESS, PASSING, "check the arguments, and run ballast doctor"};
    for (size_t i = 0; i < COUNT_OF(diagnoses); i++)
        if (diagnoses[i].error == result) found = diagnoses[i];
    text more = {0};
    if (found.lasts != PASSING) add_circumstances(&more, call, found.lasts);
    call_fail(call, found.status == SUCCESS ? usual : found.status,
              "cannot %s (CUDA error %d, %s): %s%s", action, result, driver_error_text(result),
              found.advice, text_of(&more));
    text_free(&more);
    return false;
}

bool driver_allocated(call *call, cu_result result, int64_t bytes, const char *action) {
    size_t available, total;
    if (result != CU_OUT_OF_MEMORY || driver.cuMemGetInfo_v2(&available, &total) != CU_SUCCESS)
        return driver_did(call, result, ALLOC_FAILED, action);
    return call_fail(call, ALLOC_FAILED,
                     "cannot %s: it takes %lld KiB, and %lld KiB of the GPU's %lld MiB are free; "
                     "free some GPU memory (nvidia-smi lists who holds it), or use smaller sizes",
                     action, (long long)divide_up(bytes, KIB), (long long)available / KIB,
                     (long long)total / MIB);
}
