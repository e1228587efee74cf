/* Each family of product kernels, whatever the cost model thinks of it. */
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "exact_trial.h"
#include "kernels.h"

#include <stdlib.h>

typedef struct {
    const char *family, *kernel;
    unsigned kinds; /* a bit for each */
    shape most;
} family_case;

enum {
    SIXTEEN_BITS = 1 << BFLOATS | 1 << HALVES | 1 << BFLOATS_TO_FLOATS,
    NARROW = SIXTEEN_BITS | 1 << TF32 | 1 << INTEGERS,
    NATIVE = 1 << FLOATS_IN_FULL | 1 << DOUBLES
};

static int draw_side(generator *g, int most, alignment how) {
    return (int)round_up(draw_between(g, (most + 1) / 2, most), how == ALIGNED ? 8 : 1);
}

/* With few SMs, a block takes several tiles. Not every shape suits, but each kind must have run. */
static void try_family_with(family_case c, const char *rare_kernel, int rounds) {
    unsigned kinds_run = 0;
    bool has_rare_run = false;
    for (uint64_t seed = 0; seed < (uint64_t)rounds * KINDS; seed++) {
        if (!(c.kinds >> seed % KINDS & 1)) continue;
        generator g = {~seed};
        shape s = c.most;
        s.m = draw_side(&g, s.m, s.alignment);
        s.n = draw_side(&g, s.n, s.alignment);
        s.k = draw_side(&g, s.k, s.alignment);
        SUCCEEDS(cublasSetSmCountTarget(handle, one_in(&g, 2) ? 2 : 0));
        watch_kernels();
        bool has_run = run_exact_trial_on(c.family, seed, s);
        assert_kernel_ran(has_run ? c.kernel : "");
        has_rare_run |= did_kernel_run(rare_kernel);
        kinds_run |= (unsigned)has_run << seed % KINDS;
    }
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
    if (kinds_run != c.kinds) fail_msg("%s ran kinds %x of %x", c.family, kinds_run, c.kinds);
    if (!has_rare_run) fail_msg("%s never ran %s", c.family, rare_kernel);
}

static void try_family(family_case c, int rounds) { try_family_with(c, c.kernel, rounds); }

/* compute-sanitizer sets this variable, and is as slow as the simulator. */
static int rounds(int on_simulator) {
    return on_simulator *
           (target == ON_GPU && !getenv("NV_SANITIZER_INJECTION_PORT_BASE") ? 10 : 1);
}

TEST(family_kernels_of_every_gpu_are_exact) {
    static const family_case cases[] = {
        {"direct", "direct_product", NATIVE | SIXTEEN_BITS, {20, 20, 20, 3, ANY_ALIGNMENT}},
        {"simt", "simt_", NATIVE | SIXTEEN_BITS | 1 << INTEGERS, {200, 150, 60, 1, ANY_ALIGNMENT}},
        {"small_n", "small_n_", NATIVE | SIXTEEN_BITS, {900, 8, 300, 1, ANY_ALIGNMENT}},
        {"small_k", "small_k_", NATIVE, {300, 200, 8, 1, ANY_ALIGNMENT}},
        {"small_nk", "small_nk", NATIVE | SIXTEEN_BITS, {3000, 12, 12, 1, ANY_ALIGNMENT}},
        {"gemv_n", "gemv_n_f", NATIVE, {300, 1, 2000, 2, ANY_ALIGNMENT}},
        {"gemv_t", "gemv_t", NATIVE, {300, 1, 2000, 2, ANY_ALIGNMENT}},
        {"long_k", "long_k", NATIVE, {60, 40, 3000, 1, ANY_ALIGNMENT}},
        {"small_mn", "small_mn", NATIVE | SIXTEEN_BITS, {12, 12, 9000, 1, ANY_ALIGNMENT}}};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (size_t i = 0; i < COUNT_OF(cases); i++) try_family(cases[i], rounds(4));
    try_family_with((family_case){"small_mn", "small_mn", 1 << DOUBLES, {8, 8, 3000, 1, ALIGNED}},
                    "small_mn_roomy", rounds(8));
}

