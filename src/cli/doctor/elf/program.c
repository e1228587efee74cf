/* Will this program run here, and on Ballast? */
#include "cli/doctor/elf/search.h"
#include "cli/doctor/examinations.h"
#include "cli/doctor/survey.h"
#include "cli/home.h"
#include "cli/run/sonames.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    json_t *report, *seen;
    json_t *imports, *exports;    /* of cuBLAS's names; an import's value is a file that has it */
    int capability, cuda_version; /* of the GPU and its driver; 0 if not known */
    gpu_fit worst;
    bool has_gpu_code, uses_cublas, names_cublas;
} examination;

/* PTX 9.0 came with CUDA 13.0, 8.0 with 12.0, and so on. Only the major releases are compared. */
static int cuda_major_of_ptx(int ptx) { return ptx / 10 + 4; }

static void judge_code(examination *e, const char *path, const gpu_code *code) {
    static const char rebuild[] = "Get a build for this GPU, or rebuild it with nvcc -arch=native.";
    long all = code->modules[RUNS_NATIVELY] + code->modules[RECOMPILES] + code->modules[FAILS];
    e->has_gpu_code |= all > 0;
    if (!e->capability || all == 0) return;
    gpu_fit fit =
        code->modules[RECOMPILES] > code->modules[RUNS_NATIVELY] ? RECOMPILES : RUNS_NATIVELY;
    /* Large libraries hold modules for other GPUs, which they never load on this one. */
    if (code->modules[FAILS] == all) {
        fit = FAILS;
        find(e->report, FAULT, rebuild, "%s has no code that runs on sm_%d.", path, e->capability);
    } else if (fit == RECOMPILES && e->cuda_version &&
               cuda_major_of_ptx(code->newest_ptx) > e->cuda_version / 1000) {
        fit = FAILS;
        find(e->report, FAULT, "Update the NVIDIA driver.",
             "%s must be compiled for sm_%d, but its PTX is from CUDA %d, which is newer than the "
             "driver.",
             path, e->capability, cuda_major_of_ptx(code->newest_ptx));
    } else if (fit == RECOMPILES) {
        find(e->report, WARNING,
             "Get a build for this GPU; or set CUDA_CACHE_MAXSIZE=4294967296, so that only the "
             "first start is slow.",
             "%s lacks native code for sm_%d, so the driver compiles it at each start that its "
             "cache does not cover.",
             path, e->capability);
    } else if (code->modules[RUNS_NATIVELY] < all) {
        find(e->report, NOTE, "Nothing, unless the program fails with \"no kernel image\".",
             "Of the %ld modules in %s, %ld must be compiled for sm_%d and %ld cannot run on it.",
             all, path, code->modules[RECOMPILES], e->capability, code->modules[FAILS]);
    }
    if (fit > e->worst) e->worst = fit;
}

static void add_exports_of_face(examination *e, const char *name) {
    text path = installed_file(name);
    elf_file face;
    read_elf_file(text_of(&path), 0, &face);
    json_object_update(e->exports, face.exports);
    free_elf_file(&face);
    text_free(&path);
}

/* Every face has the same names. */
static void judge_imports(examination *e) {
    add_exports_of_face(e, "lib/ballast/libcublas.so.13");
    add_exports_of_face(e, "lib/ballast/libcublasLt.so.13");
    const char *name;
    json_t *importer;
    json_object_foreach(e->imports, name, importer) {
        if (json_object_get(e->exports, name)) continue;
        find(e->report, FAULT, "Get a newer Ballast, or a build for an older cuBLAS.",
             "%s imports %s, which Ballast lacks.", json_string_value(importer), name);
    }
}

static void judge_file(examination *e, const char *path, const elf_file *file) {
    json_object_update(e->exports, file->exports);
    for (size_t i = 0; i < json_array_size(file->imports); i++)
        json_object_set_new(e->imports, json_string_value(json_array_get(file->imports, i)),
                            words(path));
    e->names_cublas |= file->names_cublas;
    e->uses_cublas |= file->has_cublas;
    if (file->has_cublas)
        find(e->report, FAULT,
             "Relink it with -lcublas in place of -lcublas_static, or ask its makers for such a "
             "build.",
             "%s has cuBLAS linked in statically, so Ballast cannot replace it.", path);
    if (file->code_problem)
        find(e->report, FAULT, "Copy or install the file again.",
             "The GPU code in %s cannot be read: %s.", path, file->code_problem);
    else
        judge_code(e, path, &file->code);
    if (!file->code.target_count && !file->has_cublas) return;
    json_t *targets = json_array();
    for (int i = 0; i < file->code.target_count; i++)
        json_array_append_new(targets, json_string(name_of_target(file->code.targets[i]).text));
    json_array_append_new(json_object_get(e->report, "files"),
                          json_pack("{s:o, s:o, s:b, s:b}", "path", words(path), "gpu_code",
                                    targets, "static_cublas", file->has_cublas,
                                    "static_cuda_runtime", file->has_runtime));
}

