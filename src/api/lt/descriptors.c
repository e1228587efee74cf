/* cuBLASLt's descriptors. */
#include "api/face.h"
#include "routines/lt/lt.h"

#define BIRTH(kind, ...)            \
    .more = &(lt_birth_arguments) { \
        kind, { __VA_ARGS__ }       \
    }
#define CREATE(desc, birth) \
    CALL_ASIDE(ballast_lt_create, .result = UNTYPED(desc), .n.value = sizeof **(desc), birth)
#define INIT(desc, birth) \
    CALL_ASIDE(ballast_lt_init, .result = UNTYPED(desc), .n = VALUE(size), birth)

#define LAYOUT                                                                                    \
    BIRTH(LT_LAYOUT, {CUBLASLT_MATRIX_LAYOUT_TYPE, ENUM(type)},                                   \
          {CUBLASLT_MATRIX_LAYOUT_ROWS, VALUE(rows)}, {CUBLASLT_MATRIX_LAYOUT_COLS, VALUE(cols)}, \
          {CUBLASLT_MATRIX_LAYOUT_LD, VALUE(ld)})
#define ADDRESS(name) {#name, (intptr_t)(name), false}
#define GROUPED_LAYOUT                                                                \
    BIRTH(LT_LAYOUT, {CUBLASLT_MATRIX_LAYOUT_TYPE, ENUM(type)},                       \
          {CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, {"the batch mode", LT_GROUPED, false}}, \
          {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, VALUE(groupCount)},                    \
          {CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY, ADDRESS(rows_array)},           \
          {CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY, ADDRESS(cols_array)},           \
          {CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY, ADDRESS(ld_array)})
#define MATMUL                                                               \
    BIRTH(LT_MATMUL, {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, ENUM(computeType)}, \
          {CUBLASLT_MATMUL_DESC_SCALE_TYPE, ENUM(scaleType)})
#define TRANSFORM BIRTH(LT_TRANSFORM, {CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, ENUM(scaleType)})

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
    return CREATE(matLayout, LAYOUT);
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t matLayout, size_t size,
                                                 cudaDataType type, uint64_t rows, uint64_t cols,
                                                 int64_t ld) {
    return INIT(matLayout, LAYOUT);
}

cublasStatus_t cublasLtGroupedMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout,
                                                 cudaDataType type, int groupCount,
                                                 const void *rows_array, const void *cols_array,
                                                 const void *ld_array) {
    return CREATE(matLayout, GROUPED_LAYOUT);
}

cublasStatus_t cublasLtGroupedMatrixLayoutInit_internal(cublasLtMatrixLayout_t matLayout,
                                                        size_t size, cudaDataType type,
                                                        int groupCount, const void *rows_array,
                                                        const void *cols_array,
                                                        const void *ld_array) {
    return INIT(matLayout, GROUPED_LAYOUT);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType scaleType) {
    return CREATE(matmulDesc, MATMUL);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t matmulDesc, size_t size,
                                               cublasComputeType_t computeType,
                                               cudaDataType scaleType) {
    return INIT(matmulDesc, MATMUL);
}

cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t *transformDesc,
                                                 cudaDataType scaleType) {
    return CREATE(transformDesc, TRANSFORM);
}

cublasStatus_t cublasLtMatrixTransformDescInit_internal(cublasLtMatrixTransformDesc_t transformDesc,
                                                        size_t size, cudaDataType scaleType) {
    return INIT(transformDesc, TRANSFORM);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
    return CREATE(pref, BIRTH(LT_PREFERENCE, {0}));
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t pref, size_t size) {
    return INIT(pref, BIRTH(LT_PREFERENCE, {0}));
}

cublasStatus_t cublasLtEmulationDescCreate(cublasLtEmulationDesc_t *emulationDesc) {
    return CREATE(emulationDesc, BIRTH(LT_EMULATION, {0}));
}

