/* FP32 and FP64 on narrow tensor cores, on data that their guards must admit, and must refuse. */
#include "cli/random.h"
#include "core/integer.h"
#include "cuda/plan/cost/steering.h"
#include "emulated_trial.h"
#include "kernels.h"

#include <stdlib.h>

typedef enum {
    NORMAL,
    LOGNORMAL,
    CANCELLING,
    LINE_SCALED,
    ALTERNATING,
    PAIRED,
    BARELY_ADMITTED,
    SPARSE,
    TRIANGULAR,
    ONE_DOMINANT,
    K_SCALED,
    HIDDEN_GIANT,
    OUT_OF_RANGE,
    DATA_KINDS
} data_kind;

#define EACH_EMULATION(method) \
    for (const emulation *method = emulations_here(); (method)->kernel; (method)++)
#define NEEDS_EMULATION() SKIP_UNLESS(emulations_here()->kernel, "it needs tensor cores for INT8")

static bool is_modular(const emulation *method) {
    return facts_of(method->type)->real == CUDA_R_64F;
}

static value complex_value(double re, double im) { return __builtin_complex(re, im); }

static double draw_normal(generator *g) {
    return sqrt(-2 * log(1 - draw_fraction(g))) * cos(6.283185307179586 * draw_fraction(g));
}

static double draw_value(generator *g, data_kind kind, const emulated_trial *t, bool is_b, int line,
                         int k) {
    double x = draw_normal(g), fraction = draw_fraction(g);
    switch (kind) {
    case LOGNORMAL: return x * exp(draw_normal(g));
    case LINE_SCALED: return ldexp(x, line % 60 - 30);
    case ALTERNATING: return (is_b || k % 2 ? 1 : -1) * (1 + x * 0x1p-12);
    /* Just enough terms are large, and the rest of A is as small as FP16x3's guard lets it be. */
    case BARELY_ADMITTED: return is_b || k < 70 ? 1 + fraction / 4 : ldexp(1 + fraction, -26);
    case SPARSE: return one_in(g, 5) ? x : 0;
    case TRIANGULAR: return k * t->lines < (line + 1) * t->k ? x : 0;
    case ONE_DOMINANT: return k == t->k / 3 ? ldexp(1 + fraction, 8) : x;
    case K_SCALED: return ldexp(x, (is_b ? 1 : -1) * (k % 31));
    /* A's largest entry meets a zero, so the sum is all in what a line's scale would lose. */
    case HIDDEN_GIANT: return k == 7 ? !is_b : is_b ? x : ldexp(x, -42);
    case OUT_OF_RANGE: return ldexp(x, (is_b ? 1 : -1) * (is_modular(&t->method) ? 900 : 110));
    default: return x;
    }
}

static void fill(emulated_trial *t, data_kind kind, uint64_t seed) {
    generator g = {seed};
    for (int e = 0; e < 2 * t->lines * t->k; e++) {
        int side = e % 2, line = e / 2 / t->k, k = e / 2 % t->k;
        double re = draw_value(&g, kind, t, side, line, k);
        double im = has_imaginary_part(t->method.type) ? draw_value(&g, kind, t, side, line, k) : 0;
        value *x = term_at(t, side, line, k);
        *x = complex_value(re, im);
        /* The second half of the sum undoes the first; or every other term the one before. */
        if (kind == CANCELLING && k >= t->k / 2) *x = x[-t->k / 2] * (side ? 1 : -1) + *x * 0x1p-16;
        if (kind == PAIRED && k % 2) *x = x[-1] * (side ? 1 : -1) + *x * 0x1p-12;
    }
}

TEST(emulations_keep_their_bound_and_beat_plain_arithmetic_on_any_data) {
    NEEDS_EMULATION();
    EACH_EMULATION (method)
        for (data_kind kind = 0; kind < DATA_KINDS; kind++) {
            int k = target == ON_GPU ? 2048 : is_modular(method) ? 128 : 640;
            emulated_trial t = begin_trial(*method, target == ON_GPU ? 96 : 24, k, (int)kind);
            fill(&t, kind, kind);
            run_emulated(&t, false);
            trial_errors e = errors_of(&t);
            /* A chain of native additions has a wider bound, and the norm that it is compared with.
             */
            bool is_native = is_modular(method) ? t.bits < 0 : kind == OUT_OF_RANGE;
            if (e.worst > 1 || e.norm > e.native_norm * (is_native ? 1.2 : 1))
                fail_msg("%s in %s, data of kind %d: %.3g of the bound, and %.3g of the plain norm",
                         method->family, facts_of(method->type)->name, kind, e.worst,
                         e.norm / e.native_norm);
            if (is_modular(method) && (kind <= PAIRED || kind >= K_SCALED))
                assert_int_equal(is_native, kind >= K_SCALED);
            end_trial(&t);
        }
}

