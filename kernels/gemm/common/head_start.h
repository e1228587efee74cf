#pragma once

#include "params.h"

enum { HEAD_START_LINE_BYTES = 128 };

/* The cache lines of an operand that a launch reads first: the starts of its runs, in each part of
 * k that a block begins with. Counts are bytes. */
typedef struct {
    const char *address;
    int64_t run_stride, part_stride;
    int64_t span; /* from the address to the operand's end */
    fast_divisor lines, runs;
    uint32_t count; /* of all the lines */
} head_start;
