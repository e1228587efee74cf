/* Element types as the oracle sees them. It shares no code with the library. */
#pragma once

#include <complex.h>
#include <cublas_types.h>
#include <math.h>
#include <stdbool.h>

/* The first holds any element exactly; sums are made in the second. */
typedef double complex value;
typedef long double complex wide;

typedef struct {
    const char *name;
    int size;
    cudaDataType real, arithmetic;
    double roundoff; /* 0 for integers */
} type_facts;

const type_facts *facts_of(cudaDataType type);

static inline bool has_imaginary_part(cudaDataType type) { return facts_of(type)->real != type; }

void encode(cudaDataType type, value v, char *bytes);
value decode(cudaDataType type, const char *bytes);
value rounded(cudaDataType type, value v);

static inline long double magnitude(wide z) { return fabsl(creall(z)) + fabsl(cimagl(z)); }

/* C's own multiplication spends most of its time on infinities. */
static inline wide times(wide a, wide b) {
    return __builtin_complex(creall(a) * creall(b) - cimagl(a) * cimagl(b),
                             creall(a) * cimagl(b) + cimagl(a) * creall(b));
}