/* What a guard cannot see. Each side has some giants, which meet zeros, and other entries that are
 * all alike in a line, so that their rounding errors add up. */
typedef struct {
    int giants[2], gap[2];
} trap;

static double error_in_trap(const emulation *method, trap shape, int offset) {
    emulated_trial t = begin_trial(*method, 20, 128, 3);
    generator g = {1};
    for (int e = 0; e < 2 * t.lines; e++) {
        int side = e % 2;
        value small =
            complex_value(2 + draw_fraction(&g), draw_fraction(&g)) * ldexp(1, -shape.gap[side]);
        for (int k = 0; k < t.k; k++) {
            int owner = k < shape.giants[0] ? 0 : k >= t.k - shape.giants[1] ? 1 : -1;
            *term_at(&t, side, e / 2, k) = owner < 0 ? small : owner == side;
        }
    }
    SUCCEEDS(cublasSetMathMode(handle, offset ? CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH : 0));
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitOffset(handle, offset));
    run_emulated(&t, false);
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitOffset(handle, 0));
    double worst = is_modular(method) && t.bits < 0 ? 0 : errors_of(&t).worst;
    end_trial(&t);
    return worst;
}

/* Climbs towards the largest error, as a share of the bound. */
static double search(const emulation *method, int offset) {
    int widest = is_modular(method) ? 12 : 44;
    generator g = {method->type};
    trap best = {{1, 1}, {widest - 4, 0}};
    double worst = 0;
    for (int step = 0; step < (target == ON_GPU ? 300 : 4) && worst <= 1; step++) {
        trap next = best;
        int side = one_in(&g, 2);
        if (step > 0 && one_in(&g, 3))
            next.giants[side] = (int)draw_size(&g, 48);
        else if (step > 0)
            next.gap[side] = (int)draw_between(&g, 0, widest);
        double error = error_in_trap(method, next, offset);
        if (error >= worst) best = next;
        worst = fmax(worst, error);
    }
    return worst;
}

TEST(emulations_have_no_input_that_passes_a_guard_and_breaks_its_bound) {
    NEEDS_EMULATION();
    EACH_EMULATION (method) {
        double worst = search(method, 0);
        print_message("%s in %s: %.2f of the bound\n", method->family, facts_of(method->type)->name,
                      worst);
        assert_true(worst > 0 && worst <= 1);
        /* The search is sharp enough to catch a guard that asks for too little. */
        if (is_modular(method)) assert_true(search(method, -8) > 1);
    }
}

static void expect_sum(const emulated_trial *t, int i, int j, value right) {
    value got = sum_at(t, i, j);
    if (got != right)
        fail_msg("%s in %s: (%d, %d) is %a%+ai, not %a%+ai", t->method.family,
                 facts_of(t->method.type)->name, i, j, creal(got), cimag(got), creal(right),
                 cimag(right));
}

/* The identity, then a permutation of entries from the subnormals up, and then of a few bits. */
TEST(emulations_keep_permutations_exact) {
    enum { ORDER = 128 };
    NEEDS_EMULATION();
    EACH_EMULATION (method)
        for (int round = 0; round < 3; round++) {
            emulated_trial t = begin_trial(*method, ORDER, ORDER, round);
            generator g = {1};
            int lowest = is_modular(method) ? -1070 : -145, step = round ? 37 : 1;
            fill(&t, NORMAL, 1);
            for (int e = 0; e < ORDER * ORDER; e++) {
                if (round == 1) t.sides[0][e] *= ldexp(1, (int)draw_between(&g, lowest, 30));
                if (round == 2) t.sides[0][e] = rounded(CUDA_C_32F, t.sides[0][e]);
                t.sides[1][e] = e % ORDER == e / ORDER * step % ORDER;
            }
            run_emulated(&t, false);
            for (int e = 0; e < ORDER * ORDER; e++)
                expect_sum(&t, e % ORDER, e / ORDER,
                           *term_at(&t, 0, e % ORDER, e / ORDER * step % ORDER));
            if (is_modular(method)) assert_int_equal(t.bits > 0, round == 2);
            end_trial(&t);
        }
}

