/* A logged call in a worker, with its library open and its arrays in place. */
#pragma once

#include "cli/replay/data.h"
#include "cli/replay/form.h"
#include "cli/replay/invoke.h"

typedef struct {
    host_array host;
    char *home;         /* of the first copy; NULL for an array that is not placed */
    int64_t copy_pitch; /* 0 where all calls share one copy */
    bool is_written;
} placed_array;

/* It points into itself, so it must not move. */
typedef struct {
    replay_form *form;
    logged_call call;
    invocation invocation;
    char *placeholders[MOST_ARGUMENTS];
    placed_array placed[MOST_SEEN_ARRAYS];
    int copies, next_copy;
    struct {
        char *first;
        int64_t step;
    } addresses[MOST_ARGUMENTS];
} staged_call;

enum { MOST_COPIES = 128 };

/* For the task TIME there are enough copies of the arrays that L2 holds none when its turn comes.
 */
void stage_call(staged_call *s, replay_form *form, const char *text);
void clear_stage(staged_call *s);

/* Gives the arrays their first values. */
void load_arrays(const staged_call *s, bool only_outputs);

/* Calls on the next copy, and gives up if that fails. */
void call_once(staged_call *s);
/* Ballast notes in `seen` what it does. Gives the status. */
int call_inspected(staged_call *s, inspection *seen);
