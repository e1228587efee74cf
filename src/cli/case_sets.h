/* Cases that come in numbers: named groups, and seeded shapes. */
#pragma once

#include "cli/case.h"

/* A product of any type, transposes and alignment. Its sides are log-uniform up to 2^25, as far as
 * its arrays stay within `most_bytes`. */
bench_case swept_case(uint64_t seed, double most_bytes);

/* The same case with each size within 30%. */
bench_case nearby_case(const bench_case *c, uint64_t seed);

typedef struct {
    const char *name, *cases;
} case_group;

/* Cases are separated by commas. The last group has no name. */
extern const case_group case_groups[];
