/* Calls a logged function in any library that has cuBLAS's interface. */
#pragma once

#include "cli/replay/logged_call.h"

#include <ffi.h>
#include <string.h>

typedef struct {
    void *cublas, *lt; /* the libraries */
    void *handle, *workspace;
    const logged_call *call;
    void *address[MOST_ARGUMENTS]; /* of each array, list and descriptor */
                                   /* All that can be settled before a call is timed. */
    void *function;
    ffi_cif interface;
    ffi_type *types[MOST_ARGUMENTS];
    const void *values[MOST_ARGUMENTS];
} invocation;

static inline bool is_xt(const invocation *v) {
    return strstr(v->call->function->name, "cublasXt") != NULL;
}

/* Makes a handle in the call's modes, and its lists and descriptors. The caller places the arrays.
 */
void begin_invocation(invocation *v);
void end_invocation(const invocation *v);

/* Sets the descriptors' attributes, some of which are addresses. */
void pass_attributes(const invocation *v);

/* Gives the status. */
int invoke(invocation *v);

/* Gives up with the library's explanation, unless the status is 0. */
void require_success(const invocation *v, int status);
