/* Turns a line of cuBLASLt's own log, from CUBLASLT_LOG_LEVEL=2 or more, into one of ours. */
#pragma once

#include "core/text.h"

typedef enum {
    NOT_OF_LT,
    LT_REMARK, /* any line but a computation's trace */
    LT_TRACE,
    LT_INNER_TRACE /* of a call that cuBLAS made for one of its own */
} lt_line_kind;

lt_line_kind lt_line_kind_of(const char *line);

/* Takes a trace with single spaces, and overwrites it. False if it is cut short. */
bool translate_lt_trace(char *line, text *call);
