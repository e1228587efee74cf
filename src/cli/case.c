#include "cli/case.h"

#include "core/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    int transposes;
    const char *sizes;
} routines[ROUTINE_COUNT] = {
    [GEMM] = {"gemm", 2, "mnk"}, [SYRK] = {"syrk", 1, "nk"}, [SYMM] = {"symm", 0, "mn"},
    [TRMM] = {"trmm", 1, "mn"},  [TRSM] = {"trsm", 1, "mn"}, [INVERSE] = {"inverse", 0, "n"},
    [GEMV] = {"gemv", 1, "mn"},  [GBMV] = {"gbmv", 1, "nk"}, [SYMV] = {"symv", 0, "n"},
    [SPMV] = {"spmv", 0, "n"},   [TRMV] = {"trmv", 1, "n"},  [TRSV] = {"trsv", 1, "n"},
    [GER] = {"ger", 0, "mn"},    [SYR] = {"syr", 0, "n"},    [AXPY] = {"axpy", 0, "n"},
    [SCAL] = {"scal", 0, "n"},   [COPY] = {"copy", 0, "n"},  [SWAP] = {"swap", 0, "n"},
    [DOT] = {"dot", 0, "n"},     [NRM2] = {"nrm2", 0, "n"},  [ASUM] = {"asum", 0, "n"},
    [AMAX] = {"amax", 0, "n"}};

/* In the order of their bits, of the element types, and of cublasOperation_t. */
static const char *const option_words[] = {"A=B",      "constant",  "tiny",  "nonfinite",
                                           "identity", "captured",  "cold",  "jit",
                                           "cusolver", "unaligned", "queued"};
static const char type_letters[] = "sdczhb", transpose_letters[] = "ntc";
static const element_type lettered_types[] = {F32, F64, C32, C64, F16, BF16};

const char *routine_name(case_routine routine) { return routines[routine].name; }

static int64_t *size_named(bench_case *c, char letter) {
    return letter == 'm' ? &c->m : letter == 'n' ? &c->n : &c->k;
}

static int place_in(const char *letters, char letter) {
    const char *found = letter ? strchr(letters, tolower((unsigned char)letter)) : NULL;
    return found ? (int)(found - letters) : -1;
}

static bool read_routine(const char *word, bench_case *c) {
    int type = place_in(type_letters, word[0]);
    c->type = lettered_types[larger(type, 0)];
    while (c->routine < ROUTINE_COUNT && strcasecmp(word + 1, routines[c->routine].name) != 0)
        c->routine++;
    return type >= 0 && c->routine < ROUTINE_COUNT;
}

static bool read_transposes(const char *word, bench_case *c) {
    int count = routines[c->routine].transposes;
    if ((int)strlen(word) != count || (int)strspn(word, "ntcNTC") != count) return false;
    c->transa = place_in(transpose_letters, word[0]);
    if (count == 2) c->transb = place_in(transpose_letters, word[1]);
    return true;
}

/* One number stands for all the sizes. */
static bool read_sizes(const char *word, bench_case *c) {
    bool single = !strpbrk(word, "xX");
    for (const char *letter = routines[c->routine].sizes; *letter; letter++) {
        if (!isdigit((unsigned char)*word) || strncasecmp(word, "0x", 2) == 0) return false;
        char *end;
        double size = strtod(word, &end);
        if (size < 1 || size > INT32_MAX || size != floor(size)) return false;
        if (tolower((unsigned char)*end) != (single || !letter[1] ? '\0' : 'x')) return false;
        *size_named(c, *letter) = (int64_t)size;
        if (!single) word = end + 1;
    }
    return true;
}

static bool read_batch(const char *word, bench_case *c) {
    static const char start[] = "batch=";
    bench_case count = {.routine = AXPY};
    if (strncasecmp(word, start, strlen(start)) != 0 || !read_sizes(word + strlen(start), &count))
        return false;
    c->batch = count.n;
    return true;
}

const char *conflict_in(const bench_case *c) {
    if (c->n == 0) return "it has no sizes";
    if (c->routine != GEMM && c->options & (B_IS_A | CONSTANT | TINY | NONFINITE | IDENTITY))
        return "only gemm takes A=B, constant, tiny, nonfinite and identity";
    if (c->options & B_IS_A && (c->m != c->n || !c->transa == !c->transb || c->options & IDENTITY))
        return "A=B needs m = n and exactly one transpose, and rules out identity";
    if (c->routine != GEMM && c->options & QUEUED) return "only gemm takes queued";
    if (c->type > C64 && c->routine != GEMM) return "only gemm takes 16-bit types";
    if (c->options & CUSOLVER && c->routine != INVERSE) return "only inverse takes cusolver";
    if (c->batch && ((c->routine != GEMM && c->routine != INVERSE) || c->type > C64 ||
                     c->options & (B_IS_A | IDENTITY | CUSOLVER)))
        return "only gemm and inverse in s, d, c and z take a batch, and not with A=B, identity or "
               "cusolver";
    if ((double)c->batch * (double)larger(c->m, c->n) * (double)larger(c->n, c->k) > 0x1p50)
        return "the batch has over 2^50 elements";
    if (is_complex(c->type) && c->routine == SPMV) return "spmv is for real types";
    return c->routine == GBMV && c->k >= smaller(c->n, INT32_MAX / 2)
               ? "the band must be narrower than the matrix"
               : NULL;
}

const char *parse_case(const char *text, bench_case *c) {
    static const char spaces[] = " \t\r\n";
    char copy[sizeof(case_name)], *rest;
    *c = (bench_case){0};
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy) return "it is too long";
    const char *word = strtok_r(copy, spaces, &rest);
    if (!word || !read_routine(word, c)) return "it names no group or routine; see --list";
    while ((word = strtok_r(NULL, spaces, &rest))) {
        size_t option = 0;
        while (option < COUNT_OF(option_words) && strcasecmp(word, option_words[option]) != 0)
            option++;
        if (option < COUNT_OF(option_words))
            c->options |= 1U << option;
        else if (!read_transposes(word, c) && !read_sizes(word, c) && !read_batch(word, c))
            return "a word is not an option, the routine's transposes, or its sizes from 1 to 2^31 "
                   "- 1";
    }
    if (c->options & FORCED_JIT) c->options |= COLD;
    return conflict_in(c);
}

case_name name_of(const bench_case *of) {
    bench_case c = *of;
    text line = {0};
    text_add(&line, "%c%s ",
             c.type == F16    ? 'h'
             : c.type == BF16 ? 'b'
                              : type_letters[c.type],
             routines[c.routine].name);
    int transposes = routines[c.routine].transposes;
    if (transposes)
        text_add(&line, "%.*s ", transposes, (char[]){"NTC"[c.transa], "NTC"[c.transb]});
    bool square = (!c.m || c.m == c.n) && (!c.k || c.k == c.n);
    const char *sizes = square ? "n" : routines[c.routine].sizes;
    for (; *sizes; sizes++)
        text_add(&line, "%lld%s", (long long)*size_named(&c, *sizes), sizes[1] ? "x" : "");
    for (size_t i = 0; i < COUNT_OF(option_words); i++)
        if (c.options >> i & 1) text_add(&line, " %s", option_words[i]);
    if (c.batch) text_add(&line, " batch=%lld", (long long)c.batch);
    case_name name;
    snprintf(name.text, sizeof name.text, "%s", text_of(&line));
    text_free(&line);
    return name;
}
