/* cuBLAS's own settings for emulation, on a handle and in cuBLASLt. */
#include "behaviour.h"
#include "cli/random.h"
#include "core/integer.h"
#include "kernels.h"

#include <cublasLt.h>
#include <math.h>

enum { ORDER = 8, DEPTH = 128, NATIVE = -1 };
enum { EAGER = CUBLAS_EMULATION_STRATEGY_EAGER, FIXED = CUDA_EMULATION_MANTISSA_CONTROL_FIXED };

typedef struct {
    int strategy, control, most_bits, offset;
    cublasComputeType_t compute;
    int fewest, most; /* bits that it should keep */
} setting;

/* Each modulus adds nearly four bits. */
static const setting settings[] = {
    {0, 0, 0, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, NATIVE, NATIVE},
    {EAGER, 0, 0, 0, CUBLAS_COMPUTE_64F_PEDANTIC, NATIVE, NATIVE},
    {EAGER, 0, 0, 0, CUBLAS_COMPUTE_64F, 52, 56},
    {EAGER, FIXED, 20, -20, CUBLAS_COMPUTE_64F, 52, 56},
    {EAGER, FIXED, 20, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, 20, 23},
    {EAGER, FIXED, 0, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, 55, 58},
    {EAGER, FIXED, 90, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, 52, 56},
    {EAGER, 0, 40, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, NATIVE, NATIVE},
    {EAGER, 0, 40, -20, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, 32, 36},
    {EAGER, 0, 0, INT32_MAX, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, NATIVE, NATIVE}};

typedef void multiplier(const setting *s, const double *a, const double *b, double *c, int *bits);

static void use_on_handle(const setting *s, int *bits) {
    SUCCEEDS(cublasSetEmulationStrategy(handle, s->strategy));
    SUCCEEDS(cublasSetFixedPointEmulationMantissaControl(handle, s->control));
    SUCCEEDS(cublasSetFixedPointEmulationMaxMantissaBitCount(handle, s->most_bits));
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitOffset(handle, s->offset));
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, bits));
}

static void by_compute_type(const setting *s, const double *a, const double *b, double *c,
                            int *bits) {
    use_on_handle(s, bits);
    SUCCEEDS(cublasGemmEx(handle, T, N, ORDER, ORDER, DEPTH, &(double){1}, a, CUDA_R_64F, DEPTH, b,
                          CUDA_R_64F, DEPTH, &(double){0}, c, CUDA_R_64F, ORDER, s->compute,
                          CUBLAS_GEMM_DEFAULT));
    use_on_handle(&(setting){0}, NULL);
}

static void by_math_mode(const setting *s, const double *a, const double *b, double *c, int *bits) {
    use_on_handle(s, bits);
    SUCCEEDS(cublasSetMathMode(handle, s->compute == CUBLAS_COMPUTE_64F ? CUBLAS_DEFAULT_MATH
                                       : s->compute == CUBLAS_COMPUTE_64F_PEDANTIC
                                           ? CUBLAS_PEDANTIC_MATH
                                           : CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH));
    SUCCEEDS(cublasDgemm_v2(handle, T, N, ORDER, ORDER, DEPTH, &(double){1}, a, DEPTH, b, DEPTH,
                            &(double){0}, c, ORDER));
    use_on_handle(&(setting){0}, NULL);
}

static void by_descriptor(const setting *s, const double *a, const double *b, double *c,
                          int *bits) {
    cublasLtEmulationDescOpaque_t emulation;
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t input, output;
    SUCCEEDS(cublasLtEmulationDescInit(&emulation));
#define SET(attribute, value)                                                                 \
    SUCCEEDS(cublasLtEmulationDescSetAttribute(&emulation, attribute, (const void *)&(value), \
                                               sizeof(value)))
    SET(CUBLASLT_EMULATION_DESC_STRATEGY, s->strategy);
    SET(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_CONTROL, s->control);
    SET(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MAX_MANTISSA_BIT_COUNT, s->most_bits);
    SET(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_OFFSET, s->offset);
    SET(CUBLASLT_EMULATION_DESC_FIXEDPOINT_MANTISSA_BIT_COUNT_POINTER, bits);
#undef SET
    SUCCEEDS(cublasLtMatmulDescInit(&desc, s->compute, CUDA_R_64F));
    SUCCEEDS(cublasLtMatmulDescSetAttribute(&desc, CUBLASLT_MATMUL_DESC_TRANSA, &(int32_t){T}, 4));
    SUCCEEDS(cublasLtMatmulDescSetAttribute(&desc, CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR,
                                            (const void *)&(void *){&emulation}, sizeof(void *)));
    SUCCEEDS(cublasLtMatrixLayoutInit(&input, CUDA_R_64F, DEPTH, ORDER, DEPTH));
    SUCCEEDS(cublasLtMatrixLayoutInit(&output, CUDA_R_64F, ORDER, ORDER, ORDER));
    SUCCEEDS(cublasLtMatmul((cublasLtHandle_t)handle, &desc, &(double){1}, a, &input, b, &input,
                            &(double){0}, c, &output, c, &output, NULL, NULL, 0, NULL));
}

