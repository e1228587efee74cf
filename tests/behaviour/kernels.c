#include "kernels.h"

#include "core/integer.h"

#include <stdio.h>
#include <stdlib.h>

static char launched[4096];

static void note_kernels(const char *line) {
    const char *kernels = strchr(line, '#');
    size_t length = strlen(launched);
    if (kernels) snprintf(launched + length, sizeof launched - length, "%s", kernels);
}

void watch_kernels(void) {
    launched[0] = '\0';
    SUCCEEDS(cublasSetLoggerCallback(note_kernels));
}

void assert_kernel_ran(const char *part_of_name) {
    SUCCEEDS(cublasSetLoggerCallback(NULL));
    SUCCEEDS(cublasLoggerConfigure(0, 0, 0, NULL));
    assert_mentions(launched, part_of_name);
}

bool did_kernel_run(const char *part_of_name) { return strstr(launched, part_of_name); }

void assert_kernel_never_ran(const char *part_of_name) {
    assert_kernel_ran("#");
    if (did_kernel_run(part_of_name)) fail_msg("%s ran: %s", part_of_name, launched);
}

static int attribute(int which) {
    int value = 0;
    if (target != ON_CPU) SUCCEEDS(cuda.cuDeviceGetAttribute(&value, which, 0));
    return value;
}

int usable_capability(void) {
    int own = 10 * attribute(CU_DEVICE_MAJOR) + attribute(CU_DEVICE_MINOR);
    const char *limit = getenv("BALLAST_KERNELS");
    return limit && strncmp(limit, "sm_", 3) == 0 ? (int)smaller(own, strtol(limit + 3, NULL, 10))
                                                  : own;
}

bool has_wgmma(void) { return usable_capability() == 90 && !getenv("BALLAST_KERNELS"); }

/* GeForce 16 has none, and fewer SMs than any Turing that has. */
bool has_int8_cores(void) {
    return usable_capability() > 75 ||
           (usable_capability() == 75 && attribute(CU_DEVICE_SM_COUNT) >= 30);
}

bool has_planes(void) {
    int capability = usable_capability();
    return capability == 80 || capability == 87 || (capability >= 90 && capability < 120);
}

bool has_fast_fp64(void) {
    int capability = usable_capability();
    return (capability == 80 || capability >= 90) && attribute(CU_DEVICE_FP64_RATIO) <= 2;
}
