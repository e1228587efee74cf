/* Descriptors, algorithms, versions and the logger. */
#include "lt.h"

#include <stdlib.h>
#include <unistd.h>

typedef cublasStatus_t setter(void *, int, const void *, size_t);
typedef cublasStatus_t getter(void *, int, void *, size_t, size_t *);

/* Gives each attribute in turn another value, which no other may show. Returns how many there are.
 * `skipped` has a bit for each that is left as it is. */
static int try_attributes(void *desc, uint64_t skipped, void (*set)(void), void (*get)(void)) {
    enum { IDS = 64 };
    uint64_t expected[IDS] = {0};
    size_t sizes[IDS] = {0};
    int count = 0;
    for (int id = 0; id < IDS; id++)
        if (((getter *)get)(desc, id, NULL, 0, &sizes[id]) == 0) {
            count++;
            SUCCEEDS(((getter *)get)(desc, id, &expected[id], sizes[id], NULL));
        }
    for (int id = 0; id < IDS; id++) {
        if (!sizes[id] || skipped >> id & 1) continue;
        expected[id] = expected[id] != 1;
        REFUSED(((setter *)set)(desc, id, &expected[id], sizes[id] + 1), "sizeInBytes is");
        SUCCEEDS(((setter *)set)(desc, id, &expected[id], sizes[id]));
        for (int other = 0; other < IDS; other++) {
            uint64_t found = 0;
            if (sizes[other]) SUCCEEDS(((getter *)get)(desc, other, &found, sizes[other], NULL));
            assert_int_equal(found, expected[other]);
        }
    }
    return count;
}

#define TRY_ATTRIBUTES(desc, set, get) \
    try_attributes(desc, 0, (void (*)(void))set, (void (*)(void))get)

TEST(each_attribute_reads_back_and_leaves_the_others_alone) {
    cublasLtMatrixLayout_t layout;
    cublasLtMatmulDesc_t matmul = NULL;
    cublasLtMatrixTransformDesc_t transform = NULL;
    cublasLtMatmulPreference_t preference = NULL;
    cublasLtEmulationDesc_t emulation = NULL;
    cublasLtMatmulAlgo_t algo;
    SUCCEEDS(cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, 3, 4, 5) ||
             cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F) ||
             cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F) ||
             cublasLtMatmulPreferenceCreate(&preference) ||
             cublasLtEmulationDescCreate(&emulation));
    SUCCEEDS(cublasLtMatmulAlgoInit(LT, CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F,
                                    CUDA_R_16F, CUDA_R_16F, 6, &algo));
    assert_int_equal(try_attributes(layout, 7 << CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY,
                                    (void (*)(void))cublasLtMatrixLayoutSetAttribute,
                                    (void (*)(void))cublasLtMatrixLayoutGetAttribute),
                     14);
    assert_int_equal(
        TRY_ATTRIBUTES(matmul, cublasLtMatmulDescSetAttribute, cublasLtMatmulDescGetAttribute), 37);
    assert_int_equal(TRY_ATTRIBUTES(transform, cublasLtMatrixTransformDescSetAttribute,
                                    cublasLtMatrixTransformDescGetAttribute),
                     4);
    assert_int_equal(TRY_ATTRIBUTES(preference, cublasLtMatmulPreferenceSetAttribute,
                                    cublasLtMatmulPreferenceGetAttribute),
                     17);
    assert_int_equal(TRY_ATTRIBUTES(emulation, cublasLtEmulationDescSetAttribute,
                                    cublasLtEmulationDescGetAttribute),
                     6);
    assert_int_equal(TRY_ATTRIBUTES(&algo, cublasLtMatmulAlgoConfigSetAttribute,
                                    cublasLtMatmulAlgoConfigGetAttribute),
                     9);
    SUCCEEDS(cublasLtMatrixLayoutDestroy(layout) || cublasLtMatmulDescDestroy(matmul) ||
             cublasLtMatrixTransformDescDestroy(transform) ||
             cublasLtMatmulPreferenceDestroy(preference) ||
             cublasLtEmulationDescDestroy(emulation));
}

