/* Grouped products, through cuBLASLt's layouts and through cublasGemmGroupedBatchedEx. */
#include "../behaviour/kernels.h"
#include "coded.h"

#include <stdlib.h>

enum { A, B, C, D, OPERANDS, MOST = 150, MOST_ENTRIES = 3, SAMPLES = 600 };

typedef struct {
    uint64_t seed;
    generator g;
    bool is_lt, captures, is_sliced;
    int count, sm_target;
    cudaDataType scale_type;
    coded x[OPERANDS][MOST];
    double alphas[MOST], betas[MOST];
} trial;

static int64_t draw_side(generator *g, int most) {
    return one_in(g, 8)   ? 0
           : one_in(g, 2) ? round_up(draw_between(g, 1, most), 8)
                          : draw_size(g, most);
}

static void draw_types(trial *t, coded like[OPERANDS]) {
    generator *g = &t->g;
    cudaDataType input = ONE_OF(g, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F, CUDA_R_64F);
    cudaDataType output = input != CUDA_R_64F && one_in(g, 4) ? CUDA_R_32F : input;
    bool is_narrow = t->is_lt && t->seed % 3 == 0, is_aligned = !one_in(g, 4);
    int mode =
        ONE_OF(g, 0, SCALE_FOR_EACH_ENTRY, SCALES_BY_RUNS, SCALES_BY_RUNS, MX_SCALES, NVFP4_SCALES);
    if (is_narrow) output = ONE_OF(g, CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F);
    t->scale_type = output == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F;
    for (int i = 0; i < OPERANDS; i++) {
        like[i] = (coded){i <= B ? input : output, .order = t->is_lt && one_in(g, 3),
                          .op = i <= B && one_in(g, 2), .is_a = i == A, .is_aligned = is_aligned};
        if (!is_narrow || i > B) continue;
        like[i].type =
            mode == NVFP4_SCALES ? CUDA_R_4F_E2M1 : ONE_OF(g, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2);
        like[i].scale_mode = mode == SCALES_BY_RUNS && one_in(g, 2) ? SCALES_BY_SQUARES : mode;
        if (!one_in(g, 6)) like[i].op = (like[i].order == CUBLASLT_ORDER_COL) == (i == A);
    }
}

/* With many groups, a small budget and one SM, the tiles take several launches. */
static trial *draw_trial(uint64_t seed, bool is_lt) {
    trial *t = calloc(1, sizeof *t);
    t->seed = seed;
    t->g = (generator){seed};
    t->is_lt = is_lt;
    generator *g = &t->g;
    bool is_sliced = t->is_sliced = seed % 8 == 5;
    t->captures = target != ON_CPU && one_in(g, 4);
    t->count = is_sliced ? MOST : (int)draw_between(g, 1, target == ON_GPU ? 24 : 6);
    t->sm_target = is_sliced ? 1 : one_in(g, 2) ? 2 : 0;
    if (is_sliced) SUCCEEDS(ballast_set_launch_budget_ms(5));
    coded like[OPERANDS];
    draw_types(t, like);
    int most = is_sliced ? 12 : target == ON_GPU ? 600 : one_in(g, 3) ? 300 : 70;
    for (int group = 0; group < t->count; group++) {
        int64_t m = draw_side(g, most), n = draw_side(g, most),
                k = draw_side(g, is_sliced ? 400 : 200);
        int64_t batch = is_lt || !one_in(g, 4) ? 1 : draw_between(g, 0, MOST_ENTRIES);
        for (int i = 0; i < OPERANDS; i++) {
            coded *x = &t->x[i][group];
            *x = like[i];
            x->rows = i == B ? k : m;
            x->cols = i == A ? k : n;
            x->batch = batch;
            if (!is_lt && i <= B) x->op = one_in(g, 2);
            draw_coded(g, x);
        }
        bool is_own = group == 0 || seed % 2;
        t->alphas[group] = is_own ? ONE_OF(g, 1, 1, 1, 2, -1, 0) : t->alphas[0];
        t->betas[group] = is_own ? ONE_OF(g, 0, 0, 0, 1, -2) : t->betas[0];
    }
    for (int i = 0; i < OPERANDS; i++) send_coded(t->x[i], t->count);
    return t;
}

