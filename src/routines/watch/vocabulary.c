#include "routines/watch/vocabulary.h"

#include <cublasLt.h>
#include <string.h>
#include <strings.h>

/* clang-format off */
#define TYPE(name) {#name, CUDA_##name}
static const enumeration types = {"CUDA_", (const enumerator[]){
    TYPE(R_32F), TYPE(R_64F), TYPE(R_16F), TYPE(R_16BF), TYPE(R_8F_E4M3), TYPE(R_8F_E5M2),
    TYPE(R_4F_E2M1), TYPE(C_32F), TYPE(C_64F), TYPE(C_16F), TYPE(C_16BF),
    TYPE(R_8I), TYPE(R_8U), TYPE(R_32I), TYPE(R_32U), TYPE(R_64I),
    TYPE(C_8I), TYPE(C_8U), TYPE(C_32I), TYPE(C_32U), {0}}};

#define CUBLAS(name) {#name, CUBLAS_##name}
static const enumeration compute_types = {"CUBLAS_", (const enumerator[]){
    CUBLAS(COMPUTE_16F), CUBLAS(COMPUTE_16F_PEDANTIC),
    CUBLAS(COMPUTE_32F), CUBLAS(COMPUTE_32F_PEDANTIC), CUBLAS(COMPUTE_32F_EMULATED_16BFX9),
    CUBLAS(COMPUTE_32F_FAST_16F), CUBLAS(COMPUTE_32F_FAST_16BF), CUBLAS(COMPUTE_32F_FAST_TF32),
    CUBLAS(COMPUTE_64F), CUBLAS(COMPUTE_64F_PEDANTIC), CUBLAS(COMPUTE_64F_EMULATED_FIXEDPOINT),
    CUBLAS(COMPUTE_32I), CUBLAS(COMPUTE_32I_PEDANTIC), {0}}};

static const enumeration math_modes = {"CUBLAS_", (const enumerator[]){
    CUBLAS(DEFAULT_MATH), CUBLAS(TENSOR_OP_MATH), CUBLAS(PEDANTIC_MATH), CUBLAS(TF32_TENSOR_OP_MATH),
    CUBLAS(FP32_EMULATED_BF16X9_MATH), CUBLAS(FP64_EMULATED_FIXEDPOINT_MATH),
    CUBLAS(MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), {0}}};

#define EPILOGUE(name) {#name, CUBLASLT_EPILOGUE_##name}
static const enumeration epilogues = {"CUBLASLT_EPILOGUE_", (const enumerator[]){
    EPILOGUE(DEFAULT), EPILOGUE(BIAS), EPILOGUE(BGRADA), EPILOGUE(BGRADB),
    EPILOGUE(RELU), EPILOGUE(RELU_BIAS), EPILOGUE(RELU_AUX), EPILOGUE(RELU_AUX_BIAS),
    EPILOGUE(GELU), EPILOGUE(GELU_BIAS), EPILOGUE(GELU_AUX), EPILOGUE(GELU_AUX_BIAS),
    EPILOGUE(DRELU), EPILOGUE(DRELU_BGRAD), EPILOGUE(DGELU), EPILOGUE(DGELU_BGRAD), {0}}};

#define ORDER(name) {#name, CUBLASLT_ORDER_##name}
static const enumeration orders = {"CUBLASLT_ORDER_", (const enumerator[]){
    ORDER(COL), ORDER(ROW), ORDER(COL32), ORDER(COL4_4R2_8C), ORDER(COL32_2R_4R4), {0}}};

#define POINTER_MODE(name) {#name, CUBLASLT_POINTER_MODE_##name}
static const enumeration pointer_modes = {"CUBLASLT_POINTER_MODE_", (const enumerator[]){
    POINTER_MODE(HOST), POINTER_MODE(DEVICE), POINTER_MODE(DEVICE_VECTOR),
    POINTER_MODE(ALPHA_DEVICE_VECTOR_BETA_ZERO), POINTER_MODE(ALPHA_DEVICE_VECTOR_BETA_HOST), {0}}};

