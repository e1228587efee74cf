/* What a worker finds out about the driver and the GPUs. No BLAS takes part. */
#pragma once

#include "cli/worker.h"

enum { MOST_GPUS = 16 };

/* Rates that could not be measured are NaN. */
typedef struct {
    char name[128];
    int capability; /* 10 x major + minor */
    int sms, clock_khz, fp64_ratio;
    bool watchdog;
    int error; /* the driver's, from starting a context */
    double total_bytes, free_bytes;
    double upload_bytes_per_s, download_bytes_per_s, memory_bytes_per_s;
    double context_ms;
} gpu_survey;

typedef struct {
    job_problem problem;
    bool is_brief; /* asks only which GPUs there are */
    bool has_driver, is_unusable;
    char absence[400]; /* why no GPU can be used; empty if one can */
    int cuda_version;  /* 1000 x major + 10 x minor */
    double driver_ms;
    int gpu_count;
    gpu_survey gpus[MOST_GPUS];
} survey;

static inline survey take_survey(bool is_brief) {
    survey s = {.is_brief = is_brief};
    worker w = {0};
    consult(&w, JOB_SURVEY, &s, sizeof s, NULL);
    dismiss(&w);
    return s;
}
