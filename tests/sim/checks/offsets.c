/* With the largest leading dimensions and increments, a third column is already past 2^31 elements
 * and a fourth past 2^32. The arrays span terabytes, of which only their entries are backed. */
#include "program.h"

#include <limits.h>

static void reaches_past_32_bits(void **state) {
    /* A size for the one-block kernels, and one for the blocked; unaligned and aligned columns. */
    static const struct {
        int order, ld;
    } layouts[] = {{12, INT_MAX}, {140, INT_MAX - 3}};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        cu_context context = make_context(0);
        cublasHandle_t handle = make_handle();
        operands compact = make_operands(layouts[i].order, 0);
        operands spread = make_operands(layouts[i].order, layouts[i].ld);
        complete(*state, handle, &compact);
        complete(*state, handle, &spread);
        snapshot expected = make_snapshot(&compact);
        assert_matches(&spread, expected, OTHER_PLAN);
        free_snapshot(expected);
        SUCCEEDS(cublasDestroy(handle));
        SUCCEEDS(cuCtxDestroy_v2(context));
    }
}

int main(void) { return TEST_EACH_WORKLOAD(reaches_past_32_bits); }
