/* The part of the CUDA driver API that Ballast uses, opened at run time. All of it is in driver
 * 525. The declarations are our own, so host code builds without a toolkit. */
#pragma once

#include "core/integer.h"

typedef int cu_result;
typedef int cu_device;
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_library *cu_library;
typedef struct cu_kernel *cu_kernel;
typedef struct cu_function *cu_function;
typedef struct cu_pool *cu_pool;
typedef struct cu_event *cu_event;
typedef struct cu_graph *cu_graph;
typedef struct cu_user_object *cu_user_object;

#define CU_STREAM_PER_THREAD ((cu_stream)2)

enum { OLDEST_DRIVER = 12000, DEPENDENT_LAUNCH_IN_GRAPHS = 12030 };

enum {
    CU_SUCCESS = 0,
    CU_INVALID_VALUE = 1,
    CU_OUT_OF_MEMORY = 2,
    CU_NOT_INITIALIZED = 3,
    CU_DEINITIALIZED = 4,
    CU_STUB_LIBRARY = 34,
    CU_NO_DEVICE = 100,
    CU_INVALID_IMAGE = 200,
    CU_INVALID_CONTEXT = 201,
    CU_NO_BINARY_FOR_GPU = 209,
    CU_UNSUPPORTED_PTX_VERSION = 222,
    CU_INVALID_HANDLE = 400,
    CU_NOT_FOUND = 500,
    CU_NOT_READY = 600,
    CU_ILLEGAL_ADDRESS = 700,
    CU_LAUNCH_TIMEOUT = 702,
    CU_CONTEXT_IS_DESTROYED = 709,
    CU_KERNEL_ASSERTED = 710,
    CU_MISALIGNED_ADDRESS = 716,
    CU_LAUNCH_FAILED = 719,
    CU_NOT_PERMITTED = 800,
    CU_CAPTURE_UNSUPPORTED = 900,
    CU_CAPTURE_INVALIDATED = 901,
    CU_CAPTURE_IMPLICIT = 906,
    CU_UNKNOWN = 999
};

enum {
    CU_DEVICE_MAX_PITCH = 11,
    CU_DEVICE_CLOCK_KHZ = 13,
    CU_DEVICE_SM_COUNT = 16,
    CU_DEVICE_HAS_WATCHDOG = 17,
    CU_DEVICE_MEMORY_CLOCK_KHZ = 36,
    CU_DEVICE_MEMORY_BUS_BITS = 37,
    CU_DEVICE_L2_BYTES = 38,
    CU_DEVICE_MAJOR = 75,
    CU_DEVICE_MINOR = 76,
    CU_DEVICE_SHARED_PER_SM = 81,
    CU_DEVICE_FP64_RATIO = 87,
    CU_DEVICE_READS_PAGEABLE = 88,
    CU_DEVICE_SHARED_PER_BLOCK = 97,
    CU_DEVICE_HAS_POOLS = 115
};

enum {
    CU_FUNCTION_PTX_VERSION = 5,
    CU_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_IS_MANAGED = 8,
    CU_POINTER_RANGE_START = 11,
    CU_POINTER_RANGE_BYTES = 12,
    CU_MEMORY_DEVICE = 2,
    CU_MEMORY_UNIFIED = 4,
    CU_POOL_PINNED = 1,
    CU_POOL_ON_DEVICE = 1,
    CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    CU_GRAPH_USER_OBJECT_MOVE = 1,
    CU_CAPTURE_MODE_RELAXED = 2,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6,
    CU_TENSOR_MAP_DATA_TYPE_UINT8 = 0,
    CU_TENSOR_MAP_DATA_TYPE_UINT16 = 1,
    CU_TENSOR_MAP_DATA_TYPE_UINT32 = 2,
    CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 = 11,
    CU_TENSOR_MAP_SWIZZLE_32B = 1, /* and then 64 and 128 */
    CU_DEV_RESOURCE_TYPE_SM = 1,
    CU_TENSOR_MAP_L2_PROMOTION_L2_256B = 3
};