TEST(descriptors_start_with_their_defaults_and_fit_old_callers) {
    enum { IN_CUBLAS_11 = 184 };
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtEmulationDescOpaque_t emulation;
    memset(&desc, 0x55, sizeof desc);
    FAILS(cublasLtMatmulDescInit_internal(&desc, 64, CUBLAS_COMPUTE_32F, CUDA_R_32F),
          CUBLAS_STATUS_ALLOC_FAILED, "size is 64");
    assert_int_equal(desc.data[0], 0x5555555555555555);
    SUCCEEDS(cublasLtMatmulDescInit_internal(&desc, IN_CUBLAS_11, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    assert_int_equal(desc.data[IN_CUBLAS_11 / 8], 0x5555555555555555);
    int32_t type, alignment, special;
    SUCCEEDS(
        cublasLtMatmulDescGetAttribute(&desc, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, &type, 4, NULL));
    SUCCEEDS(cublasLtMatmulPreferenceInit(&preference) || cublasLtEmulationDescInit(&emulation));
    SUCCEEDS(cublasLtMatmulPreferenceGetAttribute(
        &preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, &alignment, 4, NULL));
    SUCCEEDS(cublasLtEmulationDescGetAttribute(
        &emulation, CUBLASLT_EMULATION_DESC_SPECIAL_VALUES_SUPPORT, &special, 4, NULL));
    assert_true(type == -1 && alignment == 256 && special == 0xFFFF);
    for (size_t bytes = 4; bytes <= 8; bytes += 4)
        SUCCEEDS(cublasLtMatmulPreferenceSetAttribute(
            &preference, CUBLASLT_MATMUL_PREF_GROUPED_DESC_D_AVERAGE_ROWS, &(int64_t){500}, bytes));
    REFUSED(cublasLtMatmulDescSetAttribute(&desc, 99, &type, 4), "attr is 99");
    REFUSED(cublasLtMatmulDescSetAttribute(NULL, 0, &type, 4), "desc is NULL");
    REFUSED(cublasLtMatmulDescGetAttribute(&desc, 0, NULL, 0, NULL), "sizeWritten is NULL");
    REFUSED(cublasLtMatmulDescCreate(NULL, CUBLAS_COMPUTE_32F, CUDA_R_32F), "matmulDesc is NULL");
}

TEST(there_is_one_algorithm_and_choosing_it_reads_no_address) {
    cublasLtHandle_t own;
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t in, out;
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtMatmulHeuristicResult_t results[3];
    int count = 9, ids[3];
    SUCCEEDS(cublasLtCreate(&own) ||
             cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F) ||
             cublasLtMatmulPreferenceInit(&preference) ||
             cublasLtMatrixLayoutInit(&in, CUDA_R_8F_E4M3, 16, 16, 16) ||
             cublasLtMatrixLayoutInit(&out, CUDA_R_16BF, 16, 16, 16));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, uint64_t, 0xDEADBEEF);
    SUCCEEDS(cublasLtMatmulPreferenceSetAttribute(
        &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &(uint64_t){1000}, 8));
    SUCCEEDS(cublasLtMatmulAlgoGetHeuristic(own, &desc, &in, &in, &out, &out, &preference, 3,
                                            results, &count));
    assert_true(count == 1 && results[0].state == 0 && results[0].workspaceSize <= 1000 &&
                results[1].state != 0);
    SUCCEEDS(
        cublasLtMatmulAlgoCheck(own, &desc, &in, &in, &out, &out, &results[0].algo, &results[1]));
    assert_int_equal(results[1].state, 0);
    uint32_t modes;
    SUCCEEDS(cublasLtMatmulAlgoCapGetAttribute(
        &results[0].algo, CUBLASLT_ALGO_CAP_POINTER_MODE_MASK, &modes, 4, NULL));
    assert_true(modes & CUBLASLT_POINTER_MODE_MASK_DEVICE_VECTOR);

    FAILS(cublasLtMatmulAlgoGetHeuristic(own, &desc, &in, &out, &out, &out, &preference, 3, results,
                                         &count),
          CUBLAS_STATUS_NOT_SUPPORTED, "do not go together");
    assert_int_equal(count, 0);
    REFUSED(cublasLtMatmulAlgoGetHeuristic(own, &desc, &in, &in, &out, &out, &preference, 0,
                                           results, &count),
            "requestedAlgoCount is 0");
    SUCCEEDS(cublasLtMatmulAlgoGetIds(own, CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_8I,
                                      CUDA_R_32I, CUDA_R_32I, 3, ids, &count));
    assert_true(count == 1 && ids[0] == 0);
    SUCCEEDS(cublasLtDestroy(own));
}

TEST(an_algorithm_is_found_and_checked_before_the_auxiliary_output_is_described) {
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t all;
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtMatmulHeuristicResult_t found, checked;
    int count = 0;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F) ||
             cublasLtMatmulPreferenceInit(&preference) ||
             cublasLtMatrixLayoutInit(&all, CUDA_R_16F, 16, 16, 16));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
    SUCCEEDS(cublasLtMatmulPreferenceSetAttribute(
        &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &(uint64_t){4096}, 8));
    SUCCEEDS(cublasLtMatmulAlgoGetHeuristicForStream(LT, &desc, &all, &all, &all, &all, &preference,
                                                     1, &found, &count, NULL));
    SUCCEEDS(cublasLtMatmulAlgoCheckForStream(LT, &desc, &all, &all, &all, &all, &found.algo,
                                              &checked, NULL));
    assert_true(count == 1 && found.workspaceSize == 4096 && checked.workspaceSize == 4096);
}

