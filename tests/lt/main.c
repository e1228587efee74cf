/*     test_lt        all of it
 *     test_lt SEED   one trial of cublasLtMatmul */
#include "lt.h"

#include <stdlib.h>

int chosen_seed = -1;

int main(int argc, char **argv) {
    open_target();
    if (argc > 1) return chosen_seed = (int)strtol(argv[1], NULL, 10), test_matmul() != 0;
    return test_corners() + test_transform() + test_matmul() + test_descriptors() != 0;
}
