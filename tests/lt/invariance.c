/* Batch invariance: a block of D, computed alone, has the bits that it has in the whole. */
#include "core/integer.h"
#include "lt.h"

#include <stdlib.h>

static const struct {
    cudaDataType input, output, scalar;
    cublasComputeType_t compute;
} kinds[] = {{CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
             {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
             {CUDA_R_8F_E4M3, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
             {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
             {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
             {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F},
             {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},
             {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F}};

typedef enum { BY_ATTRIBUTE, BY_MASK, NOT_ASKED } request;

typedef struct {
    size_t kind;
    int k, epilogue;
    request request;
    bool by_rows; /* D's order */
    char *a, *b, *bias, *line_scales;
} layer;

typedef struct {
    int row, col, rows, cols;
} region;

static char *random_array(generator *g, cudaDataType type, int64_t count) {
    enum { PERIOD = 4099 };
    int64_t size = facts_of(type)->size;
    char *bytes = malloc((size_t)(larger(count, PERIOD) * size));
    for (int64_t e = 0; e < PERIOD; e++)
        encode(type, draw_fraction(g) - 0.5 + I * (draw_fraction(g) - 0.5), bytes + e * size);
    for (int64_t e = PERIOD * size; e < count * size; e++) bytes[e] = bytes[e - PERIOD * size];
    char *array = device_copy(bytes, (size_t)(count * size));
    free(bytes);
    return array;
}

static cublasLtMatmulAlgo_t without_reductions(cublasLtMatmulDesc_t desc,
                                               cublasLtMatrixLayoutOpaque_t *layouts) {
    cublasLtMatmulPreferenceOpaque_t wishes;
    cublasLtMatmulHeuristicResult_t found;
    int count;
    SUCCEEDS(cublasLtMatmulPreferenceInit(&wishes));
    SUCCEEDS(cublasLtMatmulPreferenceSetAttribute(
        &wishes, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &(uint32_t){0}, sizeof(uint32_t)));
    SUCCEEDS(cublasLtMatmulAlgoGetHeuristic(LT, desc, &layouts[0], &layouts[1], &layouts[2],
                                            &layouts[2], &wishes, 1, &found, &count));
    return found.algo;
}

/* The caller frees the result. */
static char *multiply(const layer *l, region r, bool is_captured) {
    cudaDataType input = kinds[l->kind].input, output = kinds[l->kind].output;
    int64_t line = (int64_t)l->k * facts_of(input)->size, size = facts_of(output)->size;
    size_t bytes = (size_t)(size * r.rows * r.cols);
    cublasLtMatrixLayoutOpaque_t layouts[3];
    SUCCEEDS(cublasLtMatrixLayoutInit(&layouts[0], input, l->k, r.rows, l->k));
    SUCCEEDS(cublasLtMatrixLayoutInit(&layouts[1], input, l->k, r.cols, l->k));
    SUCCEEDS(cublasLtMatrixLayoutInit(&layouts[2], output, r.rows, r.cols,
                                      l->by_rows ? r.cols : r.rows));
    SET_LAYOUT(&layouts[2], CUBLASLT_MATRIX_LAYOUT_ORDER, int32_t,
               l->by_rows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, kinds[l->kind].compute, kinds[l->kind].scalar));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, CUBLAS_OP_T);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, l->epilogue);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, int32_t, output);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_BIAS_POINTER, char *, l->bias + r.row * size);
    if (l->line_scales) {
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, int32_t,
                   CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, int32_t,
                   CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, char *,
                   l->line_scales + r.row * sizeof(float));
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, char *,
                   l->line_scales + r.col * sizeof(float));
    }
    if (l->request == BY_ATTRIBUTE)
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_BATCH_INVARIANCE_FLAGS, int32_t,
                   CUBLASLT_BATCH_INVARIANCE_AUTO);
    cublasLtMatmulAlgo_t algorithm = without_reductions(&desc, layouts);
    _Alignas(16) char alpha[16], beta[16] = {0};
    encode(kinds[l->kind].scalar, 0.7, alpha);
    char *d = device_bytes(bytes), *result = malloc(bytes);
    cudaStream_t stream = is_captured ? captured_stream() : NULL;
    SUCCEEDS(cublasLtMatmul(LT, &desc, alpha, l->a + r.row * line, &layouts[0], l->b + r.col * line,
                            &layouts[1], beta, d, &layouts[2], d, &layouts[2],
                            l->request == BY_MASK ? &algorithm : NULL, NULL, 0, stream));
    if (is_captured) end_capture();
    fetch_bytes(result, d, bytes);
    return result;
}

static int64_t place_in(const layer *l, region r, int i, int j) {
    return l->by_rows ? (int64_t)i * r.cols + j : (int64_t)j * r.rows + i;
}