/* Odd rounds have the seeds that transpose A. */
TEST(family_kernels_for_short_columns_take_any_count_of_them) {
    static const int counts[] = {2, 40, 103, 104, 700};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (int round = 0; round < rounds(60); round++) {
        int is_turned = round % 2, length = (const int[]){17, 50, 103}[round % 3];
        int count = counts[round % (int)COUNT_OF(counts)];
        shape s = {is_turned ? count : length, 1, is_turned ? length : count, 3, ANY_ALIGNMENT};
        watch_kernels();
        assert_true(run_exact_trial_on(
            "short_columns", (uint64_t)round * KINDS + (round / 30 % 2 ? DOUBLES : FLOATS_IN_FULL),
            s));
        assert_kernel_ran(is_turned ? "short_columns_t" : "short_columns_n");
    }
}

/* Whole, diagonal and ragged tiles. A(i, j) is i + j, and x holds ones. */
TEST(family_kernels_for_symmetric_matrices_are_exact) {
    enum { ORDER = 300 };
    static const char *const kernels[] = {"symv_f", "symv_small"};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    static float a[ORDER][ORDER], wanted[ORDER];
    for (int way = 0; way < 4; way++) {
        bool is_upper = way / 2;
        for (int i = 0; i < ORDER; i++) {
            for (int j = 0; j < ORDER; j++)
                a[j][i] = (is_upper ? i > j : i < j) ? NAN : (float)(i + j);
            wanted[i] = (float)(ORDER * (2 * i + ORDER - 1)) / 2;
        }
        float *y = filled(ORDER, NAN), *x = filled(ORDER, 1);
        ballast_steer(&(steering){.family = "symv", .variant = way % 2});
        watch_kernels();
        SUCCEEDS(cublasSsymv_v2(handle, is_upper ? CUBLAS_FILL_MODE_UPPER : LOWER, ORDER, HOST(1),
                                device_copy(a, sizeof a), ORDER, x, 1, HOST(0), y, 1));
        ballast_steer(NULL);
        assert_kernel_ran(kernels[way % 2]);
        expect_floats(y, wanted, ORDER);
    }
}

/* Complex entries take more turns. A(i, j) is 1 + (i - j) I, and x(j) is j % 5. */
TEST(family_kernels_for_packed_hermitian_matrices_are_exact) {
    enum { ORDER = 300 };
    static const char *const kernels[] = {"symv_c", "symv_small"};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    static cuComplex a[ORDER * (ORDER + 1) / 2], x[ORDER], wanted[ORDER];
    for (int i = 0; i < ORDER; i++) {
        x[i] = (cuComplex){(float)(i % 5), 0};
        wanted[i] = (cuComplex){0, 0};
        for (int j = 0; j < ORDER; j++) {
            wanted[i].x += (float)(j % 5);
            wanted[i].y += (float)((i - j) * (j % 5));
        }
    }
    for (int way = 0; way < 4; way++) {
        bool is_upper = way / 2;
        cuComplex *next = a;
        for (int j = 0; j < ORDER; j++)
            for (int i = is_upper ? 0 : j; i < (is_upper ? j + 1 : ORDER); i++)
                *next++ = (cuComplex){1, (float)(i - j)};
        float *y = filled(2 * (size_t)ORDER, NAN);
        ballast_steer(&(steering){.family = "symv", .variant = way % 2});
        watch_kernels();
        SUCCEEDS(cublasChpmv_v2(handle, is_upper ? CUBLAS_FILL_MODE_UPPER : LOWER, ORDER,
                                &(cuComplex){1, 0}, device_copy(a, sizeof a),
                                device_copy(x, sizeof x), 1, &(cuComplex){0, 0}, (cuComplex *)y,
                                1));
        ballast_steer(NULL);
        assert_kernel_ran(kernels[way % 2]);
        expect_floats(y, (const float *)wanted, 2 * (size_t)ORDER);
    }
}

