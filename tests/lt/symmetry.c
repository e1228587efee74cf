/* A times its own transpose has equal halves, also where it is decoded, or goes in panels. */
#include "lt.h"

#include <stdlib.h>

typedef struct {
    cudaDataType input, output;
    int n, k, epilogue, sm_target;
    bool is_planar;
} gram_case;

static void *drawn_input(const gram_case *c) {
    cudaDataType type = c->is_planar ? facts_of(c->input)->real : c->input;
    size_t size = (size_t)facts_of(type)->size, count = (size_t)c->n * c->k << c->is_planar;
    char *bytes = malloc(count * size);
    generator g = {1};
    for (size_t e = 0; e < count; e++)
        encode(type, ldexp(draw_fraction(&g) - 0.5, (int)draw_between(&g, -4, 8)),
               bytes + e * size);
    void *input = device_copy(bytes, count * size);
    free(bytes);
    return input;
}

static void check_halves(const gram_case *c) {
    bool is_complex = has_imaginary_part(c->input);
    cublasLtMatrixLayoutOpaque_t of_input, of_d;
    SUCCEEDS(cublasLtMatrixLayoutInit(&of_input, c->input, c->k, c->n, c->k));
    SUCCEEDS(cublasLtMatrixLayoutInit(&of_d, c->output, c->n, c->n, c->n));
    SET_LAYOUT(&of_input, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, int64_t,
               (int64_t)c->is_planar * c->n * c->k * facts_of(c->input)->size / 2);
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(
        cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, is_complex ? CUDA_C_32F : CUDA_R_32F));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, CUBLAS_OP_C);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, c->epilogue);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, int32_t, c->sm_target);
    size_t size = (size_t)facts_of(c->output)->size, n = (size_t)c->n;
    char *a = drawn_input(c), *d = device_bytes(n * n * size), *result = malloc(n * n * size);
    SUCCEEDS(cublasLtMatmul(LT, &desc, (float[]){1, 0}, a, &of_input, a, &of_input, (float[]){0, 0},
                            d, &of_d, d, &of_d, NULL, NULL, 0, NULL));
    fetch_bytes(result, d, n * n * size);
    assert_true(creal(decode(c->output, result + (n * n - 1) * size)) > 0);
    for (size_t j = 0; j < n; j++)
        for (size_t i = j; i < n; i++)
            if (decode(c->output, result + (j * n + i) * size) !=
                conj(decode(c->output, result + (i * n + j) * size)))
                fail_msg("%s of order %zu differs at (%zu, %zu)", facts_of(c->input)->name, n, i,
                         j);
    free(result);
    tidy_up(NULL);
}

TEST(grams_are_symmetric_when_they_are_decoded_or_cut) {
    static const gram_case cases[] = {
        {CUDA_C_32F, CUDA_C_32F, 40, 64, CUBLASLT_EPILOGUE_DEFAULT, .is_planar = true},
        {CUDA_R_8F_E4M3, CUDA_R_32F, 70, 320, CUBLASLT_EPILOGUE_DEFAULT, .sm_target = 0},
        {CUDA_R_8F_E4M3, CUDA_R_32F, 168, 8192, CUBLASLT_EPILOGUE_DEFAULT, .sm_target = 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) check_halves(&cases[i]);
}

TEST(grams_are_symmetric_across_panels) {
    SKIP_UNLESS(getenv("BALLAST_SCRATCH_MB"), "it needs a small scratch cap");
    static const gram_case cases[] = {
        {CUDA_C_32F, CUDA_C_32F, 600, 9, CUBLASLT_EPILOGUE_DEFAULT, .is_planar = true},
        {CUDA_R_16F, CUDA_R_16F, 900, 24, CUBLASLT_EPILOGUE_RELU, .sm_target = 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) check_halves(&cases[i]);
}

int test_symmetry(void) {
    RUN_TESTS(TIDY_TEST(grams_are_symmetric_when_they_are_decoded_or_cut),
              TIDY_TEST(grams_are_symmetric_across_panels));
}
