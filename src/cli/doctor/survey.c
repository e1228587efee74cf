#include "cli/doctor/survey.h"

#include "core/os/os.h"
#include "cuda/client.h"

#include <math.h>
#include <stdio.h>

static client_table cuda;

static double copy_rate(void *to, const void *from, size_t bytes) {
    double best = NAN;
    for (int round = 0; round < 3; round++) {
        double start = os_seconds();
        if (cuda.cuMemcpy(to, from, bytes) || cuda.cuCtxSynchronize()) return NAN;
        best = fmax(best, (double)bytes / (os_seconds() - start));
    }
    return best;
}

static void measure_copies(gpu_survey *g) {
    size_t bytes = (size_t)fmin(128.0 * MIB, g->free_bytes / 64);
    void *host = NULL, *device = NULL;
    if (!cuda.cuMemAlloc_v2(&device, 2 * bytes) && !cuda.cuMemAllocHost_v2(&host, bytes)) {
        g->upload_bytes_per_s = copy_rate(device, host, bytes);
        g->download_bytes_per_s = copy_rate(host, device, bytes);
        g->memory_bytes_per_s = 2 * copy_rate((char *)device + bytes, device, bytes);
    }
    if (host) cuda.cuMemFreeHost(host);
    if (device) cuda.cuMemFree_v2(device);
}

static void try_context(gpu_survey *g, cu_device device) {
    cu_context context;
    double start = os_seconds();
    g->error = cuda.cuDevicePrimaryCtxRetain(&context, device);
    if (g->error) return;
    g->context_ms = 1e3 * (os_seconds() - start);
    size_t available = 0, total = 0;
    g->error = cuda.cuCtxSetCurrent(context);
    if (!g->error) g->error = cuda.cuMemGetInfo_v2(&available, &total);
    if (!g->error) {
        g->free_bytes = (double)available;
        g->total_bytes = (double)total;
        measure_copies(g);
    }
    cuda.cuDevicePrimaryCtxRelease_v2(device);
}

static int attribute(cu_device device, int which) {
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return value;
}

void survey_job(void *form, const char *text) {
    (void)text;
    survey *s = form;
    const char *reason;
    double start = os_seconds();
    driver_state state = start_driver(&reason);
    s->driver_ms = 1e3 * (os_seconds() - start);
    s->has_driver = driver.cuDriverGetVersion && !driver.cuDriverGetVersion(&s->cuda_version);
    s->is_unusable = state == DRIVER_UNUSABLE;
    snprintf(s->absence, sizeof s->absence, "%s", reason);
    if (state != DRIVER_READY) return;

    void *library = library_named(OS_CUDA_DRIVER, NULL);
#define FIND(name, parameters) cuda.name = function_in(library, #name);
    DRIVER_FUNCTIONS(FIND)
    CLIENT_FUNCTIONS(FIND)
#undef FIND
    cuda.cuDeviceGetCount(&s->gpu_count);
    s->gpu_count = (int)smaller(s->gpu_count, MOST_GPUS);
    for (cu_device i = 0; i < s->gpu_count; i++) {
        gpu_survey *g = &s->gpus[i];
        *g = (gpu_survey){"",
                          10 * attribute(i, CU_DEVICE_MAJOR) + attribute(i, CU_DEVICE_MINOR),
                          attribute(i, CU_DEVICE_SM_COUNT),
                          attribute(i, CU_DEVICE_CLOCK_KHZ),
                          attribute(i, CU_DEVICE_FP64_RATIO),
                          attribute(i, CU_DEVICE_HAS_WATCHDOG),
                          0,
                          NAN,
                          NAN,
                          NAN,
                          NAN,
                          NAN,
                          NAN};
        cuda.cuDeviceGetName(g->name, (int)sizeof g->name, i);
        if (!s->is_brief) try_context(g, i);
    }
}
