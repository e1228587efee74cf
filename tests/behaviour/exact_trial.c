#include "exact_trial.h"

#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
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

static array draw_array(generator *g, cudaDataType type, int rows, int cols, shape s,
                        bool is_turned, int sparseness) {
    bool is_aligned = s.alignment == ANY_ALIGNMENT ? !one_in(g, 3) : s.alignment == ALIGNED;
    int batch = s.batch, unit = s.alignment == EVEN_STARTS ? 2 : 1;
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
    case 0: return (shape){m / 16 + 1, n / 16 + 1, 40 * k, batch, ANY_ALIGNMENT};
    case 1: return (shape){m + 2000, n % 24 + 1, k + 200, 1, ANY_ALIGNMENT};
    case 2: return (shape){n % 24 + 1, m + 2000, k + 200, 1, ANY_ALIGNMENT};
    case 3: return (shape){m + 60000, n % 30 + 1, k % 30 + 1, 1, ANY_ALIGNMENT};
    case 4: return (shape){m % 33 + 1, n % 33 + 1, k % 33 + 1, 1000 + m, ANY_ALIGNMENT};
    default: return (shape){m, n, k, batch, ANY_ALIGNMENT};
    }
}

typedef struct {
    steering steering;
    const char *family;
    generator dice;
    int offers;
} lottery;

/* Each of the family's candidates has the same chance. */
static void draw_candidate(void *data, const candidate *offered) {
    lottery *l = data;
    if (strcmp(offered->family, l->family) != 0 || !one_in(&l->dice, ++l->offers)) return;
    l->steering.family = l->family;
    l->steering.variant = offered->variant;
}

static bool run_trial(const char *family, uint64_t seed, const shape *fixed) {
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
    /* The first of two calls only lists the candidates. */
    lottery l = {{.list = draw_candidate, .data = &l}, family, {seed}, 0};
    if (family) ballast_steer(&l.steering);
    for (int call = 0; call < 1 + (l.offers > 0); call++)
        SUCCEEDS(cublasGemmStridedBatchedEx(
            handle, a.is_turned, b.is_turned, m, n, k, factors[0], a.on_device, a.type, a.leading,
            a.stride, b.on_device, b.type, b.leading, b.stride, factors[1], c.on_device, c.type,
            c.leading, c.stride, batch, kinds[kind].compute, CUBLAS_GEMM_DEFAULT));
    ballast_steer(NULL);
    bool has_run = !family || l.offers > 0;
    if (captured) end_capture();
    for (int entry = batch - 1; has_run && entry >= 0; entry -= 1 + batch / 50)
        if (!is_product(&g, &a, &b, &c, beta, entry))
            fail_msg("seed %d: %s, %d x %d x %d with beta %d, entry %d", (int)seed,
                     facts_of(a.type)->name, m, n, k, beta, entry);
    free(a.values);
    free(b.values);
    free(c.values);
    tidy_up(NULL);
    return has_run;
}

void run_exact_trial(uint64_t seed, const shape *fixed) { run_trial(NULL, seed, fixed); }

bool run_exact_trial_on(const char *family, uint64_t seed, shape fixed) {
    return run_trial(family, seed, &fixed);
}