cublasStatus_t cublasLtEmulationDescInit_internal(cublasLtEmulationDesc_t emulationDesc,
                                                  size_t size) {
    return INIT(emulationDesc, BIRTH(LT_EMULATION, {0}));
}

#define DESTROY(name, Desc)                                             \
    cublasStatus_t name(Desc desc) {                                    \
        return CALL_ASIDE(ballast_lt_destroy, .result = UNTYPED(desc)); \
    }

DESTROY(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayout_t)
DESTROY(cublasLtMatmulDescDestroy, cublasLtMatmulDesc_t)
DESTROY(cublasLtMatrixTransformDescDestroy, cublasLtMatrixTransformDesc_t)
DESTROY(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreference_t)
DESTROY(cublasLtEmulationDescDestroy, cublasLtEmulationDesc_t)

#define ATTRIBUTE(kind)                                                              \
    .a = UNTYPED(desc), .k = ENUM(attr), .b = UNTYPED(buf), .n = VALUE(sizeInBytes), \
    .more = &(lt_kind) {                                                             \
        kind                                                                         \
    }
#define SET(name, kind, Desc, Attribute)                                                  \
    cublasStatus_t name(Desc desc, Attribute attr, const void *buf, size_t sizeInBytes) { \
        return CALL_ASIDE(ballast_lt_set, ATTRIBUTE(kind));                               \
    }
#define GET(name, kind, Desc, Attribute)                                                    \
    cublasStatus_t name(Desc desc, Attribute attr, void *buf, size_t sizeInBytes,           \
                        size_t *sizeWritten) {                                              \
        return CALL_ASIDE(ballast_lt_get, ATTRIBUTE(kind), .result = UNTYPED(sizeWritten)); \
    }

SET(cublasLtMatrixLayoutSetAttribute, LT_LAYOUT, cublasLtMatrixLayout_t,
    cublasLtMatrixLayoutAttribute_t)
GET(cublasLtMatrixLayoutGetAttribute, LT_LAYOUT, cublasLtMatrixLayout_t,
    cublasLtMatrixLayoutAttribute_t)
SET(cublasLtMatmulDescSetAttribute, LT_MATMUL, cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t)
GET(cublasLtMatmulDescGetAttribute, LT_MATMUL, cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t)
SET(cublasLtMatrixTransformDescSetAttribute, LT_TRANSFORM, cublasLtMatrixTransformDesc_t,
    cublasLtMatrixTransformDescAttributes_t)
GET(cublasLtMatrixTransformDescGetAttribute, LT_TRANSFORM, cublasLtMatrixTransformDesc_t,
    cublasLtMatrixTransformDescAttributes_t)
SET(cublasLtMatmulPreferenceSetAttribute, LT_PREFERENCE, cublasLtMatmulPreference_t,
    cublasLtMatmulPreferenceAttributes_t)
GET(cublasLtMatmulPreferenceGetAttribute, LT_PREFERENCE, cublasLtMatmulPreference_t,
    cublasLtMatmulPreferenceAttributes_t)
SET(cublasLtEmulationDescSetAttribute, LT_EMULATION, cublasLtEmulationDesc_t,
    cublasLtEmulationDescAttributes_t)
GET(cublasLtEmulationDescGetAttribute, LT_EMULATION, cublasLtEmulationDesc_t,
    cublasLtEmulationDescAttributes_t)
SET(cublasLtMatmulAlgoConfigSetAttribute, LT_ALGORITHM, cublasLtMatmulAlgo_t *,
    cublasLtMatmulAlgoConfigAttributes_t)
GET(cublasLtMatmulAlgoConfigGetAttribute, LT_ALGORITHM, const cublasLtMatmulAlgo_t *,
    cublasLtMatmulAlgoConfigAttributes_t)
GET(cublasLtMatmulAlgoCapGetAttribute, LT_CAPABILITY, const cublasLtMatmulAlgo_t *,
    cublasLtMatmulAlgoCapAttributes_t)
