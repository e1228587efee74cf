/* cuBLASLt, as a program calls it. */
#pragma once

#include "cli/random.h"
#include "core/integer.h"
#include "target.h"
#include "values.h"

#include <cublasLt.h>

int test_descriptors(void), test_matmul(void), test_transform(void), test_corners(void),
    test_block_scales(void), test_invariance(void), test_encodings(void), test_groups(void),
    test_symmetry(void);

/* Later seeds, for a real GPU, are large enough for Hopper's kernels. */
enum { SMALL_SEEDS = 1500 };
extern int first_seed, last_seed;

/* The cuBLAS handle, as PyTorch passes it. */
#define LT ((cublasLtHandle_t)handle)

/* Starts a capture, for end_capture() to run. */
static inline cudaStream_t captured_stream(void) {
    cudaStream_t stream;
    begin_capture();
    SUCCEEDS(cublasGetStream_v2(handle, &stream));
    return stream;
}

#define SET_MATMUL(desc, attribute, Type, ...) \
    SUCCEEDS(cublasLtMatmulDescSetAttribute(desc, attribute, &(Type){__VA_ARGS__}, sizeof(Type)))
#define SET_LAYOUT(layout, attribute, Type, ...) \
    SUCCEEDS(                                    \
        cublasLtMatrixLayoutSetAttribute(layout, attribute, &(Type){__VA_ARGS__}, sizeof(Type)))

/* A batch of matrices with padding around them, on the device and on the host. */
typedef struct {
    cudaDataType type;
    int64_t rows, cols, leading, stride, batch, elements;
    bool by_rows, indirect;
    char *before, *after, *on_device;
    void *argument; /* what a call is given */
    cublasLtMatrixLayoutOpaque_t layout;
} stored;

/* Draws the padding and the values. With `any_layout`, also the order and the kind of batch. */
stored draw_stored(generator *g, cudaDataType type, int64_t rows, int64_t cols, int64_t batch,
                   bool any_layout);
/* Makes every byte 0xFF, which is a NaN in each floating-point type. */
void spoil(stored *s);
/* Fetches `after`. False if any padding has changed. */
bool fetch_stored(stored *s);
void free_stored(stored *s);

/* A batch of one, a column and a row are each repeated. */
value entry_in(const stored *s, const char *bytes, int64_t entry, int64_t i, int64_t j);
/* An entry of op(s), before the call. */
value entry_under(const stored *s, cublasOperation_t op, int64_t entry, int64_t i, int64_t j);

/* Whether `got` is what storing a value within `error` of `right` could give. */
bool could_be(cudaDataType type, value got, wide right, long double error);