TEST(family_kernels_on_mma_sync_are_exact) {
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    try_family((family_case){"mma", "mma_", NARROW, {300, 200, 200, 2, ANY_ALIGNMENT}}, rounds(4));
    /* A single column is read in whole chunks, whatever its leading dimension. */
    try_family((family_case){"mma", "mma_", NARROW, {100, 1, 600, 1, ANY_ALIGNMENT}}, rounds(8));
    /* Results in aligned runs take a shorter way out. */
    try_family((family_case){"mma", "mma_", NARROW, {150, 90, 100, 1, ALIGNED}}, rounds(8));
    try_family(
        (family_case){"irregular", "irregular_", SIXTEEN_BITS, {300, 70, 200, 2, ANY_ALIGNMENT}},
        rounds(4));
    const shape tiny = {40, 36, 150, 3, ANY_ALIGNMENT};
    try_family((family_case){"direct_mma", "direct_mma", SIXTEEN_BITS, tiny}, rounds(12));
    try_family((family_case){"planes", "planes_", 1 << FLOATS_IN_FULL, {400, 300, 300, 1, ALIGNED}},
               rounds(12));
    if (!has_fast_fp64()) return;
    try_family((family_case){"direct_mma", "direct_mma", NATIVE, tiny}, rounds(12));
    try_family_with(
        (family_case){"mma_double", "mma_f64", 1 << DOUBLES, {140, 120, 300, 1, ANY_ALIGNMENT}},
        "mma_f64_unaligned", rounds(target == ON_GPU ? 128 : 32));
    try_family((family_case){"irregular", "irregular_", NATIVE, {300, 70, 200, 2, ANY_ALIGNMENT}},
               rounds(4));
}

/* The seeds are those that transpose A alone. */
TEST(family_kernels_that_read_chunks_along_k_are_exact) {
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    for (int round = 0; round < rounds(24); round++) {
        generator g = {(uint64_t)round};
        shape s = {(int)draw_between(&g, 2, 70), (int)draw_between(&g, 1, 24),
                   8 * (int)draw_between(&g, 8, 400), 1 + round % 2, ALIGNED};
        watch_kernels();
        assert_true(run_exact_trial_on("direct_mma",
                                       (4 * (uint64_t)round + 1) * KINDS + (uint64_t)round % 3, s));
        assert_kernel_ran("direct_mma_chunked");
    }
}

TEST(family_kernels_with_one_tile_end_a_long_sum_in_their_launch) {
    static const char *const families[][2] = {{"irregular", "irregular_"},
                                              {"mma_double", "mma_f64"}};
    enum { SIDE = 3, TERMS = 6000 };
    SKIP_UNLESS(has_fast_fp64(), "it needs tensor cores for FP64");
    static double columns[SIDE][TERMS];
    for (int e = 0; e < SIDE * TERMS; e++)
        columns[e / TERMS][e % TERMS] = e % TERMS % 2 + (e >= TERMS);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const double *a = device_copy(columns, sizeof columns),
                     *b = device_copy(columns, sizeof columns);
        double *c = ON_DEVICE(double, 1, 2, 3), found[SIDE];
        watch_kernels();
        ballast_steer(&(steering){.family = families[i][0], .variant = ANY_VARIANT});
        SUCCEEDS(cublasDgemm_v2(handle, T, N, SIDE, 1, TERMS, &(double){2}, a, TERMS, b, TERMS,
                                &(double){1}, c, SIDE));
        ballast_steer(NULL);
        assert_kernel_never_ran("reduce_split");
        fetch_bytes(found, c, sizeof found);
        assert_true(found[0] == TERMS + 1 && found[1] == 2 * TERMS + 2 &&
                    found[2] == 2 * TERMS + 3);
        try_family(
            (family_case){
                families[i][0], families[i][1], 1 << DOUBLES, {8, 6, TERMS, 2, ANY_ALIGNMENT}},
            rounds(12));
    }
}

/* With little scratch, B and C go in panels, and the sum in rounds. */
TEST(family_kernels_with_moduli_are_exact) {
    SKIP_UNLESS(has_int8_cores(), "it needs tensor cores for INT8");
    int most = target == ON_GPU ? 900 : has_wgmma() ? 400 : 140;
    try_family(
        (family_case){
            "modular", "modular_", 1 << DOUBLES, {most / 2, most, most, 1, ANY_ALIGNMENT}},
        rounds(4));
    try_family((family_case){"modular", "modular_", 1 << DOUBLES, {40, 40, 100, 3, ALIGNED}},
               rounds(1));
}

