#include "cli/replay/logged_call.h"

#include "routines/watch/vocabulary.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static bool refuse(logged_call *call, const char *format,
                                                         ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(call->problem, sizeof call->problem, format, values);
    va_end(values);
    return false;
}

static bool move_past(const char **list, const char *end) {
    if (end == *list || (*end && (*end != ',' || !end[1]))) return false;
    *list = end + (*end == ',');
    return true;
}

bool next_integer(const char **list, const parameter *p, int64_t *value) {
    if (isalpha((unsigned char)**list) && p->letters[0]) {
        /* A letter that is no option goes on as it is, for the routine to refuse. */
        const char *found = strchr(p->letters, toupper((unsigned char)**list));
        *value = found ? found - p->letters : **list;
        return move_past(list, *list + 1);
    }
    char *end;
    errno = 0;
    *value = strtoll(*list, &end, 10);
    bool fits = errno == 0 && (p->bytes == 8 || *value == (int32_t)*value);
    return fits && move_past(list, end);
}

bool next_number(const char **list, number *value) {
    char *end;
    *value = (number){strtod(*list, &end), 0};
    if (end != *list && (*end == '+' || *end == '-')) {
        value->im = strtod(end, &end);
        if (*end++ != 'i') return false;
    }
    return move_past(list, end);
}

static argument *argument_named(logged_call *call, const char *name, const argument *owner) {
    for (argument *a = call->arguments; a < call->arguments + call->count; a++)
        if (a->owner == owner && strcmp(a->is.name, name) == 0) return a;
    return NULL;
}

lt_kind descriptor_kind_named(const char *name) {
    return name[0] == 'c' ? LT_MATMUL : name[0] == 't' ? LT_TRANSFORM : LT_LAYOUT;
}

static argument *add_attribute(logged_call *call, const argument *owner, const char *name) {
    argument *a = argument_named(call, name, owner);
    const lt_schema *schema = &lt_schemas[descriptor_kind(owner)];
    for (const lt_attribute *row = schema->attributes; !a && row->name; row++) {
        const char *logged = logged_name(descriptor_kind(owner), row);
        if (!logged || strcmp(logged, name) != 0 || call->count == MOST_ARGUMENTS) continue;
        a = &call->arguments[call->count++];
        *a = (argument){{"",
                         row->kind == LT_POINTER       ? ARRAY
                         : row->kind == LT_GROUP_ARRAY ? INTEGERS
                                                       : INTEGER,
                         row->bytes, "", true},
                        .owner = owner,
                        .attribute = row};
        snprintf(a->is.name, sizeof a->is.name, "%s", name);
    }
    return a;
}

static bool read_one_integer(logged_call *call, const parameter *p, const char *text, int64_t *to) {
    const char *rest = text;
    const enumeration *kind = enumeration_of(p->name);
    if (value_named(kind, text, to) || (next_integer(&rest, p, to) && !*rest)) return true;
    if (kind)
        return refuse(call, "%s is \"%.40s\", but must be a name such as %s, or its number",
                      p->name, text, kind->enumerators->name);
    return refuse(call, "%s is \"%.40s\", but must be %s%s", p->name, text,
                  p->letters[0]   ? "one of the letters "
                  : p->bytes == 8 ? "a whole number of 64 bits"
                                  : "a whole number of 32 bits",
                  p->letters);
}

bool is_scalar_name(const char *name) {
    return strncmp(name, "alpha", 5) == 0 || strncmp(name, "beta", 4) == 0 ||
           strcmp(name, "c") == 0 || strcmp(name, "s") == 0 || strcmp(name, "param") == 0;
}

static bool read_array(logged_call *call, argument *a) {
    enum { MOST_MISALIGNMENT = 15 };
    const char *rest = a->text;
    a->is_null = strcmp(a->text, "NULL") == 0;
    if (a->is_null || a->attribute) return true;
    if (is_scalar_name(a->is.name)) {
        /* In any other, a comma would be a decimal one. */
        bool is_list = strstr(a->is.name, "_array") || strcmp(a->is.name, "param") == 0;
        for (number x; *rest && next_number(&rest, &x);) continue;
        return (*a->text && !*rest && (is_list || !strchr(a->text, ','))) ||
               refuse(call, "%s is \"%.40s\", but must be a number such as 1.5 or 1-2i", a->is.name,
                      a->text);
    }
    const argument *other = argument_named(call, a->text, NULL);
    if (other && other != a && other->is.kind == ARRAY && !is_scalar_name(other->is.name)) {
        a->same_as = other;
        return true;
    }
    return (*rest == '+' && next_integer(&rest, &a->is, &a->integer) && !*rest &&
            a->integer <= MOST_MISALIGNMENT) ||
           refuse(call, "%s is \"%.40s\", but must be NULL, another array's name, or +1 to +15",
                  a->is.name, a->text);
}

