#include "cuda/client.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static cu_result answer(int *to, int value) {
    *to = value;
    return CU_SUCCESS;
}

static cu_result init(void) { return CU_SUCCESS; }
static cu_result version(int *to) { return answer(to, OLDEST_DRIVER); }
static cu_result count(int *to) { return answer(to, 1); }
static cu_result attribute(int *to, int which) {
    return answer(to, which == CU_DEVICE_MAJOR ? 9 : which == CU_DEVICE_HAS_WATCHDOG);
}

#define IS(name, other) (__builtin_strcmp(#name, #other) == 0)
#define DEFINE(name, parameters)                                       \
    cu_result name(int *to, int which) {                               \
        return IS(name, cuInit)                 ? init()               \
               : IS(name, cuDriverGetVersion)   ? version(to)          \
               : IS(name, cuDeviceGetCount)     ? count(to)            \
               : IS(name, cuDeviceGetAttribute) ? attribute(to, which) \
                                                : CU_OUT_OF_MEMORY;    \
    }
DRIVER_FUNCTIONS(DEFINE)
CLIENT_FUNCTIONS(DEFINE)
