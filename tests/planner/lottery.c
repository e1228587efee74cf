/* Takes the place of preference.c, so that small tests reach kernels that only large products
 * would. */
#include "cuda/plan/gemm/families.h"

const double hopeless_ratio = INFINITY;

/* A family's chance does not grow with its variants. Its best lot decides among those. */
double rank_of(const gemm *g, int family, int variant, double seconds) {
    (void)seconds;
    const product_op *op = &g->op;
    uint64_t shape = scrambled(scrambled(scrambled((uint64_t)op->c.rows) + (uint64_t)op->c.cols) +
                               (uint64_t)op->a.cols);
    uint64_t lot = scrambled(shape + (uint64_t)family);
    return (double)(lot % 1024) + (double)(scrambled(lot + (uint64_t)variant) % 65536) / 65536;
}
