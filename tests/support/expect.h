/* cmocka, and the assertions that all the tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define SUCCEEDS(call) assert_int_equal(call, 0)
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_mentions(text, words)                                                       \
    do {                                                                                   \
        if (!strstr(text, words)) fail_msg("\"%s\" does not mention \"%s\"", text, words); \
    } while (0)