typedef struct {
    int allocation_type, handle_types, location_type, location_id;
    void *security;
    unsigned char reserved[64];
} cu_pool_properties;

typedef struct {
    int allocation_type, handle_types, location_type, location_id;
    void *security;
    unsigned char flags[8];
} cu_memory_properties;

typedef struct {
    int location_type, location_id, flags;
} cu_memory_access;

typedef struct {
    int id, padding;
    unsigned values[16];
} cu_launch_attribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    cu_stream stream;
    const cu_launch_attribute *attributes;
    unsigned attribute_count;
} cu_launch;

typedef struct {
    size_t x, y;
    int memory_type;
    const void *host, *device, *array;
    size_t pitch;
} cu_copy_side;

typedef struct {
    cu_copy_side from, to;
    size_t width, height;
} cu_copy_2d;

typedef struct {
    int type;
    unsigned char reserved[92];
    unsigned sm_count;
    unsigned char more[156];
} cu_resource;

/* Device addresses are 64-bit integers to the driver, and are passed the same way as pointers. */
#define DRIVER_FUNCTIONS(FUNCTION)                                                                 \
    FUNCTION(cuInit, (unsigned))                                                                   \
    FUNCTION(cuDriverGetVersion, (int *))                                                          \
    FUNCTION(cuGetErrorString, (cu_result, const char **))                                         \
    FUNCTION(cuDeviceGet, (cu_device *, int))                                                      \
    FUNCTION(cuDeviceGetAttribute, (int *, int, cu_device))                                        \
    FUNCTION(cuDeviceGetName, (char *, int, cu_device))                                            \
    FUNCTION(cuDeviceTotalMem_v2, (size_t *, cu_device))                                           \
    FUNCTION(cuDevicePrimaryCtxRetain, (cu_context *, cu_device))                                  \
    FUNCTION(cuCtxGetCurrent, (cu_context *))                                                      \
    FUNCTION(cuCtxSetCurrent, (cu_context))                                                        \
    FUNCTION(cuCtxGetDevice, (cu_device *))                                                        \
    FUNCTION(cuCtxGetId, (cu_context, unsigned long long *))                                       \
    FUNCTION(cuLibraryLoadData,                                                                    \
             (cu_library *, const void *, int *, void **, unsigned, int *, void **, unsigned))     \
    FUNCTION(cuLibraryGetKernel, (cu_kernel *, cu_library, const char *))                          \
    FUNCTION(cuKernelGetFunction, (cu_function *, cu_kernel))                                      \
    FUNCTION(cuFuncGetAttribute, (int *, int, cu_function))                                        \
    FUNCTION(cuFuncSetAttribute, (cu_function, int, int))                                          \
    FUNCTION(cuLaunchKernelEx, (const cu_launch *, cu_function, void **, void **))                 \
    FUNCTION(cuLaunchHostFunc, (cu_stream, void (*)(void *), void *))                              \
    FUNCTION(cuTensorMapEncodeTiled,                                                               \
             (void *, int, unsigned, void *, const uint64_t *, const uint64_t *, const unsigned *, \
              const unsigned *, int, int, int, int))                                               \
    FUNCTION(cuMemAlloc_v2, (void **, size_t))                                                     \
    FUNCTION(cuMemFree_v2, (void *))                                                               \
    FUNCTION(cuMemGetInfo_v2, (size_t *, size_t *))                                                \
    FUNCTION(cuMemPoolCreate, (cu_pool *, const cu_pool_properties *))                             \
    FUNCTION(cuMemPoolTrimTo, (cu_pool, size_t))                                                   \
    FUNCTION(cuMemAddressReserve, (void **, size_t, size_t, void *, unsigned long long))           \
    FUNCTION(cuMemAddressFree, (void *, size_t))                                                   \
    FUNCTION(cuMemCreate,                                                                          \
             (unsigned long long *, size_t, const cu_memory_properties *, unsigned long long))     \
    FUNCTION(cuMemRelease, (unsigned long long))                                                   \
    FUNCTION(cuMemMap, (void *, size_t, size_t, unsigned long long, unsigned long long))           \
    FUNCTION(cuMemUnmap, (void *, size_t))                                                         \
    FUNCTION(cuMemSetAccess, (void *, size_t, const cu_memory_access *, size_t))                   \
    FUNCTION(cuUserObjectCreate, (cu_user_object *, void *, void (*)(void *), unsigned, unsigned)) \
    FUNCTION(cuUserObjectRelease, (cu_user_object, unsigned))                                      \
    FUNCTION(cuGraphRetainUserObject, (cu_graph, cu_user_object, unsigned, unsigned))              \
    FUNCTION(cuEventCreate, (cu_event *, unsigned))                                                \
    FUNCTION(cuEventDestroy_v2, (cu_event))                                                        \
    FUNCTION(cuEventRecord, (cu_event, cu_stream))                                                 \
    FUNCTION(cuEventQuery, (cu_event))                                                             \
    FUNCTION(cuStreamWaitEvent, (cu_stream, cu_event, unsigned))                                   \
    FUNCTION(cuStreamGetId, (cu_stream, unsigned long long *))                                     \
    FUNCTION(cuStreamGetCtx, (cu_stream, cu_context *))                                            \
    FUNCTION(cuStreamGetCaptureInfo_v2,                                                            \
             (cu_stream, int *, unsigned long long *, cu_graph *, const void ***, size_t *))       \
    FUNCTION(cuCtxSynchronize, (void))                                                             \
    FUNCTION(cuMemPoolDestroy, (cu_pool))                                                          \
    FUNCTION(cuMemAllocFromPoolAsync, (void **, size_t, cu_pool, cu_stream))                       \
    FUNCTION(cuMemFreeAsync, (void *, cu_stream))                                                  \
    FUNCTION(cuMemcpyAsync, (void *, const void *, size_t, cu_stream))                             \
    FUNCTION(cuMemcpy2DAsync_v2, (const cu_copy_2d *, cu_stream))                                  \
    FUNCTION(cuPointerGetAttributes, (unsigned, int *, void **, const void *))                     \
    FUNCTION(cuDeviceGetCount, (int *))                                                            \
    FUNCTION(cuDevicePrimaryCtxRelease_v2, (cu_device))                                            \
    FUNCTION(cuMemAllocHost_v2, (void **, size_t))                                                 \
    FUNCTION(cuMemFreeHost, (void *))                                                              \
    FUNCTION(cuStreamCreate, (cu_stream *, unsigned))                                              \
    FUNCTION(cuStreamDestroy_v2, (cu_stream))                                                      \
    FUNCTION(cuMemHostRegister_v2, (void *, size_t, unsigned))                                     \
    FUNCTION(cuMemHostUnregister, (void *))                                                        \
    FUNCTION(cuStreamIsCapturing, (cu_stream, int *))                                              \
    FUNCTION(cuStreamQuery, (cu_stream))                                                           \
    FUNCTION(cuStreamSynchronize, (cu_stream))                                                     \
    FUNCTION(cuThreadExchangeStreamCaptureMode, (int *))

typedef struct {
#define DRIVER_MEMBER(name, parameters) cu_result(*name) parameters;
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
#undef DRIVER_MEMBER
    int version;
    /* NULL in drivers that have no green contexts. */
    cu_result (*cuCtxGetDevResource)(cu_context, cu_resource *, int);
} driver_table;

/* Valid once start_driver() has reported DRIVER_READY. */
extern driver_table driver;

typedef enum { DRIVER_READY, DRIVER_NO_GPU, DRIVER_UNUSABLE } driver_state;

/* Loads and initialises the driver, once. Unless it is ready, `*reason` says why not. */
driver_state start_driver(const char **reason);

const char *driver_error_text(cu_result error);
