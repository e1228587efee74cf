/* Matrices in any of cuBLASLt's types, orders and scale modes, as its manual lays them out. Entries
 * are small integers and scales have few bits, so that sums are exact. */
#pragma once

#include "lt.h"

enum {
    NVFP4_SCALES = CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3,
    MX_SCALES = CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0,
    SCALES_BY_RUNS = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F,
    SCALES_BY_SQUARES = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F,
    SCALE_FOR_EACH_ENTRY = CUBLASLT_MATMUL_MATRIX_SCALE_PER_BATCH_SCALAR_32F,
    UE5M3_SCALES = CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE5M3,
    PACKED_128_SCALES = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_MN_K4_UE8M0,
    PACKED_32_SCALES = CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_MN_K4_UE8M0
};

#define ONE_OF(g, ...) \
    ((const int[]){__VA_ARGS__})[draw_bits(g) % (sizeof((int[]){__VA_ARGS__}) / sizeof(int))]

typedef struct {
    uint8_t *bytes;
    size_t size;
    char *on_device;
} blob;

/* Its sizes and coordinates are those of op(X). */
typedef struct {
    cudaDataType type;
    int64_t rows, cols, batch;
    int order, scale_mode;
    cublasOperation_t op;
    bool is_planar, is_a, is_aligned;

    /* draw_coded() adds these. */
    int64_t leading, stride, plane_offset;
    blob data, scales;
} coded;

void draw_coded(generator *g, coded *x);
void free_coded(coded *x);
cublasLtMatrixLayoutOpaque_t layout_of(const coded *x);

/* All go in one allocation, and their scales in another. */
void send_coded(coded *all, int count);
/* Fails if anything but its entries has changed. */
coded fetched(const coded *before);

/* Without its scale. */
value coded_entry(const coded *x, int64_t entry, int64_t i, int64_t j);
double coded_scale(const coded *x, int64_t entry, int64_t i, int64_t j);
/* Entry (i, j) of A B, with their scales. */
value coded_sum(const coded *a, const coded *b, int64_t entry, int64_t i, int64_t j);

/* What storing it would give. */
value nearest_in(cudaDataType type, value v);
/* The scale that an output gives a block with that largest magnitude. */
double output_scale(const coded *x, double most);
int64_t block_length(int scale_mode);