TEST(family_kernels_on_wgmma_are_exact) {
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's kernels");
    try_family((family_case){"wgmma", "wgmma_", NARROW, {520, 400, 300, 1, ALIGNED}}, rounds(16));
    /* Narrow tiles can have deep stages, and whole boxes can come in one load. */
    try_family((family_case){"wgmma", "wgmma_", NARROW, {300, 80, 900, 1, ALIGNED}}, rounds(8));
    for (uint64_t seed = 0; seed < (uint64_t)rounds(12) * KINDS; seed++)
        if (NARROW >> seed % KINDS & 1)
            run_exact_trial_on("wgmma", seed, (shape){320, 192, 200, 1, ALIGNED});
    for (alignment how = ANY_ALIGNMENT; how <= ALIGNED; how += ALIGNED)
        try_family((family_case){"inline_planes",
                                 "inline_planes",
                                 1 << FLOATS_IN_FULL,
                                 {260, 200, 300, 1 + !how, how}},
                   rounds(8));

    try_family((family_case){"copied", "", NARROW, {700, 500, 300, 1, ANY_ALIGNMENT}}, rounds(4));
    try_family((family_case){"copied", "realign", SIXTEEN_BITS, {300, 300, 250, 1, EVEN_STARTS}},
               rounds(2));
}

typedef struct {
    int leading, stride;
} spacing;

/* Entry e of C is (e + 1) (i + 1) (j + 1) k, whichever operand the batch shares. */
static void try_shared_operand(bool shares_a, spacing of_input, spacing of_c) {
    enum { SIDE = 4, DEPTH = 4, ENTRIES = 6, ROOM = SIDE * SIDE * ENTRIES };
    float shared[SIDE * SIDE], varied[ROOM] = {0}, wanted[ROOM] = {0}, got[ROOM];
    for (int n = 0; n < ROOM; n++) {
        int i = n % SIDE, j = n / SIDE % SIDE, e = n / SIDE / SIDE;
        shared[i + j * SIDE] = (float)(1 + (shares_a ? i : j));
        varied[i + j * of_input.leading + e * of_input.stride] =
            (float)((e + 1) * (1 + (shares_a ? j : i)));
        wanted[i + j * of_c.leading + e * of_c.stride] =
            (float)((e + 1) * (i + 1) * (j + 1) * DEPTH);
    }
    float *inputs[] = {filled(ROOM, 0), filled(ROOM, 0)}, *c = filled(ROOM, NAN);
    spacing spacings[] = {of_input, of_input};
    spacings[!shares_a] = (spacing){SIDE, 0};
    send_bytes(inputs[!shares_a], shared, sizeof shared);
    send_bytes(inputs[shares_a], varied, sizeof varied);
    ballast_steer(&(steering){.family = "rebatched", .variant = ANY_VARIANT});
    SUCCEEDS(cublasSgemmStridedBatched(handle, N, N, SIDE, SIDE, DEPTH, HOST(1), inputs[0],
                                       spacings[0].leading, spacings[0].stride, inputs[1],
                                       spacings[1].leading, spacings[1].stride, HOST(0), c,
                                       of_c.leading, of_c.stride, ENTRIES));
    ballast_steer(NULL);
    fetch_bytes(got, c, sizeof got);
    assert_memory_equal(got, wanted, sizeof got);
}

TEST(family_that_rebatches_keeps_each_entry_in_its_place) {
    static const spacing spacings[] = {{4, 16}, {24, 4}};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (int way = 0; way < 8; way++)
        try_shared_operand(way / 4, spacings[way / 2 % 2], spacings[way % 2]);
}

/* Each entry is larger than what a block usually stages. Every term is (1 + i)^2. */
TEST(family_that_stages_whole_entries_takes_the_largest) {
    enum { SIDE = 28, AREA = SIDE * SIDE, ENTRIES = 2 };
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's shared memory");
    static cuDoubleComplex values[AREA * ENTRIES];
    for (size_t e = 0; e < COUNT_OF(values); e++) values[e] = (cuDoubleComplex){1, 1};
    cuDoubleComplex *a = device_copy(values, sizeof values), *c = device_bytes(sizeof values);
    ballast_steer(&(steering){.family = "batched", .variant = ANY_VARIANT});
    watch_kernels();
    SUCCEEDS(cublasZgemmStridedBatched(handle, N, N, SIDE, SIDE, SIDE, &(cuDoubleComplex){1, 0}, a,
                                       SIDE, AREA, a, SIDE, AREA, &(cuDoubleComplex){0, 0}, c, SIDE,
                                       AREA, ENTRIES));
    ballast_steer(NULL);
    assert_kernel_ran("batched");
    fetch_bytes(values, c, sizeof values);
    for (size_t e = 0; e < COUNT_OF(values); e++)
        assert_true(values[e].x == 0 && values[e].y == 2 * SIDE);
}

