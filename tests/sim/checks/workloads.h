/* One call for each operation and kernel family. The numerical suite judges their answers; the
 * tests here ask that circumstances do not change them. */
#pragma once

#include "operands.h"

#include <ballast.h>
#include <cublas_v2.h>

#define WORKLOAD(name) cublasStatus_t name(cublasHandle_t h, const operands *o)
typedef WORKLOAD(workload_function);

typedef struct {
    const char *name;
    workload_function *run;
    bool waits; /* for the device, since it has a result or an operand in host memory */
} workload;

/* Runs a test for each workload, which it finds in its state. */
int test_each_workload(const char *group, CMUnitTestFunction test);
#define TEST_EACH_WORKLOAD(test) test_each_workload(#test, test)

const workload *workload_named(const char *name);
