/* A record names its function, has a line for each argument in order, and ends with the handle's:
 *
 *     I! cuBLAS (v13.1.0) function cublasStatus_t cublasSscal_v2(cublasHandle_t, int, ...) called:
 *     i!  n: type=int; val=30
 *     i!  x: type=float; val=POINTER (IN HEX:0x0x7f3bd8800000)
 *     i!Process=7; Thread=1398; GPU=0; Handle=POINTER (...); MathMode=CUBLAS_DEFAULT_MATH
 *
 * Some of its names differ from the headers', so arguments are matched by their places. */
#include "cli/replay/cublas_record.h"

#include "cli/replay/logged_call.h"
#include "routines/watch/vocabulary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *line, const char *mark) {
    const char *found = line ? strstr(line, mark) : NULL;
    return found ? found + strlen(mark) : NULL;
}

static void begin_record(cublas_record *r, const char *signature) {
    char name[96];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(signature, "("), signature);
    text_free(&r->call);
    *r = (cublas_record){0};
    if (!is_computation(name)) return;
    const prototype *function = prototype_named(name);
    text_add(&r->call, "%s", name);
    r->parameters_left = function ? function->parameters : NULL;
}

static void add_array(cublas_record *r, const parameter *p, const char *value) {
    enum { WELL_ALIGNED = 16 };
    const char *digits = after(value, "HEX:0x");
    if (!digits || is_scalar_name(p->name) || r->array_count == MOST_RECORD_ARRAYS) return;
    uint64_t address = strtoull(digits, NULL, 16);
    int same = 0;
    while (same < r->array_count && r->arrays[same].address != address) same++;
    if (!address)
        text_add(&r->call, " %s=NULL", p->name);
    else if (same < r->array_count)
        text_add(&r->call, " %s=%s", p->name, r->arrays[same].is.name);
    else if (address % WELL_ALIGNED)
        text_add(&r->call, " %s=+%d", p->name, (int)(address % WELL_ALIGNED));
    r->arrays[r->array_count].is = *p;
    r->arrays[r->array_count++].address = address;
}

/* An enumerator has its number in brackets. */
static void add_integer(cublas_record *r, const parameter *p, const char *value) {
    const char *digits = strchr(value, '(') ? after(value, "(") : value;
    int64_t number;
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(digits, ") "), digits);
    const char *rest = word;
    text_add(&r->call, " ");
    if (!next_integer(&rest, p, &number) || *rest)
        text_add(&r->call, "%s=%s", p->name, word);
    else if (number >= 0 && number < (int64_t)strlen(p->letters))
        text_add(&r->call, "%s=%c", p->name, p->letters[number]);
    else
        add_word(&r->call, p->name, number);
}

static void add_argument(cublas_record *r, const char *value) {
    parameter p;
    if (!next_parameter(&r->parameters_left, &p))
        r->problem =
            "this record has more arguments than its function; do two programs share the log?";
    else if (p.kind == INTEGERS)
        r->problem = "cuBLAS's log lacks the sizes of a grouped call; ballast run --log=calls "
                     "records them";
    else if (p.kind == ARRAY)
        add_array(r, &p, value);
    else if (p.kind == INTEGER)
        add_integer(r, &p, value);
}

static void add_math_mode(cublas_record *r, const char *modes) {
    const enumeration *kind = enumeration_of("mathMode");
    int mode = 0;
    for (const enumerator *e = kind->enumerators; modes && e->name; e++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", kind->prefix, e->name);
        if (strstr(modes, name)) mode |= e->value;
    }
    if (!mode) return;
    text_add(&r->call, " ");
    add_word(&r->call, "mathMode", mode);
}

record_part add_to_record(cublas_record *record, const char *line) {
    const char *signature = after(after(after(line, "I! cuBLAS "), " function "), " ");
    if (signature) {
        begin_record(record, signature);
        return RECORD_BEGINS;
    }
    const char *rest = after(line, "i!");
    if (!rest || !record->parameters_left) return NOT_OF_A_RECORD;
    if (after(rest, "; val=")) add_argument(record, after(rest, "; val="));
    if (!after(rest, "Process=")) return RECORD_GOES_ON;
    add_math_mode(record, after(rest, "MathMode="));
    record->parameters_left = NULL;
    return RECORD_ENDS;
}
