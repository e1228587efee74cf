/* Handles and their settings. */
#include "api/face.h"
#include <cublas_v2.h>

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    return CALL_UNBOUND(ballast_create, .result = UNTYPED(handle));
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    return CALL(ballast_destroy, .more = NULL);
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t *streamId) {
    return CALL(ballast_get_stream, .result = UNTYPED(streamId));
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t streamId) {
    return CALL(ballast_set_stream, .a = UNTYPED(streamId));
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace,
                                     size_t workspaceSizeInBytes) {
    return CALL(ballast_set_workspace, .a = UNTYPED(workspace), .n = VALUE(workspaceSizeInBytes));
}

cublasStatus_t cublasGetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int **mantissaBitCount) {
    return CALL(ballast_get_bit_count_pointer, .result = UNTYPED(mantissaBitCount));
}

cublasStatus_t cublasSetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int *mantissaBitCount) {
    return CALL(ballast_set_bit_count_pointer, .a = UNTYPED(mantissaBitCount));
}

/* In no header, but cuSOLVER calls them. */
cublasStatus_t cublasGetEnvironmentMode(cublasHandle_t handle, int *mode);
cublasStatus_t cublasSetEnvironmentMode(cublasHandle_t handle, int mode);

#define MODE(getter, setter, which, Type, argument)                                      \
    cublasStatus_t getter(cublasHandle_t handle, Type *argument) {                       \
        return CALL(ballast_get_mode, .which_mode = which, .result = UNTYPED(argument)); \
    }                                                                                    \
    cublasStatus_t setter(cublasHandle_t handle, Type argument) {                        \
        return CALL(ballast_set_mode, .which_mode = which, .n = ENUM(argument));         \
    }

MODE(cublasGetPointerMode_v2, cublasSetPointerMode_v2, POINTER_MODE, cublasPointerMode_t, mode)
MODE(cublasGetMathMode, cublasSetMathMode, MATH_MODE, cublasMath_t, mode)
MODE(cublasGetAtomicsMode, cublasSetAtomicsMode, ATOMICS_MODE, cublasAtomicsMode_t, mode)
MODE(cublasGetSmCountTarget, cublasSetSmCountTarget, SM_COUNT_TARGET, int, smCountTarget)
MODE(cublasGetEnvironmentMode, cublasSetEnvironmentMode, ENVIRONMENT_MODE, int, mode)
MODE(cublasGetEmulationStrategy, cublasSetEmulationStrategy, EMULATION_STRATEGY,
     cublasEmulationStrategy_t, emulationStrategy)
MODE(cublasGetEmulationSpecialValuesSupport, cublasSetEmulationSpecialValuesSupport,
     EMULATION_SPECIAL_VALUES, cudaEmulationSpecialValuesSupport, mask)
MODE(cublasGetFixedPointEmulationMantissaControl, cublasSetFixedPointEmulationMantissaControl,
     MANTISSA_CONTROL, cudaEmulationMantissaControl, mantissaControl)
MODE(cublasGetFixedPointEmulationMaxMantissaBitCount,
     cublasSetFixedPointEmulationMaxMantissaBitCount, MAX_MANTISSA_BITS, int, maxMantissaBitCount)
MODE(cublasGetFixedPointEmulationMantissaBitOffset, cublasSetFixedPointEmulationMantissaBitOffset,
     MANTISSA_BIT_OFFSET, int, mantissaBitOffset)
