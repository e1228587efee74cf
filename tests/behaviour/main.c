#include "behaviour.h"
#include "cli/random.h"

#include <stdlib.h>

float float_at(const float *on_device) {
    float value;
    fetch_bytes(&value, on_device, sizeof value);
    return value;
}

int int_at(const int *on_device) {
    int value;
    fetch_bytes(&value, on_device, sizeof value);
    return value;
}

void expect_floats(const float *on_device, const float *expected, size_t count) {
    float *found = malloc(count * sizeof *found);
    fetch_bytes(found, on_device, count * sizeof *found);
    for (size_t i = 0; i < count; i++)
        if (isnan(expected[i])
                ? !isnan(found[i])
                : found[i] != expected[i] || !signbit(found[i]) != !signbit(expected[i]))
            fail_msg("entry %zu is %.9g, not %.9g", i, found[i], expected[i]);
    free(found);
}

float *filled(int64_t count, float value) {
    float *array = device_bytes((size_t)count * sizeof value);
    SUCCEEDS(cublasScopy_v2_64(handle, count, FLOATS(value), 0, array, 1));
    return array;
}

float *random_floats(size_t count, uint64_t seed) {
    generator g = {seed};
    float *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(2 * draw_fraction(&g) - 1);
    float *array = device_copy(values, count * sizeof *values);
    free(values);
    return array;
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    open_target();
    int failures = test_legacy();
    failures += test_observed() + test_refusals() + test_handles() + test_extensions();
    failures += test_symmetry() + test_range() + test_lenience() + test_threads() + test_families();
    failures +=
        test_emulation() + test_emulation_settings() + test_triangles() + test_mirror_images();
    failures += test_tiny_systems() + test_exact_solves() + test_small_batches();
    return failures + test_accuracy() + test_streams() + test_huge() + test_exact_products() != 0;
}
