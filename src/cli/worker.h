/* Each library runs in a process of its own, which has loaded no other and may safely die. */
#pragma once

#include "core/os/helper.h"

#define WORKER_FLAG "--worker"

typedef struct {
    const char *setting; /* NAME=VALUE for its environment, or NULL */
    os_helper helper;    /* started when it is needed */
} worker;

typedef enum { JOB_MEASURE, JOB_REPLAY, JOB_SURVEY, JOB_TUNE, JOB_COUNT } job;

/* A job fills in a form, whose first member is this. It stays empty if all went well. */
typedef char job_problem[800];

/* `text` goes with the form, and may be NULL. A worker that has had a problem is dismissed. */
void consult(worker *w, job job, void *form, size_t form_bytes, const char *text);
void dismiss(worker *w);

/* The rest runs inside a worker. */
int serve(char *setting);

void measure_job(void *form, const char *text);
void replay_job(void *form, const char *text);
void survey_job(void *form, const char *text);
void tune_job(void *form, const char *text);

/* Reports the problem and ends the worker, which frees all that it holds. */
__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);

/* These give up where there is no such thing. */
void *library_named(const char *name, const char *older_name);
void *function_in(void *library, const char *name);
void *zeroed(size_t bytes);
