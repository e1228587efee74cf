/* Tests with literal answers, as a program that calls cuBLAS. */
#pragma once

#include "target.h"

int test_observed(void), test_refusals(void), test_legacy(void), test_handles(void),
    test_extensions(void), test_accuracy(void), test_streams(void), test_huge(void),
    test_exact_products(void), test_symmetry(void), test_range(void), test_lenience(void),
    test_threads(void), test_families(void), test_emulation(void), test_emulation_settings(void),
    test_triangles(void), test_mirror_images(void), test_tiny_systems(void),
    test_exact_solves(void), test_small_batches(void);

#define N CUBLAS_OP_N
#define T CUBLAS_OP_T
#define LOWER CUBLAS_FILL_MODE_LOWER
#define LEFT CUBLAS_SIDE_LEFT
#define NON_UNIT CUBLAS_DIAG_NON_UNIT

#define ON_DEVICE(Type, ...) \
    ((Type *)device_copy((Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__})))
#define FLOATS(...) ON_DEVICE(float, __VA_ARGS__)
#define HOST(value) (&(float){value})

#define BY_TYPE(type, name, ...)                                 \
    ((type) == CUDA_R_32F   ? cublasS##name(handle, __VA_ARGS__) \
     : (type) == CUDA_R_64F ? cublasD##name(handle, __VA_ARGS__) \
     : (type) == CUDA_C_32F ? cublasC##name(handle, __VA_ARGS__) \
                            : cublasZ##name(handle, __VA_ARGS__))

/* The same bits, or both NaN. */
void expect_floats(const float *on_device, const float *expected, size_t count);
#define EXPECT(on_device, ...) \
    expect_floats(on_device, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

float float_at(const float *on_device);
int int_at(const int *on_device);
float *filled(int64_t count, float value);
float *random_floats(size_t count, uint64_t seed);
