/* Finds the calls in a log, among whatever else the file holds. */
#pragma once

#include "cli/replay/cublas_record.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { LONGEST_LOG_LINE_MIB = 16 };

/* Starts as zeros, but for the file. */
typedef struct {
    FILE *file;
    int64_t call_line_number; /* where the latest call began */
    const char *problem;      /* that keeps the latest call from being read; or NULL */
    bool is_too_long;
    bool is_handed_over; /* the latest call is cuBLASLt's trace of one of cuBLAS's */
    bool has_cublas_records, has_lt_traces;

    char *line;
    int64_t line_number, record_line_number;
    bool lacks_ending, after_return, has_comments;
    cublas_record record;
    text lt_call;
    int64_t lt_remark_line_number; /* of the first, or 0 */
} log_reader;

/* Leaves the file open. */
void free_reader(log_reader *reader);

/* The next call that computes, as call_in() gives it. NULL at the end, or at a line too long. */
const char *next_call(log_reader *reader);

/* The call in a line, or NULL if it has none that computes. The line is rewritten with single
 * spaces and no comment, but for a failure's "# status N". */
char *call_in(char *line);
