#pragma once

#include "core/ops/product.h"
#include "params.h"

/* Split-K: k is cut into `splits` of `k_size`, which different blocks sum. With a buffer of
 * `partials`, each split's plain sum goes to its own matrix there, and reduce_splits adds them. */
typedef struct {
    product_op op;
    matrix partials; /* a batch of op.batch x splits; no address if the result goes straight to C */
    int64_t splits, k_size;
    bool accumulate; /* add to the partials: they hold an earlier range of k */
} split_product;
