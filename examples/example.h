/* What the examples share. They allocate with cublasAlloc, so they need no CUDA runtime. */
#pragma once

#include <cublas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    fprintf(stderr, "cuBLAS status %d\n", status);
    exit(1);
}

/* The program's one optional argument. */
static inline int size_from(int argc, char **argv, int usual, int most) {
    char *end = NULL;
    long size = argc > 1 ? strtol(argv[1], &end, 10) : usual;
    if (size >= 1 && size <= most && !(end && *end)) return (int)size;
    fprintf(stderr, "The size must be from 1 to %d\n", most);
    exit(2);
}

/* A device array of `count` floats, of which entry i is value(i). */
static inline void *device_floats(int count, float (*value)(int)) {
    void *device;
    float *host = malloc(sizeof(float) * (size_t)count);
    check(host ? cublasAlloc(count, sizeof(float), &device) : CUBLAS_STATUS_ALLOC_FAILED);
    for (int i = 0; i < count; i++) host[i] = value ? value(i) : 0;
    check(cublasSetVector(count, sizeof(float), host, 1, device, 1));
    free(host);
    return device;
}

/* Prints one float of the device's beside what it should be, and returns the exit status. */
static inline int compare(const char *name, const void *device, double right, double tolerance) {
    float found;
    check(cublasGetVector(1, sizeof found, device, 1, &found, 1));
    printf("%s is %.9g, and should be %.9g\n", name, found, right);
    return !(fabs(found - right) <= tolerance * fabs(right));
}
