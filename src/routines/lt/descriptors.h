/* What cuBLASLt's descriptors hold, and one table of attributes for each kind. */
#pragma once

#include "core/integer.h"

typedef struct {
    int64_t rows, cols, leading, batch_stride, plane_offset;
    int32_t type, order, batch, batch_mode;
} lt_layout;

/* Enumerators are kept narrow, to fit the 184 bytes that programs built for cuBLAS 11 set aside. */
typedef struct {
    void *bias, *aux, *amax, *aux_amax, *emulation;
    void *a_scale, *b_scale, *c_scale, *d_scale, *aux_scale, *d_out_scale;
    int64_t bias_stride, aux_leading, aux_stride, alpha_stride;
    int32_t sm_target;
    int16_t compute, scale_type, pointer_mode, transa, transb, transc, fill, epilogue;
    int16_t bias_type, aux_type;
    int16_t a_scaling, b_scaling, c_scaling, d_scaling, aux_scaling, d_out_scaling;
    int8_t fast_sums;
} lt_matmul;

typedef struct {
    int32_t scale_type, pointer_mode, transa, transb;
} lt_transform;

/* Of a preference, only the workspace matters. The rest of these three only read back. */
typedef struct {
    int64_t workspace_bytes, implementations;
    int32_t search, reductions, alignment[4], waves, of_cublas_11[5];
} lt_preference;

typedef struct {
    void *bit_count;
    int32_t strategy, special_values, mantissa_control, most_bits, bit_offset;
} lt_emulation;

typedef struct {
    int32_t id, tile, parts, reduction, swizzle, option, stages;
    int16_t inner_shape, cluster_shape;
} lt_algorithm;

typedef enum {
    LT_LAYOUT,
    LT_MATMUL,
    LT_TRANSFORM,
    LT_PREFERENCE,
    LT_EMULATION,
    LT_ALGORITHM,
    LT_CAPABILITY,
    LT_KINDS
} lt_kind;

/* Every value passes as a signed integer of its size, pointers and floats too. */
typedef struct {
    const char *name;
    int id;
    int bytes;              /* as the caller passes it */
    int offset, kept_bytes; /* a capability is kept nowhere, and is always `usual` */
    int64_t usual, least, most;
    bool is_pointer;
} lt_attribute;

typedef struct {
    const char *prefix; /* of its attributes' names */
    size_t bytes;
    const lt_attribute *attributes; /* the last has no name */
} lt_schema;

extern const lt_schema lt_schemas[LT_KINDS];

int64_t read_integer(const void *address, int bytes);
void write_integer(void *address, int bytes, int64_t value);

static inline int64_t attribute_in(const void *descriptor, const lt_attribute *a) {
    return a->kept_bytes ? read_integer((const char *)descriptor + a->offset, a->kept_bytes)
                         : a->usual;
}
