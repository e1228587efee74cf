/* Seeded trials of cublasLtMatmul, over its types, layouts, pointer modes, scales and epilogues. */
#include "lt.h"

#include <stdlib.h>

static const struct types {
    cublasComputeType_t compute;
    cudaDataType scale, a, b, c, d, bias;
} all_types[] = {
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F,
     CUDA_R_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF,
     CUDA_R_16BF},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUDA_R_32I},
    {CUBLAS_COMPUTE_32I, CUDA_R_32F, CUDA_R_8I, CUDA_R_8I, CUDA_R_8I, CUDA_R_8I, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8F_E4M3, CUDA_R_8F_E4M3, CUDA_R_32F, CUDA_R_32F,
     CUDA_R_16BF},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2, CUDA_R_16F, CUDA_R_8F_E4M3,
     CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8F_E5M2, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2, CUDA_R_8F_E5M2,
     CUDA_R_16BF},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_8I, CUDA_C_8I, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F}};

/* The bits of cublasLtEpilogue_t. */
enum {
    RELU = 2,
    BIAS = 4,
    DRELU = 8,
    BGRAD = 16,
    GELU = 32,
    DGELU = 64,
    AUX = 128,
    BGRADA = 256,
    BGRADB = 512
};

static const int epilogues[] = {1,
                                BIAS,
                                RELU,
                                RELU | BIAS,
                                RELU | AUX,
                                RELU | AUX | BIAS,
                                DRELU | AUX, /* the rest need floats */
                                GELU,
                                GELU | BIAS,
                                GELU | AUX,
                                GELU | AUX | BIAS,
                                DGELU | AUX, /* and these wide ones */
                                DRELU | AUX | BGRAD,
                                DGELU | AUX | BGRAD,
                                BGRADA,
                                BGRADB};
enum { INTEGER_EPILOGUES = 7, FLOAT8_EPILOGUES = 12 };

enum {
    A,
    B,
    C,
    D,
    ALPHA,
    BETA,
    BIAS_VECTOR,
    AUXILIARY,
    A_SCALE,
    B_SCALE,
    C_SCALE,
    D_SCALE,
    AUX_SCALE,
    AMAX,
    AUX_AMAX,
    ARRAYS
};

typedef struct {
    uint64_t seed;
    generator g;
    struct types types;
    int64_t m, n, k, batch;
    cublasOperation_t transa, transb;
    int epilogue, pointer_mode;
    bool in_place, adds_c;
    stored x[ARRAYS]; /* those that are not used have no bytes */
    cublasLtMatmulDescOpaque_t desc;
} trial;

#define REQUIRE(condition)                                                                       \
    do {                                                                                         \
        if (!(condition))                                                                        \
            fail_msg("%s, in %s to %s with epilogue %d. Repeat it with: test_lt %d", #condition, \
                     facts_of(t->types.a)->name, facts_of(t->types.d)->name, t->epilogue,        \
                     (int)t->seed);                                                              \
    } while (0)

static bool is_float8(cudaDataType type) {
    return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

static stored *draw_attribute(trial *t, int which, cublasLtMatmulDescAttributes_t pointer,
                              cudaDataType type, int64_t rows, int64_t cols, int64_t batch) {
    t->x[which] = draw_stored(&t->g, type, rows, cols, batch, false);
    SET_MATMUL(&t->desc, pointer, void *, t->x[which].on_device);
    return &t->x[which];
}

static void draw_scalars(trial *t) {
    int mode = t->pointer_mode =
        (int)draw_between(&t->g, 0, has_imaginary_part(t->types.scale) || one_in(&t->g, 2) ? 1 : 4);
    bool batched = mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
    t->x[ALPHA] =
        draw_stored(&t->g, t->types.scale, mode >= 2 ? t->m : 1, 1, batched ? t->batch : 1, false);
    t->x[BETA] = draw_stored(&t->g, t->types.scale, mode == 2 ? t->m : 1, 1, 1, false);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t, mode);
    if (batched)
        SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, int64_t,
                   t->x[ALPHA].stride);
    t->adds_c = mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO && !one_in(&t->g, 3);
    if (t->adds_c) return;
    size_t bytes = (size_t)(t->x[BETA].rows * facts_of(t->types.scale)->size);
    send_bytes(t->x[BETA].on_device, memset(t->x[BETA].before, 0, bytes), bytes);
    spoil(&t->x[C]);
}

