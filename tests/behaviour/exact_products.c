/* Real products of every type and kind of shape, on the kernels that programs get. */
#include "cli/random.h"
#include "exact_trial.h"

TEST(products_of_small_integers_are_exact) {
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 140U : 42U); seed++)
        run_exact_trial(seed, NULL);
}

TEST(products_with_one_long_side_are_exact) {
    int longest = target == ON_GPU ? 400000 : 40000;
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 84U : 42U); seed++) {
        generator g = {~seed};
        int sides[3];
        for (uint64_t i = 0; i < 3; i++)
            sides[i] =
                (int)draw_size(&g, 16) + (i == seed % 3 ? (int)draw_between(&g, 1, longest) : 0);
        run_exact_trial(
            seed, &(shape){sides[0], sides[1], sides[2], one_in(&g, 4) ? 2 : 1, ANY_ALIGNMENT});
    }
}

TEST(products_with_a_short_k_are_exact) {
    int longest = target == ON_GPU ? 2000 : 500;
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 84U : 28U); seed++) {
        generator g = {~seed};
        int m = (int)draw_between(&g, 17, longest), n = (int)draw_between(&g, 17, longest);
        run_exact_trial(
            seed, &(shape){m, n, (int)draw_size(&g, 64), one_in(&g, 4) ? 2 : 1, ANY_ALIGNMENT});
    }
}

TEST(products_of_even_sides_are_exact) {
    enum { TRANSPOSES = 4 };
    for (int turn = 0; turn < TRANSPOSES; turn++)
        run_exact_trial(KINDS * turn + turn % 3, &(shape){378, 8186, 250, 1, EVEN_STARTS});
}

/* Whatever the tile and the GPU, some of these heights leave a last wave mostly empty. */
TEST(a_last_partial_wave_of_tiles_is_exact) {
    SKIP_UNLESS(target == ON_GPU, "it needs a GPU");
    int cuts = 0;
    for (int m = 2000; m < 3400; m += 130)
        cuts += run_exact_trial_on("cut", DOUBLES, (shape){m, 2100, 600, 1, ANY_ALIGNMENT});
    assert_true(cuts > 0);
}

TEST(products_across_the_cpus_tiles_are_exact) {
    enum { EVERY_KIND_AND_TRANSPOSE = 28 };
    SKIP_UNLESS(target == ON_CPU, "it is about the CPU's tiles");
    for (uint64_t seed = 0; seed < EVERY_KIND_AND_TRANSPOSE; seed++) {
        if (seed % KINDS == INTEGERS) continue; /* They take plain loops. */
        run_exact_trial(seed, &(shape){400, 390, 410, 1, ANY_ALIGNMENT});
        run_exact_trial(seed, seed % 2 ? &(shape){390, 20, 9000, 1, ANY_ALIGNMENT}
                                       : &(shape){20, 390, 9000, 1, ANY_ALIGNMENT});
    }
}

int test_exact_products(void) {
    RUN_TESTS(TIDY_TEST(products_of_small_integers_are_exact),
              TIDY_TEST(products_with_one_long_side_are_exact),
              TIDY_TEST(products_with_a_short_k_are_exact),
              TIDY_TEST(products_of_even_sides_are_exact),
              TIDY_TEST(products_across_the_cpus_tiles_are_exact),
              TIDY_TEST(a_last_partial_wave_of_tiles_is_exact));
}
