#include "core/watch/inspection.h"

#include "core/backend.h"
#include "core/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

seen_array *array_named(inspection *seen, const char *name) {
    for (int i = 0; i < seen->array_count; i++)
        if (strcmp(seen->arrays[i].name, name) == 0) return &seen->arrays[i];
    return NULL;
}

seen_array *note_array(call *call, const char *name, matrix view, int64_t elements, int64_t batch) {
    inspection *seen = call->seen;
    seen_array *a = array_named(seen, name);
    if (!a) {
        seen->array_count = (int)smaller(seen->array_count + 1, MOST_SEEN_ARRAYS);
        a = &seen->arrays[seen->array_count - 1];
        *a = (seen_array){0};
        snprintf(a->name, sizeof a->name, "%s", name);
    }
    a->view = view;
    a->elements = elements;
    a->batch = batch;
    return a;
}

void note_needed(call *call, const char *name) {
    seen_array *a = array_named(call->seen, name);
    if (a) a->needed = true;
}

void note_launches(call *call, const char *kernel, const char *type, int64_t launches) {
    for (int i = 0; i < MOST_SEEN_KERNELS; i++) {
        __typeof__(call->seen->kernels[0]) *row = &call->seen->kernels[i];
        if (row->name && (strcmp(row->name, kernel) != 0 || strcmp(row->type, type) != 0)) continue;
        row->name = kernel;
        row->type = type;
        row->launches += launches;
        return;
    }
}

bool inspections_wait(void) {
    settings now = current_settings();
    return now.check != CHECK_OFF || now.log >= LOG_SUMMARY;
}

bool check_before_work(call *call) {
    if (call->seen->describes_only || !inspections_wait()) return false;
    bool waited = call->from.handle->backend->settle(call);
    if (waited && current_settings().check != CHECK_OFF) check_arrays(call);
    return waited;
}

void run_inspected(call *call, call_work *work, const void *arguments) {
    inspection *seen = call->seen;
    const backend *backend = call->from.handle->backend;
    seen->worked = true;
    seen->seconds = NAN;
    bool waits = check_before_work(call);
    if (seen->describes_only || call->status != SUCCESS) return;
    seen->probing = waits && current_settings().check == CHECK_RESULTS;
    double start = os_seconds();
    backend->run(call, work, arguments);
    if (waits && backend->settle(call)) seen->seconds = os_seconds() - start;
}
