/* Turns a record of cuBLAS's own log, from CUBLAS_LOGINFO_DBG=1, into a line of ours. */
#pragma once

#include "cli/replay/prototypes.h"
#include "core/text.h"

#include <stdint.h>

enum { MOST_RECORD_ARRAYS = 16 };

/* Starts as zeros. The caller frees `call`. */
typedef struct {
    text call;
    const char *parameters_left; /* NULL unless a computation's record is open */
    const char *problem;
    int array_count;
    struct {
        parameter is;
        uint64_t address;
    } arrays[MOST_RECORD_ARRAYS];
} cublas_record;

typedef enum { NOT_OF_A_RECORD, RECORD_BEGINS, RECORD_GOES_ON, RECORD_ENDS } record_part;

/* Takes a line with single spaces. When a record ends, it has a `call` or a `problem`. */
record_part add_to_record(cublas_record *record, const char *line);
