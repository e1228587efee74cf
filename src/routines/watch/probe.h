/* BALLAST_CHECK=results: the host works out a few small blocks of a result again, in double
 * precision. One is the last corner, where a kernel's edges meet, and the others are random. */
#pragma once

#include "core/backend.h"
#include "core/watch/inspection.h"

static inline bool is_probed(const call *call) { return call->seen && call->seen->probing; }

/* Each runs the operation through `perform`, and fails the call if its result is wrong. */
void probe_product(call *call, const product_op *op,
                   void perform(struct call *, const product_op *));
void probe_solve(call *call, const solve_op *op, void perform(struct call *, const solve_op *));
