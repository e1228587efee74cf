/* The BLAS that the program would have called. */
#pragma once

/* Looks it up on first use, and keeps it in `*cache`. */
void *find_own_function(const char *name, void *_Atomic *cache);

/* As ballast_host_small_size(). */
extern int small_size;
