/* A seeded generator that is the same on every machine (Steele, Lea and Flood's SplitMix64). */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} generator;

static inline uint64_t draw_bits(generator *g) {
    uint64_t z = g->state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static inline int64_t draw_between(generator *g, int64_t least, int64_t most) {
    return least + (int64_t)(draw_bits(g) % (uint64_t)(most - least + 1));
}

static inline bool one_in(generator *g, int64_t odds) { return draw_between(g, 1, odds) == 1; }

static inline double draw_fraction(generator *g) { return (double)(draw_bits(g) >> 11) * 0x1p-53; }

/* Sizes of every magnitude, and often at the edge of a tile. */
static inline int64_t draw_size(generator *g, int64_t most) {
    int64_t size = (int64_t)pow((double)most, draw_fraction(g));
    if (size >= 16 && one_in(g, 3)) {
        int64_t tile = size >= 128 ? 128 : 16;
        size = size / tile * tile + draw_between(g, -1, 1);
    }
    return size;
}