/* One column, then blocks of any size, of which the last is one row. */
static bool parts_match_whole(generator *g, layer l, region whole) {
    cudaDataType input = kinds[l.kind].input, output = kinds[l.kind].output;
    l.a = random_array(g, input, (int64_t)l.k * whole.rows);
    l.b = random_array(g, input, (int64_t)l.k * whole.cols);
    l.bias = random_array(g, output, whole.rows);
    if (input == CUDA_R_8F_E4M3)
        l.line_scales = random_array(g, CUDA_R_32F, larger(whole.rows, whole.cols));
    char *all = multiply(&l, whole, false);
    int64_t size = facts_of(output)->size;
    bool is_same = true;
    for (int turn = 0; turn < 3; turn++) {
        region r = {.rows = turn == 0   ? whole.rows
                            : turn == 1 ? (int)draw_size(g, whole.rows)
                                        : 1,
                    .cols = turn ? (int)draw_size(g, whole.cols) : 1};
        r.row = (int)draw_between(g, 0, whole.rows - r.rows);
        r.col = (int)draw_between(g, 0, whole.cols - r.cols);
        char *part = multiply(&l, r, target != ON_CPU && turn == 1);
        for (int e = 0; e < r.rows * r.cols; e++) {
            int i = e % r.rows, j = e / r.rows;
            const char *alone = part + place_in(&l, r, i, j) * size,
                       *among = all + place_in(&l, whole, r.row + i, r.col + j) * size;
            if (memcmp(alone, among, (size_t)size) == 0) continue;
            if (is_same && l.request != NOT_ASKED)
                print_error("(%d, %d) is %a in a block of %d x %d, but %a in the whole\n",
                            r.row + i, r.col + j, creal(decode(output, alone)), r.rows, r.cols,
                            creal(decode(output, among)));
            is_same = false;
        }
        free(part);
    }
    free(all);
    tidy_up(NULL);
    return is_same;
}

static bool has_the_same_bits(uint64_t seed, request how) {
    static const int epilogues[] = {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS,
                                    CUBLASLT_EPILOGUE_GELU_BIAS};
    generator g = {seed};
    int most = target == ON_GPU ? 4096 : 130;
    region whole = {0, 0, (int)draw_size(&g, most), (int)draw_size(&g, most) + 1};
    layer l = {seed % COUNT_OF(kinds),
               (int)round_up(draw_between(&g, 200, target == ON_GPU ? 9000 : 2500),
                             one_in(&g, 4) ? 1 : 16),
               .request = how, .by_rows = seed / COUNT_OF(kinds) % 2};
    l.epilogue = epilogues[has_imaginary_part(kinds[l.kind].input) ? 0 : draw_between(&g, 0, 2)];
    return parts_match_whole(&g, l, whole);
}

TEST(an_entry_has_the_same_bits_in_any_batch_if_that_is_asked) {
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 120U : 40U); seed++)
        if (!has_the_same_bits(seed, seed % 3 ? BY_ATTRIBUTE : BY_MASK))
            fail_msg("seed %d, of %s", (int)seed,
                     facts_of(kinds[seed % COUNT_OF(kinds)].input)->name);
}

/* A D in row order is multiplied as its transpose, unless it is a single column. */
TEST(an_entry_scaled_by_lines_has_the_same_bits_in_a_lone_column) {
    generator g = {1};
    assert_true(parts_match_whole(
        &g, (layer){2, 64, CUBLASLT_EPILOGUE_DEFAULT, BY_ATTRIBUTE, .by_rows = true},
        (region){0, 0, 64, 16}));
}

/* Under a cap of 4 MiB, an odd k leaves room to copy some lines, and then too few. */
TEST(short_scratch_keeps_the_bits_of_a_long_sum_or_at_least_the_result) {
    SKIP_UNLESS(getenv("BALLAST_SCRATCH_MB"), "it needs a small scratch cap");
    generator g = {1};
    assert_true(
        parts_match_whole(&g, (layer){0, 20001, CUBLASLT_EPILOGUE_DEFAULT, .request = BY_ATTRIBUTE},
                          (region){0, 0, 100, 3}));
    enum { LONGEST = 900001 };
    uint16_t *ones = malloc(2 * sizeof *ones * LONGEST);
    for (int e = 0; e < 2 * LONGEST; e++) encode(CUDA_R_16F, 1, (char *)&ones[e]);
    layer l = {1, LONGEST, CUBLASLT_EPILOGUE_DEFAULT, BY_ATTRIBUTE,
               .a = device_copy(ones, 2 * sizeof *ones * LONGEST)};
    l.a += sizeof *ones;
    l.b = l.bias = l.a + sizeof *ones * (LONGEST - 1);
    char *d = multiply(&l, (region){0, 0, 1, 1}, false);
    assert_true(fabs(creal(decode(CUDA_R_32F, d)) / (0.7 * LONGEST) - 1) < 1e-6);
    free(d);
    free(ones);
}

/* Or else the first test would show nothing. */
TEST(unasked_the_bits_follow_the_setting) {
    bool is_same = true;
    for (uint64_t seed = 0; seed < 24 && is_same; seed++)
        is_same = has_the_same_bits(seed, NOT_ASKED);
    assert_true(is_same ==
                (getenv("BALLAST_BATCH_INVARIANT") || getenv("CUBLAS_WORKSPACE_CONFIG")));
}

int test_invariance(void) {
    RUN_TESTS(TIDY_TEST(an_entry_has_the_same_bits_in_any_batch_if_that_is_asked),
              TIDY_TEST(an_entry_scaled_by_lines_has_the_same_bits_in_a_lone_column),
              TIDY_TEST(short_scratch_keeps_the_bits_of_a_long_sum_or_at_least_the_result),
              TIDY_TEST(unasked_the_bits_follow_the_setting));
}
