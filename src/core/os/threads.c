#include "core/os/os.h"

void os_run_together(int threads, void *(*body)(void *), void *shared) {
    enum { MOST_THREADS = 256 };
    pthread_t others[MOST_THREADS];
    int started = 0;
    while (started + 1 < threads && started < MOST_THREADS &&
           pthread_create(&others[started], NULL, body, shared) == 0)
        started++;
    body(shared);
    while (started > 0) pthread_join(others[--started], NULL);
}
