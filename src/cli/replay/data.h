/* Seeded values for a call's arrays, such that solvers meet no singular matrix. */
#pragma once

#include "core/watch/inspection.h"

/* An array in host memory. The entries of a batch of pointers lie side by side. */
typedef struct {
    const seen_array *is;
    char *start;           /* of its first period */
    int64_t bytes, before; /* as from bytes_spanned() */
    int64_t pitch;         /* from one entry of the batch to the next, in bytes */
} host_array;

host_array lay_out(const seen_array *array);

/* For an array that the routine writes: whether it reads all of it first, as a solver does. */
bool is_solved_in_place(const seen_array *array, const char *routine);

/* The array's values repeat after this many bytes, so that few need be made and sent. */
int64_t period_of(const host_array *array, const char *routine);

/* Fills one period. `stated` is a list of scalars from the log, or NULL. */
void generate(const host_array *array, const char *routine, const char *stated);

/* Reads the same entries in every worker, from where the call left them. */
void take_samples(const host_array *array, const char *home, number *samples, int count);
