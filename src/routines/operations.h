/* The operations that need no splitting, as a routine's work issues them. */
#pragma once

#include "core/backend.h"

static inline void drain(call *call) {
    if (call->from.handle->backend->drain) call->from.handle->backend->drain(call);
}

static inline void copy_bytes(call *call, const copy_op *op) {
    if (op->run_bytes > 0 && op->count > 0) (void)OFFER(call, copy, op);
}

static inline void map(call *call, const map_op *op) {
    if (op->batch > 0 && !is_empty(&op->z)) (void)OFFER(call, map, op);
}

static inline void reduce(call *call, const reduce_op *op) { (void)OFFER(call, reduce, op); }

static inline void apply_epilogue(call *call, const epilogue_op *op) {
    if (op->batch > 0 && !is_empty(&op->with[EPILOGUE_D])) (void)OFFER(call, epilogue, op);
}

enum { PEDANTIC_MATH = 2, TF32_MATH = 3 };

/* The higher bits are flags, which go with any mode. */
static inline int math_mode_of(const call *call) { return call->modes.value[MATH_MODE] & 3; }

/* Takes the quick returns of BLAS, and adds the handle's pedantic mode to the operation's own. */
void product(call *call, const product_op *op);

/* Tells a caller who counts mantissa bits that no product has been emulated yet. */
void clear_bit_count(call *call);
/* The same for a handle's routines, which do so only in FP64. */
void begin_product(call *call, element_type compute);

/* False if it is declined, as it is when the product's own result is to be probed. */
bool fused_product(call *call, const fused_op *op);

/* Likewise. */
bool one_pass_product(call *call, const product_op *op, one_pass_kind kind);

/* C = alpha A B + its mirror image + beta C in two passes, for a symmetric or Hermitian C. */
void product_and_mirror_image(call *call, const product_op *op);

static inline void copy_entries(call *call, matrix from, matrix to, int64_t batch) {
    map(call, &(map_op){.kind = MAP_COPY, .x = from, .z = to, .batch = batch, .compute = to.type});
}

static inline void fill(call *call, matrix m, double value, int64_t batch) {
    map(call, &(map_op){.kind = MAP_FILL,
                        .alpha = constant(value),
                        .beta = constant(value),
                        .z = m,
                        .batch = batch,
                        .compute = m.type == I32 ? F64 : arithmetic_type(m.type)});
}

/* A column of ones, which takes one element of scratch. */
static inline matrix ones(call *call, element_type type, int64_t length) {
    matrix one = scratch_matrix(&call->scratch, type, 1, 1, 1);
    fill(call, one, 1, 1);
    one.rows = length;
    one.row_stride = one.batch_stride = 0;
    return one;
}

/* Elements of scratch that a composition may hold. The other half is left to its products. */
static inline int64_t room_for(const call *call, element_type type) {
    return scratch_left(&call->scratch) / 2 / element_size(type);
}
