/* A kernel that calls one routine of device.cuh, as a user's would. */
#pragma once

#include "params.h"

enum { DEVICE_CALL_THREADS = 96, DEVICE_CALL_LEADING = 100 };

/* Numbers are complex doubles, or floats. A is m x k, B is k x n and C is m x n. */
typedef struct {
    enum { CALL_GEMM, CALL_GEMV, CALL_TRSM, CALL_GETRF, CALL_SOLVE, CALL_GEQRF, CALL_GELS } routine;
    bool is_complex, adjoint_a;
    int m, n, k, half;
    double alpha, beta;
    void *a, *b, *c;
    int *pivots, *info;
} device_call_params;

#define DEVICE_CALL_KERNELS(KERNEL) \
    KERNEL(device_calls, device_call, device_call_params, DEVICE_CALL_THREADS, 1)
