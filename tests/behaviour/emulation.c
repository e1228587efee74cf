/* FP32 on 16-bit tensor cores, on data that its guard must admit, and data that it must refuse. */
#include "behaviour.h"
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"

#include <stdlib.h>

typedef enum {
    UNIFORM,
    LOGNORMAL,
    SPARSE,
    TRIANGULAR,
    CANCELLING,
    LINE_SCALED,
    K_SCALED,
    HIDDEN_GIANT,
    BARELY_ADMITTED,
    DATA_KINDS
} data_kind;

enum { LINES = 192, DEPTH = 640 };

static double draw_value(generator *g, data_kind kind, bool is_b, int line, int k) {
    double x = 2 * draw_fraction(g) - 1;
    switch (kind) {
    case LOGNORMAL: return x * exp(6 * (draw_fraction(g) + draw_fraction(g) - 1));
    case SPARSE: return one_in(g, 20) ? x : 0;
    case TRIANGULAR: return k <= 3 * line ? x : 0;
    case CANCELLING: return (is_b || k % 2 ? 1 : -1) * (1 + x * 0x1p-12);
    case LINE_SCALED: return ldexp(x, line % 90 - 45);
    case K_SCALED: return ldexp(x, (is_b ? 1 : -1) * (k % 61));
    /* A's largest entry meets a zero, so the sum is all in what FP16's range would lose. */
    case HIDDEN_GIANT: return k == 7 ? !is_b : is_b ? x : ldexp(x, -42);
    /* Just enough terms are large, and the rest of A is as small as the guard lets it be. */
    case BARELY_ADMITTED: return is_b || k < 70 ? 1 + x / 4 : ldexp(1.5 + x / 2, -26);
    default: return x;
    }
}

/* In units of roundoff, times the sum of the terms' magnitudes. */
static double worst_error(data_kind kind) {
    static float values[2][LINES][DEPTH], sums[LINES][LINES];
    generator g = {kind};
    for (int side = 0; side < 2; side++)
        for (int e = 0; e < LINES * DEPTH; e++)
            values[side][e / DEPTH][e % DEPTH] =
                (float)draw_value(&g, kind, side, e / DEPTH, e % DEPTH);
    float *a = device_copy(values, sizeof values), *c = device_bytes(sizeof sums);
    ballast_steer(&(steering){.family = "planes", .variant = 0});
    watch_kernels();
    SUCCEEDS(cublasSgemm_v2(handle, T, N, LINES, LINES, DEPTH, HOST(1), a, DEPTH,
                            a + (int64_t)LINES * DEPTH, DEPTH, HOST(0), c, LINES));
    ballast_steer(NULL);
    assert_kernel_ran("fp16x3");
    fetch_bytes(sums, c, sizeof sums);
    double worst = 0;
    for (int e = 0; e < LINES * LINES; e++) {
        double right = 0, size = 0x1p-126;
        for (int k = 0; k < DEPTH; k++) {
            double term = (double)values[0][e % LINES][k] * values[1][e / LINES][k];
            right += term;
            size += fabs(term);
        }
        double error = fabs(sums[e / LINES][e % LINES] - right) / size * 0x1p24;
        if (!(error <= worst)) worst = isnan(error) ? INFINITY : error;
    }
    return worst;
}

TEST(emulated_floats_keep_their_bound_on_any_data) {
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    for (data_kind kind = 0; kind < DATA_KINDS; kind++) {
        double error = worst_error(kind);
        if (error > 16) fail_msg("data of kind %d has an error of %.3g units", kind, error);
    }
}

int test_emulation(void) { RUN_TESTS(TIDY_TEST(emulated_floats_keep_their_bound_on_any_data)); }
