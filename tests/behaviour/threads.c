/* The CPU back end under more threads than OpenBLAS allows for, and beside a fork. */
#include "behaviour.h"
#include "core/os/os.h"

#include <cublas_v2.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDER = 400, ENTRIES = ORDER * ORDER, SECONDS_TO_HANG = 120 };

typedef struct {
    const float *ones;
    pthread_barrier_t start;
    atomic_int wrong;
    atomic_bool goes_on;
} crowd;

static void *multiply(void *shared) {
    crowd *all = shared;
    float *c = malloc(ENTRIES * sizeof *c);
    pthread_barrier_wait(&all->start);
    do {
        all->wrong += cublasSgemm(handle, N, N, ORDER, ORDER, ORDER, HOST(1), all->ones, ORDER,
                                  all->ones, ORDER, HOST(0), c, ORDER) ||
                      c[ENTRIES - 1] != ORDER;
    } while (all->goes_on);
    free(c);
    return NULL;
}

TEST(threads_multiply_in_hundreds) {
    enum { THREADS = 250 };
    crowd all = {.ones = filled(ENTRIES, 1)};
    pthread_barrier_init(&all.start, NULL, THREADS);
    os_run_together(THREADS, multiply, &all);
    assert_int_equal(all.wrong, 0);
}

TEST(threads_multiply_beside_a_fork) {
    crowd all = {.ones = filled(ENTRIES, 1), .goes_on = true};
    pthread_t other;
    pthread_barrier_init(&all.start, NULL, 2);
    SUCCEEDS(pthread_create(&other, NULL, multiply, &all));
    pthread_barrier_wait(&all.start);
    alarm(SECONDS_TO_HANG);
    for (int i = 0, status; i < 100; i++) {
        if (fork() == 0) _exit(0);
        assert_true(wait(&status) > 0 && status == 0);
    }
    all.goes_on = false;
    pthread_join(other, NULL);
    alarm(0);
    assert_int_equal(all.wrong, 0);
}

static void *keep_asking(void *goes_on) {
    for (cublasMath_t mode; *(atomic_bool *)goes_on;) cublasGetMathMode(handle, &mode);
    return NULL;
}

/* The other thread holds the handle's lock for much of the time. */
TEST(threads_leave_no_lock_held_in_the_child_of_a_fork) {
    atomic_bool goes_on = true;
    pthread_t other;
    SUCCEEDS(pthread_create(&other, NULL, keep_asking, &goes_on));
    int status = 0;
    for (int i = 0; i < 200 && status == 0; i++) {
        if (fork() == 0) {
            alarm(SECONDS_TO_HANG / 6);
            _exit(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
        }
        wait(&status);
    }
    goes_on = false;
    pthread_join(other, NULL);
    assert_int_equal(status, 0);
}

int test_threads(void) {
    if (target != ON_CPU) return 0;
    RUN_TESTS(TIDY_TEST(threads_multiply_in_hundreds), TIDY_TEST(threads_multiply_beside_a_fork),
              TIDY_TEST(threads_leave_no_lock_held_in_the_child_of_a_fork));
}