/* The error of the first entry shows that the bits are those reported. */
static void check_setting(const setting *s, multiplier *multiply) {
    static double values[2][ORDER * DEPTH];
    generator g = {1};
    for (int e = 0; e < 2 * ORDER * DEPTH; e++) values[e % 2][e / 2] = sin(7 * draw_fraction(&g));
    double *a = device_copy(values, sizeof values), *c = device_bytes(sizeof(double[ORDER][ORDER]));
    int *on_device = ON_DEVICE(int, 1000);
    multiply(s, a, a + (ptrdiff_t)ORDER * DEPTH, c, on_device);
    int bits = int_at(on_device);
    bool is_native = s->most == NATIVE || !has_int8_cores();
    if (is_native ? bits != NATIVE : bits < s->fewest || bits > s->most)
        fail_msg("control %d, count %d and offset %d keep %d bits", s->control, s->most_bits,
                 s->offset, bits);
    double got;
    long double right = 0;
    fetch_bytes(&got, c, sizeof got);
    for (int k = 0; k < DEPTH; k++) right += (long double)values[0][k] * values[1][k];
    double error = (double)fabsl(got - right),
           unit = ldexp(1, is_native ? -53 : -(int)smaller(bits, 53));
    assert_true(error <= DEPTH * unit && (is_native || bits > 50 || error > unit / 1000));
    tidy_up(NULL);
}

TEST(emulation_settings_choose_the_bits_of_doubles) {
    static multiplier *const ways[] = {by_compute_type, by_math_mode, by_descriptor};
    for (size_t i = 0; i < COUNT_OF(settings) * COUNT_OF(ways); i++)
        check_setting(&settings[i / COUNT_OF(ways)], ways[i % COUNT_OF(ways)]);
    /* Only a descriptor takes a negative count, which means the usual one. */
    check_setting(&(setting){EAGER, FIXED, -3, 0, CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, 55, 58},
                  by_descriptor);
}

TEST(emulation_settings_clear_the_bit_count_in_every_native_product) {
    double *a = ON_DEVICE(double, 1), *c = ON_DEVICE(double, 1), one = 1;
    const double *const *inputs = device_copy((const void *)&a, sizeof a);
    double *const *outputs = device_copy((const void *)&c, sizeof c);
    const int ones[] = {1};
    for (int routine = 0; routine < 3; routine++) {
        int *bits = ON_DEVICE(int, 1000);
        SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, bits));
        SUCCEEDS(
            routine == 0 ? cublasDsyr2k_v2(handle, LOWER, N, 1, 1, &one, a, 1, a, 1, &one, c, 1)
            : routine == 1
                ? cublasDtrmm_v2(handle, LEFT, LOWER, N, NON_UNIT, 1, 1, &one, a, 1, c, 1, c, 1)
                : cublasDgemmGroupedBatched(
                      handle, (cublasOperation_t[]){N}, (cublasOperation_t[]){N}, ones, ones, ones,
                      &one, inputs, ones, inputs, ones, &one, outputs, ones, 1, ones));
        SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, NULL));
        assert_int_equal(int_at(bits), NATIVE);
    }
}

TEST(emulation_settings_choose_the_planes_of_floats) {
    static const struct {
        cublasMath_t mode;
        cublasComputeType_t compute;
        const char *kernel;
    } rows[] = {{CUBLAS_DEFAULT_MATH, CUBLAS_COMPUTE_32F, "fp16x3"},
                {CUBLAS_FP32_EMULATED_BF16X9_MATH, CUBLAS_COMPUTE_32F, "bf16x6"},
                {CUBLAS_DEFAULT_MATH, CUBLAS_COMPUTE_32F_EMULATED_16BFX9, "bf16x6"}};
    SKIP_UNLESS(has_planes(), "it needs a GPU that emulates FP32");
    float *a = filled(4L * ORDER * DEPTH, 1), *c = filled(2L * ORDER * ORDER, NAN);
    SUCCEEDS(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SUCCEEDS(cublasSetMathMode(handle, rows[i].mode));
        watch_kernels();
        SUCCEEDS(cublasGemmEx(handle, T, N, ORDER, ORDER, DEPTH, (float[]){1, 0}, a, CUDA_C_32F,
                              DEPTH, a + 2L * ORDER * DEPTH, CUDA_C_32F, DEPTH, (float[]){0, 0}, c,
                              CUDA_C_32F, ORDER, rows[i].compute, CUBLAS_GEMM_DEFAULT));
        assert_kernel_ran(rows[i].kernel);
        EXPECT(c, 0, 2 * DEPTH);
    }
    SUCCEEDS(cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_DEFAULT));
}

TEST(emulation_settings_put_the_bf16x9_compute_type_before_a_tf32_handle) {
    enum { SIDE = 256, ENTRIES = SIDE * SIDE };
    SKIP_UNLESS(has_planes(), "it needs tensor cores for TF32");
    float *a = filled(ENTRIES, 1 + 0x1p-14F), *b = filled(ENTRIES, 1), *c = filled(ENTRIES, NAN);
    SUCCEEDS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
    for (int keeps_bits = 0; keeps_bits < 2; keeps_bits++) {
        SUCCEEDS(cublasGemmEx(handle, T, N, SIDE, SIDE, SIDE, &(float){1}, a, CUDA_R_32F, SIDE, b,
                              CUDA_R_32F, SIDE, &(float){0}, c, CUDA_R_32F, SIDE,
                              keeps_bits ? CUBLAS_COMPUTE_32F_EMULATED_16BFX9 : CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
        EXPECT(c, keeps_bits ? SIDE * (1 + 0x1p-14F) : SIDE);
    }
}

int test_emulation_settings(void) {
    RUN_TESTS(TIDY_TEST(emulation_settings_put_the_bf16x9_compute_type_before_a_tf32_handle),
              TIDY_TEST(emulation_settings_choose_the_bits_of_doubles),
              TIDY_TEST(emulation_settings_clear_the_bit_count_in_every_native_product),
              TIDY_TEST(emulation_settings_choose_the_planes_of_floats));
}