#define SCALE(name) {#name, CUBLASLT_MATMUL_MATRIX_SCALE_##name}
static const enumeration scale_modes = {"CUBLASLT_MATMUL_MATRIX_SCALE_", (const enumerator[]){
    SCALE(SCALAR_32F), SCALE(OUTER_VEC_32F), SCALE(VEC128_32F), SCALE(BLK128x128_32F),
    SCALE(VEC16_UE4M3), SCALE(VEC32_UE8M0), {0}}};

#define BATCH_MODE(name) {#name, CUBLASLT_BATCH_MODE_##name}
static const enumeration batch_modes = {"CUBLASLT_BATCH_MODE_", (const enumerator[]){
    BATCH_MODE(STRIDED), BATCH_MODE(POINTER_ARRAY), BATCH_MODE(GROUPED), {0}}};

#define FILL_MODE(name) {#name, CUBLAS_FILL_MODE_##name}
static const enumeration fill_modes = {"CUBLAS_FILL_MODE_", (const enumerator[]){
    FILL_MODE(LOWER), FILL_MODE(UPPER), FILL_MODE(FULL), {0}}};

static const enumeration transposes =  {"CUBLAS_OP_", (const enumerator[]){
    {"N", CUBLAS_OP_N}, {"T", CUBLAS_OP_T}, {"C", CUBLAS_OP_C}, {0}}};
/* clang-format on */

const enumeration *enumeration_of(const char *argument) {
    size_t length = strlen(argument), suffix = strlen("type");
    if (length >= suffix && strcasecmp(argument + length - suffix, "type") == 0)
        return strncasecmp(argument, "compute", strlen("compute")) == 0 ? &compute_types : &types;
    if (strcmp(argument, "mathMode") == 0) return &math_modes;
    if (strcmp(argument, "EPILOGUE") == 0) return &epilogues;
    if (strcmp(argument, "ORDER") == 0) return &orders;
    if (strcmp(argument, "POINTER_MODE") == 0) return &pointer_modes;
    if (strcmp(argument, "BATCH_MODE") == 0) return &batch_modes;
    if (strcmp(argument, "FILL_MODE") == 0) return &fill_modes;
    if (strstr(argument, "_SCALE_MODE")) return &scale_modes;
    return starts_with(argument, "TRANS") ? &transposes : NULL;
}

const char *name_of_value(const char *argument, int64_t value) {
    const enumeration *kind = enumeration_of(argument);
    const enumerator *e = kind ? kind->enumerators : NULL;
    while (e && e->name && e->value != value) e++;
    return e ? e->name : NULL;
}

void add_word(text *line, const char *argument, int64_t value) {
    const char *name = name_of_value(argument, value);
    if (name)
        text_add(line, "%s=%s", argument, name);
    else
        text_add(line, "%s=%lld", argument, (long long)value);
}

bool value_named(const enumeration *kind, const char *name, int64_t *value) {
    if (!kind) return false;
    const char *words = kind->prefix;
    while (strncasecmp(name, words, strlen(words)) != 0) words = strchr(words, '_') + 1;
    name += strlen(words);
    const enumerator *e = kind->enumerators;
    while (e->name && strcasecmp(e->name, name) != 0) e++;
    if (e->name) *value = e->value;
    return e->name != NULL;
}

bool is_computation(const char *function) {
    static const char *const idle[] = {"Get",  "Set",      "Create", "Destroy", "Alloc",  "Free",
                                       "Init", "Shutdown", "Logger", "Xerbla",  "Device", "Max"};
    if (!starts_with(function, "cublas")) return false;
    const char *rest = function + strlen("cublas");
    if (starts_with(rest, "Lt"))
        return strcmp(rest, "LtMatmul") == 0 || strcmp(rest, "LtMatrixTransform") == 0;
    if (starts_with(rest, "Xt")) rest += 2;
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (starts_with(rest, idle[i])) return false;
    return true;
}
