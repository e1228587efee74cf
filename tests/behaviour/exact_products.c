/* Real products of every type, at sizes where each block takes several tiles. Small integers make
 * every sum exact, so random vectors can check all of a large result. */
#include "behaviour.h"
#include "cli/random.h"
#include "values.h"

#include <stdalign.h>
#include <stdlib.h>

typedef struct {
    cudaDataType type;
    int rows, cols, leading;
    bool is_turned;
    int64_t stride;
    int8_t *values; /* with the padding */
    char *on_device;
} array;

static int64_t place_in(const array *x, int entry, int i, int j) {
    return entry * x->stride +
           (x->is_turned ? j + (int64_t)i * x->leading : i + (int64_t)j * x->leading);
}

typedef struct {
    int m, n, k, batch;
    bool in_pairs; /* columns start on even elements, but are not otherwise aligned */
} shape;

static array draw_array(generator *g, cudaDataType type, int rows, int cols, shape s,
                        bool is_turned, int sparseness) {
    bool is_aligned = !s.in_pairs && !one_in(g, 3);
    int batch = s.batch, unit = s.in_pairs ? 2 : 1;
    int run = is_turned ? cols : rows, size = facts_of(type)->size;
    array x = {type,      rows, cols, is_aligned ? (int)round_up(run, 16) : run + unit,
               is_turned, 0,    NULL, NULL};
    x.stride = (int64_t)x.leading * (is_turned ? rows : cols);
    char codes[3][8], *bytes = malloc((size_t)(x.stride * batch * size));
    for (int v = 0; v < 3; v++) encode(type, v - 1, codes[v]);
    x.values = malloc((size_t)(x.stride * batch));
    for (int64_t e = 0; e < x.stride * batch; e++) {
        uint64_t bits = draw_bits(g);
        x.values[e] = (int8_t)((uint32_t)bits % sparseness ? 0 : bits >> 63 ? 1 : -1);
        memcpy(bytes + e * size, codes[x.values[e] + 1], size);
    }
    x.on_device = (char *)device_bytes((size_t)((x.stride * batch + 16) * size)) +
                  (is_aligned ? 0 : round_down(draw_between(g, 0, 15), unit) * size);
    send_bytes(x.on_device, bytes, (size_t)(x.stride * batch * size));
    free(bytes);
    return x;
}

/* The caller frees it. */
static int64_t *times_vector(const array *x, int entry, const int64_t *vector) {
    int64_t *result = calloc(x->rows, sizeof *result);
    for (int j = 0; j < x->cols; j++)
        for (int i = 0; i < x->rows; i++)
            result[i] += x->values[place_in(x, entry, i, j)] * vector[j];
    return result;
}

/* Whether C has become A B + beta C, with its padding as it was. */
static bool is_product(generator *g, const array *a, const array *b, const array *c, int beta,
                       int entry) {
    int size = facts_of(c->type)->size;
    char *got = malloc((size_t)(c->stride * size));
    fetch_bytes(got, c->on_device + entry * c->stride * size, (size_t)(c->stride * size));
    int64_t *probe = calloc(c->cols, sizeof *probe);
    for (int j = 0; j < c->cols; j++) probe[j] = draw_between(g, 1, 1 << 20);
    int64_t *inner = times_vector(b, entry, probe), *rest = times_vector(a, entry, inner);
    bool is_right = true;
    for (int j = 0; j < c->cols; j++)
        for (int i = 0; i < c->leading && is_right; i++) {
            double now = creal(decode(c->type, got + place_in(c, 0, i, j) * size)),
                   old = c->values[place_in(c, entry, i, j)];
            is_right = i < c->rows ? fabs(now) < 256 && now == rint(now) : now == old;
            if (is_right && i < c->rows) rest[i] -= (int64_t)(now - beta * old) * probe[j];
        }
    for (int i = 0; i < c->rows; i++) is_right &= rest[i] == 0;
    free(got);
    free(probe);
    free(inner);
    free(rest);
    return is_right;
}