static void check_group(trial *t, int group) {
    const coded *a = &t->x[A][group], *b = &t->x[B][group], *c = &t->x[t->is_lt ? C : D][group];
    coded d = fetched(&t->x[D][group]);
    int64_t all = d.batch * d.rows * d.cols, samples = SAMPLES / t->count;
    for (int64_t e = all - 1; e >= 0; e -= draw_between(&t->g, 1, 1 + 2 * all / samples)) {
        int64_t entry = e / d.rows / d.cols, i = e % d.rows, j = e / d.rows % d.cols;
        value right = t->alphas[group] * coded_sum(a, b, entry, i, j) +
                      t->betas[group] * coded_entry(c, entry, i, j);
        if (coded_entry(&d, entry, i, j) != nearest_in(d.type, right))
            fail_msg("seed %d, group %d of %d x %d x %d: (%d, %d) is %g, not %g", (int)t->seed,
                     group, (int)d.rows, (int)d.cols, (int)a->cols, (int)i, (int)j,
                     creal(coded_entry(&d, entry, i, j)), creal(right));
    }
    free_coded(&d);
}

static void finish_trial(trial *t) {
    if (t->captures) end_capture();
    for (int group = 0; group < t->count; group++) {
        check_group(t, group);
        for (int i = 0; i < OPERANDS; i++) free_coded(&t->x[i][group]);
    }
    free(t);
    tidy_up(NULL);
}

static void *addresses_of(const trial *t, int operand, bool of_scales) {
    char *all[MOST * MOST_ENTRIES];
    size_t count = 0;
    for (const coded *x = t->x[operand]; x < t->x[operand] + t->count; x++)
        for (int64_t entry = 0; entry < x->batch; entry++)
            all[count++] = of_scales ? x->scales.on_device
                                     : x->data.on_device + entry * (int64_t)x->data.size / x->batch;
    return device_copy((void *)all, count * sizeof *all);
}

static void encode_scalars(const trial *t, const double *values, char *bytes) {
    for (int group = 0; group < t->count; group++)
        encode(t->scale_type, values[group], bytes + (size_t)group * facts_of(t->scale_type)->size);
}

static void run_listed_trial(uint64_t seed) {
    trial *t = draw_trial(seed, false);
    cublasOperation_t ops[2][MOST];
    int m[MOST], n[MOST], k[MOST], leading[OPERANDS][MOST], entries[MOST];
    double alphas[MOST], betas[MOST];
    for (int group = 0; group < t->count; group++) {
        for (int i = 0; i < OPERANDS; i++) leading[i][group] = (int)t->x[i][group].leading;
        for (int i = A; i <= B; i++) ops[i][group] = t->x[i][group].op;
        m[group] = (int)t->x[D][group].rows;
        n[group] = (int)t->x[D][group].cols;
        k[group] = (int)t->x[A][group].cols;
        entries[group] = (int)t->x[D][group].batch;
    }
    encode_scalars(t, t->alphas, (char *)alphas);
    encode_scalars(t, t->betas, (char *)betas);
    void *a = addresses_of(t, A, false), *b = addresses_of(t, B, false),
         *d = addresses_of(t, D, false);
    SUCCEEDS(cublasSetSmCountTarget(handle, t->sm_target));
    if (t->captures) begin_capture();
    SUCCEEDS(cublasGemmGroupedBatchedEx(
        handle, ops[A], ops[B], m, n, k, alphas, a, t->x[A]->type, leading[A], b, t->x[B]->type,
        leading[B], betas, d, t->x[D]->type, leading[D], t->count, entries,
        t->scale_type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F));
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
    finish_trial(t);
}

