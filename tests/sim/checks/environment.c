/* What Ballast reads once in a process, so each case runs in a child. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const char *backend, *variable, *value;
    cublasStatus_t status;
    const char *words; /* the back end's name, or part of the failure's sentence */
} environment;

static int create_in(const void *argument) {
    const environment *e = argument;
    setenv("BALLAST_BACKEND", e->backend, 1);
    setenv(e->variable, e->value, 1);
    cublasHandle_t handle;
    assert_int_equal(cublasCreate(&handle), e->status);
    assert_mentions(e->status ? ballast_last_error() : ballast_backend_name(handle), e->words);
    return e->status ? 0 : (int)cublasDestroy(handle);
}

TEST(variables_choose_the_back_end_or_are_refused_by_name) {
    static const environment rows[] = {
        {"", "BALLAST_SIM_DEVICE", "turing", 0, "cuda"},
        {"", "BALLAST_SIM_DEVICE", "none", 1, "set BALLAST_BACKEND=cpu"},
        {"auto", "BALLAST_SIM_DEVICE", "none", 0, "cpu"},
        {"auto", "BALLAST_SIM_DEVICE", "turing", 0, "cuda"},
        {" CPU\r", "BALLAST_LAUNCH_BUDGET_MS", " 2.5\r\n", 0, "cpu"},
        {"cuda", "HOME", "/proc", 0, "cuda"},
        {"gpu", "BALLAST_LOG", "off", 1,
         "BALLAST_BACKEND is \"gpu\", but must be cuda, cpu or auto"},
        {"cpu", "BALLAST_LAUNCH_BUDGET_MS", "-1", 1, "BALLAST_LAUNCH_BUDGET_MS is \"-1\""},
        {"cpu", "BALLAST_LAUNCH_BUDGET_MS", "5ms", 1, "a positive number of milliseconds"},
        {"cpu", "BALLAST_SCRATCH_MB", "3", 1, "4 or more"},
        {"cpu", "BALLAST_KERNELS", "%n", 1, "BALLAST_KERNELS is \"%n\""}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) SUCCEEDS(in_child(create_in, &rows[i]));
}

typedef struct {
    const char *variables[2][2];
    cudaDataType type;
    const char *kernel; /* NULL for native arithmetic */
} emulation_case;

static char last_line[1000];
static void keep_line(const char *line) { snprintf(last_line, sizeof last_line, "%s", line); }

