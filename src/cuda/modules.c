/* Loads kernels on first use, a small module at a time, so that nothing is slow to start. */
#include "cuda/device.h"
#include "cuda/images.h"

#include <stdio.h>

enum { LONGEST_NAME = 64, USUAL_SHARED_LIMIT = 48 << 10, FIRST_DEPENDENT_LAUNCH = 90 };

static cu_result load_library(module_image *image, cu_library *library) {
    static os_lock lock = OS_LOCK_INIT;
    cu_result result = CU_SUCCESS;
    os_acquire(&lock);
    *library = image->library;
    if (!*library)
        result = driver.cuLibraryLoadData(library, image->start, NULL, NULL, 0, NULL, NULL, 0);
    if (result == CU_SUCCESS) image->library = *library;
    os_release(&lock);
    return result != CU_SUCCESS && image->start == image->end ? CU_NO_BINARY_FOR_GPU : result;
}

static cu_result load_function(const step *step, cu_function *function) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s_%s", step->kernel->family, element_name(step->type));
    module_image *image = image_named(name);
    cu_library library;
    cu_kernel unbound;
    cu_result result = image ? load_library(image, &library) : CU_NOT_FOUND;
    snprintf(name, sizeof name, "%s_%s", step->kernel->name, element_name(step->type));
    if (result == CU_SUCCESS) result = driver.cuLibraryGetKernel(&unbound, library, name);
    return result == CU_SUCCESS ? driver.cuKernelGetFunction(function, unbound) : result;
}

static loaded_kernel *slot_for(device *d, const step *step) {
    for (size_t i = (uintptr_t)step->kernel / sizeof(kernel) * 5 + step->type;; i++) {
        loaded_kernel *slot = &d->kernels[i % KERNEL_SLOTS];
        if (!slot->kernel || (slot->kernel == step->kernel && slot->type == step->type))
            return slot;
    }
}

static cu_result fill_slot(const step *step, loaded_kernel *slot) {
    cu_function function = NULL;
    int compiled_for = 0;
    cu_result result = load_function(step, &function);
    if (result == CU_SUCCESS)
        result = driver.cuFuncGetAttribute(&compiled_for, CU_FUNCTION_PTX_VERSION, function);
    if (result == CU_SUCCESS)
        *slot = (loaded_kernel){step->kernel, step->type, function, false,
                                compiled_for >= FIRST_DEPENDENT_LAUNCH};
    return result;
}

loaded_kernel device_kernel(call *call, device *d, const step *step) {
    os_acquire(&d->kernels_lock);
    loaded_kernel *slot = slot_for(d, step);
    cu_result result = slot->function ? CU_SUCCESS : fill_slot(step, slot);
    if (result == CU_SUCCESS && step->shared_bytes > USUAL_SHARED_LIMIT &&
        !slot->has_large_shared) {
        result = driver.cuFuncSetAttribute(slot->function, CU_FUNCTION_MAX_DYNAMIC_SHARED,
                                           d->gpu.shared_per_block);
        slot->has_large_shared = result == CU_SUCCESS;
    }
    loaded_kernel loaded = *slot;
    os_release(&d->kernels_lock);
    return driver_did(call, result, EXECUTION_FAILED, "load a kernel") ? loaded
                                                                       : (loaded_kernel){0};
}
