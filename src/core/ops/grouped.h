/* Products of different sizes, in one pass. May be declined. */
#pragma once

#include "core/encoding.h"
#include "core/ops/product.h"

enum { GROUP_A, GROUP_B, GROUP_C, GROUP_D, GROUP_OPERANDS };

/* A list fits a kernel's 4 KiB of parameters. */
enum { MOST_GROUPS = 128, GROUP_LIST_ROWS = MOST_GROUPS + 4, MOST_LISTED_ENTRIES = 4095 };

/* A group whose sizes the host knows. Its C is its D. */
typedef struct {
    int32_t m, n, k;
    uint32_t lda : 31, a_by_rows : 1, ldb : 31, b_by_rows : 1, ldc;
    uint32_t first_entry : 12, entries : 12; /* of the arrays of addresses */
    uint32_t scalars : 8;                    /* the row that has its alpha and beta */
} listed_group;

/* Groups fill a list from its front, and their scalars from its back. */
typedef union {
    listed_group group;
    uint32_t scalars[2][2]; /* two doubles, which need no more alignment this way */
} group_list_row;

/* Arrays in the back end's memory, with an entry for each group. They describe op(X). */
typedef struct {
    const void *rows, *cols, *leading;
    bool has_wide_sizes, has_wide_leading; /* int64_t, and not int32_t */
    bool by_rows;
} size_arrays;

/* One array for all groups, or the addresses of one for each. It may be absent. */
typedef struct {
    const void *address;
    bool is_per_group;
} group_values;

/* Groups whose sizes only the device knows. Each has one entry. */
typedef struct {
    size_arrays sizes[GROUP_OPERANDS];
    double alpha, beta;
    group_values alphas, betas; /* factors of those, in the compute type */
    group_values scales[3];     /* of A, B and C: floats, unless a scheme says otherwise */
    scale_scheme schemes[2];
    int32_t usual_m, usual_n, usual_k; /* what the caller expects on average, or 0 */
} device_groups;

/* D = alpha A B + beta C, for each entry of each group, with a product's rules for zero scalars.
 * A group is skipped if its sizes disagree, are negative or exceed 2^31 - 1. */
typedef struct {
    void *const *matrices[GROUP_OPERANDS];
    int64_t offsets[GROUP_OPERANDS]; /* in bytes, from each address to its matrix */
    int count;
    uint8_t input_type, output_type, compute; /* element types; compute is F32 or F64 */
    uint8_t formats[2];                       /* the byte formats of A and B */
    uint8_t precision;
    bool is_fp4, is_invariant, is_listed;
    union {
        group_list_row list[GROUP_LIST_ROWS];
        device_groups on_device;
    };
} grouped_op;

SHARED_INLINE double listed_scalar(const grouped_op *op, const listed_group *g, bool is_beta) {
    const uint32_t *words = op->list[g->scalars].scalars[is_beta];
    uint64_t bits = words[0] | (uint64_t)words[1] << 32;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
