/* Versions, status texts and logging. */
#include "api/identity.h"

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version) {
    (void)handle;
    if (!version) return REFUSE(INVALID_VALUE, "version is NULL, but this call needs it");
    *version = this_face.number;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    return give_property(__func__, type, value);
}

size_t cublasGetCudartVersion(void) { return (size_t)this_face.runtime; }

const char *cublasGetStatusName(cublasStatus_t status) { return status_text_of(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return status_text_of(status).meaning; }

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
