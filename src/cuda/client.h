/* More of the driver API, for the programs that call Ballast: its command and its tests. */
#pragma once

#include "cuda/driver.h"

#define CLIENT_FUNCTIONS(FUNCTION)                                                    \
    FUNCTION(cuDevicePrimaryCtxReset_v2, (cu_device))                                 \
    FUNCTION(cuCtxCreate_v2, (cu_context *, unsigned, cu_device))                     \
    FUNCTION(cuCtxDestroy_v2, (cu_context))                                           \
    FUNCTION(cuMemAllocManaged, (void **, size_t, unsigned))                          \
    FUNCTION(cuMemcpy, (void *, const void *, size_t))                                \
    FUNCTION(cuMemcpyHtoD_v2, (void *, const void *, size_t))                         \
    FUNCTION(cuMemcpyDtoH_v2, (void *, const void *, size_t))                         \
    FUNCTION(cuMemsetD8_v2, (void *, unsigned char, size_t))                          \
    FUNCTION(cuEventElapsedTime, (float *, cu_event, cu_event))                       \
    FUNCTION(cuStreamBeginCapture_v2, (cu_stream, int))                               \
    FUNCTION(cuStreamEndCapture, (cu_stream, cu_graph *))                             \
    FUNCTION(cuGraphInstantiateWithFlags, (cu_graph *, cu_graph, unsigned long long)) \
    FUNCTION(cuGraphLaunch, (cu_graph, cu_stream))                                    \
    FUNCTION(cuGraphClone, (cu_graph *, cu_graph))                                    \
    FUNCTION(cuGraphExecDestroy, (cu_graph))                                          \
    FUNCTION(cuGraphDestroy, (cu_graph))

typedef struct {
#define CLIENT_MEMBER(name, parameters) cu_result(*name) parameters;
    DRIVER_FUNCTIONS(CLIENT_MEMBER)
    CLIENT_FUNCTIONS(CLIENT_MEMBER)
#undef CLIENT_MEMBER
} client_table;
