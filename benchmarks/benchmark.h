/* What the benchmarks of whole programs share. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void require(int condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Uniform in [-1, 1). */
static inline float *random_square(size_t n, uint64_t seed) {
    float *matrix = calloc(n * n, sizeof *matrix);
    require(matrix != NULL, "There is too little memory");
    for (size_t i = 0; i < n * n; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        matrix[i] = (float)(int32_t)(seed >> 32) * 0x1p-31f;
    }
    return matrix;
}

/* Of C = A B, against FP64, on 16 x 16 entries. */
static inline double relative_error(size_t n, const float *a, const float *b, const float *c) {
    double error = 0, size = 0;
    for (size_t e = 0; e < 256; e++) {
        size_t i = e / 16 * (n - 1) / 15, j = e % 16 * (n - 1) / 15;
        double sum = 0;
        for (size_t k = 0; k < n; k++) sum += (double)a[i + k * n] * b[k + j * n];
        error += pow(c[i + j * n] - sum, 2);
        size += sum * sum;
    }
    return sqrt(error / size);
}