static void draw_epilogue(trial *t) {
    int choices = has_imaginary_part(t->types.d) || one_in(&t->g, 4) ? 1
                  : t->types.a == CUDA_R_8I                          ? INTEGER_EPILOGUES
                  : is_float8(t->types.a)                            ? FLOAT8_EPILOGUES
                                                                     : (int)COUNT_OF(epilogues);
    int e = t->epilogue = epilogues[draw_between(&t->g, 0, choices - 1)];
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, e);
    if (e & (BIAS | BGRAD | BGRADA | BGRADB)) {
        bool states_type = one_in(&t->g, 4) && t->types.d != CUDA_R_32I;
        if (states_type)
            SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, int32_t, CUDA_R_32F);
        stored *bias = draw_attribute(t, BIAS_VECTOR, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                      states_type ? CUDA_R_32F : t->types.bias,
                                      e & BGRADB ? t->n : t->m, 1, t->batch);
        SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t, bias->stride);
    }
    if (!(e & AUX)) return;
    int64_t unit = e & (RELU | DRELU) ? 8 : 1;
    stored *aux =
        draw_attribute(t, AUXILIARY, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER,
                       unit == 8 ? CUDA_R_8I : t->types.d, divide_up(t->m, unit), t->n, t->batch);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t, aux->leading *unit);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, int64_t,
               aux->stride *unit);
}

static void draw_scales(trial *t) {
    bool by_rows = one_in(&t->g, 2);
    int mode = by_rows ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F : 0;
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, int32_t, mode);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, int32_t, mode);
    draw_attribute(t, A_SCALE, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUDA_R_32F, by_rows ? t->m : 1,
                   1, 1);
    draw_attribute(t, B_SCALE, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, CUDA_R_32F, by_rows ? t->n : 1,
                   1, 1);
    draw_attribute(t, AMAX, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, CUDA_R_32F, 1, 1, 1);
    draw_attribute(t, C_SCALE, CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, CUDA_R_32F, 1, 1, 1);
    if (!is_float8(t->types.d)) return;
    draw_attribute(t, D_SCALE, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, CUDA_R_32F, 1, 1, 1);
    if ((t->epilogue & (GELU | AUX)) != (GELU | AUX)) return;
    draw_attribute(t, AUX_SCALE, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, CUDA_R_32F, 1, 1,
                   1);
    draw_attribute(t, AUX_AMAX, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, CUDA_R_32F, 1, 1,
                   1);
}

/* With 4 MiB of scratch, a large trial takes several panels, or for FP8 several stretches of k. */
static void draw_sizes(trial *t) {
    enum { LARGE_EVERY = 97 };
    generator *g = &t->g;
    t->m = draw_size(g, 150);
    t->n = draw_size(g, 60);
    t->k = draw_size(g, 80) - one_in(g, 8);
    t->batch = one_in(g, 3) ? draw_between(g, 2, 4) : 1;
    if (t->seed >= SMALL_SEEDS) {
        t->m = draw_size(g, 3000);
        t->n = draw_size(g, 3000);
        t->k = draw_size(g, 3000);
        if (one_in(g, 2)) {
            t->m += 1000;
            t->n += 700;
            t->k = t->k / 4 + 200;
            t->batch = smaller(t->batch, 2);
        }
        if (one_in(g, 2)) t->m = round_up(t->m, 8);
        return;
    }
    if (t->seed % LARGE_EVERY != LARGE_EVERY - 1) return;
    t->m = draw_between(g, 780, 900);
    t->n = draw_between(g, 700, 800);
    t->k = 3;
    t->batch = 1;
    if (one_in(g, 4)) {
        t->m /= 2;
        t->n /= 2;
        t->batch = 4;
    }
    if (is_float8(t->types.a) && one_in(g, 2)) {
        t->m = 30;
        t->n = 9;
        t->k = 40000;
    }
}

static void draw_trial(trial *t) {
    generator *g = &t->g;
    t->types = all_types[t->seed % COUNT_OF(all_types)];
    draw_sizes(t);
    t->transa = (cublasOperation_t)draw_between(g, 0, 2);
    t->transb = (cublasOperation_t)draw_between(g, 0, 2);
    SUCCEEDS(cublasLtMatmulDescInit(&t->desc, t->types.compute, t->types.scale));
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, t->transa);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_TRANSB, int32_t, t->transb);
    t->x[A] = draw_stored(g, t->types.a, t->transa ? t->k : t->m, t->transa ? t->m : t->k,
                          one_in(g, 4) ? 1 : t->batch, true);
    t->x[B] = draw_stored(g, t->types.b, t->transb ? t->n : t->k, t->transb ? t->k : t->n, t->batch,
                          true);
    t->x[C] = draw_stored(g, t->types.c, t->m, t->n, t->batch, true);
    t->in_place = t->types.c == t->types.d && one_in(g, 2);
    if (!t->in_place) {
        t->x[D] = draw_stored(g, t->types.d, t->m, t->n, t->batch, true);
        spoil(&t->x[D]);
    }
    draw_scalars(t);
    draw_epilogue(t);
    if (is_float8(t->types.a) && !one_in(g, 4)) draw_scales(t);
    SET_MATMUL(&t->desc, CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t,
               is_float8(t->types.a) && t->k < 1000 && one_in(g, 3));
}

