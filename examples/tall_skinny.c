/* A^H A for a complex matrix of 33,333,333 rows and three columns, with no cublasInit. */
#include "example.h"

static float one_plus_two_i(int i) { return (float)(1 + i % 2); }

int main(int argc, char **argv) {
    enum { COLS = 3 };
    int rows = size_from(argc, argv, 33333333, 300000000), wrong = 0;
    cuComplex *a = device_floats(2 * rows * COLS, one_plus_two_i);
    cuComplex *c = device_floats(2 * COLS * COLS, NULL);
    cublasCgemm('C', 'N', COLS, COLS, rows, make_cuComplex(1, 0), a, rows, a, rows,
                make_cuComplex(0, 0), c, COLS);
    check(cublasGetError());
    for (int i = 0; i < COLS * COLS; i++) wrong |= compare("An entry", c + i, 5.0 * rows, 1e-6);
    check(cublasFree(a));
    check(cublasFree(c));
    return wrong;
}
