/* cublasXt's handles and settings. */
#include "api/face.h"
#include "xt/routines.h"
#include <cublasXt.h>

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) {
    return CALL_ASIDE(ballast_xt_create, .result = UNTYPED(handle));
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
    return CALL(ballast_xt_destroy, .more = NULL);
}

/* NOLINTBEGIN(readability-non-const-parameter): NVIDIA's signatures */
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int nbDevices, int deviceId[]) {
    return CALL(ballast_xt_select, .count = VALUE(nbDevices), .x = UNTYPED(deviceId));
}

cublasStatus_t cublasXtGetNumBoards(int nbDevices, int deviceId[], int *nbBoards) {
    return CALL_ASIDE(ballast_xt_count_boards, .count = VALUE(nbDevices), .x = UNTYPED(deviceId),
                      .result = UNTYPED(nbBoards));
}
/* NOLINTEND(readability-non-const-parameter) */

cublasStatus_t cublasXtMaxBoards(int *nbGpuBoards) {
    return CALL_ASIDE(ballast_xt_most_boards, .result = UNTYPED(nbGpuBoards));
}

cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int blockDim) {
    return CALL(ballast_xt_set_block, .n = VALUE(blockDim));
}

cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int *blockDim) {
    return CALL(ballast_xt_get_block, .result = UNTYPED(blockDim));
}

cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode) {
    return CALL(ballast_xt_set_pinning, .n = ENUM(mode));
}

cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t *mode) {
    return CALL(ballast_xt_get_pinning, .result = UNTYPED(mode));
}

cublasStatus_t cublasXtSetCpuRoutine(cublasXtHandle_t handle, cublasXtBlasOp_t blasOp,
                                     cublasXtOpType_t type, void *blasFunctor) {
    return CALL(ballast_xt_set_cpu_routine, .algo = ENUM(blasOp), .compute = ENUM(type),
                .more = blasFunctor);
}

cublasStatus_t cublasXtSetCpuRatio(cublasXtHandle_t handle, cublasXtBlasOp_t blasOp,
                                   cublasXtOpType_t type, float ratio) {
    return CALL(ballast_xt_set_cpu_ratio, .algo = ENUM(blasOp), .compute = ENUM(type),
                .more = &ratio);
}
