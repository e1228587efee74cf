#include "cli/doctor/elf/elf_file.h"

#include "cli/json.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char damaged[] = "it is cut short or damaged";

static void read_dynamic(Elf *elf, const GElf_Shdr *section, Elf_Data *data, elf_file *file) {
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = elf_strptr(elf, section->sh_link, entry.d_un.d_val);
        if (!text) continue;
        if (entry.d_tag == DT_NEEDED) json_array_append_new(file->needed, words(text));
        if (entry.d_tag == DT_RPATH && !file->rpath) file->rpath = strdup(text);
        if (entry.d_tag == DT_RUNPATH && !file->runpath) file->runpath = strdup(text);
    }
}

/* cuBLASMp and cuBLASMg are libraries of their own, which call cuBLAS. */
static bool is_cublas_name(const char *name) {
    return fnmatch("cublas[A-Z]*", name, 0) == 0 && fnmatch("cublasM[pg][A-Z]*", name, 0) != 0;
}

static void note_name(elf_file *file, const GElf_Sym *symbol, const char *name) {
    if (symbol->st_shndx != SHN_UNDEF)
        json_object_set_new(file->exports, name, json_true());
    else if (GELF_ST_BIND(symbol->st_info) != STB_WEAK)
        json_array_append_new(file->imports, words(name));
}

static void read_symbols(Elf *elf, const GElf_Shdr *section, Elf_Data *data, elf_file *file) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, section->sh_link, symbol.st_name);
        if (!name) continue;
        if (section->sh_type == SHT_DYNSYM && is_cublas_name(name)) note_name(file, &symbol, name);
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
        file->has_cublas |= strcmp(name, "cublasCreate_v2") == 0 ||
                            strcmp(name, "cublasInit") == 0 || strcmp(name, "cublasLtCreate") == 0;
        file->has_runtime |= strcmp(name, "cudaRuntimeGetVersion") == 0;
    }
}

static bool holds(const Elf_Data *data, const char *text) {
    return memmem(data->d_buf, data->d_size, text, strlen(text)) != NULL;
}

typedef enum { HEADER, NEEDS, EVERYTHING } depth;

static const char *read_sections(Elf *elf, elf_file *file, depth depth) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0) return damaged;
    for (Elf_Scn *s = NULL; (s = elf_nextscn(elf, s));) {
        GElf_Shdr section;
        Elf_Data *data = elf_getdata(s, NULL);
        const char *name =
            gelf_getshdr(s, &section) ? elf_strptr(elf, names, section.sh_name) : NULL;
        if (!name || (!data && section.sh_size > 0)) return damaged;
        if (section.sh_flags & SHF_TLS) file->tls_bytes += section.sh_size + section.sh_addralign;
        if (!data || !data->d_buf) continue;
        if (section.sh_type == SHT_DYNAMIC) read_dynamic(elf, &section, data, file);
        if (depth == NEEDS) continue;
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(elf, &section, data, file);
        if (strcmp(name, ".nv_fatbin") == 0)
            file->code_problem = read_fatbins(data->d_buf, data->d_size, &file->code);
        if (strcmp(name, ".rodata") != 0) continue;
        /* A stripped copy of cuBLAS still has the names of its own variables. */
        file->has_cublas |= holds(data, "CUBLAS_LOGDEST_DBG");
        file->names_cublas = holds(data, "libcublas");
    }
    return NULL;
}

static const char *foreign_kind(int descriptor) {
    char start[2] = "";
    if (pread(descriptor, start, sizeof start, 0) == 0) return "it is empty";
    if (memcmp(start, "#!", 2) == 0)
        return "it is a script; name the program or the library that it starts";
    if (memcmp(start, "MZ", 2) == 0) return "it is a Windows program, and only ELF files are read";
    return memcmp(start, ELFMAG, 2) == 0 ? damaged : "it is not an ELF program or library";
}

static const char *read_file(const char *path, elf_file *file, depth depth) {
    /* A pipe must not make this wait. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    struct stat facts;
    if (descriptor < 0) return strerror(errno);
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        close(descriptor);
        return "it is not a plain file";
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    const char *problem = NULL;
    if (!gelf_getehdr(elf, &header))
        problem = foreign_kind(descriptor);
    else if (header.e_shoff == 0)
        problem = "it has no table of sections, so it may be packed; unpack it first";
    else if (!elf_nextscn(elf, NULL))
        problem = damaged;
    else {
        file->machine = header.e_machine;
        file->word_bits = 32 * header.e_ident[EI_CLASS];
    }
    if (!problem && depth > HEADER) problem = read_sections(elf, file, depth);
    elf_end(elf);
    close(descriptor);
    return problem;
}

const char *read_elf_file(const char *path, int capability, elf_file *file) {
    *file = (elf_file){.needed = json_array(),
                       .imports = json_array(),
                       .exports = json_object(),
                       .code.capability = capability};
    return read_file(path, file, EVERYTHING);
}

const char *read_elf_needs(const char *path, elf_file *file) {
    *file = (elf_file){.needed = json_array()};
    return read_file(path, file, NEEDS);
}

void free_elf_file(elf_file *file) {
    json_decref(file->needed);
    json_decref(file->imports);
    json_decref(file->exports);
    free(file->rpath);
    free(file->runpath);
}

bool is_of_same_machine(const char *path, const elf_file *other) {
    elf_file file = {0};
    if (read_file(path, &file, HEADER) == damaged) return true;
    return file.machine == other->machine && file.word_bits == other->word_bits;
}
