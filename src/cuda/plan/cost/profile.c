#include "cuda/plan/cost/profile.h"

#include "core/os/os.h"
#include "core/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME(enumerator, name) name,
static const char *const count_names[] = {EACH_COUNT(NAME)};
static const char *const class_names[] = {EACH_KERNEL_CLASS(NAME)};
#undef NAME

/* Whole numbers read alike in every locale. */
enum { PRICE_UNIT = 10000, HIGHEST_PRICE = 1000 * PRICE_UNIT, LONGEST_WORD = 31 };

price_list datasheet_prices(void) {
    price_list list;
    for (kernel_prices *p = list.of; p < list.of + KERNEL_CLASSES; p++)
        for (int kind = 0; kind < COUNT_KINDS; kind++) {
            p->overlapped[kind] = kind <= RESULTS ? 1.1F : 0.1F;
            p->added[kind] = kind <= RESULTS ? 0.05F : 0.5F;
        }
    return list;
}

static int index_of(const char *word, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0) return i;
    return -1;
}

/* A line's characters, less those that editors add: a byte order mark, UTF-16's zeros, and spaces.
 */
static bool take_line(const char **rest, const char *end, char line[256]) {
    size_t length = 0;
    if (*rest == end) return false;
    for (; *rest < end && **rest != '\n' && **rest != '\r'; ++*rest)
        if (length < 255 && **rest > 0 && **rest < 127 && (length > 0 || !isspace(**rest)))
            line[length++] = **rest;
    *rest += *rest < end;
    while (length > 0 && isspace(line[length - 1])) length--;
    line[length] = '\0';
    return true;
}

/* Names that this release does not know are skipped, and prices that are not stated stay. */
static bool read_price(const char *line, price_list *prices) {
    char class_name[LONGEST_WORD + 1], count_name[LONGEST_WORD + 1], *end;
    int start = 0;
    if (sscanf(line, "%31s %31s %n", class_name, count_name, &start) != 2) return false;
    long values[2];
    const char *next = line + start;
    for (int i = 0; i < 2; i++, next = end) {
        values[i] = strtol(next, &end, 10);
        if (end == next || values[i] < 0 || values[i] > HIGHEST_PRICE) return false;
    }
    int class = index_of(class_name, class_names, KERNEL_CLASSES),
        kind = index_of(count_name, count_names, COUNT_KINDS);
    if (class >= 0 && kind >= 0) {
        prices->of[class].added[kind] = (float)values[0] / PRICE_UNIT;
        prices->of[class].overlapped[kind] = (float)values[1] / PRICE_UNIT;
    }
    return !*end;
}

static void add_owner(text *to, const profile_owner *owner) {
    text_add(to, "%s, sm_%d, %d SMs", owner->name, owner->capability, owner->sms);
}

/* With no owner, takes any. */
static void parse(const char *start, size_t bytes, const profile_owner *owner, price_list *prices,
                  text *problem) {
    static const char heading[] = "ballast profile ", gpu[] = "gpu ";
    text wanted = {0};
    if (owner) add_owner(&wanted, owner);
    char line[256];
    int number = 0;
    bool has_ended = false;
    for (const char *rest = start;
         !problem->length && !has_ended && take_line(&rest, start + bytes, line);) {
        if (!line[0] || line[0] == '#') continue;
        if (++number == 1 && strncmp(line, heading, strlen(heading)) != 0)
            text_add(problem, "is no profile");
        else if (number == 1 && strtol(line + strlen(heading), NULL, 10) != PROFILE_VERSION)
            text_add(problem, "has format %.20s, but this release reads format %d",
                     line + strlen(heading), PROFILE_VERSION);
        else if (number == 2 && strncmp(line, gpu, strlen(gpu)) != 0)
            text_add(problem, "is damaged: it names no GPU");
        else if (number == 2 && owner && strcmp(line + strlen(gpu), text_of(&wanted)) != 0)
            text_add(problem, "is for %s, but this is %s", line + strlen(gpu), text_of(&wanted));
        else if (number > 2 && strcmp(line, "end") == 0)
            has_ended = true;
        else if (number > 2 && !read_price(line, prices))
            text_add(problem, "is damaged at \"%.60s\"", line);
    }
    if (!problem->length && !has_ended) text_add(problem, number ? "is cut short" : "is empty");
    text_free(&wanted);
}

