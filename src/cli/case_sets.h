/* Cases that come in numbers: named groups, and seeded shapes. */
#pragma once

#include "cli/case.h"

typedef enum { ANY_SIDES, ONE_LONG_SIDE, SWEEP_KINDS } sweep_kind;

/* A product of any type, transposes and alignment, whose arrays stay within `most_bytes`. Its sides
 * are log-uniform up to 2^25; or one is, from 2^13, and the others up to 16. */
bench_case swept_case(sweep_kind kind, uint64_t seed, double most_bytes);

/* The same case with each size within 30%. */
bench_case nearby_case(const bench_case *c, uint64_t seed);

typedef struct {
    const char *name, *cases;
} case_group;

/* Cases are separated by commas. The last group has no name. */
extern const case_group case_groups[];
