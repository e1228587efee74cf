#include "cli/replay/prototypes.h"

#include "routines/watch/vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sorted by name. */
static const prototype prototypes[] = {
#include "prototypes.inc"
};

static int compare_name(const void *name, const void *p) {
    return strcmp(name, ((const prototype *)p)->name);
}

static const prototype *search(const char *name, const char *suffix) {
    char whole[96];
    snprintf(whole, sizeof whole, "%.80s%s", name, suffix);
    return bsearch(whole, prototypes, COUNT_OF(prototypes), sizeof *prototypes, compare_name);
}

const prototype *prototype_named(const char *name) {
    const prototype *modern = search(name, "_v2");
    return modern ? modern : search(name, "");
}

const prototype *prototype_at(int index) {
    return index < (int)COUNT_OF(prototypes) ? &prototypes[index] : NULL;
}

/* A name that is unknown goes on, to be refused. */
bool computes(const char *name) {
    return is_computation(name) || (starts_with(name, "cublasLt") && !prototype_named(name));
}

static parameter_kind kind_of(const char *type, const char *name, bool is_pointer) {
    if (strstr(type, "Handle_t")) return HANDLE;
    if (strstr(type, "Desc_t") || strstr(type, "Layout_t")) return DESCRIPTOR;
    if (strstr(type, "cudaStream_t")) return STREAM;
    if (strstr(type, "MatmulAlgo_t")) return ALGORITHM;
    if (starts_with(name, "workspace")) return is_pointer ? WORKSPACE : WORKSPACE_SIZE;
    if (!is_pointer) return INTEGER;
    bool is_whole = starts_with(type, "const int") || strstr(type, "Operation_t");
    return is_whole && strstr(type, "[]") ? INTEGERS : ARRAY;
}

bool next_parameter(const char **parameters, parameter *p) {
    const char *start = *parameters + strspn(*parameters, ", ");
    int length = (int)strcspn(start, ",");
    *parameters = start + length;
    char type[128];
    snprintf(type, sizeof type, "%.*s", length, start);
    const char *end = type + strcspn(type, "["), *name = end;
    while (name > type && (isalnum((unsigned char)name[-1]) || name[-1] == '_')) name--;
    *p = (parameter){.is_written = !starts_with(type, "const")};
    snprintf(p->name, sizeof p->name, "%.*s", (int)(end - name), name);
    p->kind = kind_of(type, p->name, strpbrk(type, "*[") != NULL);
    p->bytes = strstr(type, "int64_t") || strstr(type, "long") || strstr(type, "size_t") ? 8 : 4;
    p->letters = strstr(type, "Operation_t")  ? "NTC"
                 : strstr(type, "FillMode_t") ? "LU"
                 : strstr(type, "SideMode_t") ? "LR"
                 : strstr(type, "DiagType_t") ? "NU"
                                              : "";
    return length > 0;
}
