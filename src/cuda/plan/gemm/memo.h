/* Pricing every candidate takes longer than a small product does, and programs repeat their shapes.
 * So the process remembers its choices, under a hash of all that they can depend on. */
#pragma once

#include "cuda/plan/gemm/family.h"

typedef struct {
    float seconds; /* INFINITY if there is no candidate */
    unsigned family : 7, is_asymmetric : 1, variant : VARIANT_BITS;
} choice;

uint64_t key_of(const planner *planner, const gemm *g);
bool recall(uint64_t key, choice *found);
void remember(uint64_t key, choice made);
