#include "cli/worker.h"

#include "core/os/os.h"
#include "core/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t job, form_bytes, text_bytes;
} header;

void dismiss(worker *w) {
    if (w->helper.process) os_end_helper(&w->helper);
    w->helper.process = 0;
}

void consult(worker *w, job job, void *form, size_t form_bytes, const char *text) {
    char *problem = form;
    header h = {job, form_bytes, text ? strlen(text) : 0};
    const os_helper *helper = &w->helper;
    if (!helper->process && !os_start_helper(&w->helper, WORKER_FLAG, w->setting))
        snprintf(problem, sizeof(job_problem), "cannot start a process (%s)", strerror(errno));
    else if (!os_send(helper, &h, sizeof h) || !os_send(helper, form, form_bytes) ||
             !os_send(helper, text, h.text_bytes) || !os_receive(helper, form, form_bytes))
        snprintf(problem, sizeof(job_problem),
                 "the process that ran it died; memory may have run out");
    if (problem[0]) dismiss(w);
}

static os_helper parent;
static header current;
static char *form;

void give_up(const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (form) vsnprintf(form, sizeof(job_problem), format, values);
    va_end(values);
    if (form) os_send(&parent, form, current.form_bytes);
    _Exit(1);
}

void *library_named(const char *name, const char *older_name) {
    void *file = os_open_library(name);
    if (!file && older_name) file = os_open_library(older_name);
    if (!file) give_up("%s", os_library_error());
    return file;
}

void *function_in(void *library, const char *name) {
    void *function;
    if (!os_find_function(library, name, (void *)&function)) give_up("%s", os_library_error());
    return function;
}

void *zeroed(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    if (!memory) give_up("the host has too little memory for this case");
    return memory;
}

int serve(char *setting) {
    static void (*const jobs[JOB_COUNT])(void *, const char *) = {measure_job, replay_job,
                                                                  survey_job, tune_job};
    parent = os_parent();
    if (setting) putenv(setting);
    if (!getenv("BALLAST_LOG")) putenv("BALLAST_LOG=off");
    if (!current_settings().backend_is_stated) putenv("BALLAST_BACKEND=auto");
    while (os_receive(&parent, &current, sizeof current) && current.job < JOB_COUNT) {
        form = zeroed(current.form_bytes + current.text_bytes);
        if (!os_receive(&parent, form, current.form_bytes + current.text_bytes)) break;
        jobs[current.job](form, form + current.form_bytes);
        os_send(&parent, form, current.form_bytes);
        free(form);
        form = NULL;
    }
    /* Unloading a GPU library takes longer than some jobs do. */
    _Exit(0);
}
