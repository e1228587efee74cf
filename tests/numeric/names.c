/* cublas + type prefix + routine + variants. */
#include "trial.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *text;
    cudaDataType input, output, scalar;
} prefixes[] = {
#define SAME(text, type) {text, type, type, type}
    SAME("S", CUDA_R_32F),
    SAME("D", CUDA_R_64F),
    SAME("C", CUDA_C_32F),
    SAME("Z", CUDA_C_64F),
    SAME("Is", CUDA_R_32F),
    SAME("Id", CUDA_R_64F),
    SAME("Ic", CUDA_C_32F),
    SAME("Iz", CUDA_C_64F),
    SAME("Sc", CUDA_C_32F),
    SAME("Dz", CUDA_C_64F),
    SAME("H", CUDA_R_16F),
    {"Cs", CUDA_C_32F, CUDA_C_32F, CUDA_R_32F},
    {"Zd", CUDA_C_64F, CUDA_C_64F, CUDA_R_64F},
    {"HSH", CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {"HSS", CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {"TST", CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {"TSS", CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F}};

static bool cut_suffix(char *text, const char *suffix) {
    size_t length = strlen(text), cut = strlen(suffix);
    bool found = length > cut && strcmp(text + length - cut, suffix) == 0;
    if (found) text[length - cut] = '\0';
    return found;
}

static const routine *routine_named(const char *name) {
    const routine *tables[] = {vector_routines, product_routines, solver_routines};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const routine *r = tables[i]; r->name; r++)
            if (strcasecmp(r->name, name) == 0) return r;
    return NULL;
}

bool parse_export(const char *name, bool has_v2_twin, export *e) {
    char stem[80];
    bool xt = strstr(name, "cublasXt") != NULL;
    snprintf(stem, sizeof stem, "%s", name + strlen(xt ? "cublasXt" : "cublas"));
    *e = (export){.name = name,
                  .legacy = has_v2_twin,
                  .xt = xt,
                  .wide_integers = xt || cut_suffix(stem, "_64")};
    cut_suffix(stem, "_v2");
    e->stated = cut_suffix(stem, "Ex");
    if (cut_suffix(stem, "Batched")) e->batching = cut_suffix(stem, "Strided") ? STRIDES : POINTERS;
    e->grouped = cut_suffix(stem, "Grouped");
    cut_suffix(stem, "3m");

    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes && !e->routine; i++) {
        size_t length = strlen(prefixes[i].text);
        if (strncmp(stem, prefixes[i].text, length) == 0) e->routine = routine_named(stem + length);
        e->input = prefixes[i].input;
        e->output = prefixes[i].output;
        e->scalar = prefixes[i].scalar;
    }
    e->typed = e->routine != NULL;
    if (!e->typed && e->stated) e->routine = routine_named(stem + (stem[0] == 'I'));
    return e->routine != NULL;
}

bool takes(const export *e, const char *argument) {
    char padded[128], word[32];
    snprintf(padded, sizeof padded, " %s ", e->routine->signature);
    snprintf(word, sizeof word, " %s ", argument);
    return strstr(padded, word);
}
