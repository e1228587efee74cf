/* One call of an exported function, from its checks to its status.
 *
 * The first failure sticks, and later operations on the call do nothing. So routines pass no
 * statuses around, and read like their mathematics. */
#pragma once

#include "core/handle.h"
#include "core/scratch.h"
#include "core/status.h"

/* The export that the program called, and the handle that it passed. */
typedef struct {
    const char *name;
    handle *handle;
} caller;

/* One of the caller's arrays, under the caller's name for it. */
typedef struct {
    const char *name;
    const void *address;
} call_buffer;

enum { MOST_CALL_BUFFERS = 8 };

typedef struct call {
    caller from;
    status status;
    handle_modes modes; /* as they were when the call began */
    bool rehearsing;
    scratch scratch;
    int buffer_count;
    call_buffer buffers[MOST_CALL_BUFFERS];
    bool began_idle;         /* all earlier work was seen to end well */
    bool has_started_work;   /* on the device */
    struct inspection *seen; /* NULL unless a log or a check is on */
    void *run_state;         /* the back end's, during call_run() */
} call;

/* False, with the call failed, if the handle is NULL. */
bool call_begin(call *call, caller from);
/* For exports that take no handle. */
void call_begin_unbound(call *call, const char *name);

/* Fails the call with a sentence that names the cause and, where there is one, the remedy. The
 * export's name is put in front. Returns false, for use in a chain of checks. */
__attribute__((format(printf, 3, 4))) bool call_fail(call *call, status failure, const char *format,
                                                     ...);
__attribute__((format(printf, 2, 3))) void call_warn(const call *call, const char *format, ...);

/* Fails the call as another thread has, which has logged the sentence. */
void call_adopt_failure(call *call, status failure, const char *sentence);

/* The sentence of this thread's latest failure. */
const char *last_failure(void);

/* Every array that the work will touch must pass through here: NULL is refused, and the back end
 * learns where the operands are. */
bool call_needs(call *call, const char *name, const void *address);

/* Issues operations and takes scratch, and has no other effect. */
typedef void call_work(call *call, const void *arguments);

/* Runs `work` at least twice. Rehearsals execute nothing: they load the kernels and measure the
 * scratch, so that a call that cannot have either fails before its first write. */
void call_run(call *call, call_work *work, const void *arguments);

/* The two halves of call_run(), for back ends. A rehearsal returns the bytes of scratch that the
 * work takes under a limit; the performance follows the latest rehearsal's plan. */
int64_t call_rehearse(call *call, call_work *work, const void *arguments, int64_t scratch_limit);
void call_perform(call *call, call_work *work, const void *arguments, void *memory);
