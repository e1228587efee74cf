/* cmocka, and the simulated driver's results as assertions. */
#pragma once

#include "sim.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define SUCCEEDS(call) assert_int_equal(call, 0)
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_mentions(text, words)                                                       \
    do {                                                                                   \
        if (!strstr(text, words)) fail_msg("\"%s\" does not mention \"%s\"", text, words); \
    } while (0)
