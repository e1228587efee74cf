/* A trace has each array, and each descriptor's attributes that are not at their defaults:
 *
 *     [time][cublasLt][7][Trace][cublasLtMatmul] A=0X7F00 Adesc=[type=R_16F rows=8 cols=4 ld=8] ...
 *         computeDesc=[computeType=COMPUTE_32F transa=OP_T] algo=[...] beta=0 stream=0X0 */
#include "cli/replay/lt_record.h"

#include "cli/replay/logged_call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char trace_mark[] = "][Trace][cublasLt";

static bool is_transform(const char *function) { return starts_with(function, "MatrixTransform]"); }

lt_line_kind lt_line_kind_of(const char *line) {
    if (!strstr(line, "][cublasLt][")) return NOT_OF_LT;
    const char *function = strstr(line, trace_mark);
    if (!function) return LT_REMARK;
    function += strlen(trace_mark);
    if (starts_with(function, "Matmul]") || is_transform(function)) return LT_TRACE;
    /* The products that cuBLAS hands over have a letter for each of their types. */
    while (isupper((unsigned char)*function) && !starts_with(function, "Matmul]")) function++;
    return starts_with(function, "Matmul]") ? LT_INNER_TRACE : LT_REMARK;
}

static bool is_camel_case_of(const char *key, const char *name) {
    for (; *name; name++) {
        if (*name == '_') continue;
        if (toupper((unsigned char)*key) != *name) return false;
        key++;
    }
    return !*key;
}

/* An attribute that has no match goes on as it is, to be named as unknown. */
static void add_attribute(text *call, const char *owner, const char *key, const char *value) {
    const lt_schema *schema = &lt_schemas[descriptor_kind_named(owner)];
    const lt_attribute *row = schema->attributes;
    if (strcmp(key, "fastAccumulationFlag") == 0) key = "fastAccum";
    if (strcmp(key, "planeOffsetBytes") == 0) key = "planeOffset";
    while (row->name && !is_camel_case_of(key, row->name + strlen(schema->prefix))) row++;
    text_add(call, " %s.%s=%s", owner, row->name ? row->name + strlen(schema->prefix) : key,
             row->kind == LT_POINTER ? "1" : value);
}

static void add_array(text *call, char name, const char *value, uint64_t addresses[4]) {
    enum { WELL_ALIGNED = 16 };
    uint64_t address = addresses[name - 'A'] = strtoull(value, NULL, 16);
    int same = 0;
    while (addresses[same] != address) same++;
    if (!address)
        text_add(call, " %c=NULL", name);
    else if (same < name - 'A')
        text_add(call, " %c=%c", name, 'A' + same);
    else if (address % WELL_ALIGNED)
        text_add(call, " %c=+%d", name, (int)(address % WELL_ALIGNED));
}

static void add_argument(text *call, const char *key, const char *value, uint64_t addresses[4]) {
    if (key[0] >= 'A' && key[0] <= 'D' && !key[1]) add_array(call, key[0], value, addresses);
    if (strcmp(key, "workSpaceSizeInBytes") == 0) text_add(call, " workspaceSize=%s", value);
    if (strcmp(key, "beta") == 0 && strcmp(value, "0") == 0) text_add(call, " beta=0");
}

bool translate_lt_trace(char *line, text *call) {
    bool is_inner = lt_line_kind_of(line) == LT_INNER_TRACE;
    char *function = strstr(line, trace_mark) + strlen(trace_mark), *rest;
    if (!strstr(function, " stream=")) return false;
    text_free(call);
    text_add(call, "cublasLt%s", is_transform(function) ? "MatrixTransform" : "Matmul");
    if (is_transform(function) && strstr(function, " A=0X0 ")) text_add(call, " alpha=0");
    if (is_transform(function) && strstr(function, " B=0X0 ")) text_add(call, " beta=0");
    uint64_t addresses[4] = {0};
    const char *owner = NULL;
    int depth = 0;
    for (char *key = strtok_r(strchr(function, ']') + 1, " ", &rest); key;
         key = strtok_r(NULL, " ", &rest)) {
        char *opening = strstr(key, "=["), *closing = strchr(key, ']');
        int closed = closing ? (int)strspn(closing, "]") : 0;
        if (closing) *closing = '\0';
        if (opening && ++depth == 1) {
            *opening = '\0';
            owner = key;
            key = opening + strlen("=[");
        }
        char *value = strchr(key, '=');
        if (value) *value++ = '\0';
        /* Only the emulation's settings are nested. cuBLAS sets the target to its GPU's own count.
         */
        bool is_ignored = owner && (depth > 1 || strcmp(owner, "algo") == 0 ||
                                    (is_inner && strcmp(key, "smCountTarget") == 0));
        if (value && !is_ignored)
            owner ? add_attribute(call, owner, key, value)
                  : add_argument(call, key, value, addresses);
        depth = depth > closed ? depth - closed : 0;
        if (depth == 0) owner = NULL;
    }
    return true;
}
