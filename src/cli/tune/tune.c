/* Fits the cost model's prices to this GPU, and saves them as its profile. */
#include "cli/commands.h"
#include "cli/tune/form.h"
#include "core/os/system.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: ballast tune [OPTION]...\n"
    "\n"
    "Times the kernels that could serve each of many products, fits their prices, and saves those\n"
    "where the library looks for this GPU's. Leave the GPU otherwise idle.\n"
    "\n"
    "  --seconds N    time kernels for this long, from 1 to 3600 (default 80)\n"
    "  --seed N       choose other products\n"
    "  --output FILE  save the profile in this new file, for BALLAST_PROFILE to name\n"
    "  --times FILE   also save the times, in this new file\n"
    "  --from FILE    time nothing, and fit to the times in this file\n";

static bool read_count(const char *flag, long least, long most, long *count) {
    char *end;
    *count = strtol(optarg, &end, 10);
    if (end != optarg && !*end && *count >= least && *count <= most) return true;
    fprintf(stderr, "ballast tune: %s is \"%s\", but must be from %ld to %ld\n", flag, optarg,
            least, most);
    return false;
}

static bool read_path(const char *flag, char path[OS_LONGEST_PATH]) {
    if (*optarg && snprintf(path, OS_LONGEST_PATH, "%s", optarg) < OS_LONGEST_PATH) return true;
    fprintf(stderr, "ballast tune: %s needs a file's name, of under %d characters\n", flag,
            OS_LONGEST_PATH);
    return false;
}

/* Finds out now, and not after the timing. */
static bool can_create(const char *path) {
    FILE *file = fopen(path, "wbx");
    if (!file) fprintf(stderr, "ballast tune: cannot create %s: %s\n", path, strerror(errno));
    return file && fclose(file) == 0 && remove(path) == 0;
}

static int read_options(tune_form *form, char output[OS_LONGEST_PATH], int argc, char **argv) {
    static const struct option options[] = {{"seconds", required_argument, NULL, 'n'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"times", required_argument, NULL, 't'},
                                            {"from", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool is_good = true;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;)
        switch (option) {
        case 'h': return fputs(usage, stdout) < 0;
        case 'n': is_good &= read_count("--seconds", 1, 3600, &form->seconds); break;
        case 's': is_good &= read_count("--seed", 0, 1000000, &form->seed); break;
        case 'o': is_good &= read_path("--output", output) && can_create(output); break;
        case 't':
            is_good &= read_path("--times", form->times_to) && can_create(form->times_to);
            break;
        case 'f': is_good &= read_path("--from", form->times_from); break;
        default: fputs(usage, stderr); return EXIT_USAGE;
        }
    if (optind < argc) fputs(usage, stderr);
    return is_good && optind == argc ? GO_ON : EXIT_USAGE;
}

/* A program that starts meanwhile finds the old profile or the new, and never a part. */
static bool save(const tune_form *form, const char *path) {
    text contents = profile_text(&form->owner, &form->prices), draft = {0};
    text_add(&draft, "%s.%ld", path, os_process_id());
    os_make_folders_for(path);
    FILE *file = fopen(text_of(&draft), "wb");
    bool is_saved = file && fputs(text_of(&contents), file) >= 0;
    is_saved = file && fclose(file) == 0 && is_saved && os_replace_file(text_of(&draft), path);
    if (is_saved)
        printf("The profile is %s.\n", path);
    else
        fprintf(stderr, "ballast tune: cannot write %s: %s\n", path, strerror(errno));
    if (file && !is_saved) remove(text_of(&draft));
    text_free(&contents);
    text_free(&draft);
    return is_saved;
}

static bool conclude(const tune_form *form, const char *output) {
    printf(
        "%s: %d candidates for %d products.\n"
        "On %d products that the fit has not seen, the chosen kernel is slower than the best by:\n"
        "  %5.1f%% on average and %3.0f%% at worst, with the prices so far\n"
        "  %5.1f%% on average and %3.0f%% at worst, with the new ones\n",
        form->owner.name, form->candidates, form->products, form->checked, 100 * form->before.mean,
        100 * form->before.worst, 100 * form->after.mean, 100 * form->after.worst);
    /* The times may have gone there by now. */
    if (*output) return can_create(output) && save(form, output);
    if (form->after.mean >= form->before.mean) return puts("The prices so far stay.") >= 0;
    text path = usual_profile_path(&form->owner);
    if (!path.length)
        fputs("ballast tune: you have no folder for settings, so give --output\n", stderr);
    bool is_saved = path.length && save(form, text_of(&path));
    text_free(&path);
    return is_saved;
}

int tune_command(int argc, char **argv) {
    static tune_form form = {.seconds = 80};
    char output[OS_LONGEST_PATH] = "";
    int status = read_options(&form, output, argc, argv);
    if (status != GO_ON) return status;
    form.has_output = *output;
    worker tuner = {.setting = "BALLAST_CHECK=off"};
    consult(&tuner, JOB_TUNE, &form, sizeof form, NULL);
    dismiss(&tuner);
    if (form.problem[0]) fprintf(stderr, "ballast tune: %s\n", form.problem);
    return form.problem[0] || !conclude(&form, output);
}
