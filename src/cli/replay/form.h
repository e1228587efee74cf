/* What passes between `ballast replay` and its workers about one call. */
#pragma once

#include "cli/measurement.h"
#include "core/watch/inspection.h"

enum { SAMPLES = 128 };

typedef struct {
    measurement measured;
    enum { CHECK, RUN_ONCE, TIME } task;
    bool of_peer, traces, mentions_profile;
    char peer_file[OS_LONGEST_PATH]; /* empty for NVIDIA's */

    /* The first task fills these, since only Ballast can say what arrays a call has. */
    bool is_described;
    int array_count;
    seen_array arrays[MOST_SEEN_ARRAYS];
    int64_t probes;
    bool worked;

    /* Some entries of each output after one call, the same ones in every worker. */
    number samples[MOST_SEEN_ARRAYS][SAMPLES];
} replay_form;
