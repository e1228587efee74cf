/* The exports that compute nothing: settings, versions, copies and the log. */
#include "behaviour.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *export_named(const char *verb, const char *noun) {
    char name[96];
    snprintf(name, sizeof name, "cublas%s%s", verb, noun);
    return dlsym(RTLD_DEFAULT, name);
}

TEST(each_setting_reads_back_and_leaves_the_others_alone) {
    static const struct {
        const char *name;
        int usual, other, bad; /* 0 if no value is bad */
    } settings[] = {{"PointerMode_v2", 0, 1, 2},
                    {"MathMode", 0, 3 | 16, 32},
                    {"AtomicsMode", 0, 1, 2},
                    {"SmCountTarget", 0, 40, -1},
                    {"EnvironmentMode", 0, 5, 0},
                    {"EmulationStrategy", 0, 2, 3},
                    {"EmulationSpecialValuesSupport", 0xFFFF, 2, -1},
                    {"FixedPointEmulationMantissaControl", 0, 1, 2},
                    {"FixedPointEmulationMaxMantissaBitCount", 0, 55, -1},
                    {"FixedPointEmulationMantissaBitOffset", 0, -8, 0}};
    for (size_t changed = 0; changed < COUNT_OF(settings); changed++) {
        cublasHandle_t own;
        SUCCEEDS(cublasCreate(&own));
        int (*set)(cublasHandle_t, int) = export_named("Set", settings[changed].name);
        SUCCEEDS(set(own, settings[changed].other));
        if (settings[changed].bad) REFUSED(set(own, settings[changed].bad), "but must be from");
        for (size_t i = 0; i < COUNT_OF(settings); i++) {
            int value = -99, (*get)(cublasHandle_t, int *) = export_named("Get", settings[i].name);
            SUCCEEDS(get(own, &value));
            assert_int_equal(value, i == changed ? settings[i].other : settings[i].usual);
            REFUSED(get(own, NULL), "is NULL");
        }
        SUCCEEDS(cublasDestroy(own));
    }
    int bits, *found;
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, &bits));
    SUCCEEDS(cublasGetFixedPointEmulationMantissaBitCountPointer(handle, &found));
    assert_ptr_equal(found, &bits);
    SUCCEEDS(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, NULL));
}

TEST(versions_and_status_texts) {
    int version, part;
    SUCCEEDS(cublasGetVersion(NULL, &version));
    assert_int_equal(version, 130100);
    for (int which = MAJOR_VERSION; which <= PATCH_LEVEL; which++) {
        SUCCEEDS(cublasGetProperty((libraryPropertyType)which, &part));
        assert_int_equal(part, ((int[]){13, 1, 0})[which]);
    }
    assert_int_equal(cublasGetCudartVersion(), 13000);
    assert_string_equal(cublasGetStatusName(CUBLAS_STATUS_ALLOC_FAILED),
                        "CUBLAS_STATUS_ALLOC_FAILED");
    assert_string_equal(cublasGetStatusString(CUBLAS_STATUS_ALLOC_FAILED), "memory ran out");
    cublasXerbla("%s%n", 4);
    assert_mentions(ballast_last_error(), "%s%n: argument 4");
}

TEST(undocumented_names_say_that_they_do_nothing) {
    static const char *const names[] = {"Sbdmm",       "Dbdmm",       "Cbdmm",        "Zbdmm",
                                        "GetBackdoor", "SetBackdoor", "SetBackdoorEx"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        FAILS(((int (*)(void))export_named("", names[i]))(), CUBLAS_STATUS_NOT_SUPPORTED, names[i]);
}

#define COPIES_VECTOR(set, get, ...)                                                \
    do {                                                                            \
        float *device = filled(7, 0), back[5] = {0};                                \
        SUCCEEDS(set(3, 4, (float[]){1, 9, 2, 9, 3}, 2, device, 3, ##__VA_ARGS__)); \
        EXPECT(device, 1, 0, 0, 2, 0, 0, 3);                                        \
        SUCCEEDS(get(3, 4, device, 3, back, 2, ##__VA_ARGS__));                     \
        EXPECT(device_copy(back, sizeof back), 1, 0, 2, 0, 3);                      \
    } while (0)

#define COPIES_MATRIX(set, get, ...)                                                            \
    do {                                                                                        \
        float *device = filled(6, 0), back[7] = {0};                                            \
        SUCCEEDS(set(1, 2, 8, (float[]){1, 2, 9, 9, 9, 9, 3, 4}, 3, device, 2, ##__VA_ARGS__)); \
        EXPECT(device, 1, 2, 0, 0, 3, 4);                                                       \
        SUCCEEDS(get(3, 2, 4, device, 3, back, 4, ##__VA_ARGS__));                              \
        EXPECT(device_copy(back, sizeof back), 1, 2, 0, 0, 0, 3, 4);                            \
    } while (0)

TEST(copies_follow_their_steps) {
    COPIES_VECTOR(cublasSetVector, cublasGetVector);
    COPIES_VECTOR(cublasSetVector_64, cublasGetVector_64);
    COPIES_VECTOR(cublasSetVectorAsync, cublasGetVectorAsync, NULL);
    COPIES_VECTOR(cublasSetVectorAsync_64, cublasGetVectorAsync_64, NULL);
    COPIES_MATRIX(cublasSetMatrix, cublasGetMatrix);
    COPIES_MATRIX(cublasSetMatrix_64, cublasGetMatrix_64);
    COPIES_MATRIX(cublasSetMatrixAsync, cublasGetMatrixAsync, NULL);
    COPIES_MATRIX(cublasSetMatrixAsync_64, cublasGetMatrixAsync_64, NULL);
    REFUSED(cublasSetVector(1, 4, HOST(1), 0, FLOATS(0), 1), "incx is 0");
    REFUSED(cublasSetMatrix(2, 2, 4, HOST(1), 1, FLOATS(0), 2), "lda is 1");
}

static char logged[1000];
static void keep_line(const char *line) { snprintf(logged, sizeof logged, "%s", line); }

TEST(the_log_reaches_a_callback_and_adds_to_a_file) {
    char name[] = "/tmp/ballast-log-XXXXXX", contents[1000] = "";
    int file = mkstemp(name);
    assert_int_equal(write(file, "kept\n", 5), 5);
    float *x = FLOATS(1, 2, 3);
    cublasLogCallback found;
    SUCCEEDS(cublasLoggerConfigure(1, 0, 0, name));
    SUCCEEDS(cublasSetLoggerCallback(keep_line));
    SUCCEEDS(cublasGetLoggerCallback(&found));
    SUCCEEDS(cublasSscal(handle, 2, HOST(2), x, 2));
    SUCCEEDS(cublasSetLoggerCallback(NULL));
    SUCCEEDS(cublasLoggerConfigure(0, 0, 0, NULL));
    assert_true(found == keep_line && pread(file, contents, sizeof contents - 1, 0) > 0);
    assert_mentions(logged, "incx=2");
    assert_mentions(contents, "kept\ncublasSscal_v2 n=2");
    SUCCEEDS(close(file) || unlink(name));
    REFUSED(cublasLoggerConfigure(1, 0, 0, "/"), "cannot be written");
}

int test_handles(void) {
    RUN_TESTS(TIDY_TEST(each_setting_reads_back_and_leaves_the_others_alone),
              TIDY_TEST(versions_and_status_texts),
              TIDY_TEST(undocumented_names_say_that_they_do_nothing),
              TIDY_TEST(copies_follow_their_steps),
              TIDY_TEST(the_log_reaches_a_callback_and_adds_to_a_file));
}
