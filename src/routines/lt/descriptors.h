/* What cuBLASLt's descriptors hold, and one table of attributes for each kind. */
#pragma once

#include "core/integer.h"

typedef enum { LT_STRIDED, LT_POINTER_ARRAY, LT_GROUPED } lt_batch_mode;

/* To fit 64 bytes, a grouped layout has the addresses of its arrays in rows, cols and leading. */
typedef struct {
    int64_t rows, cols, leading, batch_stride, plane_offset;
    int32_t type, order, batch, batch_mode, size_width, leading_width;
} lt_layout;

/* Enumerators are kept narrow, to fit the 184 bytes that programs built for cuBLAS 11 set aside. */
typedef struct {
    void *bias, *aux, *amax, *aux_amax, *emulation;
    void *a_scale, *b_scale, *c_scale, *d_scale, *aux_scale, *d_out_scale;
    int64_t bias_stride, aux_leading, aux_stride, alpha_stride, scalar_strides[2];
    int32_t sm_target, invariance, undocumented;
    int16_t compute, scale_type, pointer_mode, transa, transb, transc, fill, epilogue;
    int16_t bias_type, aux_type;
    int16_t a_scaling, b_scaling, c_scaling, d_scaling, aux_scaling, d_out_scaling;
    int8_t fast_sums;
} lt_matmul;

typedef struct {
    int32_t scale_type, pointer_mode, transa, transb;
} lt_transform;

/* Of these three, only the workspace, the averages and an empty mask of reductions matter. The rest
 * only read back. */
typedef struct {
    int64_t workspace_bytes, implementations;
    int32_t reductions, alignment[4], waves, averages[3];
    int16_t search, a_equals_b, of_cublas_11[4];
} lt_preference;

typedef struct {
    void *bit_count;
    int32_t strategy, special_values, mantissa_control, most_bits, bit_offset;
} lt_emulation;

typedef struct {
    int32_t id, tile, parts, reduction, swizzle, option, stages;
    int16_t inner_shape, cluster_shape;
    int64_t workspace_bytes; /* that the heuristic asked for */
    int64_t invariance;      /* INVARIANT_ALGORITHM if it was told not to split k */
    int32_t averages[3];     /* of the preference: a group's k, and its D's rows and columns */
} lt_algorithm;

/* An algorithm that a program saved from NVIDIA's library holds anything, but hardly this. */
enum { INVARIANT_ALGORITHM = 0x1BA11A57 };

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

typedef enum {
    LT_NUMBER,
    LT_POINTER,
    LT_BATCH_MODE,
    LT_SIZE,        /* 0, and not to be set, while the layout is grouped */
    LT_GROUP_ARRAY, /* NULL unless the layout is grouped, which any other value makes it */
    LT_AVERAGE      /* 4 bytes by the header, but TransformerEngine passes 8 */
} lt_value_kind;

/* Every value passes as a signed integer of its size, pointers and floats too. As in cuBLAS, any
 * value can be set, and is checked by the call that uses it. */
typedef struct {
    const char *name;
    int id;
    int bytes;              /* as the caller passes it */
    int offset, kept_bytes; /* a capability is kept nowhere, and is always `usual` */
    int64_t usual;
    lt_value_kind kind;
} lt_attribute;

typedef struct {
    const char *prefix; /* of its attributes' names */
    size_t bytes;
    const lt_attribute *attributes; /* the last has no name */
} lt_schema;

extern const lt_schema lt_schemas[LT_KINDS];

/* What a log calls an attribute: its name without the prefix. NULL if it is not logged. */
const char *logged_name(lt_kind kind, const lt_attribute *a);

int64_t read_integer(const void *address, int bytes);
void write_integer(void *address, int bytes, int64_t value);

int64_t attribute_in(const void *descriptor, const lt_attribute *a);
void set_attribute(void *descriptor, const lt_attribute *a, int64_t value);