static bool read_word(logged_call *call, char *key) {
    char *value = strchr(key, '=');
    if (!value) return refuse(call, "\"%.40s\" is not of the form name=value", key);
    *value++ = '\0';
    const struct {
        parameter is;
        int64_t *to;
    } modes[] = {{{"pointerMode", INTEGER, 4, "", false}, &call->pointer_mode},
                 {{"mathMode", INTEGER, 4, "", false}, &call->math_mode},
                 {{"workspaceSize", INTEGER, 8, "", false}, &call->workspace_bytes}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (strcmp(key, modes[i].is.name) == 0)
            return read_one_integer(call, &modes[i].is, value, modes[i].to);

    char *dot = strchr(key, '.');
    if (dot) *dot = '\0';
    argument *a = argument_named(call, key, NULL);
    if (dot && a && a->is.kind == DESCRIPTOR) {
        a->text = "";
        a = add_attribute(call, a, dot + 1);
    }
    if (dot) *dot = '.';
    if (!a || a->is.kind < INTEGER || a->is.kind > ARRAY || (dot && !a->owner))
        return refuse(call, "%s has no argument \"%.60s\"", call->function->name, key);
    /* A type that two arguments share is logged with each. */
    if (a->text && strcmp(a->text, value) != 0) return refuse(call, "%s is there twice", key);
    a->text = value;
    if (a->is.kind == ARRAY) return read_array(call, a);
    return a->is.kind == INTEGERS || read_one_integer(call, &a->is, value, &a->integer);
}

static bool check_complete(logged_call *call, const argument *a) {
    const char *counter = a->owner ? "BATCH_COUNT" : "group_count";
    const argument *groups = argument_named(call, counter, a->owner);
    if (a->is.kind == INTEGERS && (a->text || !call->logged_status)) {
        const char *rest = a->text ? a->text : "";
        int64_t count = 0, value;
        while (*rest && next_integer(&rest, &a->is, &value)) count++;
        if (*rest || count != (groups ? larger(0, groups->integer) : 1))
            return refuse(call, "%s must have %s whole numbers, with commas between", a->is.name,
                          counter);
    }
    if (is_scalar_name(a->is.name) && a->text && !a->is_null && groups && !a->owner &&
        !call->logged_status) {
        int64_t count = 1;
        for (const char *c = a->text; *c; c++) count += *c == ',';
        /* A log leaves out those of empty groups. */
        if (count > groups->integer)
            return refuse(call, "%s must have at most %s numbers, with commas between", a->is.name,
                          counter);
    }
    if (a->same_as && a->same_as->same_as)
        return refuse(call, "%s is %s, so no array can be %s", a->same_as->is.name,
                      a->same_as->same_as->is.name, a->same_as->is.name);
    /* A call that failed may have been logged before all its arguments were read. */
    return a->is.kind != INTEGER || a->text || call->logged_status ||
           refuse(call, "%s is missing", a->is.name);
}

/* The legacy trmm has no C, and works in place. */
static void complete_trmm(logged_call *call) {
    argument *b = argument_named(call, "B", NULL), *c = argument_named(call, "C", NULL);
    argument *ldb = argument_named(call, "ldb", NULL), *ldc = argument_named(call, "ldc", NULL);
    if (!strstr(call->function->name, "trmm") || ldc->text) return;
    ldc->text = ldb->text;
    ldc->integer = ldb->integer;
    c->same_as = b->same_as ? b->same_as : b;
}

bool parse_call(const char *text, logged_call *call) {
    *call = (logged_call){.words = strdup(text)};
    if (!call->words) return refuse(call, "the host is out of memory");
    char *failure = strchr(call->words, '#'), *rest;
    if (failure) {
        call->logged_status = (int)strtol(failure + strcspn(failure, "0123456789"), NULL, 10);
        *failure = '\0';
    }
    const char *name = strtok_r(call->words, " ", &rest);
    if (!name) return refuse(call, "the call is blank");
    call->function = prototype_named(name);
    if (!call->function) return refuse(call, "%.60s is no routine of cuBLAS", name);
    for (const char *p = call->function->parameters;
         next_parameter(&p, &call->arguments[call->count].is);)
        call->count++;
    for (char *word; (word = strtok_r(NULL, " ", &rest));)
        if (!read_word(call, word)) return false;
    complete_trmm(call);
    for (int i = 0; i < call->count; i++)
        if (!check_complete(call, &call->arguments[i])) return false;
    return true;
}

void free_call(logged_call *call) { free(call->words); }
