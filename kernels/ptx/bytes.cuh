// Arithmetic on the four bytes of a word.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// For tables that the compiler works out. A warp should read one place at a time.
#define CONSTANT_TABLE __constant__ const

// c plus the products of a's and b's unsigned bytes. From sm_61.
DEVICE uint32_t dp4a(uint32_t a, uint32_t b, uint32_t c) { return __dp4a(a, b, c); }
