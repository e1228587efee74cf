/* The private interface between the cuBLASLt faces and the engine. */
#pragma once

#include "routines/lt/descriptors.h"
#include "routines/routines.h"

#include <cublasLt.h>

/* `result` is the descriptor, or for Create where its address goes. `n` is the room at it. */
typedef struct {
    lt_kind kind;
    struct {
        int id;
        value_argument value;
    } first[6]; /* attributes that the call sets */
} lt_birth_arguments;
routine ballast_lt_create, ballast_lt_init, ballast_lt_destroy;

/* `a` is the descriptor, `k` the attribute, `b` its buffer of `n` bytes, `result` the size written,
 * and `more` the lt_kind. */
routine ballast_lt_set, ballast_lt_get;

/* `result` is D, and for a transform `c` is the output. */
typedef struct {
    const void *desc, *a, *b, *c, *d;
    void *workspace;
    size_t workspace_bytes;
    void *stream;
    const void *preference, *algorithm;
} lt_arguments;
routine ballast_lt_matmul, ballast_lt_transform;

/* These give up to `count` answers in `result`, and their number in `x`. The first two take
 * lt_arguments. The others take the types of `alpha`, `a`, `b`, `c` and `y`, which stands for D. */
routine ballast_lt_find_algorithm, ballast_lt_check_algorithm, ballast_lt_list_algorithms,
    ballast_lt_init_algorithm;

typedef struct {
    enum {
        LT_LOG_CALLBACK,
        LT_LOG_STREAM,
        LT_LOG_FILE,
        LT_LOG_LEVEL,
        LT_LOG_MASK,
        LT_LOG_DISABLE
    } what;
    cublasLtLoggerCallback_t callback;
} lt_logger_arguments;
routine ballast_lt_configure_logger;