static int multiply_in(const void *argument) {
    enum { ORDER = 4, DEPTH = 128 };
    static const double zeros[2 * ORDER * DEPTH], one = 1;
    const emulation_case *e = argument;
    setenv("BALLAST_SIM_DEVICE", "h100", 1);
    setenv("BALLAST_KERNELS", "all", 1);
    for (int i = 0; i < 2 && e->variables[i][0]; i++)
        setenv(e->variables[i][0], e->variables[i][1], 1);
    cublasHandle_t handle = make_handle();
    double *a = NULL, *c = NULL;
    SUCCEEDS(cuMemAlloc_v2((void **)&a, sizeof zeros) || cuMemAlloc_v2((void **)&c, sizeof zeros));
    SUCCEEDS(cublasSetVector(2 * ORDER * DEPTH, sizeof *zeros, zeros, 1, a, 1));
    SUCCEEDS(cublasSetLoggerCallback(keep_line));
    SUCCEEDS(cublasGemmEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, ORDER, DEPTH,
        e->type == CUDA_R_64F ? (const void *)&one : (const float[]){1, 0}, a, e->type, ORDER,
        a + (ptrdiff_t)ORDER * DEPTH, e->type, DEPTH, zeros, c, e->type, ORDER,
        e->type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    assert_mentions(last_line, e->kernel ? e->kernel : "# cuda");
    SUCCEEDS(cublasDestroy(handle));
    return !e->kernel && strstr(last_line, "pack_");
}

TEST(variables_choose_the_emulation) {
#define EAGER {"CUBLAS_EMULATION_STRATEGY", "eager"}
    static const emulation_case rows[] = {
        {{{"CUBLAS_EMULATION_STRATEGY", "performant"}}, CUDA_R_64F, NULL},
        {{EAGER}, CUDA_R_64F, "modular"},
        {{{"BALLAST_EMULATION", "always"}}, CUDA_R_64F, "modular"},
        {{EAGER, {"CUBLAS_EMULATE_DOUBLE_PRECISION", "0"}}, CUDA_R_64F, NULL},
        {{EAGER, {"BALLAST_EMULATION", "exact"}}, CUDA_R_64F, NULL},
        {{EAGER, {"CUBLAS_EMULATE_DOUBLE_PRECISION", "0"}}, CUDA_C_32F, "fp16x3"},
        {{EAGER, {"BALLAST_EMULATION", "exact"}}, CUDA_C_32F, "bf16x6"},
        {{EAGER, {"CUBLAS_EMULATE_SINGLE_PRECISION", "1"}}, CUDA_C_32F, "bf16x6"},
        {{EAGER, {"CUBLAS_EMULATE_SINGLE_PRECISION", "0"}}, CUDA_C_32F, NULL},
        {{EAGER, {"BALLAST_EMULATION", "off"}}, CUDA_C_32F, NULL}};
#undef EAGER
    for (size_t i = 0; i < COUNT_OF(rows); i++) SUCCEEDS(in_child(multiply_in, &rows[i]));
}

static int fail_once(const void *log_file) {
    setenv("BALLAST_BACKEND", "cpu", 1);
    setenv("BALLAST_LOG", "error", 1);
    setenv("BALLAST_LOG_FILE", log_file, 1);
    setenv("CUBLAS_LOGINFO_DBG", "1", 1);
    setenv("CUBLAS_LOGDEST_DBG", log_file, 1);
    return cublasSscal(NULL, 3, NULL, NULL, 1);
}

TEST(variables_send_failures_and_calls_to_a_file) {
    char name[] = "/tmp/ballast-log-XXXXXX", contents[1000] = "";
    int file = mkstemp(name);
    assert_int_equal(in_child(fail_once, name), CUBLAS_STATUS_NOT_INITIALIZED);
    assert_true(read(file, contents, sizeof contents - 1) > 0);
    assert_mentions(contents,
                    "ballast: cublasSscal_v2: handle is NULL; make one with cublasCreate\n");
    assert_mentions(contents, "cublasSscal_v2 n=3");
    SUCCEEDS(close(file) || unlink(name));
}

/* Through our threads, and through OpenBLAS's. */
static int multiply_on_the_cpu(const void *handle) {
    enum { SIDE = 700 };
    static float ones[SIDE * SIDE], c[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) ones[i] = 1;
    SUCCEEDS(cublasSgemm((cublasHandle_t)handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, ones,
                         ones, SIDE, ones, SIDE, &(float){0}, c, SIDE));
    SUCCEEDS(cublasSsyrk((cublasHandle_t)handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, 1,
                         SIDE * SIDE, ones, ones, SIDE * SIDE, ones, c, 1));
    return c[0] != SIDE + SIDE * SIDE;
}

static int multiply_before_and_after_a_fork(const void *unused) {
    (void)unused;
    cublasHandle_t handle;
    setenv("BALLAST_BACKEND", "cpu", 1);
    SUCCEEDS(cublasCreate(&handle) || multiply_on_the_cpu(handle) ||
             in_child(multiply_on_the_cpu, handle));
    assert_int_equal(sim_seen.calls, 0);
    return cublasDestroy(handle);
}

TEST(the_cpu_back_end_works_across_a_fork_and_never_starts_cuda) {
    SUCCEEDS(in_child(multiply_before_and_after_a_fork, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_choose_the_back_end_or_are_refused_by_name),
        cmocka_unit_test(variables_choose_the_emulation),
        cmocka_unit_test(variables_send_failures_and_calls_to_a_file),
        cmocka_unit_test(the_cpu_back_end_works_across_a_fork_and_never_starts_cuda)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
