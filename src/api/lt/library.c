/* cuBLASLt's handles, versions and logger. */
#include "api/identity.h"
#include "routines/lt/lt.h"

#include <stdatomic.h>

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
    return CALL_ASIDE(ballast_create, .result = UNTYPED(lightHandle));
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    return CALL(ballast_destroy, .more = NULL);
}

size_t cublasLtGetVersion(void) { return (size_t)this_face.number; }
size_t cublasLtGetCudartVersion(void) { return (size_t)this_face.runtime; }
const char *cublasLtGetStatusName(cublasStatus_t status) { return status_text_of(status).name; }
const char *cublasLtGetStatusString(cublasStatus_t status) {
    return status_text_of(status).meaning;
}

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value) {
    return give_property(__func__, type, value);
}

/* Plans cost too little to cache, and cuBLASLt's host code has no choice of instructions here. So
 * these only read back. */
static atomic_size_t cache_capacity = 8192;
static atomic_uint disabled_instructions;

cublasStatus_t cublasLtHeuristicsCacheGetCapacity(size_t *capacity) {
    if (!capacity) return REFUSE(INVALID_VALUE, "capacity is NULL, but this call needs it");
    *capacity = cache_capacity;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtHeuristicsCacheSetCapacity(size_t capacity) {
    cache_capacity = capacity;
    return CUBLAS_STATUS_SUCCESS;
}

unsigned cublasLtDisableCpuInstructionsSetMask(unsigned mask) {
    return atomic_exchange(&disabled_instructions, mask);
}

#define CONFIGURE(change, listener, ...)                                                      \
    CALL_ASIDE(ballast_lt_configure_logger, .more = &(lt_logger_arguments){change, listener}, \
               __VA_ARGS__)

cublasStatus_t cublasLtLoggerSetCallback(cublasLtLoggerCallback_t callback) {
    return CONFIGURE(LT_LOG_CALLBACK, callback, );
}
cublasStatus_t cublasLtLoggerSetFile(FILE *file) {
    return CONFIGURE(LT_LOG_STREAM, NULL, .a = UNTYPED(file));
}
cublasStatus_t cublasLtLoggerOpenFile(const char *logFile) {
    return CONFIGURE(LT_LOG_FILE, NULL, .a = UNTYPED(logFile));
}
cublasStatus_t cublasLtLoggerSetLevel(int level) {
    return CONFIGURE(LT_LOG_LEVEL, NULL, .n = VALUE(level));
}
cublasStatus_t cublasLtLoggerSetMask(int mask) {
    return CONFIGURE(LT_LOG_MASK, NULL, .n = VALUE(mask));
}
cublasStatus_t cublasLtLoggerForceDisable(void) { return CONFIGURE(LT_LOG_DISABLE, NULL, ); }