/* Near cubes; a long k; few columns; one long side; and large batches. */
static shape draw_shape(generator *g) {
    int most = target == ON_GPU ? 3000 : 150, sides[3];
    for (int i = 0; i < 3; i++)
        sides[i] = (int)round_up(one_in(g, 4) ? draw_size(g, most) : draw_between(g, 1, most),
                                 one_in(g, 2) ? 8 : 1);
    int m = sides[0], n = sides[1], k = sides[2], batch = one_in(g, 4) ? 3 : 1;
    switch (draw_between(g, 0, 7)) {
    case 0: return (shape){m / 16 + 1, n / 16 + 1, 40 * k, batch, false};
    case 1: return (shape){m + 2000, n % 24 + 1, k + 200, 1, false};
    case 2: return (shape){n % 24 + 1, m + 2000, k + 200, 1, false};
    case 3: return (shape){m + 60000, n % 30 + 1, k % 30 + 1, 1, false};
    case 4: return (shape){m % 33 + 1, n % 33 + 1, k % 33 + 1, 1000 + m, false};
    default: return (shape){m, n, k, batch, false};
    }
}

/* With no `fixed` shape, one is drawn. */
static void run_trial(uint64_t seed, const shape *fixed) {
    static const struct {
        cudaDataType input, output, scalar;
        cublasComputeType_t compute;
    } kinds[] = {{CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                 {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                 {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                 {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
                 {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
                 {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                 {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}};
    generator g = {seed};
    size_t kind = seed % COUNT_OF(kinds);
    shape s = fixed ? *fixed : draw_shape(&g);
    int m = s.m, n = s.n, k = s.k, batch = s.batch, beta = one_in(&g, 3);
    array a = draw_array(&g, kinds[kind].input, m, k, s, seed / COUNT_OF(kinds) % 2, k / 500 + 1);
    array b = draw_array(&g, kinds[kind].input, k, n, s, seed / COUNT_OF(kinds) / 2 % 2, 1);
    array c = draw_array(&g, kinds[kind].output, m, n, s, false, 1);
    alignas(double) char factors[2][8];
    encode(kinds[kind].scalar, 1, factors[0]);
    encode(kinds[kind].scalar, beta, factors[1]);
    SUCCEEDS(ballast_set_launch_budget_ms(one_in(&g, 4) ? 1e-3 : 100));
    /* With only a small workspace, repacking goes a panel at a time. */
    bool captured = target != ON_CPU && one_in(&g, 3);
    void *workspace = captured ? device_bytes(4 * MIB) : NULL;
    if (captured) {
        begin_capture();
        SUCCEEDS(cublasSetWorkspace_v2(handle, workspace, 4 * MIB));
    }
    SUCCEEDS(cublasGemmStridedBatchedEx(
        handle, a.is_turned, b.is_turned, m, n, k, factors[0], a.on_device, a.type, a.leading,
        a.stride, b.on_device, b.type, b.leading, b.stride, factors[1], c.on_device, c.type,
        c.leading, c.stride, batch, kinds[kind].compute, CUBLAS_GEMM_DEFAULT));
    if (captured) end_capture();
    for (int entry = batch - 1; entry >= 0; entry -= 1 + batch / 50)
        if (!is_product(&g, &a, &b, &c, beta, entry))
            fail_msg("seed %d: %s, %d x %d x %d with beta %d, entry %d", (int)seed,
                     facts_of(a.type)->name, m, n, k, beta, entry);
    free(a.values);
    free(b.values);
    free(c.values);
    tidy_up(NULL);
}

TEST(products_of_small_integers_are_exact) {
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 140U : 42U); seed++) run_trial(seed, NULL);
}

TEST(products_with_one_long_side_are_exact) {
    int longest = target == ON_GPU ? 400000 : 40000;
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 84U : 42U); seed++) {
        generator g = {~seed};
        int sides[3];
        for (uint64_t i = 0; i < 3; i++)
            sides[i] =
                (int)draw_size(&g, 16) + (i == seed % 3 ? (int)draw_between(&g, 1, longest) : 0);
        run_trial(seed, &(shape){sides[0], sides[1], sides[2], one_in(&g, 4) ? 2 : 1, false});
    }
}

TEST(products_with_a_short_k_are_exact) {
    int longest = target == ON_GPU ? 2000 : 500;
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 84U : 28U); seed++) {
        generator g = {~seed};
        int m = (int)draw_between(&g, 17, longest), n = (int)draw_between(&g, 17, longest);
        run_trial(seed, &(shape){m, n, (int)draw_size(&g, 64), one_in(&g, 4) ? 2 : 1, false});
    }
}

