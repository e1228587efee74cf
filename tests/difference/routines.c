/* Any function of cublas_api.h, with arguments drawn by their names. */
#include "borderline.h"
#include "cli/replay/prototypes.h"
#include "core/integer.h"

#include <ffi.h>
#include <stdio.h>
#include <string.h>

static const prototype prototypes[] = {
#include "prototypes.inc"
};

enum { MOST_PARAMETERS = 28 };

typedef struct {
    parameter is;
    char declaration[96];
    int64_t value;
} argument;

typedef struct {
    const char *name;
    argument arguments[MOST_PARAMETERS];
    int count;
    cudaDataType usual_type;
    bool is_empty, has_zero[2]; /* alpha and beta */
} drawn_call;

static bool starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_drawn(const prototype *p) {
    bool has_handle = starts(p->parameters, "cublasHandle_t handle");
    if (computes(p->name)) return has_handle && !strstr(p->name, "bdmm");
    bool copies = starts(p->parameters, "int") && strstr(p->parameters, "elemSize, const");
    return copies || (has_handle && starts(p->name, "cublasSet") && !strchr(p->parameters, '*') &&
                      !strstr(p->name, "Stream"));
}

static cudaDataType wide_type(cudaDataType type) {
    return type == CUDA_R_8I ? CUDA_R_32F : facts_of(type)->arithmetic;
}

static int64_t draw_type(trial *t, const drawn_call *c, const char *name) {
    if (one_in(&t->random, 10)) return DRAW(t, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 15);
    bool is_wide = starts(name, "execution") || starts(name, "alpha") ||
                   (starts(name, "result") && one_in(&t->random, 2)) ||
                   (starts(name, "C") && one_in(&t->random, 3));
    return is_wide ? wide_type(c->usual_type) : c->usual_type;
}

static int64_t draw_integer(trial *t, drawn_call *c, const parameter *p) {
    const char *name = p->name;
    if (starts(c->name, "cublasSet") && c->count == 2)
        return MOSTLY(t, 4, draw_between(&t->random, 0, 32), -1, 64, 200, 0xFFFF, 0x10000);
    if (p->letters[0]) {
        int64_t options = (int64_t)strlen(p->letters);
        return MOSTLY(t, 40, draw_between(&t->random, 0, options - 1), options);
    }
    if (starts(name, "ld")) return MOSTLY(t, 4, LONGEST_SIDE, -1, 0, 0, 1, 1, 2, 3, 4);
    if (starts(name, "inc")) return DRAW(t, 1, 1, 1, 2, -1, -2, 0);
    if (starts(name, "stride")) return MOSTLY(t, 4, MATRIX_ELEMENTS, 0, 1, -MATRIX_ELEMENTS);
    if (starts(name, "elemSize")) return DRAW(t, 4, 4, 8, 1, 3, 0, -1);
    if (starts(name, "algo")) return MOSTLY(t, 5, -1, -2, 0, 23, 24, 98, 99, 115, 116, 999);
    if (starts(name, "C_shift")) return DRAW(t, 0, 1, 4, 31, 32, -1);
    if (starts(name, "computeType")) {
        bool is_double = facts_of(c->usual_type)->real == CUDA_R_64F;
        return MOSTLY(t, 3, is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, 0, 1, 2, 4, 5, 10,
                      64, 65, 69, 71, 72, 73, 74, 75, 77, 78, 79);
    }
    if (strstr(name, "Type") || strstr(name, "type")) return draw_type(t, c, name);
    int64_t size = starts(name, "batch") || starts(name, "group")
                       ? MOSTLY(t, 5, 1, -1, 0, 0) * (starts(name, "batch") ? DRAW(t, 1, 2) : 1)
                       : MOSTLY(t, 40, DRAW(t, 0, 1, 1, 1, 2, 3, 4, 4, 7), -1);
    c->is_empty |= size == 0 && !strchr(name, '_') && !starts(name, "k");
    return size;
}

static const argument *argument_named(const drawn_call *c, const char *start, const char *end) {
    char name[64];
    snprintf(name, sizeof name, "%.32s%.8s", start, end);
    for (int i = 0; i < c->count; i++)
        if (strcmp(c->arguments[i].is.name, name) == 0) return &c->arguments[i];
    return NULL;
}

static cudaDataType scalar_type(const drawn_call *c) {
    const argument *compute = argument_named(c, "computeType", "");
    const argument *of_c = argument_named(c, "Ctype", "");
    if (!compute) return c->usual_type;
    switch (compute->value) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    default: return facts_of(of_c->value)->size ? wide_type(of_c->value) : CUDA_R_32F;
    }
}

static cudaDataType element_of(const drawn_call *c, const argument *a) {
    static const struct {
        const char *word;
        cudaDataType type;
    } words[] = {{"float", CUDA_R_32F},           {"double", CUDA_R_64F}, {"cuComplex", CUDA_C_32F},
                 {"cuDoubleComplex", CUDA_C_64F}, {"__half", CUDA_R_16F}, {"bfloat16", CUDA_R_16BF},
                 {"int64_t ", CUDA_R_64I},        {"int ", CUDA_R_32I},   {"char ", CUDA_R_8I}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(a->declaration, words[i].word)) return words[i].type;
    const char *name = a->is.name, letter[] = {name[0], '\0'};
    const argument *stated = argument_named(c, name, "Type");
    if (!stated && strchr("ABC", name[0])) stated = argument_named(c, letter, "type");
    if (!stated && !name[1])
        stated = argument_named(c, strchr("ab", name[0]) ? "ab" : "cs", "Type");
    return stated ? (cudaDataType)stated->value : scalar_type(c);
}

