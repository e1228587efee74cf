/* From arguments to operands. A bad argument fails the call and yields a harmless value, so a
 * routine reads them all in cuBLAS's order, and only then looks at the status. */
#pragma once

#include "core/watch/inspection.h"
#include "routines/operations.h"
#include "routines/routines.h"

typedef enum { AS_IS, TRANSPOSED, ADJOINT } transposition;

transposition transposition_of(call *call, value_argument option);
matrix_half half_of(call *call, value_argument uplo);
bool is_on_left(call *call, value_argument side);
bool is_unit(call *call, value_argument diag);

bool is_between(call *call, value_argument v, int64_t least, int64_t most);
int64_t size_of(call *call, value_argument size);
/* 1 for a routine that is not batched. */
int64_t batch_of(call *call, const arguments *args);

/* cuBLAS looks at neither the types nor the batch count of some empty calls. */
arguments untyped_and_empty(const arguments *args);

element_type type_of(call *call, value_argument data_type);
/* Fails the call as not supported, naming the two types, unless `fits`. */
void check_types(call *call, bool fits, value_argument one, value_argument other);

static inline matrix with_op(matrix m, transposition op) {
    return op == AS_IS ? m : op == TRANSPOSED ? transposed(m) : adjoint(m);
}

/* op(array), which is rows x cols. */
matrix matrix_of(call *call, const arguments *args, const array_argument *array, transposition op,
                 int64_t rows, int64_t cols);
/* With any leading dimension from 0, and any at all where it is never stepped by. */
matrix overlapping_matrix_of(call *call, const arguments *args, const array_argument *array,
                             int64_t rows, int64_t cols);
/* Says what matrix_of() would have refused, for a routine in which cuBLAS lets it pass. */
void warn_of_overlap(const call *call, const array_argument *array, int64_t rows, int64_t cols);
matrix band_of(call *call, const arguments *args, int64_t rows, int64_t cols, int64_t below,
               int64_t above);
matrix packed_of(call *call, const arguments *args, const array_argument *array, matrix_half half,
                 int64_t order);
/* The `half` of the square A, in the routine's storage scheme. */
matrix half_matrix_of(call *call, const arguments *args, matrix_half half, int64_t order);
/* With any increment; with one that is not zero. */
matrix vector_of(call *call, const arguments *args, const array_argument *array, int64_t length);
matrix moving_vector_of(call *call, const arguments *args, const array_argument *array,
                        int64_t length);

/* Asks for `count` scalars, to read or write, wherever the pointer mode says they are. */
bool needs_scalars(call *call, const array_argument *array, int64_t count);
/* Entry `index` of such an array. */
scalar scalar_at(call *call, const array_argument *array, int64_t index);
static inline scalar scalar_of(call *call, const array_argument *array) {
    return scalar_at(call, array, 0);
}

/* call_needs(), and a check of the alignment. */
bool needs_aligned(call *call, const char *name, const void *address, element_type type,
                   bool holds_pointers);
bool needs(call *call, const arguments *args, const array_argument *array);

/* The arrays behind a product's operands. */
typedef struct {
    const array_argument *a, *b, *c;
} product_arrays;

/* Reads the scalars, where an absent beta is 1, and asks for the arrays that will be touched. False
 * if the call has failed or there is nothing to do. */
bool complete_product(call *call, const arguments *args, product_arrays arrays, product_op *op);

/* Run one operation as the whole call. */
void run_product(call *call, const arguments *args, product_arrays arrays, product_op op);
void run_map(call *call, const map_op *op);