/* With a tile for most SMs, it is quickest to copy such 16-bit operands in pairs. */
TEST(products_of_even_sides_are_exact) {
    enum { KINDS = 7, TRANSPOSES = 4 };
    for (int turn = 0; turn < TRANSPOSES; turn++)
        run_trial(KINDS * turn + turn % 3, &(shape){378, 8186, 250, 1, true});
}

/* On 132 SMs, these tiles make eight waves and a few more, which go to a product of their own. */
TEST(a_last_partial_wave_of_tiles_is_exact) {
    enum { DOUBLES = 6 };
    SKIP_UNLESS(target == ON_GPU, "it needs a GPU");
    run_trial(DOUBLES, &(shape){4200, 4100, 4000, 1, false});
}

TEST(products_across_the_cpus_tiles_are_exact) {
    enum { EVERY_KIND_AND_TRANSPOSE = 28, INTEGERS = 4, KINDS = 7 };
    SKIP_UNLESS(target == ON_CPU, "it is about the CPU's tiles");
    for (uint64_t seed = 0; seed < EVERY_KIND_AND_TRANSPOSE; seed++) {
        if (seed % KINDS == INTEGERS) continue; /* They take plain loops. */
        run_trial(seed, &(shape){400, 390, 410, 1, false});
        run_trial(seed,
                  seed % 2 ? &(shape){390, 20, 9000, 1, false} : &(shape){20, 390, 9000, 1, false});
    }
}

/* 1 + 3 / 2^12 lies three quarters of the way to the next TF32 number. */
TEST(floats_are_rounded_to_the_nearest_tf32_and_only_if_allowed) {
    int n = target == ON_GPU ? 2048 : 64;
    const float exact = 1 + 0x3p-12f, nearest = 1 + 0x1p-10f;
    float *a = filled((int64_t)n * n, exact), *b = filled((int64_t)n * n, 0),
          *c = filled((int64_t)n * n, NAN);
    send_bytes(b, HOST(1), sizeof *b);
    for (int allowed = 0; allowed < 2; allowed++) {
        SUCCEEDS(
            cublasSetMathMode(handle, allowed ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
        SUCCEEDS(cublasSgemm_v2(handle, T, N, n, n, n, HOST(1), a, n, b, n, HOST(0), c, n));
        assert_true(float_at(c) == exact ||
                    (allowed && !getenv("NVIDIA_TF32_OVERRIDE") && float_at(c) == nearest));
    }
}

int test_exact_products(void) {
    RUN_TESTS(TIDY_TEST(products_of_small_integers_are_exact),
              TIDY_TEST(products_with_one_long_side_are_exact),
              TIDY_TEST(products_with_a_short_k_are_exact),
              TIDY_TEST(products_of_even_sides_are_exact),
              TIDY_TEST(products_across_the_cpus_tiles_are_exact),
              TIDY_TEST(a_last_partial_wave_of_tiles_is_exact),
              TIDY_TEST(floats_are_rounded_to_the_nearest_tf32_and_only_if_allowed));
}
