/* Calls an export by its name and its routine's signature. No header takes part, so the order of
 * the arguments is checked independently of them. */
#include "core/os/os.h"
#include "target.h"
#include "trial.h"

#include <ffi.h>
#include <stdio.h>

enum { MOST_ARGUMENTS = 32, BAD_OPTION = 77 };

typedef struct {
    trial *trial;
    unsigned count;
    ffi_type *types[MOST_ARGUMENTS];
    void *addresses[MOST_ARGUMENTS];
    union {
        char letter;
        int narrow[2];
        int64_t wide[2];
        void *pointer;
    } values[MOST_ARGUMENTS], groups[MOST_ARGUMENTS];
    bool spoilt;
} argument_list;

static ffi_type *ffi_type_of(cudaDataType type) {
    static ffi_type *floats[] = {&ffi_type_float, &ffi_type_float, NULL};
    static ffi_type *doubles[] = {&ffi_type_double, &ffi_type_double, NULL};
    static ffi_type pairs[] = {{0, 0, FFI_TYPE_STRUCT, floats}, {0, 0, FFI_TYPE_STRUCT, doubles}};
    if (type == CUDA_R_32I) return &ffi_type_sint;
    bool is_double = facts_of(type)->real == CUDA_R_64F;
    return has_imaginary_part(type) ? &pairs[is_double] : *pairs[is_double].elements;
}

static void *push(argument_list *list, ffi_type *type) {
    list->types[list->count] = type;
    list->addresses[list->count] = &list->values[list->count];
    return &list->values[list->count++];
}

static bool spoils_next(argument_list *list) {
    bool now = (int)list->count == list->trial->spoiled;
    list->spoilt |= now;
    return now;
}

static void push_pointer(argument_list *list, void *pointer) {
    *(void **)push(list, &ffi_type_pointer) = pointer;
}

static void push_integer(argument_list *list, int64_t v, bool wide_integer) {
    if (wide_integer)
        *(int64_t *)push(list, &ffi_type_sint64) = v;
    else
        *(int *)push(list, &ffi_type_sint) = (int)v;
}

static void push_for_groups(argument_list *list, int64_t first, int64_t second, bool wide_integer) {
    void *pair = &list->groups[list->count];
    if (wide_integer)
        memcpy(pair, (int64_t[]){first, second}, 2 * sizeof(int64_t));
    else
        memcpy(pair, (int[]){(int)first, (int)second}, 2 * sizeof(int));
    push_pointer(list, pair);
}

/* `bad` is the same as `v` where every value is allowed. */
static void push_size(argument_list *list, int64_t v, int64_t bad, bool wide_integer) {
    if (bad == v || !spoils_next(list)) bad = v;
    if (list->trial->export->grouped)
        push_for_groups(list, v, bad, wide_integer);
    else
        push_integer(list, bad, wide_integer);
}

/* As in cuBLAS, gemv refuses no size. */
static bool takes_any_size(const export *e) { return strstr(e->name, "gemv"); }

static void push_option(argument_list *list, int option, const char *letters) {
    const trial *t = list->trial;
    if (!t->export->legacy) {
        push_size(list, option, BAD_OPTION, false);
        return;
    }
    int letter = spoils_next(list) ? '?' : letters[option] + (t->seed % 2 ? 'a' - 'A' : 0);
    *(char *)push(list, &ffi_type_schar) = (char)letter;
}

static void push_type(argument_list *list, int type) {
    push_integer(list, spoils_next(list) ? 999 + 1 : type, false);
}

static void push_array(argument_list *list, const operand *o) {
    const export *e = list->trial->export;
    bool may_be_null =
        o == &list->trial->operands[BETA] && strstr(list->trial->export->name, "geam");
    push_pointer(list, !may_be_null && spoils_next(list) ? NULL : o->argument);
    if (o->storage == CONTIGUOUS || o->storage == PACKED) return;
    if (e->stated) push_type(list, (int)o->type);
    int64_t too_short = o->storage == BAND ? o->below + o->above : o->rows - 1;
    push_size(list, o->step, o->storage == VECTOR || takes_any_size(e) ? o->step : too_short,
              e->wide_integers);
    if (o->batching == STRIDES) push_integer(list, o->stride, true);
}

