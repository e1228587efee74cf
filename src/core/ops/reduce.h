/* Reductions of a vector to one value. Never declined. */
#pragma once

typedef struct reduce_op reduce_op;
