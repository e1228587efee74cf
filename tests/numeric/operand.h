/* One argument array: the matrices that it stands for, and its bytes in BLAS storage. Every byte
 * that a routine must not use, between entries and around them, is part of a NaN. */
#pragma once

#include "cli/random.h"
#include "values.h"

typedef enum { ABSENT, INPUT, UPDATED, CLOBBERED } role;
typedef enum { FULL, BAND, PACKED, VECTOR, CONTIGUOUS } storage;
typedef enum { GENERAL, SYMMETRIC, HERMITIAN } symmetry;
typedef enum {
    RANDOM,
    UNREAD,   /* NaN */
    DOMINANT, /* well conditioned */
    SHUFFLED, /* the same, with rows that need pivoting */
    PIVOTS,
    GIVEN /* `given`, entry by entry */
} contents;
typedef enum { ONE_ARRAY, STRIDES, POINTERS } batching;

enum { MOST_GIVEN = 5 };

typedef struct {
    role role;
    storage storage;
    symmetry symmetry;
    contents contents;
    batching batching;
    cudaDataType type;
    int64_t rows, cols, entries;
    int64_t below, above; /* the diagonals that are stored */
    bool unit, on_host;
    value given[MOST_GIVEN];

    int64_t step;          /* the leading dimension or the increment */
    int64_t stride, start; /* in elements */
    int64_t bytes;
    char *sent, *home; /* a copy of the bytes, and where the routine finds them */
    void *argument;
    value *before, *after; /* dense, by columns */
} operand;

static inline int64_t place_of(const operand *o, int64_t entry, int64_t i, int64_t j) {
    return (entry * o->cols + j) * o->rows + i;
}

static inline bool is_stored_entry(const operand *o, int64_t i, int64_t j) {
    return i - j <= o->below && j - i <= o->above && !(o->unit && i == j);
}

/* Draws the layout around `step` and the values, and sends them. */
void realise(operand *o, generator *g, bool small_integers);
/* Fills `after`. False if a byte has changed that should not have; with `frozen`, any byte. */
bool collect(operand *o, bool frozen);
void discard(operand *o);
