#include "cuda/driver.h"

#include "core/os/os.h"

#include <stdio.h>

driver_table driver;

static driver_state state;
static char reason_text[400];

#define NOT_READY(why, ...) \
    (snprintf(reason_text, sizeof reason_text, __VA_ARGS__), (driver_state)(why))

static driver_state load_driver(void) {
    void *library = os_open_library(OS_CUDA_DRIVER);
    if (!library)
        return NOT_READY(DRIVER_NO_GPU, "there is no NVIDIA driver (%s)", os_library_error());

    const char *missing = NULL;
#define FIND(name, parameters) \
    if (!os_find_function(library, #name, (void *)&driver.name)) missing = #name;
    DRIVER_FUNCTIONS(FIND)
#undef FIND
    os_find_function(library, "cuCtxGetDevResource", (void *)&driver.cuCtxGetDevResource);

    cu_result started = driver.cuInit ? driver.cuInit(0) : CU_UNKNOWN;
    if (started == CU_NO_DEVICE || started == CU_STUB_LIBRARY)
        return NOT_READY(DRIVER_NO_GPU, "the NVIDIA driver finds no GPU");
    int version = 0;
    cu_result asked = driver.cuDriverGetVersion ? driver.cuDriverGetVersion(&version) : CU_SUCCESS;
    if (missing || (asked == CU_SUCCESS && version < OLDEST_DRIVER))
        return NOT_READY(DRIVER_UNUSABLE,
                         "the NVIDIA driver supports CUDA %d.%d, which is too old; install driver "
                         "525 or later",
                         version / 1000, version % 1000 / 10);
    if (started != CU_SUCCESS)
        return NOT_READY(DRIVER_UNUSABLE,
                         "the NVIDIA driver does not start (error %d, %s); check that nvidia-smi "
                         "works, and that this is not a fork of a process that used CUDA",
                         started, driver_error_text(started));
    driver.version = version;
    return DRIVER_READY;
}

static void start(void) { state = load_driver(); }

driver_state start_driver(const char **reason) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, start);
    *reason = reason_text;
    return state;
}

const char *driver_error_text(cu_result error) {
    const char *text = NULL;
    driver.cuGetErrorString(error, &text);
    return text ? text : "no description";
}
