/* Takes the place of preference.c, so that small tests reach kernels that only large products
 * would. */
#include "cuda/plan/gemm/families.h"

const double hopeless_ratio = INFINITY;

#define INDEX(name) name##_index,
enum { VECTOR_FAMILIES(INDEX) MATRIX_FAMILIES(INDEX) };

/* The simulator takes a tenth of a second for the moduli of one tile and one stage. */
static bool is_slow_to_simulate(const product_op *op, int family) {
    return family == modular_index &&
           (op->batch > 1 || op->c.rows > 128 || op->c.cols > 256 || op->a.cols > 128);
}

/* A family's chance does not grow with its variants. Its best lot decides among those. */
double rank_of(const gemm *g, int family, int variant, double seconds) {
    (void)seconds;
    const product_op *op = &g->op;
    if (is_slow_to_simulate(op, family)) return 1024;
    uint64_t shape = scrambled(scrambled(scrambled((uint64_t)op->c.rows) + (uint64_t)op->c.cols) +
                               (uint64_t)op->a.cols);
    uint64_t lot = scrambled(shape + (uint64_t)family);
    return (double)(lot % 1024) + (double)(scrambled(lot + (uint64_t)variant) % 65536) / 65536;
}
