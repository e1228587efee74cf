/* What one ELF file says about the libraries and the GPUs that it wants. */
#pragma once

#include "cli/doctor/fatbin.h"

#include <jansson.h>

typedef struct {
    int machine, word_bits;
    json_t *needed;  /* the names of libraries */
    json_t *imports; /* the cuBLAS names that it cannot start or run without */
    size_t tls_bytes;
    char *rpath, *runpath; /* NULL if absent */
    json_t *exports;       /* an object with the cuBLAS names that it defines */
    bool has_cublas;       /* its code, that is */
    bool has_runtime;      /* likewise, the CUDA runtime's */
    bool names_cublas;     /* in its data, as for dlopen */
    gpu_code code;
    const char *code_problem;
} elf_file;

/* NULL, or what is wrong with the file. Free it either way. */
const char *read_elf_file(const char *path, int capability, elf_file *file);
/* The same, but quick: only the machine, the libraries and where to find them, and the TLS. */
const char *read_elf_needs(const char *path, elf_file *file);
void free_elf_file(elf_file *file);

/* Whether the loader would take the file. It takes a damaged one too, and then fails. */
bool is_of_same_machine(const char *path, const elf_file *other);
