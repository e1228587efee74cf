/* The tests put a lottery in the place of this file. */
#include "cuda/plan/gemm/families.h"

const double hopeless_ratio = 1;

double rank_of(const gemm *g, int family, int variant, double seconds) {
    (void)g;
    (void)family;
    (void)variant;
    return seconds;
}
