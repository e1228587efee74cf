#include "api/blas/own_blas.h"

#include "core/watch/receipt.h"
#include "offload/offload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

int small_size;

typedef struct {
    int index;
    const void *address;
    uintptr_t start, size; /* of the segment that holds the address */
    char file[4096];
} loaded_object;

static int name_by_index(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    loaded_object *wanted = data;
    return wanted->index-- == 0 &&
           snprintf(wanted->file, sizeof wanted->file, "%s", info->dlpi_name) >= 0;
}

static int name_by_address(struct dl_phdr_info *info, size_t size, void *data) {
    loaded_object *wanted = data;
    for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
        uintptr_t start = info->dlpi_addr + p->p_vaddr;
        if (p->p_type != PT_LOAD || (uintptr_t)wanted->address - start >= p->p_memsz) continue;
        wanted->start = start;
        wanted->size = p->p_memsz;
        return name_by_index(info, size, data);
    }
    return 0;
}

/* An object that has it is held open, so that the binding stays good. */
static void *search_scope_of(const char *file, const char *name) {
    Dl_info ours, found;
    dladdr(&small_size, &ours);
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : NULL;
    if (function && dladdr(function, &found) && found.dli_fbase != ours.dli_fbase) return function;
    if (library) dlclose(library);
    return NULL;
}

/* For a caller that links no BLAS itself, or that came by a tail call. */
static void *search_every_scope(const char *name) {
    void *function = NULL;
    for (int i = 1; !function; i++) {
        loaded_object object = {.index = i};
        if (!dl_iterate_phdr(name_by_index, &object)) return NULL;
        function = search_scope_of(object.file, name);
    }
    return function;
}

/* The loader's order: the global scope, and then that of the caller, such as a Python module. */
static binding binding_for(const char *name, const void *caller) {
    void *function = dlsym(RTLD_NEXT, name);
    if (function) return (binding){0, UINTPTR_MAX, function, NULL};
    loaded_object object = {.address = caller, .start = (uintptr_t)caller, .size = 1};
    if (dl_iterate_phdr(name_by_address, &object)) function = search_scope_of(object.file, name);
    return (binding){object.start, object.size, function ? function : search_every_scope(name),
                     NULL};
}

void *bind_own_function(const char *name, binding *_Atomic *bindings, const void *caller) {
    binding found = binding_for(name, caller);
    if (!found.function) {
        /* What the loader would have done, had our definition not stood in. */
        fprintf(stderr, "ballast: the program calls %s, but has loaded no BLAS that has it\n",
                name);
        _exit(127);
    }
    small_size = ballast_host_small_size();
    sign_receipt(RECEIPT_FORWARDED, "");
    binding *kept = malloc(sizeof *kept);
    if (!kept) return found.function;
    *kept = found;
    while (!atomic_compare_exchange_weak(bindings, &kept->next, kept)) continue;
    return found.function;
}
