/* Does this machine work? */
#include "cli/doctor/examinations.h"
#include "cli/doctor/fatbin.h"
#include "cli/doctor/outlook.h"
#include "cli/doctor/self_test.h"
#include "cli/doctor/survey.h"
#include "core/integer.h"
#include "core/os/system.h"
#include "core/settings.h"
#include "cuda/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What this build has kernels for, up to an entry of zeros. */
static const gpu_target carried[] = {
#include "carried_targets.inc"
    {0}};

static gpu_fit our_fit(int capability) {
    gpu_fit best = FAILS;
    for (const gpu_target *t = carried; t->capability; t++)
        if (fit_of(*t, capability) < best) best = fit_of(*t, capability);
    return best;
}

static void judge_watchdog(json_t *report, int index) {
    os_watchdog dog = os_display_watchdog();
    double budget_ms = current_settings().launch_budget_ms;
    if (budget_ms > 1e3 * (isnan(dog.seconds) ? 2 : dog.seconds) / 4)
        find(report, WARNING, "Lower BALLAST_LAUNCH_BUDGET_MS, or unset it.",
             "GPU %d has a display watchdog (%s), and the launch budget of %g ms comes near it.",
             index, dog.description, budget_ms);
    else
        find(report, NOTE, dog.remedy,
             "GPU %d has a display watchdog (%s). Ballast plans launches under %g ms, but a "
             "program's own kernels may still be stopped.",
             index, dog.description, budget_ms);
}

static json_t *judge_gpu(json_t *report, const gpu_survey *g, int index) {
    static const char *const kernels[] = {"native", "compiled on first use", "none"};
    /* Programs use the first GPU unless they choose, and so does the self-test. */
    severity grave = index == 0 && current_settings().backend != BACKEND_CPU ? FAULT : WARNING;
    gpu_fit fit = our_fit(g->capability);
    if (fit != RUNS_NATIVELY)
        find(report, fit == FAILS ? grave : NOTE,
             "Use a release package, or rebuild on this machine with a toolkit that knows the GPU.",
             "This build has no native code for GPU %d (sm_%d), %s.", index, g->capability,
             fit == FAILS ? "nor any that the driver could compile for it"
                          : "so the driver compiles each kernel on its first use");
    if (g->error)
        find(report, grave,
             "See with nvidia-smi whether another program fills the GPU or holds it exclusively.",
             "GPU %d cannot be used (CUDA error %d).", index, g->error);
    if (g->free_bytes < fmin(512.0 * MIB, g->total_bytes / 2))
        find(report, WARNING, "End the programs that hold it; nvidia-smi lists them.",
             "GPU %d has only %.0f MiB of memory free.", index, g->free_bytes / MIB);
    if (g->watchdog) judge_watchdog(report, index);
    return json_pack("{s:o, s:i, s:i, s:i, s:b, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "name",
                     words(g->name), "capability", g->capability, "sms", g->sms, "clock_mhz",
                     g->clock_khz / 1000, "watchdog", g->watchdog, "kernels", kernels[fit],
                     "memory_mib", figure(g->total_bytes / MIB), "free_mib",
                     figure(g->free_bytes / MIB), "upload_gb_per_s",
                     figure(g->upload_bytes_per_s / 1e9), "download_gb_per_s",
                     figure(g->download_bytes_per_s / 1e9), "memory_gb_per_s",
                     figure(g->memory_bytes_per_s / 1e9), "context_ms", figure(g->context_ms));
}

static bool is_on(const char *variable) {
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) != 0;
}

static void judge_compiler_cache(json_t *report) {
    if (is_on("CUDA_FORCE_PTX_JIT") || is_on("CUDA_FORCE_JIT"))
        find(report, WARNING, "Unset CUDA_FORCE_PTX_JIT and CUDA_FORCE_JIT.",
             "The driver is told to ignore native code and compile every kernel, so programs "
             "start slowly.");
    if (is_on("CUDA_DISABLE_PTX_JIT"))
        find(report, WARNING, "Unset CUDA_DISABLE_PTX_JIT.",
             "The driver is told to compile nothing, so code that is not native to the GPU fails.");
    char folder[OS_LONGEST_PATH];
    if (is_on("CUDA_CACHE_DISABLE"))
        find(report, WARNING, "Unset CUDA_CACHE_DISABLE.",
             "The driver's cache is off, so whatever it compiles is compiled at every start.");
    else if (!os_can_use_jit_cache(folder))
        find(report, WARNING, "Set CUDA_CACHE_PATH to a folder that you can write.",
             "The driver's cache, \"%s\", cannot be written, so whatever it compiles is compiled "
             "at every start.",
             folder);
}

static json_t *variables_set(void) {
    static const char *const drivers[] = {
        "CUDA_VISIBLE_DEVICES", "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT",     "CUDA_DISABLE_PTX_JIT",
        "CUDA_CACHE_DISABLE",   "CUDA_CACHE_PATH",    "CUDA_CACHE_MAXSIZE", "CUDA_MODULE_LOADING"};
    json_t *set = json_object();
    for (size_t i = 0; i < SETTING_COUNT + COUNT_OF(drivers); i++) {
        const char *name =
            i < SETTING_COUNT ? all_settings[i].variable : drivers[i - SETTING_COUNT];
        if (getenv(name)) json_object_set_new(set, name, words(getenv(name)));
    }
    return set;
}

