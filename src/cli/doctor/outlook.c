#include "cli/doctor/outlook.h"

#include "core/settings.h"
#include "cuda/plan/cost/profile.h"
#include "cuda/plan/gpu.h"

#include <stdio.h>

static json_t *tensor_core_types(const gpu *g) {
    static const char *const names[UNIT_COUNT] = {
        [UNIT_MMA_F16] = "FP16", [UNIT_MMA_BF16] = "BF16", [UNIT_MMA_TF32] = "TF32",
        [UNIT_MMA_I8] = "INT8",  [UNIT_MMA_FP8] = "FP8",   [UNIT_MMA_F64] = "FP64"};
    json_t *types = json_array();
    for (arithmetic_unit unit = 0; unit < UNIT_COUNT; unit++)
        if (names[unit] && has_unit(g, unit))
            json_array_append_new(types, json_string(names[unit]));
    return types;
}

static json_t *judge_prices(json_t *report, const gpu *g, const gpu_survey *survey, int index) {
    static const char remedy[] = "Run ballast tune, which takes under two minutes.";
    profile_owner owner = {.capability = survey->capability, .sms = survey->sms};
    snprintf(owner.name, sizeof owner.name, "%s", survey->name);
    found_profile found = find_profile(&owner);
    bool has_profile = found.path.length && !found.problem.length;
    text source = {0};
    if (has_profile)
        text_add(&source, "measured on this GPU, in %s", text_of(&found.path));
    else if (has_unit(g, UNIT_WGMMA))
        text_add(&source, "built in, and measured on an H100");
    else
        text_add(&source, "built in, and scaled by this GPU's datasheet");
    if (found.problem.length)
        find(report, WARNING, remedy, "The profile %s %s, so GPU %d has the built-in prices.",
             text_of(&found.path), text_of(&found.problem), index);
    else if (!has_profile && !has_unit(g, UNIT_WGMMA))
        find(report, NOTE, remedy,
             "Ballast's kernels have not been timed on GPU %d, so it may choose slow ones.", index);
    json_t *prices = words(text_of(&source));
    text_free(&source);
    text_free(&found.path);
    text_free(&found.problem);
    return prices;
}

void judge_outlook(json_t *report, json_t *entry, const gpu_survey *survey, int index) {
    enum { DATACENTRE_BLACKWELL = 100, GEFORCE_BLACKWELL = 120 };
    gpu g = {.capability = survey->capability,
             .sms = survey->sms,
             .clock_hz = 1,
             .memory_bytes_per_s = 1,
             .fp64_ratio = survey->fp64_ratio};
    apply_architecture(&g, current_settings().kernel_ceiling);
    json_object_set_new(entry, "architecture", json_string(g.architecture));
    json_object_set_new(entry, "tensor_cores", tensor_core_types(&g));
    json_object_set_new(entry, "prices", judge_prices(report, &g, survey, index));
    if (g.capability >= DATACENTRE_BLACKWELL && g.capability < GEFORCE_BLACKWELL)
        find(report, WARNING, "Keep cuBLAS for programs whose time goes to those.",
             "Ballast has no kernels for the tcgen05 instructions of GPU %d, so its 16-bit and "
             "8-bit products will be well behind cuBLAS's.",
             index);
}