/* Only the device sees that all but the first C start within a run. Every entry is DEPTH. */
TEST(family_on_mma_sync_writes_a_pointer_batch_at_any_address) {
    enum { SIDE = 32, DEPTH = 16, AREA = SIDE * SIDE, ENTRIES = 4, PITCH = AREA + 1 };
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    const uint16_t half_one = 0x3C00, half_depth = 0x4C00;
    static uint16_t ones[SIDE * DEPTH], found[PITCH * ENTRIES];
    for (size_t e = 0; e < COUNT_OF(ones); e++) ones[e] = half_one;
    uint16_t *a = device_copy(ones, sizeof ones), *c = (uint16_t *)filled(sizeof found / 4, 0);
    const void **inputs = ON_DEVICE(const void *, a, a, a, a);
    void **outputs = ON_DEVICE(void *, c, &c[PITCH], &c[(size_t)2 * PITCH], &c[(size_t)3 * PITCH]);
    ballast_steer(&(steering){.family = "mma", .variant = ANY_VARIANT});
    watch_kernels();
    SUCCEEDS(cublasGemmBatchedEx(handle, T, N, SIDE, SIDE, DEPTH, HOST(1), inputs, CUDA_R_16F,
                                 DEPTH, inputs, CUDA_R_16F, DEPTH, HOST(0), outputs, CUDA_R_16F,
                                 SIDE, ENTRIES, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    ballast_steer(NULL);
    assert_kernel_ran("mma_");
    fetch_bytes(found, c, sizeof found);
    for (size_t e = 0; e < COUNT_OF(found); e++)
        assert_int_equal(found[e], e % PITCH < AREA ? half_depth : 0);
}

/* 1 + 3 / 2^12 lies three quarters of the way to the next TF32 number. */
TEST(floats_are_rounded_to_the_nearest_tf32_if_and_only_if_allowed) {
    static const struct {
        int mode;
        const char *kernel;
    } modes[] = {{CUBLAS_DEFAULT_MATH, ""},
                 {CUBLAS_TF32_TENSOR_OP_MATH, "tf32"},
                 {CUBLAS_PEDANTIC_MATH, "simt_"}};
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    int n = target == ON_GPU ? 2048 : 512;
    const float exact = 1 + 0x3p-12f, nearest = 1 + 0x1p-10f;
    float *a = filled((int64_t)n * n, exact), *b = filled((int64_t)n * n, 0);
    float *c = filled((int64_t)n * n, NAN);
    send_bytes(b, HOST(1), sizeof *b);
    SUCCEEDS(cublasSetSmCountTarget(handle, target == ON_GPU ? 0 : 4));
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        SUCCEEDS(cublasSetMathMode(handle, modes[i].mode));
        watch_kernels();
        SUCCEEDS(cublasSgemm_v2(handle, T, N, n, n, n, HOST(1), a, n, b, n, HOST(0), c, n));
        assert_kernel_ran(modes[i].kernel);
        EXPECT(c, modes[i].mode == CUBLAS_TF32_TENSOR_OP_MATH ? nearest : exact);
    }
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
}

int test_families(void) {
    RUN_TESTS(TIDY_TEST(family_kernels_of_every_gpu_are_exact),
              TIDY_TEST(family_kernels_for_short_columns_take_any_count_of_them),
              TIDY_TEST(family_kernels_for_symmetric_matrices_are_exact),
              TIDY_TEST(family_kernels_for_packed_hermitian_matrices_are_exact),
              TIDY_TEST(family_kernels_on_mma_sync_are_exact),
              TIDY_TEST(family_kernels_that_read_chunks_along_k_are_exact),
              TIDY_TEST(family_kernels_with_moduli_are_exact),
              TIDY_TEST(family_kernels_with_one_tile_end_a_long_sum_in_their_launch),
              TIDY_TEST(family_kernels_on_wgmma_are_exact),
              TIDY_TEST(family_that_rebatches_keeps_each_entry_in_its_place),
              TIDY_TEST(family_that_stages_whole_entries_takes_the_largest),
              TIDY_TEST(family_on_mma_sync_writes_a_pointer_batch_at_any_address),
              TIDY_TEST(floats_are_rounded_to_the_nearest_tf32_if_and_only_if_allowed));
}
