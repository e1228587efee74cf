/* Seeded values for a call's arrays, such that solvers meet no singular matrix. */
#pragma once

#include "core/watch/inspection.h"

/* An array in host memory. The entries of a batch of pointers lie side by side. */
typedef struct {
    const seen_array *is;
    char *start;
    int64_t bytes, before; /* as from bytes_spanned() */
    int64_t pitch;         /* from one entry of the batch to the next, in bytes */
} host_array;

host_array lay_out(const seen_array *array);

/* `stated` is a list of scalars from the log, or NULL. */
void generate(const host_array *array, const char *routine, const char *stated);

void take_samples(const host_array *array, number *samples, int count);