static stored *output_of(trial *t) { return &t->x[t->in_place ? C : D]; }

static void call(trial *t) {
    enum { WORKSPACE_BYTES = 4 << 20 };
    stored *x = t->x, *d = output_of(t);
    bool beta_on_device = t->pointer_mode == 1 || t->pointer_mode == 2;
    bool captured = target != ON_CPU && one_in(&t->g, 4),
         lacks_c = !t->adds_c && !beta_on_device && one_in(&t->g, 2);
    void *workspace = captured ? device_bytes(WORKSPACE_BYTES) : NULL;
    SUCCEEDS(ballast_set_launch_budget_ms(one_in(&t->g, 3) ? 1e-3 : 100));
    if (captured) begin_capture();
    cudaStream_t stream;
    SUCCEEDS(cublasGetStream_v2(handle, &stream));
    int status = cublasLtMatmul(
        LT, &t->desc, t->pointer_mode ? x[ALPHA].on_device : x[ALPHA].before, x[A].argument,
        &x[A].layout, x[B].argument, &x[B].layout,
        beta_on_device ? x[BETA].on_device : x[BETA].before, lacks_c ? NULL : x[C].argument,
        &x[C].layout, d->argument, &d->layout, NULL, workspace, WORKSPACE_BYTES, stream);
    if (status) print_message("%s\n", ballast_last_error());
    REQUIRE(status == 0);
    if (captured) end_capture();
}

static value factor(const trial *t, int which, int64_t entry, int64_t i) {
    return t->x[which].before ? entry_in(&t->x[which], t->x[which].before, entry, i, 0) : 1;
}

static long double gelu(long double x) {
    return x / 2 * (1 + tanhl(sqrtl(2 / M_PIl) * (x + 0.044715L * x * x * x)));
}

typedef struct {
    wide value;
    long double error;
} estimate;

static long double roundoff_of(const trial *t) {
    return facts_of(t->types.d)->real == CUDA_R_64F ? 0x1p-52 : 0x1p-23;
}

static estimate before_activation(const trial *t, int64_t entry, int64_t i, int64_t j) {
    wide sum = 0;
    long double size = 0;
    for (int64_t k = 0; k < t->k; k++) {
        wide term = times(entry_under(&t->x[A], t->transa, entry, i, k),
                          entry_under(&t->x[B], t->transb, entry, k, j));
        sum += term;
        size += magnitude(term);
    }
    wide alpha = factor(t, ALPHA, entry, i) * factor(t, A_SCALE, 0, i) * factor(t, B_SCALE, 0, j);
    wide c = t->adds_c ? factor(t, BETA, 0, i) * factor(t, C_SCALE, 0, 0) *
                             entry_under(&t->x[C], 0, entry, i, j)
                       : 0;
    wide bias = t->epilogue & BIAS ? factor(t, BIAS_VECTOR, entry, i) : 0;
    /* A GPU rounds inputs to TF32 if it may, and keeps 13 bits of a partial sum of FP8. */
    bool reduced = is_float8(t->types.a) || t->types.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    long double of_terms = target != ON_CPU && reduced ? 0x1p-10 * magnitude(alpha) * size : 0;
    size = magnitude(alpha) * size + magnitude(c) + magnitude(bias);
    return (estimate){
        alpha * sum + c + bias,
        t->types.d == CUDA_R_32I ? 0 : of_terms + (8 + sqrtl(t->k)) * roundoff_of(t) * size};
}

static bool mask_bit(const trial *t, const char *bytes, int64_t entry, int64_t i, int64_t j) {
    return (int)creal(entry_in(&t->x[AUXILIARY], bytes, entry, i / 8, j)) >> i % 8 & 1;
}

