#pragma once

#include "params.h"

/* The values of row - col that a view stores, in 32 bits. */
typedef struct {
    int32_t highest, lowest;
} stored_diagonals;

SHARED_INLINE stored_diagonals stored_diagonals_of(const matrix *m) {
    int64_t main = m->first_row - m->first_col;
    stored_diagonals stored = {(int32_t)clamp(-m->above - main, INT32_MIN, INT32_MAX),
                               (int32_t)clamp(m->below - main, INT32_MIN, INT32_MAX)};
    return stored;
}

/* Whether it stores any entry of the block at (i, j). */
SHARED_INLINE bool stores_any(stored_diagonals stored, int i, int j, int rows, int cols) {
    return i - j - (cols - 1) <= stored.lowest && i - j + (rows - 1) >= stored.highest;
}
