/* What `ballast compare` concludes from given counts and times. */
#include "cli/compare/forecast.h"

#include "cli/json.h"
#include "core/text.h"
#include "expect.h"

#include <math.h>
#include <stdlib.h>

static census census_of(const char *lines) {
    FILE *file = fmemopen((void *)lines, strlen(lines), "r");
    census c = read_census(file);
    fclose(file);
    return c;
}

/* A run of 10 s, of which 1,000 calls take `ms` each. */
static void assert_verdict(double ms, double peer_ms, const char *expected) {
    census c =
        census_of("P 0 10000000000 \nE 600 5000 cublasSdot_v2 n=9\nE 400 5000 cublasSdot_v2 n=9\n");
    assert_int_equal(c.kind_count, 1);
    c.kinds->is_timed = true;
    c.kinds->ms = ms;
    c.kinds->peer_ms = peer_ms;
    json_t *forecast = make_forecast(&c, "", "", true);
    assert_mentions(text_at(forecast, "verdict"), expected);
    json_decref(forecast);
    free_census(&c);
}

TEST(the_change_is_a_share_of_the_run_on_cublas) {
    assert_verdict(4, 14, "Ballast saves about 50% of the run: 10 s of 20 s");
    assert_verdict(
        4, 2, "cuBLAS is the better choice. Ballast adds about 25% to the run: 2 s on top of 8 s");
    assert_verdict(4, 4.05, "by less than 1%");
    assert_verdict(20, 40, "saves about 50%");
    assert_verdict(4, NAN, "nothing to compare");
}

TEST(like_calls_are_timed_as_one_and_keep_their_weight) {
    text lines = {0};
    for (int n = 1000; n < 1050; n++)
        for (int inc = 1; inc <= 5; inc++)
            text_add(&lines, "E 2 %d cublasSdot_v2 n=%d incx=%d\n", n, n, inc);
    census c = census_of(text_of(&lines));
    assert_int_equal(c.kind_count, 5 * 2);
    double elements = 0;
    for (const call_kind *k = c.kinds; k < c.kinds + c.kind_count; k++)
        elements += k->equivalents * strtod(strstr(k->call, "n=") + 2, NULL);
    assert_int_equal(llround(elements), 2 * 5 * 25 * (1000 + 1049));
    free_census(&c);
    text_free(&lines);
}

TEST(the_peer_is_the_libcublas_that_was_found) {
    static const char *const cases[][2] = {
        {"L 0 0 libcublas.so.12\nL 1 0 /Lt/libcublasLt.so.12\n", "/Lt/libcublas.so.12"},
        {"L 1 0 /a/libcublasLt.so.13\nL 1 0 /b c/libcublas.so.13\n", "/b c/libcublas.so.13"},
        {"damaged\nL 0 0 libcublas.so.11\n", "libcublas.so.11"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        census c = census_of(cases[i][0]);
        assert_string_equal(c.displaced, cases[i][1]);
        free_census(&c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_change_is_a_share_of_the_run_on_cublas),
        cmocka_unit_test(like_calls_are_timed_as_one_and_keep_their_weight),
        cmocka_unit_test(the_peer_is_the_libcublas_that_was_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
