/* How `ballast compare` learns what a program called. Each process appends lines to its file:
 * a letter, a count, a time in nanoseconds and a text, with spaces between. */
#pragma once

#define CENSUS_VARIABLE "BALLAST_COMPARE_CENSUS"

enum {
    CENSUS_EAGER = 'E',    /* a call's line, with a guess at the time of one */
    CENSUS_IN_GRAPH = 'G', /* the same, counted once for each launch of its graph */
    CENSUS_FAILURE = 'F',  /* the sentence of a call that failed */
    CENSUS_BEGUN = 'B',    /* at a process's first call; the rest come as it exits */
    CENSUS_PROCESS = 'P',  /* the calls that found no room, and the time from its first call on */
    CENSUS_LIBRARY = 'L'   /* what the loader would have taken; the count is 1 if it was found */
};
