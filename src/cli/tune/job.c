/* Times products and fits prices by turns, so that better prices point to better candidates. */
#include "cli/measure/machine.h"
#include "cli/tune/form.h"
#include "cli/workloads/workloads.h"
#include "cuda/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIALS = 20000, TIMES_FORMAT = 1 };

/* Of the time, or of the products of a file. */
static const double checked_share = 0.15;

typedef struct {
    tune_form *form;
    price_list old_prices;
    trial trials[MOST_TRIALS];
    int count, drawn;
    char *calls[MOST_TRIALS];
} tuning;

static void keep(tuning *t, const char *call, trial result) {
    if (result.count == 0) {
        free(result.candidates);
        return;
    }
    t->calls[t->count] = strdup(call);
    t->trials[t->count++] = result;
    t->form->candidates += result.count;
}

/* Half are products of models. The seeds lie above any that `ballast bench` takes. */
static workload draw_product(uint64_t seed, int index) {
    generator dice = generator_for(seed, index);
    if (index % 8 == 1) return structured_product(seed | 1U << 31, index);
    if (index % 32 == 3) return block_scaled_product(seed | 1U << 31, index);
    if (index % 32 == 19) return pointer_batch_product(seed | 1U << 31, index);
    if (index % 8 == 5) return routine_product(seed | 1U << 31, index);
    if (index % 2) return any_product(seed | 1U << 31, index);
    workload w = {0};
    while (!w.group) w = model_call(draw_bits(&dice) | 1U << 31, (int)draw_between(&dice, 0, 255));
    return w;
}

static void time_products(tuning *t, double from_share, double to_share) {
    double start = host_ms(), share = from_share;
    for (int first = t->count;
         (share < to_share || t->count == first) && t->count < MOST_TRIALS * to_share; t->drawn++) {
        workload w = draw_product((uint64_t)t->form->seed, t->drawn);
        keep(t, text_of(&w.line),
             run_trial(text_of(&w.line), &t->old_prices, &t->form->prices, (uint64_t)t->drawn));
        free_workload(&w);
        double now =
            fmin(to_share, from_share + (host_ms() - start) / (1e3 * (double)t->form->seconds));
        if ((int)(20 * now) > (int)(20 * share))
            fprintf(stderr, "%3d%%: %d products are timed\n", 5 * (int)(20 * now), t->count);
        share = now;
    }
}

static void fit(tuning *t, int count) {
    t->form->prices = fitted_prices(t->trials, count, &t->old_prices);
}

static void time_and_fit(tuning *t) {
    const double ends[] = {0, 0.3, 1 - checked_share};
    for (size_t i = 1; i < COUNT_OF(ends); i++) {
        time_products(t, ends[i - 1], ends[i]);
        fit(t, t->count);
    }
    int fitted = t->count;
    time_products(t, 1 - checked_share, 1);
    t->form->checked = t->count - fitted;
}

/* An editor may have added a byte order mark. */
static json_t *load_json(const char *path, json_error_t *error) {
    FILE *file = fopen(path, "rb");
    if (!file) give_up("cannot read %.300s: %s", path, strerror(errno));
    (void)!fscanf(file, "%*3[\xEF\xBB\xBF]");
    json_t *contents = json_loadf(file, 0, error);
    fclose(file);
    return contents;
}

static void recall_and_fit(tuning *t) {
    const char *path = t->form->times_from;
    json_error_t error;
    json_t *file = load_json(path, &error), *products;
    const char *gpu;
    int format;
    if (!file || json_unpack_ex(file, &error, 0, "{s:i, s:s, s:o}", "format", &format, "gpu", &gpu,
                                "products", &products) != 0)
        give_up("%.300s is no file of times: %s", path, error.text);
    if (format != TIMES_FORMAT)
        give_up("%.300s has format %d, but this release reads format %d", path, format,
                TIMES_FORMAT);
    if (!t->form->has_output && strcmp(gpu, t->form->owner.name) != 0)
        give_up("%.300s has the times of %.100s, which is not this GPU; give --output", path, gpu);
    if (json_array_size(products) > MOST_TRIALS)
        give_up("%.300s has over %d products", path, MOST_TRIALS);
    for (size_t i = 0; i < json_array_size(products); i++) {
        const char *call;
        json_t *times;
        if (json_unpack_ex(json_array_get(products, i), &error, 0, "{s:s, s:o}", "call", &call,
                           "times", &times) != 0 ||
            !*call)
            give_up("product %zu of %.300s needs a call and its times", i + 1, path);
        keep(t, call, recall_trial(call, times));
    }
    if (t->count < 2) give_up("%.300s has too few times that apply to this GPU", path);
    t->form->checked = (int)ceil(checked_share * t->count);
    fit(t, t->count - t->form->checked);
}

static void save_times(const tuning *t) {
    json_t *products = json_array();
    for (int i = 0; i < t->count; i++)
        json_array_append_new(products, json_pack("{s:s, s:o}", "call", t->calls[i], "times",
                                                  times_of(&t->trials[i], &t->form->prices)));
    json_t *file = json_pack("{s:i, s:s, s:o}", "format", TIMES_FORMAT, "gpu", t->form->owner.name,
                             "products", products);
    if (json_dump_file(file, t->form->times_to, JSON_COMPACT | JSON_REAL_PRECISION(4)) != 0)
        give_up("cannot write %.300s", t->form->times_to);
    json_decref(file);
}

void tune_job(void *shared, const char *text) {
    (void)text;
    tuning *t = zeroed(sizeof *t);
    tune_form *form = t->form = shared;
    measurement machine;
    open_machine(&machine);
    if (!on_gpu) give_up("there is no GPU, and the CPU back end has nothing to tune");
    form->owner = this_gpu();
    warn_of_bad_profile();
    form->prices = t->old_prices = find_profile(&form->owner).prices;

    if (form->times_from[0])
        recall_and_fit(t);
    else
        time_and_fit(t);
    if (form->times_to[0]) save_times(t);
    form->products = t->count;
    form->before = regret_of(t->trials + t->count - form->checked, form->checked, &t->old_prices);
    form->after = regret_of(t->trials + t->count - form->checked, form->checked, &form->prices);
    for (int i = 0; i < t->count; i++) {
        free(t->trials[i].candidates);
        free(t->calls[i]);
    }
    free(t);
}
