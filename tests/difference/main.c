/* Usage: borderline FOLDER FIRST END
 *
 * Sends the calls of those seeds to the cuBLAS and cuBLASLt in FOLDER, and prints a line for each:
 * seed, function, status, digest, arguments and Ballast's explanation, separated by tabs. */
#include "borderline.h"
#include "core/os/os.h"
#include "cuda/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARRAY_BYTES = 32 * KIB, MOST_ARRAYS = 24, SECONDS_TO_HANG = 8 };

static void *cublas, *lt;
static client_table cuda;
static FILE *lines;
static int64_t *seed; /* shared with the parent, which goes on after a crash */

static char *arrays, originals[MOST_ARRAYS][ARRAY_BYTES];
static cudaDataType types[MOST_ARRAYS];
static int array_count;

void *function_named(const char *name) {
    void *function;
    os_find_function(strstr(name, "cublasLt") ? lt : cublas, name, (void *)&function);
    return function;
}

static char *filled_array(cudaDataType type, const value *period, size_t length) {
    if (array_count == MOST_ARRAYS) abort();
    /* The oracle lacks some types, which then pass as bytes. */
    if (type > CUDA_R_8F_E5M2 || !facts_of(type)->size) type = CUDA_R_8I;
    char *start = originals[array_count];
    size_t size = (size_t)facts_of(type)->size;
    for (size_t i = 0; i < length; i++) encode(type, period[i], start + i * size);
    for (size_t i = length * size; i < ARRAY_BYTES; i++) start[i] = start[i - length * size];
    types[array_count] = type;
    char *array = memcpy(arrays + (size_t)array_count++ * ARRAY_BYTES, start, ARRAY_BYTES);
    return array + ARRAY_BYTES / 2;
}

void *fresh_array(cudaDataType type) {
    enum { PERIOD = 37 };
    value period[PERIOD];
    generator g = {(uint64_t)array_count};
    for (int i = 0; i < PERIOD; i++) {
        double re = (double)draw_between(&g, -1, 1), im = (double)draw_between(&g, 0, 1);
        period[i] = (re == 0 ? 2 : re) + I * im;
    }
    return filled_array(type, period, PERIOD);
}

void *constant_array(cudaDataType type, double x) { return filled_array(type, &(value){x}, 1); }

void *pointer_array(cudaDataType type) {
    char *matrices[MOST_ENTRIES];
    for (int i = 0; i < MOST_ENTRIES; i++) matrices[i] = fresh_array(type);
    void *table = constant_array(CUDA_R_64I, 0);
    memcpy(originals[array_count - 1] + ARRAY_BYTES / 2, (const void *)matrices, sizeof matrices);
    return memcpy(table, (const void *)matrices, sizeof matrices);
}

/* Sums the changes with weights that tell their places apart, and then their magnitudes. */
static void add_digest(text *line) {
    double sum = 0, scale = 0;
    for (int a = 0; a < array_count; a++) {
        char *now = arrays + (size_t)a * ARRAY_BYTES;
        if (memcmp(now, originals[a], ARRAY_BYTES) == 0) continue;
        for (int at = 0, size = facts_of(types[a])->size; at < ARRAY_BYTES; at += size) {
            if (memcmp(now + at, originals[a] + at, (size_t)size) == 0) continue;
            value change = decode(types[a], now + at) - decode(types[a], originals[a] + at);
            sum += (creal(change) + 2 * cimag(change)) * (1 + at / size % 7);
            scale += cabs(change);
        }
        memcpy(originals[a], now, ARRAY_BYTES);
    }
    text_add(line, "%.9g %.9g", sum, scale);
}

void report(trial *t, const char *function, int status) {
    if (cuda.cuCtxSynchronize() != CU_SUCCESS) _exit(1);
    const char *(*explain)(void) = (const char *(*)(void))function_named("ballast_last_error");
    text digest = {0};
    add_digest(&digest);
    fprintf(lines, "%lld\t%s\t%d\t%s\t%s\t%s\n", (long long)*seed, function, status,
            text_of(&digest), text_of(&t->words), status && explain ? explain() : "");
    fflush(lines);
    text_free(&digest);
}

static void *library_in(const char *folder, const char *name) {
    text path = {0};
    text_add(&path, "%s/%s", folder, name);
    void *library = os_open_library(text_of(&path));
    text_free(&path);
    return library;
}

static bool start(const char *folder, trial *t) {
    void *driver_library = os_open_library(OS_CUDA_DRIVER);
    lt = library_in(folder, "libcublasLt.so.13");
    cublas = library_in(folder, "libcublas.so.13");
    if (!driver_library || !lt || !cublas) return false;
#define FIND(name, parameters) os_find_function(driver_library, #name, (void *)&cuda.name);
    DRIVER_FUNCTIONS(FIND)
    CLIENT_FUNCTIONS(FIND)
    cu_context context;
    return !cuda.cuInit(0) && !cuda.cuDevicePrimaryCtxRetain(&context, 0) &&
           !cuda.cuCtxSetCurrent(context) &&
           !cuda.cuMemAllocHost_v2((void **)&arrays, sizeof originals) &&
           !THEIRS(cublasCreate_v2)(&t->handle) && !THEIRS(cublasLtCreate)(&t->lt_handle);
}

enum { CANNOT_START = 2 };

static int run_trials(const char *folder, int64_t end) {
    static void (*const kinds[])(trial *) = {
        routine_trial, matmul_trial, routine_trial, attribute_trial,
        routine_trial, matmul_trial, routine_trial, transform_trial,
        routine_trial, matmul_trial, routine_trial, encoding_trial,
        routine_trial, matmul_trial, routine_trial, transform_trial};
    trial t = {0};
    if (!start(folder, &t)) return CANNOT_START;
    for (; *seed < end; ++*seed) {
        alarm(SECONDS_TO_HANG);
        t.random = (generator){scrambled((uint64_t)*seed)};
        array_count = 0;
        kinds[(size_t)*seed % COUNT_OF(kinds)](&t);
        text_free(&t.words);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: borderline FOLDER FIRST END\n", stderr);
        return CANNOT_START;
    }
    /* cuBLAS complains on stdout. */
    int out = dup(STDOUT_FILENO);
    lines = out < 0 ? NULL : fdopen(out, "w");
    if (!lines || !freopen("/dev/null", "w", stdout)) return CANNOT_START;
    seed = mmap(NULL, sizeof *seed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int64_t end = strtoll(argv[3], NULL, 10);
    for (*seed = strtoll(argv[2], NULL, 10); *seed < end; ++*seed) {
        int status;
        if (fork() == 0) _exit(run_trials(argv[1], end));
        wait(&status);
        if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_START) {
            fprintf(stderr, "borderline: cannot start the libraries in %s\n", argv[1]);
            return CANNOT_START;
        }
        if (status) fprintf(lines, "%lld\tcrash\t-1\t0 0\t\t\n", (long long)*seed);
        fflush(lines);
    }
    return 0;
}
