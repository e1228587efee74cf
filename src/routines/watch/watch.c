#include "routines/watch/watch.h"

#include "core/log.h"
#include "core/settings.h"
#include "core/watch/profiler.h"
#include "core/watch/receipt.h"
#include "core/watch/summary.h"
#include "routines/watch/call_line.h"
#include "routines/watch/census.h"
#include "routines/watch/cublas_log.h"
#include "routines/watch/vocabulary.h"

#include <string.h>

static bool is_profiled, is_counted, always_watched;
static inspection *wanted;

static void start(void) {
    settings now = current_settings();
    is_profiled = profiler_is_attached();
    is_counted = start_census();
    always_watched = is_profiled || is_counted || now.log >= LOG_SUMMARY || now.check != CHECK_OFF;
    sign_receipt(RECEIPT_CALLED, "");
}

bool calls_are_watched(void) {
    static os_once started = OS_ONCE_INIT;
    os_run_once(&started, start);
    return always_watched || wanted || cublas_log_is_on() || lt_log_is_on();
}

void ballast_inspect_calls(inspection *latest) { wanted = latest; }

static void write_logs(const call *call, const arguments *args) {
    bool is_lt = strncmp(call->from.name, "cublasLt", strlen("cublasLt")) == 0;
    bool matters = call->seen->worked || call->status != SUCCESS || is_computation(call->from.name);
    bool to_ours = current_settings().log >= (matters ? LOG_CALLS : LOG_ALL);
    bool to_theirs = is_lt ? lt_log_is_on() : cublas_log_is_on();
    if (!to_ours && !to_theirs) return;
    text line = {0};
    add_call_line(&line, call, args);
    if (to_ours) log_line(text_of(&line));
    if (to_theirs) is_lt ? add_to_lt_log(call, text_of(&line)) : add_to_cublas_log(text_of(&line));
    text_free(&line);
}

void run_watched(call *call, routine *routine, const arguments *args) {
    inspection seen = {.describes_only = wanted && wanted->describes_only};
    call->seen = &seen;
    if (is_profiled) begin_profiler_range(call->from.name);
    if (call->status == SUCCESS) routine(call, args);
    if (is_profiled) end_profiler_range();
    if (!seen.describes_only) {
        write_logs(call, args);
        if (is_counted) add_to_census(call, args);
        if (seen.worked && current_settings().log >= LOG_SUMMARY)
            add_to_summary(call->from.name, &seen);
    }
    text_free(&seen.more_arguments);
    if (wanted) *wanted = seen;
    call->seen = NULL;
}