static void judge_driver(json_t *report, const survey *s) {
    settings now = current_settings();
    if (s->problem[0] || s->is_unusable)
        find(
            report, now.backend == BACKEND_CPU ? WARNING : FAULT,
            "Install a current NVIDIA driver and restart. Until then, BALLAST_BACKEND=cpu computes "
            "on the host.",
            "No GPU can be used: %s.", s->problem[0] ? s->problem : s->absence);
    else if (s->absence[0])
        find(
            report, now.backend_is_stated && now.backend == BACKEND_CUDA ? FAULT : NOTE,
            getenv("CUDA_VISIBLE_DEVICES") && s->has_driver
                ? "CUDA_VISIBLE_DEVICES may be hiding it. BALLAST_BACKEND=cpu computes on the host."
                : "Run programs with BALLAST_BACKEND=cpu. If there should be a GPU, install "
                  "NVIDIA's driver, or give the container access to it.",
            "There is no GPU: %s.", s->absence);
    if (now.problem) find(report, FAULT, "Correct the variable, or unset it.", "%s.", now.problem);
}

json_t *examine_machine(void) {
    survey s = take_survey(false);
    char version[32];
    snprintf(version, sizeof version, "%d.%d", s.cuda_version / 1000, s.cuda_version % 1000 / 10);
    json_t *targets = json_array(), *gpus = json_array();
    for (const gpu_target *t = carried; t->capability; t++)
        json_array_append_new(targets, json_string(name_of_target(*t).text));
    json_t *report = json_pack(
        "{s:s, s:o, s:s?, s:o, s:o, s:{s:o}, s:[], s:[]}", "version", BALLAST_VERSION, "built_for",
        targets, "driver_cuda_version", s.has_driver ? version : NULL, "gpus", gpus, "variables",
        variables_set(), "start_up_ms", "driver", figure(s.driver_ms), "self_test", "findings");
    judge_driver(report, &s);
    for (int i = 0; i < s.gpu_count; i++) {
        json_array_append_new(gpus, judge_gpu(report, &s.gpus[i], i));
        judge_outlook(report, json_array_get(gpus, (size_t)i), &s.gpus[i], i);
    }
    if (s.gpu_count > 0) {
        judge_compiler_cache(report);
        json_object_set_new(json_object_get(report, "start_up_ms"), "context",
                            figure(s.gpus[0].context_ms));
    }

    bool on_gpu = !has_fault(report) && run_self_test(report);
    json_object_set_new(report, "verdict",
                        json_string(has_fault(report) ? "Ballast cannot compute here."
                                    : on_gpu          ? "Ballast computes on the GPU."
                                                      : "Ballast computes on the CPU."));
    return report;
}

static double number_at(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void print_gpu(const json_t *g, size_t index) {
    printf("GPU %zu       %s: sm_%.0f, %.0f SMs at %.0f MHz, %s watchdog\n", index,
           text_at(g, "name"), number_at(g, "capability"), number_at(g, "sms"),
           number_at(g, "clock_mhz"), json_is_true(json_object_get(g, "watchdog")) ? "a" : "no");
    printf("  kernels   %s\n", text_at(g, "kernels"));
    json_t *types = json_object_get(g, "tensor_cores");
    print_list("  tensor   ", types);
    if (!json_array_size(types)) puts("  tensor    no type runs on tensor cores");
    printf("  prices    %s\n", text_at(g, "prices"));
    if (!isnan(number_at(g, "free_mib")))
        printf("  memory    %.0f of %.0f MiB free\n", number_at(g, "free_mib"),
               number_at(g, "memory_mib"));
    if (!isnan(number_at(g, "upload_gb_per_s")))
        printf("  GB/s      %.1f from the host, %.1f to it, %.0f within\n",
               number_at(g, "upload_gb_per_s"), number_at(g, "download_gb_per_s"),
               number_at(g, "memory_gb_per_s"));
}

void print_machine(const json_t *report) {
    printf("Ballast     %s\n", text_at(report, "version"));
    print_list("Built for  ", json_object_get(report, "built_for"));
    if (!json_array_size(json_object_get(report, "built_for")))
        puts("Built for   the CPU only, since there was no nvcc");
    const char *version = text_at(report, "driver_cuda_version"), *key;
    printf("Driver      %s%s\n", *version ? "for CUDA " : "none", version);
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(report, "gpus"), i, entry) print_gpu(entry, i);
    json_object_foreach(json_object_get(report, "variables"), key, entry)
        printf("Variable    %s=%s\n", key, json_string_value(entry));
    json_object_foreach(json_object_get(report, "start_up_ms"), key, entry) {
        if (json_is_real(entry)) printf("Start-up    %7.1f ms  %s\n", json_real_value(entry), key);
    }
    json_array_foreach(json_object_get(report, "self_test"), i, entry)
        printf("Self-test   %-7s %s\n", text_at(entry, "result"), text_at(entry, "case"));
}
