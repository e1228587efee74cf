#include "emulated_trial.h"

#include "cuda/plan/cost/steering.h"
#include "kernels.h"

#include <stdalign.h>
#include <stdlib.h>

const emulation *emulations_here(void) {
    static const emulation all[] = {{"inline_planes", "inline_planes", CUDA_R_32F},
                                    {"planes", "fp16x3", CUDA_R_32F},
                                    {"planes", "fp16x3", CUDA_C_32F},
                                    {"modular", "modular_", CUDA_R_64F},
                                    {"modular", "modular_", CUDA_C_64F},
                                    {0}};
    return all + (has_wgmma() ? 0 : has_planes() ? 1 : has_int8_cores() ? 3 : 5);
}

emulated_trial begin_trial(emulation method, int lines, int k, int number) {
    size_t terms = (size_t)lines * (size_t)k;
    return (emulated_trial){method,
                            lines,
                            k,
                            {number & 1, number & 2},
                            {calloc(terms, sizeof(value)), calloc(terms, sizeof(value))},
                            calloc((size_t)lines * (size_t)lines, sizeof(value)),
                            0};
}

void end_trial(emulated_trial *t) {
    free(t->sides[0]);
    free(t->sides[1]);
    free(t->sums);
}

static void *send_side(const emulated_trial *t, int side) {
    size_t size = (size_t)facts_of(t->method.type)->size, terms = (size_t)t->lines * (size_t)t->k;
    char *bytes = malloc(terms * size);
    for (int line = 0; line < t->lines; line++)
        for (int k = 0; k < t->k; k++) {
            char *to =
                bytes + size * (size_t)(t->k_major[side] ? line * t->k + k : k * t->lines + line);
            encode(t->method.type, *term_at(t, side, line, k), to);
            *term_at(t, side, line, k) = decode(t->method.type, to);
        }
    void *on_device = device_copy(bytes, terms * size);
    free(bytes);
    return on_device;
}

static bool is_double(const emulated_trial *t) {
    return facts_of(t->method.type)->real == CUDA_R_64F;
}

void run_emulated(emulated_trial *t, bool is_gram) {
    cudaDataType type = t->method.type;
    size_t size = (size_t)facts_of(type)->size, entries = (size_t)t->lines * (size_t)t->lines;
    if (is_gram) t->k_major[1] = t->k_major[0];
    void *a = send_side(t, 0), *b = is_gram ? a : send_side(t, 1),
         *c = device_bytes(entries * size);
    int *bits = ON_DEVICE(int, 0);
    alignas(value) char one[sizeof(value)], zero[sizeof(value)] = {0};
    encode(type, 1, one);
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, bits));
    ballast_steer(&(steering){.family = t->method.family, .variant = ANY_VARIANT});
    watch_kernels();
    SUCCEEDS(cublasGemmEx(handle, t->k_major[0] ? T : N, t->k_major[1] ? N : T, t->lines, t->lines,
                          t->k, one, a, type, t->k_major[0] ? t->k : t->lines, b, type,
                          t->k_major[1] ? t->k : t->lines, zero, c, type, t->lines,
                          is_double(t) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                          CUBLAS_GEMM_DEFAULT));
    ballast_steer(NULL);
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, NULL));
    assert_kernel_ran(t->method.kernel);
    t->bits = int_at(bits);
    char *bytes = malloc(entries * size);
    fetch_bytes(bytes, c, entries * size);
    for (size_t e = 0; e < entries; e++) t->sums[e] = decode(type, bytes + e * size);
    free(bytes);
    tidy_up(NULL);
}

/* A sum that keeps its rounding errors apart, beside a plain one in the trial's own precision. */
typedef struct {
    double high, low, native;
} careful_sum;

static void add_term(careful_sum *s, double x, double y, bool in_double) {
    double product = fma(x, y, 0), sum = s->high + product, added = sum - s->high;
    s->low += (s->high - (sum - added)) + (product - added) + fma(x, y, -product);
    s->high = sum;
    s->native = in_double ? fma(x, y, s->native) : fmaf((float)x, (float)y, (float)s->native);
}

static double distance(const careful_sum s[2], double re, double im) {
    return hypot(re - s[0].high - s[0].low, im - s[1].high - s[1].low);
}

static int nonzeros(const emulated_trial *t, int side, int line) {
    int count = 0;
    for (int k = 0; k < t->k; k++) count += *term_at(t, side, line, k) != 0;
    return count;
}

/* In units of roundoff. FP32's leaves the sum far less than docs/accuracy.md allows it. */
static double bound_at(const emulated_trial *t, int i, int j) {
    enum { SPLIT = 13, SUM = 3 };
    if (!is_double(t)) return (SPLIT + SUM) * (has_imaginary_part(t->method.type) ? sqrt(2) : 1);
    double terms = fmin(nonzeros(t, 0, i), nonzeros(t, 1, j));
    return t->bits < 0 ? 3 * terms : (sqrt(terms) + 1) / 2;
}

trial_errors errors_of(const emulated_trial *t) {
    /* An odd stride meets every lane's share of a tile. */
    const int stride = t->lines * t->lines / 512 | 1;
    double roundoff = is_double(t) ? 0x1p-53 : 0x1p-24;
    trial_errors errors = {0};
    for (int e = 0; e < t->lines * t->lines; e += stride) {
        int i = e % t->lines, j = e / t->lines;
        careful_sum s[2] = {0};
        double size = 0;
        for (int k = 0; k < t->k; k++) {
            value a = *term_at(t, 0, i, k), b = *term_at(t, 1, j, k);
            add_term(&s[0], creal(a), creal(b), is_double(t));
            size += cimag(a) == 0 && cimag(b) == 0 ? fabs(creal(a) * creal(b)) : cabs(a) * cabs(b);
            if (!has_imaginary_part(t->method.type)) continue;
            add_term(&s[0], -cimag(a), cimag(b), is_double(t));
            add_term(&s[1], creal(a), cimag(b), is_double(t));
            add_term(&s[1], cimag(a), creal(b), is_double(t));
        }
        double error = distance(s, creal(sum_at(t, i, j)), cimag(sum_at(t, i, j)));
        double share = error == 0 ? 0 : error / (size * roundoff * bound_at(t, i, j));
        if (!(share <= errors.worst)) errors.worst = isnan(share) ? INFINITY : share;
        errors.norm = hypot(errors.norm, error);
        errors.native_norm = hypot(errors.native_norm, distance(s, s[0].native, s[1].native));
    }
    return errors;
}
