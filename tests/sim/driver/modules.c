/* Kernels. Images are ignored: a name is looked up in the host builds of the modules,
 * each a shared object of its own, so that two families may use the same names inside. */
#include "internal.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_SHARED_LIMIT = 48 << 10 };

static const char *const module_files[] = {
#include "module_files.inc"
};
static void *modules[sizeof module_files / sizeof *module_files];

static cu_function functions;
int64_t library_count;

static const sim_kernel *find_code(const char *name) {
    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++) {
        if (!modules[i]) modules[i] = dlopen(module_files[i], RTLD_NOW);
        const sim_kernel *code = modules[i] ? dlsym(modules[i], name) : NULL;
        if (code) return code;
    }
    return NULL;
}

static cu_function function_for(const sim_kernel *code, const char *name,
                                unsigned long long context_id) {
    for (cu_function f = functions; f; f = f->next)
        if (f->code == code && f->context_id == context_id) return f;
    cu_function f = zeroed(sizeof *f);
    *f = (struct cu_function){functions, code, context_id, DEFAULT_SHARED_LIMIT, ""};
    snprintf(f->name, sizeof f->name, "%s", name);
    return functions = f;
}

/* NOLINTBEGIN(readability-non-const-parameter): the driver's signature */
cu_result cuLibraryLoadData(cu_library *library, const void *image, int *jit_options,
                            void **jit_values, unsigned jit_count, int *options, void **values,
                            unsigned count) {
    /* NOLINTEND(readability-non-const-parameter) */
    (void)jit_options;
    (void)jit_values;
    (void)jit_count;
    (void)options;
    (void)values;
    (void)count;
    ENTER(NEEDS_INIT);
    if (!image) return CU_INVALID_VALUE;
    *library = (cu_library)modules;
    library_count++;
    return CU_SUCCESS;
}

cu_result cuLibraryGetKernel(cu_kernel *kernel, cu_library library, const char *name) {
    ENTER(NEEDS_INIT);
    if (library != (cu_library)modules) return CU_INVALID_HANDLE;
    const sim_kernel *code = find_code(name);
    if (!code) return refuse(CU_NOT_FOUND, "no module has %s: build the target \"sim\"", name);
    *kernel = (cu_kernel)function_for(code, name, 0);
    return CU_SUCCESS;
}

cu_result cuKernelGetFunction(cu_function *function, cu_kernel kernel) {
    ENTER(NEEDS_CONTEXT);
    cu_function unbound = (cu_function)kernel;
    if (!unbound) return CU_INVALID_HANDLE;
    *function = function_for(unbound->code, unbound->name, current->id);
    return CU_SUCCESS;
}

/* Kernels pass for having been compiled for the device. */
cu_result cuFuncGetAttribute(int *value, int attribute, cu_function function) {
    ENTER(NEEDS_CONTEXT);
    if (!function || function->context_id != current->id) return CU_INVALID_HANDLE;
    if (attribute != CU_FUNCTION_PTX_VERSION)
        return refuse(CU_INVALID_VALUE, "attribute %d is not simulated", attribute);
    *value = 10 * device_at(current->device)->major + device_at(current->device)->minor;
    return CU_SUCCESS;
}

cu_result cuFuncSetAttribute(cu_function function, int attribute, int value) {
    ENTER(NEEDS_CONTEXT);
    if (!function || function->context_id != current->id) return CU_INVALID_HANDLE;
    if (attribute != CU_FUNCTION_MAX_DYNAMIC_SHARED)
        return refuse(CU_INVALID_VALUE, "attribute %d is not simulated", attribute);
    if (value < 0 || value > device_at(current->device)->shared_per_block)
        return refuse(CU_INVALID_VALUE, "%s asks for %d bytes of shared memory, above the device's",
                      function->name, value);
    function->shared_limit = value;
    return CU_SUCCESS;
}
