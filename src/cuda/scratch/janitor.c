/* A thread that gives idle scratch back. It exists only while there is some to watch. */
#include "cuda/scratch/stores.h"

#include <stdlib.h>
#include <time.h>

static atomic_bool is_running, is_wanted, is_sweeping, is_exiting;

/* The driver's own exit handlers come after ours, and must find no call in progress. */
static void stand_down(void) {
    enum { MOST_WAITS = 1000 }; /* the thread may be gone already, as in a child of a fork */
    is_exiting = true;
    for (int i = 0; is_sweeping && i < MOST_WAITS; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void *keep_sweeping(void *unused) {
    for (bool holds_more = true; (holds_more || is_wanted) && !is_exiting;) {
        nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
        is_wanted = false;
        is_sweeping = true;
        holds_more = !is_exiting && free_idle_scratch();
        is_sweeping = false;
    }
    is_running = false;
    if (is_wanted && !is_exiting) wake_janitor();
    return unused;
}

static void prepare_for_exit(void) { atexit(stand_down); }

void wake_janitor(void) {
    static os_once prepared = OS_ONCE_INIT;
    os_run_once(&prepared, prepare_for_exit);
    is_wanted = true;
    if (!is_exiting && !atomic_exchange(&is_running, true))
        if (!os_start_background(keep_sweeping, "ballast-janitor")) is_running = false;
}