static cublasLtMatrixLayoutOpaque_t grouped_layout(trial *t, int operand) {
    const coded *x = t->x[operand];
    bool is_wide[] = {one_in(&t->g, 2), one_in(&t->g, 2)};
    void *arrays[3];
    for (int kind = 0; kind < 3; kind++) {
        int64_t wide_sizes[MOST];
        int32_t sizes[MOST];
        for (int i = 0; i < t->count; i++) {
            wide_sizes[i] = kind == 2 ? x[i].leading : kind == (int)x->op ? x[i].rows : x[i].cols;
            sizes[i] = (int32_t)wide_sizes[i];
        }
        arrays[kind] = is_wide[kind / 2] ? device_copy(wide_sizes, t->count * sizeof *wide_sizes)
                                         : device_copy(sizes, t->count * sizeof *sizes);
    }
    cublasLtMatrixLayoutOpaque_t layout;
    SUCCEEDS(cublasLtGroupedMatrixLayoutInit(&layout, x->type, t->count, arrays[0], arrays[1],
                                             arrays[2]));
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, int32_t, x->order);
    SET_LAYOUT(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_COLS_ARRAY_INTEGER_WIDTH, int32_t,
               is_wide[0]);
    SET_LAYOUT(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY_INTEGER_WIDTH, int32_t, is_wide[1]);
    return layout;
}

/* On the host; on the device; or there with an address for each group. */
static void *scalars_for(const trial *t, const double *values, double *on_host) {
    size_t size = (size_t)facts_of(t->scale_type)->size;
    encode_scalars(t, values, (char *)on_host);
    if (t->seed % 4 == 0) return on_host;
    char *on_device = device_copy(on_host, t->count * size), *addresses[MOST];
    for (int group = 0; group < t->count; group++) addresses[group] = on_device + group * size;
    return t->seed % 2 ? device_copy((void *)addresses, t->count * sizeof *addresses) : on_device;
}

/* The averages are hints, so wrong ones must do no harm. */
static cublasLtMatmulAlgo_t hinted_algorithm(trial *t, cublasLtMatmulDesc_t desc,
                                             cublasLtMatrixLayoutOpaque_t *layouts) {
    cublasLtMatmulPreferenceOpaque_t wishes;
    SUCCEEDS(cublasLtMatmulPreferenceInit(&wishes));
    for (int i = 0; i < 3; i++)
        SUCCEEDS(cublasLtMatmulPreferenceSetAttribute(
            &wishes, CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM + i,
            &(int64_t){draw_size(&t->g, 300)}, sizeof(int64_t)));
    cublasLtMatmulHeuristicResult_t found;
    int count = 0;
    SUCCEEDS(cublasLtMatmulAlgoGetHeuristic(LT, desc, &layouts[A], &layouts[B], &layouts[C],
                                            &layouts[D], &wishes, 1, &found, &count));
    assert_int_equal(count, 1);
    return found.algo;
}

static bool has_watchdog(void) {
    int has = 0;
    if (target != ON_CPU) SUCCEEDS(cuda.cuDeviceGetAttribute(&has, CU_DEVICE_HAS_WATCHDOG, 0));
    return has;
}

static void run_lt_trial(uint64_t seed) {
    trial *t = draw_trial(seed, true);
    cublasLtMatrixLayoutOpaque_t layouts[OPERANDS];
    void *addresses[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        layouts[i] = grouped_layout(t, i);
        addresses[i] = addresses_of(t, i, false);
    }
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(
        &desc, t->scale_type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
        t->scale_type));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t, seed % 4 != 0);
    for (int i = A; i <= B; i++) {
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSA + i, int32_t, t->x[i]->op);
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_ALPHA_BATCH_STRIDE + i, int64_t, seed % 2);
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_MODE + i, int32_t, t->x[i]->scale_mode);
        if (t->x[i]->scale_mode)
            SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER + i, void *,
                       addresses_of(t, i, true));
    }
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, int32_t, t->sm_target);
    /* Without hints that it can trust, it plans launches for sizes that fill the memory. */
    bool is_hinted = t->is_sliced || !one_in(&t->g, 4);
    if (!is_hinted || has_watchdog())
        SUCCEEDS(ballast_set_launch_budget_ms(t->sm_target ? 1e5 : 1e4));
    double alphas[MOST], betas[MOST];
    void *alpha = scalars_for(t, t->alphas, alphas), *beta = scalars_for(t, t->betas, betas);
    cublasLtMatmulAlgo_t algorithm = hinted_algorithm(t, &desc, layouts);
    SUCCEEDS(cublasLtMatmul(LT, &desc, alpha, addresses[A], &layouts[A], addresses[B], &layouts[B],
                            beta, addresses[C], &layouts[C], addresses[D], &layouts[D],
                            is_hinted ? &algorithm : NULL, NULL, 0,
                            t->captures ? captured_stream() : NULL));
    finish_trial(t);
}

