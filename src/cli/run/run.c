/* Runs an unchanged program on Ballast. */
#include "cli/run/run.h"

#include "cli/commands.h"
#include "cli/home.h"
#include "cli/run/child.h"
#include "cli/run/static_tls.h"
#include "cli/run/verdict.h"
#include "core/settings.h"
#include "core/watch/receipt.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <sys/wait.h>

static void print_usage(FILE *to) {
    fputs("Usage: ballast run [OPTION]... [--] PROGRAM [ARGUMENT]...\n\n"
          "Runs a program, and those that it starts, with Ballast in the place of cuBLAS.\n\n"
          "  --summary\n"
          "      Print calls and time by routine and shape at exit; the same as --log=summary.\n",
          to);
    for (const setting *s = all_settings; s < all_settings + SETTING_COUNT; s++) {
        fprintf(to, "  --%s%s\n      %s: %s", s->flag,
                s == &all_settings[SET_HOST_BLAS] ? "[=VALUE]" : "=VALUE", s->meaning, s->rule);
        if (s->words[0]) fprintf(to, "; usually %s", s->words[(int)s->usual]);
        if (s->least > 0) fprintf(to, "; usually %g", s->usual);
        if (s == &all_settings[SET_SCRATCH]) fputs(", or more on a large GPU", to);
        fprintf(to, ". Sets %s.\n", s->variable);
    }
}

/* `source` is the flag or the variable that the text came from. */
static bool is_valid(const setting *s, const char *dashes, const char *source, const char *value) {
    double parsed;
    if (!value || parse_setting(s, value, &parsed)) return true;
    fprintf(stderr, "ballast run: %s%s is \"%.64s\", but must be %s\n", dashes, source, value,
            s->rule);
    return false;
}

static int read_options(int argc, char **argv) {
    enum { SUMMARY = SETTING_COUNT };
    struct option options[SETTING_COUNT + 3] = {[SUMMARY] = {"summary", no_argument, NULL, SUMMARY},
                                                {"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < SETTING_COUNT; i++)
        options[i] = (struct option){all_settings[i].flag, required_argument, NULL, i};
    options[SET_HOST_BLAS].has_arg = optional_argument;
    bool summary = false;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        if (option == 'h') {
            print_usage(stdout);
            return 0;
        }
        if (option > SUMMARY) {
            print_usage(stderr);
            return EXIT_USAGE;
        }
        summary |= option == SUMMARY;
        if (option == SUMMARY) continue;
        const setting *s = &all_settings[option];
        if (!is_valid(s, "--", s->flag, optarg)) return EXIT_USAGE;
        setenv(s->variable, optarg ? optarg : "auto", 1);
    }
    for (const setting *s = all_settings; s < all_settings + SETTING_COUNT; s++)
        if (!is_valid(s, "", s->variable, getenv(s->variable))) return EXIT_USAGE;
    if (summary && current_settings().log < LOG_SUMMARY)
        setenv(all_settings[SET_LOG].variable, "summary", 1);
    if (optind < argc) return GO_ON;
    fputs("ballast run: name a program, as in: ballast run -- python train.py\n", stderr);
    return EXIT_USAGE;
}

/* The program may change its folder before it opens the file. */
static void anchor(setting_name setting, const char *name) {
    char *folder = name[0] == '/' ? NULL : get_current_dir_name();
    text path = {0};
    text_add(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    setenv(all_settings[setting].variable, text_of(&path), 1);
    text_free(&path);
    free(folder);
}

static bool anchor_files(void) {
    settings now = current_settings();
    const char *name = now.log_file;
    if (now.profile && !now.ignores_profiles) anchor(SET_PROFILE, now.profile);
    if (!name) return true;
    anchor(SET_LOG_FILE, name);
    FILE *file = fopen(name, "a");
    if (!file) fprintf(stderr, "ballast run: cannot log to \"%s\": %s\n", name, strerror(errno));
    return file && fclose(file) == 0;
}

/* Adds one of our files to a list of the loader's, after those that are there. */
static bool add_to_loader(const char *variable, const char *file, const char *separators) {
    text path = installed_file(file), list = {0};
    const char *before = getenv(variable), *problem = NULL;
    if (access(text_of(&path), R_OK) != 0) problem = strerror(errno);
    if (strpbrk(text_of(&path), separators))
        problem = "the loader would split that path in two; install Ballast under a plainer one";
    if (problem) fprintf(stderr, "ballast run: cannot use \"%s\": %s\n", text_of(&path), problem);
    if (before && *before) text_add(&list, "%s:", before);
    text_add(&list, "%s", text_of(&path));
    if (!before || !strstr(before, text_of(&path))) setenv(variable, text_of(&list), 1);
    text_free(&path);
    text_free(&list);
    return !problem;
}

FILE *open_temporary(text *name) {
    const char *folder = getenv("TMPDIR");
    text_add(name, "%s/ballast-run-XXXXXX", folder && *folder == '/' ? folder : P_tmpdir);
    int file = mkostemp(name->start, O_CLOEXEC);

    return file < 0 ? NULL : fdopen(file, "r");
}

/* A `ballast run` around this one must hear of the program too. */
static void pass_on(FILE *receipt, const char *outer) {
    setenv(RECEIPT_VARIABLE, outer, 1);
    if (fseek(receipt, 0, SEEK_SET) != 0) return;
    for (char line[128]; fgets(line, sizeof line, receipt);) {
        line[strcspn(line, "\n")] = '\0';
        sign_receipt(line[0], line + 1);
    }
}

int run_on_ballast(char **program) {
    if (!anchor_files()) return W_EXITCODE(EXIT_USAGE, 0);
    bool with_host_blas = current_settings().host_blas != OFFLOAD_OFF;
    if (!add_to_loader("LD_AUDIT", "lib/ballast/redirect.so", ":") ||
        (with_host_blas && !add_to_loader("LD_PRELOAD", "lib/ballast/host_blas.so", ": ")))
        return W_EXITCODE(EXIT_CANNOT_EXECUTE, 0);

    reserve_static_tls(program[0]);

    const char *inherited = getenv(RECEIPT_VARIABLE);
    text name = {0}, outer_receipt = {0};
    if (inherited) text_add(&outer_receipt, "%s", inherited);
    /* Without one the program still runs, and only the verdict is lost. */
    FILE *receipt = open_temporary(&name);
    if (receipt) setenv(RECEIPT_VARIABLE, text_of(&name), 1);
    bool started;
    int status = run_child(program, &started);
    if (receipt) {
        unlink(text_of(&name));
        if (started && !give_verdict(receipt, program[0], with_host_blas) && status == 0)
            status = W_EXITCODE(EXIT_FAILURE, 0);
        if (outer_receipt.length) pass_on(receipt, text_of(&outer_receipt));
        fclose(receipt);
    }
    text_free(&name);
    text_free(&outer_receipt);
    return status;
}

int run_command(int argc, char **argv) {
    int status = read_options(argc, argv);
    if (status != GO_ON) return status;
    end_like(run_on_ballast(argv + optind));
}