/* True if Ballast takes the library's place. */
static bool judge_wanted(examination *e, const char *name) {
    static const char runtime[] = "libcudart.so.";
    soname face = soname_for(name);
    bool is_runtime = strncmp(name, runtime, strlen(runtime)) == 0;
    if (!is_runtime && !face.text[0]) return false;
    json_array_append_new(json_object_get(e->report, "wants"), words(name));
    long major = strtol(strstr(is_runtime ? name : face.text, ".so.") + strlen(".so."), NULL, 10);
    if (is_runtime && e->cuda_version && major > e->cuda_version / 1000) {
        e->worst = FAILS;
        find(e->report, FAULT, "Update the NVIDIA driver.",
             "It wants CUDA %ld, but the driver is for CUDA %d.", major, e->cuda_version / 1000);
    }
    if (is_runtime) return false;
    e->uses_cublas = true;
    text path = installed_file("lib/ballast/");
    text_add(&path, "%s", face.text);
    bool have = access(text_of(&path), R_OK) == 0;
    text_free(&path);
    if (!have)
        find(e->report, FAULT, "Get a build of it for CUDA 11 or later.",
             "It wants %s, which Ballast does not replace.", face.text);
    return have;
}

static const char *examine_file(examination *e, const char *path, const loaded_file *needed_by);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the libraries are many */
static void follow(examination *e, const char *name, const loaded_file *by) {
    enum { MOST_LIBRARIES = 1000 };
    if (json_object_get(e->seen, name) || json_object_size(e->seen) == MOST_LIBRARIES) return;
    json_object_set_new(e->seen, name, json_true());
    /* The driver's libraries fit the GPU that they came with. */
    if (judge_wanted(e, name) || strcmp(name, OS_CUDA_DRIVER) == 0) return;
    text path = find_library(name, by);
    const char *problem = path.length ? examine_file(e, text_of(&path), by) : NULL;
    if (!path.length)
        find(e->report, WARNING, "Install it, or add its folder to LD_LIBRARY_PATH.",
             "%s needs %s, which is not found here, and so was not read.", by->path, name);
    if (problem)
        find(e->report, WARNING, "Install it again.", "%s was not read: %s.", text_of(&path),
             problem);
    text_free(&path);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *examine_file(examination *e, const char *path, const loaded_file *needed_by) {
    elf_file file;
    const char *problem = read_elf_file(path, e->capability, &file);
    if (!problem && file.has_cublas && soname_for(path).text[0]) file.has_cublas = false;
    if (!problem) judge_file(e, path, &file);
    for (size_t i = 0; !problem && i < json_array_size(file.needed); i++)
        follow(e, json_string_value(json_array_get(file.needed, i)),
               &(loaded_file){path, &file, needed_by});
    free_elf_file(&file);
    return problem;
}

static void conclude(const examination *e) {
    static const char *const fits[] = {"runs natively", "is recompiled at its start", "fails"};
    if (!e->uses_cublas)
        find(e->report, NOTE, "`ballast run --summary -- PROGRAM` shows whether it does.",
             e->names_cublas
                 ? "It is not linked to cuBLAS, but names it, and may open it as it runs."
                 : "It is not linked to cuBLAS, though a plug-in or a module may load it.");
    text verdict = {0};
    if (!e->has_gpu_code && e->worst != FAILS)
        text_add(&verdict, "The program has no GPU code of its own that could be read.");
    else if (e->capability)
        text_add(&verdict, "On sm_%d, the program %s.", e->capability, fits[e->worst]);
    else
        text_add(&verdict, "There is no GPU here to judge it for; name one, as in --gpu sm_75.");
    json_object_set_new(e->report, "verdict", json_string(text_of(&verdict)));
    text_free(&verdict);
}

json_t *examine_program(const char *name, int capability) {
    text path = find_program(name);
    examination e = {json_pack("{s:o, s:[], s:[], s:[]}", "program", words(text_of(&path)), "wants",
                               "files", "findings"),
                     json_object(), json_object(), json_object(), .capability = capability};
    if (!capability) {
        survey s = take_survey(true);
        e.capability = s.gpus[0].capability;
        e.cuda_version = s.cuda_version;
    }
    const char *problem = examine_file(&e, text_of(&path), NULL);
    if (problem) {
        fprintf(stderr, "ballast doctor: cannot read \"%s\": %s\n", text_of(&path), problem);
        json_decref(e.report);
        e.report = NULL;
    } else {
        judge_imports(&e);
        conclude(&e);
    }
    text_free(&path);
    json_decref(e.seen);
    json_decref(e.imports);
    json_decref(e.exports);
    return e.report;
}

void print_program(const json_t *report) {
    printf("Program     %s\n", text_at(report, "program"));
    print_list("Wants      ", json_object_get(report, "wants"));
    size_t i;
    json_t *file;
    json_array_foreach(json_object_get(report, "files"), i, file) {
        printf("File        %s\n", text_at(file, "path"));
        print_list("  GPU code ", json_object_get(file, "gpu_code"));
        if (json_is_true(json_object_get(file, "static_cuda_runtime")))
            puts("  static    the CUDA runtime");
        if (json_is_true(json_object_get(file, "static_cublas"))) puts("  static    cuBLAS");
    }
}
