/* The legacy interface's state and memory. */
#include "api/face.h"
#include "api/version.h"
#include <cublas.h>

cublasStatus_t cublasInit(void) { return CALL_LEGACY(ballast_init, .more = NULL); }

cublasStatus_t cublasShutdown(void) { return CALL_BRIEFLY(ballast_shutdown, .more = NULL); }

cublasStatus_t cublasGetError(void) { return (cublasStatus_t)ballast_take_legacy_status(); }

static void give_version(call *call, const arguments *args) {
    if (args->result.address)
        *(int *)args->result.address = this_face.number;
    else
        call->status = ballast_refuse(call->from.name, INVALID_VALUE,
                                      "version is NULL, but this call needs it");
}

cublasStatus_t cublasGetVersion(int *version) {
    return CALL_UNBOUND(give_version, .result = ITEM(version));
}

cublasStatus_t cublasAlloc(int n, int elemSize, void **devicePtr) {
    return CALL_BRIEFLY(ballast_alloc, .n = VALUE(n), .k = VALUE(elemSize),
                        .result = UNTYPED(devicePtr));
}

cublasStatus_t cublasFree(void *devicePtr) {
    return CALL_BRIEFLY(ballast_free, .a = UNTYPED(devicePtr));
}

cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
    return CALL_LEGACY(ballast_set_stream, .a = UNTYPED(stream));
}
