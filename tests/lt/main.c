/*     test_lt               all of it, at small sizes
 *     test_lt PATTERN       the tests with such names, which start with a letter
 *     test_lt SEED [LAST]   those trials of cublasLtMatmul */
#include "lt.h"

#include <ctype.h>
#include <stdlib.h>

int first_seed = 0, last_seed = SMALL_SEEDS - 1;

int main(int argc, char **argv) {
    open_target();
    if (argc > 1 && isalpha(*argv[1])) {
        cmocka_set_test_filter(argv[1]);
    } else if (argc > 1) {
        first_seed = (int)strtol(argv[1], NULL, 10);
        last_seed = (int)strtol(argv[argc - 1], NULL, 10);
        return test_matmul() != 0;
    }
    int failures = test_block_scales() + test_invariance() + test_encodings() + test_groups() +
                   test_symmetry();
    return failures + test_corners() + test_transform() + test_matmul() + test_descriptors() != 0;
}
