/* Finds the calls in a log, among whatever else the file holds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { LONGEST_LOG_LINE_MIB = 16 };

/* Starts as zeros, but for the file. The caller frees `line`. */
typedef struct {
    FILE *file;
    char *line;
    int64_t line_number;
    bool lacks_ending;
    bool is_cut_short; /* it is the library's, but has neither a comment nor an ending */
    bool after_return, is_too_long;
} log_reader;

/* The next call that computes, as call_in() gives it. NULL at the end, or at a line too long. */
char *next_call(log_reader *reader);

/* The call in a line, or NULL if it has none that computes. The line is rewritten with single
 * spaces and no comment, but for a failure's "# status N". */
char *call_in(char *line);
