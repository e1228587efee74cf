/* The back end that a test program runs on: the CPU, the simulator or a GPU, as the environment
 * says. */
#pragma once

#include "expect.h"
#include "sim.h"

#include <ballast.h>
#include <cublas_api.h>

/* Empty on the CPU. */
extern client_table cuda;

typedef enum { ON_CPU, ON_SIMULATOR, ON_GPU } target_kind;
extern target_kind target;
extern cublasHandle_t handle;

void open_target(void);

#define SKIP_UNLESS(condition, reason)              \
    do {                                            \
        if (!(condition)) {                         \
            print_message("Skipped: %s\n", reason); \
            skip();                                 \
        }                                           \
    } while (0)

void *device_bytes(size_t bytes);
void *device_copy(const void *values, size_t bytes);
void send_bytes(void *to, const void *from, size_t bytes);
/* Waits for all streams first. */
void fetch_bytes(void *to, const void *from, size_t bytes);

/* Frees all that device_bytes() gave, and resets the handle. Also a cmocka teardown. */
int tidy_up(void **state);
#define TIDY_TEST(test) cmocka_unit_test_teardown(test, tidy_up)

/* Puts the handle on a stream of its own and starts a capture; end_capture() runs the graph. */
void begin_capture(void);
void end_capture(void);

/* Status 7, and a sentence with these words. */
#define REFUSED(call, words) FAILS(call, CUBLAS_STATUS_INVALID_VALUE, words)
#define FAILS(call, status, words)                    \
    do {                                              \
        assert_int_equal(call, status);               \
        assert_mentions(ballast_last_error(), words); \
    } while (0)

#define RUN_TESTS(...)                               \
    const struct CMUnitTest tests[] = {__VA_ARGS__}; \
    return cmocka_run_group_tests_name(__func__, tests, NULL, NULL)