static estimate activated(const trial *t, estimate y, int64_t entry, int64_t i, int64_t j) {
    const stored *aux = &t->x[AUXILIARY];
    long double x = creall(y.value);
    if (t->epilogue & RELU) y.value = fmaxl(x, 0);
    if (t->epilogue & GELU) y = (estimate){gelu(x), 2 * y.error};
    if (t->epilogue & DRELU && !mask_bit(t, aux->before, entry, i, j)) y = (estimate){0, 0};
    if (t->epilogue & DGELU) {
        const long double step = 0x1p-21L, at = creal(entry_in(aux, aux->before, entry, i, j));
        y = (estimate){x * (gelu(at + step) - gelu(at - step)) / (2 * step),
                       2 * y.error + 1e-12L * fabsl(x)};
    }
    return y;
}

static void raise_to(estimate *most, estimate x) {
    *most = (estimate){fmaxl(creall(most->value), magnitude(x.value)), fmaxl(most->error, x.error)};
}

static bool holds(const trial *t, int which, int64_t entry, int64_t i, int64_t j, estimate right,
                  value scale) {
    const stored *s = &t->x[which];
    return could_be(s->type, entry_in(s, s->after, entry, i, j), scale * right.value,
                    cabs(scale) * right.error);
}

static void judge_entries(trial *t) {
    estimate most = {0}, most_aux = {0};
    int64_t entries = t->batch * t->m * t->n;
    int64_t most_step = t->seed < SMALL_SEEDS ? 1 : 1 + entries * t->k / 1000000;
    for (int64_t e = entries - 1; e >= 0; e -= draw_between(&t->g, 1, most_step)) {
        int64_t i = e % t->m, j = e / t->m % t->n, entry = e / (t->m * t->n);
        estimate y = before_activation(t, entry, i, j), d = activated(t, y, entry, i, j);
        REQUIRE(holds(t, t->in_place ? C : D, entry, i, j, d, factor(t, D_SCALE, 0, 0)));
        if (t->epilogue & AUX && t->epilogue & GELU)
            REQUIRE(holds(t, AUXILIARY, entry, i, j, y, factor(t, AUX_SCALE, 0, 0)));
        if (t->epilogue & AUX && t->epilogue & RELU && magnitude(y.value) >= y.error)
            REQUIRE(mask_bit(t, t->x[AUXILIARY].after, entry, i, j) == (creall(y.value) >= 0));
        raise_to(&most, d);
        raise_to(&most_aux, y);
    }
    const estimate largest[] = {most, most_aux};
    for (int which = AMAX; which <= AUX_AMAX; which++) {
        const stored *amax = &t->x[which];
        estimate right = largest[which - AMAX];
        if (amax->before && most_step == 1) REQUIRE(holds(t, which, 0, 0, 0, right, 1));
        if (amax->before)
            REQUIRE(creal(entry_in(amax, amax->after, 0, 0, 0)) >=
                    0.99L * (creall(right.value) - right.error));
    }
}

static void judge_bias_gradient(trial *t) {
    const stored *d = output_of(t);
    int64_t length = t->x[BIAS_VECTOR].rows, terms = t->epilogue & BGRAD ? t->n : t->k;
    for (int64_t e = 0; e < t->batch * length; e++) {
        int64_t i = e % length, entry = e / length;
        estimate sum = {0};
        for (int64_t k = 0; k < terms; k++) {
            value term = t->epilogue & BGRAD    ? entry_in(d, d->after, entry, i, k)
                         : t->epilogue & BGRADA ? entry_under(&t->x[A], t->transa, entry, i, k)
                                                : entry_under(&t->x[B], t->transb, entry, k, i);
            sum.value += term;
            sum.error += (8 + sqrtl(terms)) * roundoff_of(t) * magnitude(term);
        }
        REQUIRE(holds(t, BIAS_VECTOR, entry, i, 0, sum, 1));
    }
}

static void run_trial(uint64_t seed) {
    trial drawn = {.seed = seed, .g = {seed}}, *t = &drawn;
    draw_trial(t);
    call(t);
    for (int which = 0; which < ARRAYS; which++)
        if (t->x[which].before) REQUIRE(fetch_stored(&t->x[which]));
    judge_entries(t);
    if (t->epilogue & (BGRAD | BGRADA | BGRADB)) judge_bias_gradient(t);
    for (int which = 0; which < ARRAYS; which++) free_stored(&t->x[which]);
    tidy_up(NULL);
}

TEST(matmuls_agree_with_the_oracle) {
    for (int seed = first_seed; seed <= last_seed; seed++) run_trial((uint64_t)seed);
}

int test_matmul(void) { RUN_TESTS(TIDY_TEST(matmuls_agree_with_the_oracle)); }
