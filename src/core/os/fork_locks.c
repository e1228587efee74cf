#include "core/os/os.h"

#include <stdlib.h>

enum { MOST_LOCKS = 32 };

static os_lock *held[MOST_LOCKS];
static int held_count;

static void acquire_all(void) {
    for (int i = 0; i < held_count; i++) os_acquire(held[i]);
}

static void release_all(void) {
    for (int i = 0; i < held_count; i++) os_release(held[i]);
}

void os_hold_around_fork(os_lock *locks, int count) {
    if (held_count + count > MOST_LOCKS) abort();
    if (held_count == 0) os_around_fork(acquire_all, release_all);
    for (int i = 0; i < count; i++) held[held_count++] = &locks[i];
}