static void push_operand(argument_list *list, slot s, const char *suffix) {
    const trial *t = list->trial;
    const export *e = t->export;
    const operand *o = &t->operands[s == C && t->in_place ? B : s];
    bool by_value = strcmp(suffix, "!") == 0
                        ? has_imaginary_part(o->type)
                        : (s == ALPHA || s == BETA) && o->role == INPUT && o->rows == 1;
    if (strcmp(suffix, ":type") == 0) {
        if (e->stated) push_type(list, (int)o->type);
    } else if (e->legacy && by_value) {
        memcpy(push(list, ffi_type_of(o->type)), o->argument, (size_t)facts_of(o->type)->size);
    } else if (s == PIVOT || strcmp(suffix, "?") == 0) {
        push_pointer(list, o->argument);
    } else if (!e->legacy || (s != RESULT && !(s == C && t->in_place))) {
        push_array(list, o);
    }
}

static void push_word(argument_list *list, const char *word) {
    static const char *const slots[] = {"A",    "B",      "C",      "x",    "y",       "alpha",
                                        "beta", "result", "pivots", "info", "hostinfo"};
    const trial *t = list->trial;
    const export *e = t->export;
    const struct {
        const char *name, *letters;
        int64_t value;
    } values[] = {{"transa", "NTC", t->transa},
                  {"transb", "NTC", t->transb},
                  {"side", "LR", t->side},
                  {"uplo", "LU", t->uplo},
                  {"diag", "NU", t->diag},
                  {"m", NULL, t->m},
                  {"n", NULL, t->n},
                  {"k", NULL, t->k},
                  {"kl", NULL, t->kl},
                  {"ku", NULL, t->ku}};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        int64_t v = values[i].value;
        if (strcmp(word, values[i].name) != 0) continue;
        if (values[i].letters)
            push_option(list, (int)v, values[i].letters);
        else
            push_size(list, v, has_trait(t, ON_VECTORS) || takes_any_size(e) ? v : -1,
                      e->wide_integers);
    }
    size_t length = strcspn(word, ":!?");
    for (slot s = 0; s < OPERAND_COUNT; s++)
        if (strlen(slots[s]) == length && strncmp(word, slots[s], length) == 0)
            push_operand(list, s, word + length);

    bool general = e->stated && !e->typed;
    if (strcmp(word, "compute") == 0 && general) push_type(list, t->compute);
    if (strcmp(word, "algo") == 0 && general && !e->grouped) push_type(list, CUBLAS_GEMM_DEFAULT);
    if (strcmp(word, "count") != 0 || e->batching == ONE_ARRAY) return;
    push_integer(list,
                 !takes_any_size(e) && spoils_next(list) ? -1
                 : e->grouped                            ? 2
                                                         : t->count,
                 e->wide_integers);
    if (e->grouped) push_for_groups(list, t->count / 3, t->count - t->count / 3, e->wide_integers);
}

static void *find(const char *name) {
    static void *face;
    if (!face) face = os_open_library(OS_CUDA_LIBRARY("cublas", "13"));
    void *function;
    if (!os_find_function(face, name, (void *)&function)) fail_msg("%s is not exported", name);
    return function;
}

int invoke(trial *t) {
    const export *e = t->export;
    argument_list list = {.trial = t};
    if (!e->legacy) push_pointer(&list, spoils_next(&list) ? NULL : t->handle);
    char words[128], *rest;
    snprintf(words, sizeof words, "%s", e->routine->signature);
    for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        push_word(&list, word);
    if (t->spoiled != SPOILS_NOTHING && !list.spoilt)
        return t->spoiled < (int)list.count ? CANNOT_SPOIL : NO_SUCH_ARGUMENT;

    operand *result = &t->operands[RESULT];
    bool returns_result = e->legacy && result->role != ABSENT;
    ffi_type *returns = returns_result ? ffi_type_of(result->type)
                        : e->legacy    ? &ffi_type_void
                                       : &ffi_type_sint;
    ffi_cif interface;
    ffi_arg returned[2] = {0};
    SUCCEEDS(ffi_prep_cif(&interface, FFI_DEFAULT_ABI, list.count, returns, list.types));
    ffi_call(&interface, FFI_FN(find(e->name)), returned, list.addresses);
    int status = e->legacy ? ((int (*)(void))find("cublasGetError"))() : (int)returned[0];
    if (returns_result && status == 0)
        memcpy(result->argument, returned, (size_t)facts_of(result->type)->size);
    return status;
}
