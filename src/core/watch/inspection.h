/* What is learnt about one call while a log or a check is on. Otherwise a call has no inspection,
 * and each note costs one test. */
#pragma once

#include "core/call.h"
#include "core/float8.h"
#include "core/text.h"

typedef struct {
    char name[32];
    matrix view;
    byte_format format;
    uint8_t code_of_one; /* if it holds one-byte scales */
    int64_t elements;    /* that one matrix spans, from its address */
    int64_t batch;
    bool is_scalar; /* alpha and its like, which the line shows if they are on the host */
    bool on_host;
    bool needed;
} seen_array;

enum { MOST_SEEN_ARRAYS = 20, MOST_SEEN_KERNELS = 12 };

typedef struct inspection {
    bool describes_only; /* the work is not run */
    bool worked, probing;
    int array_count;
    seen_array arrays[MOST_SEEN_ARRAYS];
    text more_arguments; /* those that `arguments` has no member for */
    struct {
        const char *name;
        const char *type;
        int64_t launches;
    } kernels[MOST_SEEN_KERNELS];
    int64_t probes;
    double seconds; /* NaN where the call could not wait */
} inspection;

/* These take only a call that has an inspection. A later note under a name replaces an earlier. */
seen_array *note_array(call *call, const char *name, matrix view, int64_t elements, int64_t batch);
void note_needed(call *call, const char *name);
void note_launches(call *call, const char *kernel, const char *type, int64_t launches);

/* NULL if there is no such note. */
seen_array *array_named(inspection *seen, const char *name);

/* Whether the settings let an inspection wait for the device. */
bool inspections_wait(void);
/* Where the settings ask for it, waits for earlier work and checks the arrays. True if it waited.
 */
bool check_before_work(call *call);
/* call_run(), with the checks and the timing that the settings ask for. */
void run_inspected(call *call, call_work *work, const void *arguments);

/* With BALLAST_CHECK on, fails the call if the host could not read the address. */
bool check_on_host(call *call, const char *name, const void *address);
/* Fails the call at the first needed array that the back end cannot reach, or that is too short. */
void check_arrays(call *call);

/* The bytes from an array's lowest address to its end; and how far below its address that starts.
 */
static inline int64_t bytes_spanned(const seen_array *a, int64_t *before) {
    int64_t size = element_size(a->view.type);
    int64_t reach = a->view.indirect ? 0 : a->view.batch_stride * (a->batch - 1);
    *before = larger(0, -reach) * size;
    return (a->elements + larger(reach, -reach)) * size;
}
