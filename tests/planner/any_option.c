/* Takes the place of quickest.c, so that small tests reach kernels that only large products would.
 */
#include "cuda/plan/gemm/methods.h"

int quickest(const planner *planner, const product_op *op, option_seconds *seconds, int count) {
    uint64_t shape = scrambled(scrambled(scrambled((uint64_t)op->c.rows) + (uint64_t)op->c.cols) +
                               (uint64_t)op->a.cols);
    uint64_t highest = 0;
    int chosen = 0;
    for (int option = 0; option < count; option++) {
        uint64_t lot = scrambled(shape + (uint64_t)(count * count + option));
        if (lot >= highest && isfinite(seconds(planner, op, option))) {
            highest = lot;
            chosen = option;
        }
    }
    return chosen;
}