static price_list built_in;

static void read_built_in(void) {
    static const char *const lines[] = {
#include "built_in_profile.inc"
    };
    built_in = datasheet_prices();
    for (size_t i = 0; i < COUNT_OF(lines); i++) read_price(lines[i], &built_in);
}

const price_list *built_in_prices(void) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, read_built_in);
    return &built_in;
}

/* Never 0, from which no later fit could raise it. */
static long in_units(float price) {
    return lroundf(fmaxf(1, fminf(price * PRICE_UNIT, HIGHEST_PRICE)));
}

text profile_text(const profile_owner *owner, const price_list *prices) {
    const price_list unfitted = datasheet_prices();
    text t = {0};
    text_add(&t, "ballast profile %d\ngpu ", PROFILE_VERSION);
    add_owner(&t, owner);
    text_add(&t, "\n# kernels, count, and its added and overlapped prices in 1/%d\n", PRICE_UNIT);
    for (int class = 0; class < KERNEL_CLASSES; class ++)
        for (int kind = 0; kind < COUNT_KINDS; kind++) {
            float added = prices->of[class].added[kind],
                  overlapped = prices->of[class].overlapped[kind];
            /* These kernels never count it. */
            if (added == unfitted.of[class].added[kind] &&
                overlapped == unfitted.of[class].overlapped[kind])
                continue;
            text_add(&t, "%s %s %ld %ld\n", class_names[class], count_names[kind], in_units(added),
                     in_units(overlapped));
        }
    text_add(&t, "end\n");
    return t;
}

text usual_profile_path(const profile_owner *owner) {
    const char *settings = getenv(OS_SETTINGS_VARIABLE), *home = getenv("HOME");
    text path = {0};
    if (settings && *settings)
        text_add(&path, "%s/ballast/", settings);
    else if (home && *home)
        text_add(&path, "%s/.config/ballast/", home);
    else
        return path;
    for (const char *c = owner->name; *c; c++)
        text_add(&path, "%c", isalnum((unsigned char)*c) ? *c : '-');
    text_add(&path, "-%d.profile", owner->sms);
    return path;
}

static void read_file(FILE *file, const profile_owner *owner, found_profile *found) {
    char *contents = malloc(LONGEST_PROFILE + 1);
    size_t bytes = contents ? fread(contents, 1, LONGEST_PROFILE + 1, file) : 0;
    if (!contents || ferror(file))
        text_add(&found->problem, "cannot be read (%s)", strerror(errno));
    else if (bytes > LONGEST_PROFILE)
        text_add(&found->problem, "is over %d KiB long, so it is no profile",
                 LONGEST_PROFILE >> 10);
    else
        parse(contents, bytes, owner, &found->prices, &found->problem);
    free(contents);
}

found_profile find_profile(const profile_owner *owner) {
    found_profile found = {.prices = *built_in_prices()};
    settings now = current_settings();
    if (now.ignores_profiles) return found;
    if (now.profile)
        text_add(&found.path, "%s", now.profile);
    else
        found.path = usual_profile_path(owner);
    FILE *file = found.path.length ? fopen(text_of(&found.path), "rb") : NULL;
    if (file) {
        read_file(file, owner, &found);
        fclose(file);
    } else if (now.profile) {
        text_add(&found.problem, "cannot be read (%s)", strerror(errno));
    } else {
        text_free(&found.path);
    }
    if (found.problem.length) found.prices = *built_in_prices();
    return found;
}