/* Wider integers need more moduli, and their sums are rounded once, to the nearest even. */
TEST(emulations_keep_integers_exact) {
    __extension__ typedef __int128 whole;
    NEEDS_EMULATION();
    EACH_EMULATION (method)
        for (int bits = 7; bits <= (is_modular(method) ? 53 : 7);
             bits += target == ON_GPU ? 1 : 21) {
            emulated_trial t = begin_trial(*method, 20, 130, bits);
            generator g = {2};
            int64_t most = ((int64_t)1 << bits) - 1;
            for (int e = 0; e < 2 * t.lines * t.k; e++)
                t.sides[e % 2][e / 2] = complex_value((double)draw_between(&g, -most, most),
                                                      (double)draw_between(&g, -most, most));
            run_emulated(&t, false);
            assert_true(!is_modular(method) || t.bits > 0);
            for (int e = 0; e < t.lines * t.lines; e++) {
                whole re = 0, im = 0;
                for (int k = 0; k < t.k; k++) {
                    value a = *term_at(&t, 0, e % t.lines, k), b = *term_at(&t, 1, e / t.lines, k);
                    re += (whole)creal(a) * (whole)creal(b) - (whole)cimag(a) * (whole)cimag(b);
                    im += (whole)creal(a) * (whole)cimag(b) + (whole)cimag(a) * (whole)creal(b);
                }
                expect_sum(&t, e % t.lines, e / t.lines, complex_value((double)re, (double)im));
            }
            end_trial(&t);
        }
}

/* Each line has one integer with more bits than a half, and every sum is under 2^24. */
TEST(emulations_keep_wide_integers_exact_where_plain_arithmetic_does) {
    NEEDS_EMULATION();
    EACH_EMULATION (method)
        for (int layout = 0; layout < 4 && !is_modular(method); layout += 3) {
            emulated_trial t =
                begin_trial((emulation){method->family, "planes", method->type}, 20, 256, layout);
            for (int e = 0; e < 2 * t.lines * t.k; e++) {
                int line = e / 2 / t.k;
                t.sides[e % 2][e / 2] = e / 2 % t.k ? complex_value(1, 1) : 2049 + 2 * line;
            }
            run_emulated(&t, false);
            for (int e = 0; e < t.lines * t.lines; e++) {
                int i = e % t.lines, j = e / t.lines;
                value rest = *term_at(&t, 0, i, 1) * *term_at(&t, 1, j, 1) * (t.k - 1);
                expect_sum(&t, i, j, (2049 + 2 * i) * (2049 + 2 * j) + rest);
            }
            end_trial(&t);
        }
}

/* As in complex-step differentiation. Every part is positive, so the imaginary sum cannot cancel.
 */
TEST(emulations_keep_the_digits_of_small_imaginary_parts) {
    static const int steps_log2[] = {-4, -12, -66, -600};
    NEEDS_EMULATION();
    EACH_EMULATION (method)
        for (int n = 0; n < 3 + is_modular(method) && has_imaginary_part(method->type); n++) {
            emulated_trial t = begin_trial(*method, 20, 128, n);
            generator g = {3};
            for (int e = 0; e < 2 * t.lines * t.k; e++) {
                double re = 1 + draw_fraction(&g), im = ldexp(1 + draw_fraction(&g), steps_log2[n]);
                t.sides[e % 2][e / 2] = complex_value(re, e % 2 ? im : 0);
            }
            run_emulated(&t, false);
            long double right = 0;
            for (int k = 0; k < t.k; k++)
                right += (long double)creal(*term_at(&t, 0, 3, k)) * cimag(*term_at(&t, 1, 5, k));
            assert_true(fabsl(cimag(sum_at(&t, 3, 5)) / right - 1) <
                        16 * (is_modular(method) ? 0x1p-53 : 0x1p-24));
            end_trial(&t);
        }
}

/* Neither of those rules may slow data whose other operand is ordinary. FP16x3 shows itself by
 * other bits than BF16x6's. */
TEST(emulations_admit_wide_integers_and_small_parts_beside_ordinary_data) {
    NEEDS_EMULATION();
    EACH_EMULATION (method) {
        if (strcmp(method->family, "inline_planes") == 0 || method->type == CUDA_R_64F) continue;
        emulated_trial t = begin_trial(*method, 20, 128, 0);
        fill(&t, NORMAL, 4);
        for (int e = 0; e < t.lines * t.k; e++) {
            double re = creal(t.sides[0][e]), im = cimag(t.sides[0][e]);
            t.sides[0][e] = is_modular(method) ? complex_value(re, 1e-9 * im)
                                               : complex_value(round(4000 * re), round(4000 * im));
        }
        run_emulated(&t, false);
        double error = errors_of(&t).norm;
        if (!is_modular(method)) {
            t.method.kernel = "bf16x6";
            SUCCEEDS(cublasSetMathMode(handle, CUBLAS_FP32_EMULATED_BF16X9_MATH));
            run_emulated(&t, false);
        }
        assert_true(is_modular(method) ? t.bits > 0 : error != errors_of(&t).norm);
        end_trial(&t);
    }
}

