#include "cuda/failure.h"

typedef struct {
    cu_result error;
    status status; /* SUCCESS for the caller's usual one */
    const char *advice;
} diagnosis;

static const char bad_address[] =
    "this or an earlier kernel used a bad address; check that arrays are in GPU memory and as "
    "large as the sizes say, and that the pointer mode matches the scalars";
static const char wrong_build[] =
    "this build has no kernels that this GPU and driver can run; rebuild with nvcc and the GPU in "
    "BALLAST_ARCHITECTURES, or update the driver";
static const char lost_context[] =
    "the handle's context was destroyed or reset; create a new handle";
static const char not_capturable[] =
    "a stream capture forbids it; capture on the handle's own stream, and in device pointer mode "
    "for routines that return a value";

static const diagnosis diagnoses[] = {
    {CU_OUT_OF_MEMORY, ALLOC_FAILED, "free some GPU memory, or use smaller sizes"},
    {CU_LAUNCH_TIMEOUT, EXECUTION_FAILED,
     "the display watchdog reset the GPU, and the program must start again; if the long kernel was "
     "Ballast's, lower BALLAST_LAUNCH_BUDGET_MS"},
    {CU_ILLEGAL_ADDRESS, EXECUTION_FAILED, bad_address},
    {CU_MISALIGNED_ADDRESS, EXECUTION_FAILED, bad_address},
    {CU_LAUNCH_FAILED, EXECUTION_FAILED,
     "an earlier kernel crashed or was stopped by the watchdog, and the program must start again"},
    {CU_NO_BINARY_FOR_GPU, ARCH_MISMATCH, wrong_build},
    {CU_UNSUPPORTED_PTX_VERSION, ARCH_MISMATCH, wrong_build},
    {CU_INVALID_IMAGE, ARCH_MISMATCH, wrong_build},
    {CU_INVALID_CONTEXT, NOT_INITIALIZED, lost_context},
    {CU_CONTEXT_IS_DESTROYED, NOT_INITIALIZED, lost_context},
    {CU_DEINITIALIZED, NOT_INITIALIZED, "the process is exiting"},
    {CU_INVALID_HANDLE, SUCCESS,
     "check that the stream still exists, and belongs to the handle's context"},
    {CU_CAPTURE_UNSUPPORTED, SUCCESS, not_capturable},
    {CU_CAPTURE_INVALIDATED, SUCCESS, not_capturable},
    {CU_CAPTURE_IMPLICIT, SUCCESS, not_capturable},
};

bool driver_did(call *call, cu_result result, status usual, const char *action) {
    if (result == CU_SUCCESS) return true;
    diagnosis found = {result, SUCCESS, "check the arguments, and that nvidia-smi works"};
    for (size_t i = 0; i < COUNT_OF(diagnoses); i++)
        if (diagnoses[i].error == result) found = diagnoses[i];
    return call_fail(call, found.status == SUCCESS ? usual : found.status,
                     "cannot %s (CUDA error %d, %s): %s", action, result, driver_error_text(result),
                     found.advice);
}
