/* The exchanges of rows that go with LU. */
#include "cpu/cpu.h"
#include "cpu/panel.h"

#include <string.h>

/* No processor foresees the rows that pivots name, so they are fetched some columns ahead. */
enum { AHEAD = 2 };

/* By words, as a copy of unknown length would be a call. */
static inline void swap_bytes(char *x, char *y, int64_t bytes) {
    for (int64_t offset = 0; offset < bytes; offset += sizeof(uint32_t)) {
        uint32_t held;
        memcpy(&held, x + offset, sizeof held);
        memcpy(x + offset, y + offset, sizeof held);
        memcpy(y + offset, &held, sizeof held);
    }
}

/* Each pass takes all the steps through what lies together: one column, or else whole rows. */
void exchange_rows(const panel *a, const panel *pivots, int64_t first, int64_t count, bool undo) {
    const panel m = *a, steps = *pivots; /* copies that the swaps cannot alias */
    int64_t size = element_size(m.type), together = m.col_bytes == size ? m.cols : 1;
    for (int64_t j = 0; j < m.cols; j += together)
        for (int64_t done = 0; done < count; done++) {
            int64_t k = first + (undo ? count - 1 - done : done);
            int64_t other = pivot_row(*(const int32_t *)at(&steps, k, 0), k, m.rows);
            __builtin_prefetch(at(&m, other, smaller(j + AHEAD, m.cols - 1)));
            if (other != k) swap_bytes(at(&m, k, j), at(&m, other, j), together * size);
        }
}

bool cpu_interchange(call *call, const interchange_op *op) {
    for (int64_t entry = 0; entry < op->batch && !call->rehearsing; entry++) {
        panel a = panel_of(&op->a, entry), pivots = panel_of(&op->pivots, entry);
        exchange_rows(&a, &pivots, 0, pivots.rows, op->undo);
    }
    return true;
}
