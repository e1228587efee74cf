/* Versions, status texts and logging. */
#include "api/face.h"
#include "api/version.h"
#include <cublas_v2.h>

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version) {
    (void)handle;
    if (!version) return REFUSE(INVALID_VALUE, "version is NULL, but this call needs it");
    *version = this_face.number;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    if (!value) return REFUSE(INVALID_VALUE, "value is NULL, but this call needs it");
    switch (type) {
    case MAJOR_VERSION: *value = this_face.major; break;
    case MINOR_VERSION: *value = this_face.minor; break;
    case PATCH_LEVEL: *value = this_face.patch; break;
    default:
        return REFUSE(INVALID_VALUE, "type must be MAJOR_VERSION, MINOR_VERSION or PATCH_LEVEL");
    }
    return CUBLAS_STATUS_SUCCESS;
}

size_t cublasGetCudartVersion(void) { return (size_t)this_face.runtime; }

typedef struct {
    const char *name, *meaning;
} status_text;

static status_text text_of(cublasStatus_t status) {
#define TEXT(enumerator, meaning) \
    case enumerator: return (status_text){#enumerator, meaning};
    switch (status) {
        TEXT(CUBLAS_STATUS_SUCCESS, "success")
        TEXT(CUBLAS_STATUS_NOT_INITIALIZED, "there is no usable handle, driver or GPU")
        TEXT(CUBLAS_STATUS_ALLOC_FAILED, "memory ran out")
        TEXT(CUBLAS_STATUS_INVALID_VALUE, "an argument has a value that is not allowed")
        TEXT(CUBLAS_STATUS_ARCH_MISMATCH, "this build has no kernels for the GPU")
        TEXT(CUBLAS_STATUS_MAPPING_ERROR, "a copy to or from the GPU failed")
        TEXT(CUBLAS_STATUS_EXECUTION_FAILED, "a kernel could not be run")
        TEXT(CUBLAS_STATUS_INTERNAL_ERROR, "the driver refused a request")
        TEXT(CUBLAS_STATUS_NOT_SUPPORTED, "this combination of arguments is not supported")
        TEXT(CUBLAS_STATUS_LICENSE_ERROR, "a licence is missing")
    default: return (status_text){"<unknown>", "this is no cuBLAS status"};
    }
}

const char *cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return text_of(status).meaning; }

cublasStatus_t cublasLoggerConfigure(int logIsOn, int logToStdOut, int logToStdErr,
                                     const char *logFileName) {
    return (cublasStatus_t)ballast_configure_logger(__func__, logIsOn, logToStdOut, logToStdErr,
                                                    logFileName);
}

cublasStatus_t cublasSetLoggerCallback(cublasLogCallback userCallback) {
    ballast_set_logger_callback(userCallback);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetLoggerCallback(cublasLogCallback *userCallback) {
    if (!userCallback) return REFUSE(INVALID_VALUE, "userCallback is NULL, but this call needs it");
    *userCallback = ballast_logger_callback();
    return CUBLAS_STATUS_SUCCESS;
}

void cublasXerbla(const char *srName, int info) { ballast_xerbla(srName, info); }

#define UNDOCUMENTED(name)                                                                 \
    cublasStatus_t name(void);                                                             \
    cublasStatus_t name(void) {                                                            \
        return REFUSE(NOT_SUPPORTED,                                                       \
                      "this is in no cuBLAS header, so Ballast cannot know what it does"); \
    }

UNDOCUMENTED(cublasSbdmm)
UNDOCUMENTED(cublasDbdmm)
UNDOCUMENTED(cublasCbdmm)
UNDOCUMENTED(cublasZbdmm)
UNDOCUMENTED(cublasGetBackdoor)
UNDOCUMENTED(cublasSetBackdoor)
UNDOCUMENTED(cublasSetBackdoorEx)
