/* The fatbin parser, on sound sections and on seeded damage. */
#include "cli/doctor/fatbin.h"
#include "core/integer.h"
#include "expect.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* clang-format off */
#define FATBIN(images) 0xBA55ED50, 0x100001, (images) * 72, 0
#define IMAGE(kind, capability, flags) 0x1010000 | (kind), 64, 8, 0, 0, 0, 0x80005, capability, 0, 0, flags, 0, 0, 0, 0, 0, 7, 7
static const uint32_t sound[] = {
    FATBIN(3), IMAGE(2, 90, 1 << 20), IMAGE(1, 75, 0), IMAGE(8, 0, 0), 0, 0,
    FATBIN(2), IMAGE(2, 100, 1 << 21), IMAGE(2, 61, 0)};
/* clang-format on */

TEST(each_module_is_judged_by_its_best_image) {
    static const struct {
        int capability;
        long modules[FIT_COUNT];
    } rows[] = {{60, {0, 0, 2}}, {62, {1, 0, 1}},  {80, {0, 1, 1}},
                {90, {1, 0, 1}}, {103, {1, 1, 0}}, {120, {0, 1, 1}}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        gpu_code code = {.capability = rows[i].capability};
        assert_null(read_fatbins((const unsigned char *)sound, sizeof sound, &code));
        assert_memory_equal(code.modules, rows[i].modules, sizeof code.modules);
        assert_int_equal(code.newest_ptx, code.modules[RECOMPILES] ? 85 : 0);
        assert_int_equal(code.target_count, 4);
        assert_string_equal(name_of_target(code.targets[2]).text, "sm_100f");
    }
}

/* Each section ends at a page that cannot be read. */
TEST(damage_is_refused_or_harmless) {
    enum { TRIALS = 200000 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE), refused = 0;
    unsigned char *memory =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SUCCEEDS(mprotect(memory + page, page, PROT_NONE));
    gpu_code code = {.capability = 75};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t bits = scrambled(seed);
        size_t count = seed % 2 ? sizeof sound : 1 + bits % sizeof sound;
        unsigned char *bytes = memcpy(memory + page - count, sound, count);
        for (uint64_t i = seed % 5; i > 0; i--) {
            bits = scrambled(bits);
            size_t at = bits % count,
                   run = bits >> 63 ? 1 : (size_t)smaller(8, (int64_t)(count - at));
            memset(bytes + at, bits >> 62 == 1 ? 0xFF : (int)(bits >> 32 & 0xFF), run);
        }
        refused += read_fatbins(bytes, count, &code) != NULL;
        assert_in_range(code.target_count, 0, MOST_TARGETS);
    }
    assert_in_range(refused, TRIALS / 2, TRIALS - TRIALS / 10);
    assert_int_equal(code.target_count, MOST_TARGETS);
    SUCCEEDS(munmap(memory, 2 * page));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_module_is_judged_by_its_best_image),
                                       cmocka_unit_test(damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
