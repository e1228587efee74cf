/* Gathers products whose sizes the host knows into a grouped operation. */
#pragma once

#include "core/ops/grouped.h"

/* Whether it is a real pointer batch of dense matrices, with its scalars on the host. */
bool can_be_listed(const product_op *product);

/* Adds up to MOST_LISTED_ENTRIES of a batch. A list starts with a count of 0, and all that it holds
 * must have the same types and offsets, and arrays of addresses that keep step. False if it has no
 * room. */
bool add_to_list(grouped_op *list, const product_op *product);

product_op listed_product(const grouped_op *list, int group);
