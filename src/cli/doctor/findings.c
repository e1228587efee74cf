#include "cli/doctor/findings.h"

#include "core/os/os.h"

#include <string.h>

static const char *const severities[] = {"note", "warning", "fault"};

void find(json_t *report, severity severity, const char *remedy, const char *format, ...) {
    char finding[2 * OS_LONGEST_PATH];
    va_list values;
    va_start(values, format);
    vsnprintf(finding, sizeof finding, format, values);
    va_end(values);
    json_array_append_new(json_object_get(report, "findings"),
                          json_pack("{s:s, s:o, s:s}", "severity", severities[severity], "finding",
                                    words(finding), "remedy", remedy));
}

bool has_fault(const json_t *report) {
    size_t i;
    json_t *f;
    json_array_foreach(json_object_get(report, "findings"), i, f) {
        if (strcmp(text_at(f, "severity"), severities[FAULT]) == 0) return true;
    }
    return false;
}

void print_findings(const json_t *report) {
    json_t *findings = json_object_get(report, "findings"), *f;
    puts(json_array_size(findings) ? "\nFindings" : "\nNo findings.");
    size_t i;
    json_array_foreach(findings, i, f) printf("  %-8s %s\n           %s\n", text_at(f, "severity"),
                                              text_at(f, "finding"), text_at(f, "remedy"));
    printf("\n%s\n", text_at(report, "verdict"));
}

void print_list(const char *label, const json_t *list) {
    size_t i;
    json_t *entry;
    json_array_foreach(list, i, entry) printf("%s %s", i ? "" : label, json_string_value(entry));
    if (json_array_size(list)) puts("");
}
