/* From cuBLASLt's descriptors to operands, in the manner of checks.h. */
#pragma once

#include "routines/checks.h"
#include "routines/lt/lt.h"

void reset_descriptor(lt_kind kind, void *descriptor);
/* Adds the attributes that differ from their defaults to the call's line. */
void note_descriptor(call *call, const char *name, lt_kind kind, const void *descriptor);

/* The same for the layout of operand "A", "B", "C" or "D". */
void note_layout(call *call, const char *name, const lt_layout *layout);

typedef struct {
    const char *name; /* NULL if there is no such operand */
    matrix view;
    byte_format format;
    int64_t batch;
    matrix_encoding encoding;
    bool is_grouped;
} lt_operand;

static inline bool is_narrow(const lt_operand *x) {
    return is_float8(x->format) || x->encoding.is_fp4;
}

typedef struct {
    element_type type;
    byte_format format;
} lt_type;

lt_type lt_type_of(call *call, value_argument data_type);

static inline value_argument named(const char *name, int64_t value) {
    return (value_argument){name, value, false};
}

/* op(matrix), as its layout describes it. `name` is "A", "B", "C" or "D". Its columns may overlap,
 * or with an ld of 0 be one column repeated. */
lt_operand operand_of(call *call, const char *name, const void *address, const lt_layout *layout,
                      transposition op);

/* Fails the call if an operand's columns overlap or share a byte. It must not be transposed since
 * its layout. */
void check_output(call *call, const lt_operand *x, const lt_layout *layout);

/* Fails the call unless the operand has these sizes, and a batch of 1 or at least this. */
void check_shape(call *call, const lt_operand *x, int64_t rows, int64_t cols, int64_t batch);

/* An array that a descriptor points to, with `length` entries for each of the batch. */
lt_operand vector_operand(call *call, const char *name, const void *address, lt_type type,
                          int64_t length, int64_t stride, int64_t batch);

/* An input at the output's address must be read where it is written. */
void check_in_place(call *call, const lt_operand *input, const lt_operand *output);

/* needs(), for these. */
bool needs_operand(call *call, const lt_operand *x);

/* Makes it an operand of the operation, repeated to the sizes of D if it is a vector or a scalar.
 */
void attach(epilogue_op *op, epilogue_operand which, const lt_operand *x);

/* The call's stream and workspace, and no mode of the handle's. */
void use_lt_modes(call *call, const lt_arguments *given);

/* alpha and beta as the pointer mode has them: in `op` if on the host, else as its operands. D must
 * be attached. */
typedef struct {
    scalar alpha, beta;
    bool are_vectors;
} lt_scalars;
lt_scalars read_scalars(call *call, const arguments *args, int pointer_mode, value_argument type,
                        int64_t alpha_stride, epilogue_op *op);
