#include "cli/report.h"

#include "cli/json.h"
#include "cli/tally.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static report_style style;
static json_t *document, *libraries;

static json_t *kernels_as_json(const launch_trace *trace) {
    json_t *kernels = json_array();
    for (int i = 0; i < MOST_KERNELS && trace->kernels[i].launches; i++)
        json_array_append_new(kernels, json_pack("{s:s, s:i, s:f}", "name", trace->kernels[i].name,
                                                 "launches", trace->kernels[i].launches, "ms",
                                                 trace->kernels[i].ms));
    return kernels;
}

static json_t *side_as_json(const measurement *m) {
    if (m->problem[0]) return json_pack("{s:o?}", "problem", words(m->problem));
    json_t *paced = json_object();
    for (pacing p = 0; p < PACINGS; p++)
        json_object_set_new(paced, pacing_names[p], figure(m->paced_ms[p]));
    return json_pack("{s:o?, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "library", words(m->library),
                     "ms", figure(m->ms), "paced_ms", paced, "error", figure(m->error),
                     "longest_launch_ms", figure(m->trace.longest_ms), "scratch_mib",
                     figure(m->scratch_mib), "host_mib", figure(m->host_mib), "kernels",
                     kernels_as_json(&m->trace));
}

static json_t *case_as_json(const comparison *c) {
    const measurement *m = &c->ours;
    json_t *budgets = isnan(m->slicing_cost)
                          ? NULL
                          : json_pack("{s:o, s:b, s:o}", "longest_launch_at_5_ms",
                                      figure(m->small_budget_longest_ms), "same_bits", m->same_bits,
                                      "slicing_cost", figure(m->slicing_cost));
    json_t *row = json_pack(
        "{s:s, s:o, s:o, s:o*, s:o, s:o, s:o, s:o*}", "case", c->name, "bytes", figure(m->bytes),
        "ballast", side_as_json(m), "peer", style.with_peer ? side_as_json(&c->peer) : NULL,
        "ratio", figure(c->peer.ms / m->ms), "memory_floor_ms", figure(c->memory_floor_ms),
        "roofline_share", figure(c->roofline_ms / m->ms), "budgets", budgets);
    if (c->group)
        json_object_update_new(row, json_pack("{s:s, s:s}", "group", c->group, "call", c->call));
    return row;
}

static void cell(const char *format, double value) {
    char text[32] = "-";
    if (!isnan(value)) snprintf(text, sizeof text, format, value);
    printf(" %9s", text);
}

static void print_notes(const char *side, const measurement *m) {
    if (m->problem[0]) printf("    %s: %s\n", side, m->problem);
    if (!isnan(m->host_mib)) printf("    %s: %.1f MiB of host memory\n", side, m->host_mib);
    for (int i = 0; style.kernels && i < MOST_KERNELS && m->trace.kernels[i].launches; i++)
        printf("    %s: %-32s %5d launches %9.4f ms\n", side, m->trace.kernels[i].name,
               m->trace.kernels[i].launches, m->trace.kernels[i].ms);
    if (m->library[0]) json_object_set_new_nocheck(libraries, m->library, json_string(side));
}

static void print_details(const comparison *c) {
    const measurement *m = &c->ours;
    cell("%.2f", c->peer.ms / m->ms);
    cell("%.0f%%", 100 * c->roofline_ms / m->ms);
    cell("%.1e", m->error);
    cell("%.1e", c->peer.error);
    cell("%.3g", m->trace.longest_ms);
    cell("%.4g", c->peer.trace.longest_ms);
    if (style.budgets) {
        cell("%.3g", m->small_budget_longest_ms);
        cell("%+.1f%%", 100 * m->slicing_cost);
        printf(" %9s", isnan(m->slicing_cost) ? "-" : m->same_bits ? "same" : "DIFFER");
    }
}

static void print_row(const comparison *c) {
    const measurement *m = &c->ours;
    enum { NAME_WIDTH = 36 };
    bool fits = strlen(c->name) <= NAME_WIDTH;
    if (!fits) puts(c->name);
    printf("%-*s", NAME_WIDTH, fits ? c->name : "");
    cell("%.4g", m->ms);
    cell("%.4g", c->peer.ms);
    for (pacing p = 0; p < PACINGS && c->group; p++)
        cell("%.2f", c->peer.paced_ms[p] / m->paced_ms[p]);
    if (c->group)
        printf("  %s", c->group);
    else
        print_details(c);
    puts(m->problem[0] || c->is_right ? "" : "  WRONG");
    print_notes("Ballast", m);
    if (style.with_peer) print_notes("peer", &c->peer);
    fflush(stdout);
}

void begin_report(report_style chosen, const measurement *machine) {
    style = chosen;
    libraries = json_object();
    const char *backend = machine->on_gpu ? "cuda" : "cpu";
    document = json_pack("{s:s, s:s, s:s, s:o, s:[]}", "version", BALLAST_VERSION, "backend",
                         backend, "machine", machine->machine, "bytes_per_s",
                         figure(machine->bytes_per_s), "cases");
    if (style.json) return;
    printf("%s, %s back end, %.0f GB/s. Times are in ms.\n\n", machine->machine, backend,
           machine->bytes_per_s / 1e9);
    if (style.is_suite)
        printf("%-36s   Ballast      peer     eager     graph   foreign  group\n", "case");
    else
        printf("%-36s   Ballast      peer     ratio  roofline     error    peer's   longest    "
               "peer's%s\n",
               "case", style.budgets ? "   at 5 ms   slicing      bits" : "");
}

void report(const comparison *c) {
    add_to_tally(c);
    if (style.json)
        json_array_append_new(json_object_get(document, "cases"), case_as_json(c));
    else
        print_row(c);
}

bool end_report(void) {
    if (style.json)
        add_tallies_to(document);
    else
        print_tallies();
    if (style.json) json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    puts("");
    const char *file;
    json_t *side;
    json_object_foreach(libraries, file, side) printf("%s: %s\n", json_string_value(side), file);
    json_decref(document);
    json_decref(libraries);
    return fflush(stdout) == 0 && !ferror(stdout);
}