/* A NULL that is read ends the process, so it goes only where a library may well not read it. */
static bool may_be_null(const drawn_call *c, const argument *a) {
    const char *name = a->is.name;
    bool is_input = !a->is.is_written && strchr("ABx", name[0]);
    bool is_optional = strcmp(name, "P") == 0 || starts(name, "devI");
    bool is_general = strstr(c->name, "gemm_v2") || strstr(c->name, "gemv_v2");
    if (starts(name, "info")) return false;
    return c->is_empty || is_optional || (is_input && c->has_zero[0] && is_general) ||
           (name[0] == 'B' && c->has_zero[1] && strstr(c->name, "geam"));
}

static void *draw_array(trial *t, drawn_call *c, const argument *a) {
    const char *name = a->is.name;
    cudaDataType type = element_of(c, a);
    bool is_scalar = starts(name, "alpha") || starts(name, "beta");
    bool is_host_result = starts(name, "result") || starts(name, "param");
    if (!is_host_result && one_in(&t->random, is_scalar ? 8 : 4) && may_be_null(c, a)) {
        text_add(&t->words, " %s=NULL", name);
        return NULL;
    }
    if (is_scalar) {
        int64_t x = DRAW(t, 0, 1, 2, -1);
        c->has_zero[name[0] == 'b'] = x == 0;
        text_add(&t->words, " %s=%lld", name, (long long)x);
        return constant_array(type, (double)x);
    }
    if (starts(name, "param")) return constant_array(type, (double)DRAW(t, -2, -1, 0, 1));
    if (strstr(a->declaration, "*const")) return pointer_array(type);
    return type == CUDA_R_32I && !starts(name, "C") ? constant_array(type, 1) : fresh_array(type);
}

static void draw_arguments(trial *t, drawn_call *c) {
    for (argument *a = c->arguments; a < c->arguments + c->count; a++) {
        if (a->is.kind == HANDLE) a->value = (intptr_t)t->handle;
        if (a->is.kind != INTEGER && a->is.kind != INTEGERS) continue;
        a->value = draw_integer(t, c, &a->is);
        text_add(&t->words, " %s=%lld", a->is.name, (long long)a->value);
        if (a->is.kind == INTEGERS)
            a->value = (intptr_t)constant_array(a->is.bytes == 8 ? CUDA_R_64I : CUDA_R_32I,
                                                (double)a->value);
    }
    for (argument *a = c->arguments; a < c->arguments + c->count; a++)
        if (a->is.kind == ARRAY) a->value = (intptr_t)draw_array(t, c, a);
}

static int invoke(drawn_call *c) {
    ffi_type *types[MOST_PARAMETERS];
    void *values[MOST_PARAMETERS];
    for (int i = 0; i < c->count; i++) {
        argument *a = &c->arguments[i];
        types[i] = a->is.kind == INTEGER && a->is.bytes == 4 ? &ffi_type_sint32 : &ffi_type_sint64;
        values[i] = &a->value;
    }
    ffi_cif interface;
    ffi_arg status;
    ffi_prep_cif(&interface, FFI_DEFAULT_ABI, (unsigned)c->count, &ffi_type_sint, types);
    ffi_call(&interface, FFI_FN(function_named(c->name)), &status, values);
    return (int)status;
}

void routine_trial(trial *t) {
    /* The routines that take types as arguments have the most to get wrong. */
    bool wants_types = one_in(&t->random, 3);
    const prototype *p;
    do p = &prototypes[draw_between(&t->random, 0, COUNT_OF(prototypes) - 1)];
    while (!is_drawn(p) || (wants_types && !strstr(p->parameters, "cudaDataType")));

    drawn_call c = {p->name, .usual_type = DRAW(t, 0, 0, 1, 2, 2, 3, 4, 5, 14)};
    if (starts(p->name, "cublasC") && !starts(p->name, "cublasCopy")) c.usual_type = CUDA_C_32F;
    for (const char *rest = p->parameters, *start = rest;
         next_parameter(&rest, &c.arguments[c.count].is); start = rest)
        snprintf(c.arguments[c.count++].declaration, sizeof c.arguments->declaration, "%.*s",
                 (int)(rest - start), start);
    draw_arguments(t, &c);

    /* A setting must not outlast its trial. */
    cublasHandle_t shared = t->handle;
    bool sets = starts(p->name, "cublasSet") && c.arguments[0].is.kind == HANDLE;
    if (sets) {
        THEIRS(cublasCreate_v2)(&t->handle);
        c.arguments[0].value = (intptr_t)t->handle;
    }
    bool on_device = one_in(&t->random, 4) && !c.has_zero[0] && !c.has_zero[1];
    if (on_device) text_add(&t->words, " pointerMode=1");
    THEIRS(cublasSetPointerMode_v2)(t->handle, on_device);
    report(t, p->name, invoke(&c));
    if (sets) THEIRS(cublasDestroy_v2)(t->handle);
    t->handle = shared;
}
