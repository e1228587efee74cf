/* Seeded calls of the kinds that programs make, as lines of a log. */
#pragma once

#include "cli/random.h"
#include "core/text.h"

typedef struct {
    const char *group;
    text name; /* short, for a table */
    text line;
} workload;

/* Each gives the call at `index`, or one with no group past the last. The caller frees it. */
workload model_call(uint64_t seed, int index);
workload serving_call(uint64_t seed, int index);
workload routine_call(uint64_t seed, int index);
/* Products of any shape, type and alignment, without end. */
workload any_product(uint64_t seed, int index);

static inline void free_workload(workload *w) {
    text_free(&w->name);
    text_free(&w->line);
}

static inline generator generator_for(uint64_t seed, int index) {
    generator mixer = {seed << 32 | (uint32_t)index};
    return (generator){draw_bits(&mixer)};
}

static inline int64_t draw_log_uniform(generator *g, double least, double most) {
    return llround(least * pow(most / least, draw_fraction(g)));
}

#define DRAW_FROM(g, list) ((list)[draw_between(g, 0, sizeof(list) / sizeof *(list) - 1)])

/* The same with a symmetric, triangular or band matrix, each of which is one product. */
workload structured_product(uint64_t seed, int index);

/* An FP8 layer of a language model, with FP32 block scales. */
workload block_scaled_product(uint64_t seed, int index);

/* A 16-bit layer for each entry of a pointer batch. */
workload pointer_batch_product(uint64_t seed, int index);

/* A call of any routine that is one product. */
workload routine_product(uint64_t seed, int index);

/* The suite of any_product() and structured_product(). */
workload shape_call(uint64_t seed, int index);
