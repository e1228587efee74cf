#include "api/blas/own_blas.h"

#include "core/watch/receipt.h"
#include "offload/offload.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

int small_size;

typedef struct {
    int index;
    char file[4096];
} loaded_object;

static int name_object(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    loaded_object *wanted = data;
    return wanted->index-- == 0 &&
           snprintf(wanted->file, sizeof wanted->file, "%s", info->dlpi_name) >= 0;
}

/* Python's modules and other plug-ins load their BLAS outside the global scope. */
static void *search_local_scopes(const char *name) {
    Dl_info ours, found;
    dladdr(&small_size, &ours);
    for (int i = 1;; i++) {
        loaded_object object = {i, ""};
        if (!dl_iterate_phdr(name_object, &object)) return NULL;
        void *library = dlopen(object.file, RTLD_LAZY | RTLD_NOLOAD);
        void *function = library ? dlsym(library, name) : NULL;
        if (function && dladdr(function, &found) && found.dli_fbase != ours.dli_fbase)
            return function;
        if (library) dlclose(library);
    }
}

void *find_own_function(const char *name, void *_Atomic *cache) {
    void *function = dlsym(RTLD_NEXT, name);
    if (!function) function = search_local_scopes(name);
    if (!function) {
        /* What the loader would have done, had our definition not stood in. */
        fprintf(stderr, "ballast: the program calls %s, but has loaded no BLAS that has it\n",
                name);
        _exit(127);
    }
    small_size = ballast_host_small_size();
    sign_receipt(RECEIPT_FORWARDED, "");
    return *cache = function;
}