static uint64_t layout_attribute(cublasLtMatrixLayout_t layout, int id, size_t bytes) {
    uint64_t value = 0;
    SUCCEEDS(cublasLtMatrixLayoutGetAttribute(layout, id, &value, bytes, NULL));
    return value;
}

TEST(only_a_grouped_layout_has_arrays_of_sizes) {
    const int rows[2] = {0}, cols[2] = {0};
    cublasLtMatrixLayoutOpaque_t layout;
    SUCCEEDS(cublasLtMatrixLayoutInit(&layout, CUDA_R_16F, 3, 4, 5));
    SET_LAYOUT(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY, void *, NULL);
    assert_int_equal(layout_attribute(&layout, CUBLASLT_MATRIX_LAYOUT_ROWS, 8), 3);
    assert_int_equal(layout_attribute(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY, 8), 0);
    SUCCEEDS(cublasLtGroupedMatrixLayoutInit(&layout, CUDA_R_16F, 2, rows, cols, rows));
    assert_int_equal(layout_attribute(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY, 8),
                     (uintptr_t)cols);
    assert_int_equal(layout_attribute(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4), 2);
    /* No size is ever taken for an address. */
    SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_COLS, uint64_t, 64);
    assert_int_equal(layout_attribute(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY, 8),
                     (uintptr_t)cols);
    for (int by_array = 0; by_array < 2; by_array++) {
        SUCCEEDS(cublasLtMatrixLayoutInit(&layout, CUDA_R_16F, 3, 4, 5));
        if (by_array)
            SET_LAYOUT(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_ROWS_ARRAY, const void *, rows);
        else
            SET_LAYOUT(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, int32_t,
                       CUBLASLT_BATCH_MODE_GROUPED);
        assert_int_equal(layout_attribute(&layout, CUBLASLT_GROUPED_MATRIX_LAYOUT_COLS_ARRAY, 8),
                         0);
    }
}

TEST(versions_and_settings_without_effect) {
    int minor;
    size_t capacity = 0;
    SUCCEEDS(cublasLtGetProperty(MINOR_VERSION, &minor) || cublasLtHeuristicsCacheSetCapacity(7) ||
             cublasLtHeuristicsCacheGetCapacity(&capacity));
    assert_true(minor == 5 && cublasLtGetVersion() == 130500 &&
                cublasLtGetCudartVersion() == 13000 && capacity == 7);
    assert_true(cublasLtDisableCpuInstructionsSetMask(1) == 0 &&
                cublasLtDisableCpuInstructionsSetMask(0) == 1);
    assert_string_equal(cublasLtGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED),
                        "CUBLAS_STATUS_NOT_SUPPORTED");
    assert_string_equal(cublasLtGetStatusString(CUBLAS_STATUS_SUCCESS), "success");
}

static char heard[1000];
static void listen_to(int level, const char *function, const char *message) {
    snprintf(heard, sizeof heard, "%d|%s|%s", level, function, message);
}

TEST(the_logger_obeys_its_level_and_its_mask) {
    char name[] = "/tmp/ballast-log-XXXXXX", contents[1000] = "";
    int file = mkstemp(name);
    SUCCEEDS(cublasLtLoggerOpenFile(name) || cublasLtLoggerSetLevel(1) ||
             cublasLtMatmulDescDestroy(NULL));
    REFUSED(cublasLtLoggerSetLevel(6), "level is 6");
    SUCCEEDS(cublasLtLoggerSetCallback(listen_to) || cublasLtLoggerSetFile(stdout) ||
             cublasLtLoggerSetMask(16));
    assert_string_equal(heard, "5|cublasLtLoggerSetMask|cublasLtLoggerSetMask mask=16");
    SUCCEEDS(cublasLtLoggerForceDisable() || cublasLtLoggerSetLevel(5));
    assert_mentions(heard, "cublasLtLoggerSetMask");
    assert_true(read(file, contents, sizeof contents - 1) > 0);
    assert_string_equal(contents, "cublasLtLoggerSetLevel: level is 6, but must be from 0 to 5\n");
    SUCCEEDS(close(file) || unlink(name));
}

int test_descriptors(void) {
    RUN_TESTS(TIDY_TEST(each_attribute_reads_back_and_leaves_the_others_alone),
              TIDY_TEST(descriptors_start_with_their_defaults_and_fit_old_callers),
              TIDY_TEST(there_is_one_algorithm_and_choosing_it_reads_no_address),
              TIDY_TEST(an_algorithm_is_found_and_checked_before_the_auxiliary_output_is_described),
              TIDY_TEST(only_a_grouped_layout_has_arrays_of_sizes),
              TIDY_TEST(versions_and_settings_without_effect),
              TIDY_TEST(the_logger_obeys_its_level_and_its_mask));
}
