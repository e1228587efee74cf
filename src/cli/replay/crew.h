/* The workers that check and time a logged call. */
#pragma once

#include "cli/measurement.h"

typedef struct {
    worker checker, timer, host, peer;
    bool with_peer, traces;
    bool mentions_profile; /* once, if it cannot be used */
    const char *peer_file; /* NULL for NVIDIA's cuBLAS */
} crew;

crew make_crew(bool with_peer, const char *peer_file);
void dismiss_crew(crew *c);

typedef struct {
    measurement ours, peer; /* a wrong result is a `problem` */
    const char *check;      /* how ours was verified, in a word or two */
    bool differs;           /* from the peer's result */
} replayed;

/* Takes a call that parse_call() accepts. */
replayed replay_call(crew *c, const char *call);
/* The same, but only the peer's result checks it. */
replayed time_call(crew *c, const char *call);
