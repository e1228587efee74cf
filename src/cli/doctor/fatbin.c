/* The layout is that of the files that nvcc -fatbin writes. */
#include "cli/doctor/fatbin.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
} fatbin_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t body_bytes, unused;
    uint16_t code_minor, code_major;
    uint32_t capability;
    uint64_t name, flags;
} image_header;

enum { PTX = 1, CUBIN = 2, ONLY_THIS_GPU = 1 << 20, ONLY_THIS_FAMILY = 1 << 21 };
static const uint32_t fatbin_magic = 0xBA55ED50;

gpu_fit fit_of(gpu_target t, int capability) {
    bool needs_family = !t.is_ptx || t.variant;
    if (capability < t.capability || (t.variant == 'a' && capability != t.capability) ||
        (needs_family && capability / 10 != t.capability / 10))
        return FAILS;
    return t.is_ptx ? RECOMPILES : RUNS_NATIVELY;
}

target_name name_of_target(gpu_target t) {
    target_name name;
    snprintf(name.text, sizeof name.text, "%s_%d%.1s", t.is_ptx ? "compute" : "sm", t.capability,
             &t.variant);
    return name;
}

static int rank_of(gpu_target t) { return (t.is_ptx * 1000 + t.capability) * 128 + t.variant; }

static void add_target(gpu_code *code, gpu_target t) {
    int i = 0;
    while (i < code->target_count && rank_of(code->targets[i]) < rank_of(t)) i++;
    if (code->target_count == MOST_TARGETS ||
        (i < code->target_count && rank_of(code->targets[i]) == rank_of(t)))
        return;
    memmove(&code->targets[i + 1], &code->targets[i],
            (size_t)(code->target_count++ - i) * sizeof t);
    code->targets[i] = t;
}

static const char *read_images(const unsigned char *bytes, size_t count, gpu_code *code) {
    gpu_fit best = FIT_COUNT;
    int ptx = 0;
    while (count > 0) {
        image_header h;
        if (count < sizeof h) return "an image's header is cut short";
        memcpy(&h, bytes, sizeof h);
        if (h.header_bytes < sizeof h || h.header_bytes > count ||
            h.body_bytes > count - h.header_bytes)
            return "an image runs past the end of its fatbin";
        bytes += h.header_bytes + h.body_bytes;
        count -= h.header_bytes + h.body_bytes;
        if (h.kind != PTX && h.kind != CUBIN) continue;
        if (h.capability < 10 || h.capability > 999) return "an image is for no possible GPU";
        gpu_target t = {(int)h.capability, 0, h.kind == PTX};
        if (h.flags & (ONLY_THIS_GPU | ONLY_THIS_FAMILY))
            t.variant = h.flags & ONLY_THIS_GPU ? 'a' : 'f';
        add_target(code, t);
        gpu_fit fit = fit_of(t, code->capability);
        if (fit < best) {
            best = fit;
            ptx = 10 * h.code_major + h.code_minor;
        }
    }
    if (best != FIT_COUNT) code->modules[best]++;
    if (best == RECOMPILES && ptx > code->newest_ptx) code->newest_ptx = ptx;
    return NULL;
}

const char *read_fatbins(const unsigned char *bytes, size_t count, gpu_code *code) {
    for (;;) {
        /* The linker pads between those of different object files. */
        while (count > 0 && *bytes == 0) {
            bytes++;
            count--;
        }
        if (count == 0) return NULL;
        fatbin_header h;
        if (count < sizeof h) return "a fatbin's header is cut short";
        memcpy(&h, bytes, sizeof h);
        if (h.magic != fatbin_magic) return "it is in a format that is not known";
        if (h.header_bytes < sizeof h || h.header_bytes > count ||
            h.body_bytes > count - h.header_bytes)
            return "a fatbin runs past the end of its section";
        const char *problem = read_images(bytes + h.header_bytes, h.body_bytes, code);
        if (problem) return problem;
        bytes += h.header_bytes + h.body_bytes;
        count -= h.header_bytes + h.body_bytes;
    }
}