static uint64_t trials(void) { return target == ON_GPU ? 90 : 48; }

TEST(groups_with_their_sizes_on_the_device_are_exact) {
    for (uint64_t seed = 0; seed < trials(); seed++) run_lt_trial(seed);
}

TEST(groups_with_their_sizes_on_the_host_are_exact) {
    watch_kernels();
    for (uint64_t seed = 0; seed < trials(); seed++) run_listed_trial(seed);
    assert_kernel_ran(target == ON_CPU            ? "cpu"
                      : has_wgmma()               ? "grouped_wgmma"
                      : usable_capability() >= 80 ? "grouped_mma"
                                                  : "grouped_simt");
}

typedef struct {
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t square, of_b;
    float *d;
    void *inputs, *outputs;
} two_groups;

/* Squares of ones, of orders 2 and 3. B's rows are `b_rows`. */
static two_groups make_two_groups(const int32_t b_rows[2]) {
    static const float ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, zeros[18];
    two_groups t = {.d = device_copy(zeros, sizeof zeros)};
    float *input = device_copy(ones, sizeof ones);
    t.inputs = device_copy((void *)(float *[]){input, input}, 2 * sizeof input);
    t.outputs = device_copy((void *)(float *[]){t.d, t.d + 9}, 2 * sizeof input);
    void *sides = device_copy((int32_t[]){2, 3}, 2 * sizeof(int32_t));
    SUCCEEDS(cublasLtGroupedMatrixLayoutInit(&t.square, CUDA_R_32F, 2, sides, sides, sides));
    SUCCEEDS(cublasLtGroupedMatrixLayoutInit(
        &t.of_b, CUDA_R_32F, 2, device_copy(b_rows, 2 * sizeof *b_rows), sides, sides));
    SUCCEEDS(cublasLtMatmulDescInit(&t.desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SUCCEEDS(ballast_set_launch_budget_ms(1e5));
    return t;
}

static int multiply(two_groups *t) {
    return cublasLtMatmul(LT, &t->desc, &(float){1}, t->inputs, &t->square, t->inputs, &t->of_b,
                          &(float){0}, NULL, NULL, t->outputs, &t->square, NULL, NULL, 0, NULL);
}

TEST(groups_whose_sizes_disagree_are_left_alone) {
    for (int32_t rows = -1; rows <= 1000; rows += 1001) {
        two_groups t = make_two_groups((int32_t[]){2, rows});
        int status = multiply(&t);
        float d[18];
        fetch_bytes(d, t.d, sizeof d);
        /* The host sees them on the CPU, or when it logs the call. */
        if (status || target == ON_CPU)
            REFUSED(status, rows < 0 ? "Bdesc's rows is -1" : "op(B) is 1000 x 3");
        assert_true(d[0] == (status ? 0 : 2) && d[9] == 0);
    }
}

TEST(groups_need_no_c_where_a_beta_on_the_device_is_zero) {
    two_groups t = make_two_groups((int32_t[]){2, 3});
    float *scalars = device_copy((float[]){1, 0}, 2 * sizeof(float)), d[18];
    void *absent = device_copy((void *)(float *[]){NULL, NULL}, 2 * sizeof(float *));
    SET_MATMUL(&t.desc, CUBLASLT_MATMUL_DESC_POINTER_MODE, int32_t, CUBLASLT_POINTER_MODE_DEVICE);
    SUCCEEDS(cublasLtMatmul(LT, &t.desc, scalars, t.inputs, &t.square, t.inputs, &t.of_b,
                            scalars + 1, absent, &t.square, t.outputs, &t.square, NULL, NULL, 0,
                            NULL));
    fetch_bytes(d, t.d, sizeof d);
    assert_true(d[0] == 2 && d[17] == 3);
}

TEST(groups_with_bad_descriptors_are_named) {
    two_groups good = make_two_groups((int32_t[]){2, 3}), t = good;
    SET_LAYOUT(&t.of_b, CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY, void *, NULL);
    REFUSED(multiply(&t), "Bdesc's LD_ARRAY is");
    t = good;
    SET_LAYOUT(&t.of_b, CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY_INTEGER_WIDTH, int32_t, 2);
    REFUSED(multiply(&t), "Bdesc's integer widths are 0 and 2");
    t = good;
    SET_LAYOUT(&t.of_b, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, 1);
    REFUSED(multiply(&t), "Bdesc's batch count is 1");
    t = good;
    SET_MATMUL(&t.desc, CUBLASLT_MATMUL_DESC_ALPHA_BATCH_STRIDE, int64_t, 1);
    REFUSED(multiply(&t), "ALPHA_BATCH_STRIDE is 1");
    t = good;
    SET_MATMUL(&t.desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, CUBLASLT_EPILOGUE_RELU);
    FAILS(multiply(&t), CUBLAS_STATUS_NOT_SUPPORTED, "no epilogue");
}

/* The first column of A B, as the last of `count` groups whose others are empty. */
static void first_column(const stored *a, const stored *b, int32_t cols, int count, char *column) {
    const stored *const of[] = {a, b, a};
    int32_t m = (int32_t)a->rows, k = (int32_t)a->cols;
    const int32_t sizes[][3] = {
        {m, k, (int32_t)a->leading}, {k, cols, (int32_t)b->leading}, {m, cols, m}};
    size_t column_bytes = (size_t)m * facts_of(a->type)->size;
    char *d = device_bytes(column_bytes * cols);
    cublasLtMatrixLayoutOpaque_t layouts[3];
    void *addresses[3];
    for (int x = 0; x < 3; x++) {
        void *arrays[3], *matrices[MOST] = {0};
        for (int kind = 0; kind < 3; kind++) {
            int32_t values[MOST] = {0};
            values[count - 1] = sizes[x][kind];
            arrays[kind] = device_copy(values, sizeof values);
        }
        matrices[count - 1] = x == C ? d : of[x]->on_device;
        addresses[x] = device_copy((void *)matrices, sizeof matrices);
        SUCCEEDS(cublasLtGroupedMatrixLayoutInit(&layouts[x], a->type, count, arrays[0], arrays[1],
                                                 arrays[2]));
    }
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SUCCEEDS(cublasLtMatmul(LT, &desc, &(float){0.3F}, addresses[A], &layouts[A], addresses[B],
                            &layouts[B], &(float){0}, NULL, NULL, addresses[C], &layouts[C], NULL,
                            NULL, 0, NULL));
    fetch_bytes(column, d, column_bytes);
}

TEST(groups_give_a_column_the_same_bits_whatever_the_others) {
    enum { MOST_ROWS = 90, MOST_COLS = 200 };
    SKIP_UNLESS(target != ON_CPU, "its groups are invariant only if that is asked for");
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 30U : 3U); seed++) {
        generator g = {seed};
        cudaDataType type = (const cudaDataType[]){CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F}[seed % 3];
        int64_t k = draw_between(&g, 100, 400);
        stored a = draw_stored(&g, type, draw_between(&g, 2, MOST_ROWS), k, 1, false);
        stored b = draw_stored(&g, type, k, MOST_COLS, 1, false);
        char alone[MOST_ROWS * sizeof(float)] = {0}, together[sizeof alone] = {0};
        SUCCEEDS(ballast_set_launch_budget_ms(1e5));
        first_column(&a, &b, 1, 1, alone);
        first_column(&a, &b, (int32_t)draw_between(&g, MOST_ROWS, MOST_COLS), MOST, together);
        assert_memory_equal(alone, together, sizeof alone);
        free_stored(&a);
        free_stored(&b);
        tidy_up(NULL);
    }
}

int test_groups(void) {
    RUN_TESTS(TIDY_TEST(groups_with_their_sizes_on_the_device_are_exact),
              TIDY_TEST(groups_with_their_sizes_on_the_host_are_exact),
              TIDY_TEST(groups_give_a_column_the_same_bits_whatever_the_others),
              TIDY_TEST(groups_whose_sizes_disagree_are_left_alone),
              TIDY_TEST(groups_need_no_c_where_a_beta_on_the_device_is_zero),
              TIDY_TEST(groups_with_bad_descriptors_are_named));
}
