/* What the cuBLAS and cuBLASLt faces both say of themselves and of their statuses. */
#pragma once

#include "api/face.h"
#include "api/version.h"
#include <cublas_v2.h>

static inline cublasStatus_t give_property(const char *export, libraryPropertyType type,
                                           int *value) {
    const int parts[] = {this_face.major, this_face.minor, this_face.patch};
    const char *problem = !value ? "value is NULL, but this call needs it"
                          : (unsigned)type >= COUNT_OF(parts)
                              ? "type must be MAJOR_VERSION, MINOR_VERSION or PATCH_LEVEL"
                              : NULL;
    if (problem) return (cublasStatus_t)ballast_refuse(export, INVALID_VALUE, problem);
    *value = parts[type];
    return CUBLAS_STATUS_SUCCESS;
}

typedef struct {
    const char *name, *meaning;
} status_text;

static inline status_text status_text_of(cublasStatus_t status) {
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
