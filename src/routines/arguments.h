/* What a program passed to an export, unchecked and under the program's own names. One struct
 * serves every routine; the members that an export lacks have no name. */
#pragma once

#include "core/handle.h"
#include "core/matrix.h"

/* A size or an option. The legacy interface gives options as letters. */
typedef struct {
    const char *name;
    int64_t value;
    bool is_letter;
} value_argument;

/* cudaDataType's values. */
enum {
    TYPE_UNSTATED = -1,
    TYPE_R_32F,
    TYPE_R_64F,
    TYPE_R_16F,
    TYPE_R_8I,
    TYPE_C_32F,
    TYPE_C_64F,
    TYPE_C_16F,
    TYPE_C_8I,
    TYPE_R_8U,
    TYPE_R_32I = 10,
    TYPE_R_16BF = 14,
    TYPE_C_16BF,
    TYPE_R_64I = 24,
    LAST_DATA_TYPE = 33
};

/* A matrix, a vector or a scalar. In a batch of pointers, `address` is that of the pointers. */
typedef struct {
    const char *name;
    const void *address;
    value_argument type;
    value_argument step; /* the leading dimension or the increment */
    value_argument stride;
} array_argument;

typedef enum { FULL, BAND, PACKED } storage_scheme;

typedef struct {
    value_argument transa, transb, side, uplo, diag, m, n, k, kl, ku, count, compute, algo;
    array_argument alpha, beta, a, b, c, x, y, result;
    bool pointer_batch;
    storage_scheme storage;
    matrix_structure structure;
    handle_mode which_mode;
    const void *more; /* one of the structs below, for the few routines that need it */
} arguments;

/* Arrays with an entry for each group, of int or, if `wide`, int64_t. Options are always ints. */
typedef struct {
    const void *transa, *transb, *m, *n, *k, *lda, *ldb, *ldc, *group_size;
    bool wide;
} group_arguments;

typedef struct {
    value_argument transc;
    int a_bias, b_bias, c_bias, multiplier, shift;
} quantised_arguments;

typedef struct {
    bool to_host, asynchronous;
    void *stream;
} transfer_arguments;