/* They lie in the first tile of rows, so that the second is emulated beside it. */
TEST(emulations_leave_inf_and_nan_in_their_lines) {
    enum { ORDER = 140, DEPTH = 128, WITH_INF = 3, WITH_NAN = 70, ZEROS = 9 };
    NEEDS_EMULATION();
    EACH_EMULATION (method) {
        emulated_trial t = begin_trial(*method, ORDER, DEPTH, 1);
        for (int e = 0; e < ORDER * DEPTH; e++) {
            t.sides[0][e] = 1;
            t.sides[1][e] = e / DEPTH == ZEROS ? 0 : e / DEPTH % 2 ? -2 : 2;
        }
        *term_at(&t, 0, WITH_INF, 40) = INFINITY;
        *term_at(&t, 0, WITH_NAN, 100) = NAN;
        run_emulated(&t, false);
        assert_true(!is_modular(method) || t.bits > 0);
        for (int e = 0; e < ORDER * ORDER; e++) {
            int i = e % ORDER, j = e / ORDER;
            double of_b = creal(*term_at(&t, 1, j, 0)), got = creal(sum_at(&t, i, j));
            if (i == WITH_NAN || (i == WITH_INF && j == ZEROS))
                assert_true(isnan(got));
            else
                assert_true(got == of_b * (i == WITH_INF ? INFINITY : DEPTH));
        }
        end_trial(&t);
    }
}

/* One line has a giant, so that some tiles are refused and their mirror images are not. */
TEST(emulations_keep_gram_matrices_symmetric) {
    NEEDS_EMULATION();
    SUCCEEDS(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER));
    EACH_EMULATION (method) {
        if (target != ON_GPU && method->type == CUDA_C_64F) continue;
        emulated_trial t = begin_trial(*method, target == ON_GPU ? 700 : 260, 128, 0);
        fill(&t, NORMAL, 3);
        for (int e = 0; e < t.lines * t.k && target != ON_GPU; e++)
            t.sides[0][e] = rounded(CUDA_C_32F, t.sides[0][e] + complex_value(8, 8));
        *term_at(&t, 0, 5, 5) = 0x1.23456789p30;
        run_emulated(&t, true);
        for (int e = 0; e < t.lines * t.lines; e++)
            expect_sum(&t, e % t.lines, e / t.lines, sum_at(&t, e / t.lines, e % t.lines));
        end_trial(&t);
    }
    SUCCEEDS(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_DEFAULT));
}

/* One block draws every tile. After each that it sums, it skips more than its ring has stages.
 * A complex alpha leaves it the longest ring. */
TEST(emulations_skip_long_runs_of_refused_tiles) {
    enum { TILE = 128, RUN = 12, ROWS = 3 * RUN * TILE, COLS = 16, DEPTH = 256 };
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's pipeline");
    const float giant = 0x1p110F;
    cuComplex *values = malloc(sizeof *values * ROWS * DEPTH), alpha = {0, 1}, beta = {0, 0};
    for (int e = 0; e < ROWS * DEPTH; e++) values[e] = (cuComplex){1, 0};
    cuComplex *b = device_copy(values, sizeof *values * DEPTH * COLS);
    for (int tile = 0; tile < ROWS / TILE; tile++)
        if (tile % RUN) values[(ptrdiff_t)tile * TILE].x = giant;
    cuComplex *a = device_copy(values, sizeof *values * ROWS * DEPTH),
              *c = device_bytes(sizeof *values * ROWS * COLS);
    SUCCEEDS(cublasSetSmCountTarget(handle, 1));
    ballast_steer(&(steering){.family = "planes", .variant = ANY_VARIANT});
    watch_kernels();
    SUCCEEDS(
        cublasCgemm_v2(handle, N, N, ROWS, COLS, DEPTH, &alpha, a, ROWS, b, DEPTH, &beta, c, ROWS));
    ballast_steer(NULL);
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
    assert_kernel_ran("planes_wgmma");
    fetch_bytes(values, c, sizeof *values * ROWS * COLS);
    for (int e = 0; e < ROWS * COLS; e++) {
        int row = e % ROWS;
        assert_true(values[e].y == (row % TILE == 0 && row / TILE % RUN ? giant : DEPTH));
    }
    free(values);
}

int test_emulation(void) {
    RUN_TESTS(TIDY_TEST(emulations_keep_their_bound_and_beat_plain_arithmetic_on_any_data),
              TIDY_TEST(emulations_have_no_input_that_passes_a_guard_and_breaks_its_bound),
              TIDY_TEST(emulations_keep_permutations_exact),
              TIDY_TEST(emulations_keep_integers_exact),
              TIDY_TEST(emulations_keep_wide_integers_exact_where_plain_arithmetic_does),
              TIDY_TEST(emulations_keep_the_digits_of_small_imaginary_parts),
              TIDY_TEST(emulations_admit_wide_integers_and_small_parts_beside_ordinary_data),
              TIDY_TEST(emulations_leave_inf_and_nan_in_their_lines),
              TIDY_TEST(emulations_keep_gram_matrices_symmetric),
              TIDY_TEST(emulations_skip_long_runs_of_refused_tiles));
}
