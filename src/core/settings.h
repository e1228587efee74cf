/* The BALLAST_ variables. They are read once, on first use. */
#pragma once

#include "core/integer.h"

typedef enum { BACKEND_CUDA, BACKEND_CPU, BACKEND_AUTO } backend_choice;
typedef enum { LOG_OFF, LOG_ERROR } log_level;

typedef struct {
    backend_choice backend;
    double launch_budget_ms;
    int64_t scratch_bytes;
    bool portable_kernels;
    log_level log;
    const char *log_file; /* NULL for stderr */
    char problem[256];    /* about the first variable with a bad value; empty if there is none */
} settings;

settings current_settings(void);

/* False, changing nothing, unless the value is a positive number. */
bool set_launch_budget(double milliseconds);
