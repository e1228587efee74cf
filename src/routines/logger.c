/* cuBLAS's logging interface: one line for each call. */
#include "routines/routines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void append(char *line, const char *format, ...) {
    size_t length = strlen(line);
    va_list values;
    va_start(values, format);
    vsnprintf(line + length, LONGEST_LINE - length, format, values);
    va_end(values);
}

static void append_value(char *line, value_argument v) {
    if (v.name) append(line, " %s=%s", v.name, shown(v).text);
}

void log_arguments(const call *call, const arguments *args) {
    const value_argument values[] = {
        args->side, args->uplo, args->transa, args->transb, args->diag,    args->m,   args->n,
        args->k,    args->kl,   args->ku,     args->count,  args->compute, args->algo};
    const array_argument *arrays[] = {&args->alpha, &args->a,    &args->b, &args->x,
                                      &args->y,     &args->beta, &args->c, &args->result};
    char line[LONGEST_LINE] = "";
    append(line, "%s", call->from.name);
    for (size_t i = 0; i < COUNT_OF(values); i++) append_value(line, values[i]);
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        const array_argument *array = arrays[i];
        if (!array->name) continue;
        append(line, " %s=%p", array->name, array->address);
        append_value(line, array->type);
        append_value(line, array->step);
        if (array->stride) append(line, " stride%s=%lld", array->name, (long long)array->stride);
    }
    log_call(line);
}

log_callback *ballast_logger_callback(void) { return call_log_callback(); }

void ballast_set_logger_callback(log_callback *callback) { set_call_log_callback(callback); }

status ballast_configure_logger(const char *name, bool on, bool to_stdout, bool to_stderr,
                                const char *file_name) {
    call call;
    call_begin_unbound(&call, name);
    if (!configure_call_log(on, to_stdout, to_stderr, file_name))
        call_fail(&call, INVALID_VALUE, "logFileName is \"%s\", which cannot be written (%s)",
                  file_name, strerror(errno));
    return call.status;
}

void ballast_xerbla(const char *name, int position) {
    call call;
    call_begin_unbound(&call, name ? name : "cublasXerbla");
    call_fail(&call, INVALID_VALUE, "argument %d has a value that is not allowed", position);
}
