/* Contexts. Their records are never freed, so that a stale one is refused and not followed. */
#include "internal.h"

_Thread_local cu_context current;
static cu_context contexts;
static unsigned long long last_id;

static cu_context new_context(cu_device device, bool primary) {
    cu_context context = zeroed(sizeof *context);
    *context = (struct cu_context){.next = contexts, .device = device, .primary = primary};
    return contexts = context;
}

static cu_context primary_context(cu_device device) {
    for (cu_context context = contexts; context; context = context->next)
        if (context->primary && context->device == device) return context;
    return new_context(device, true);
}

static void destroy(cu_context context) {
    order_after(EVERY_STREAM, (stream_position){0});
    release_memory_of(context, NULL);
    context->id = 0;
    context->sticky = CU_SUCCESS;
}

int64_t context_references(void) {
    int64_t references = 0;
    for (cu_context context = contexts; context; context = context->next)
        references += context->references;
    return references;
}

cu_result cuDevicePrimaryCtxRetain(cu_context *retained, cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    cu_context context = *retained = primary_context(device);
    context->references++;
    if (!context->id) context->id = ++last_id;
    return CU_SUCCESS;
}

cu_result cuDevicePrimaryCtxRelease_v2(cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    cu_context context = primary_context(device);
    if (context->references == 0) return CU_INVALID_CONTEXT;
    if (--context->references == 0) destroy(context);
    return CU_SUCCESS;
}

cu_result cuDevicePrimaryCtxReset_v2(cu_device device) {
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    destroy(primary_context(device));
    return CU_SUCCESS;
}

cu_result cuCtxCreate_v2(cu_context *created, unsigned flags, cu_device device) {
    (void)flags;
    ENTER(NEEDS_INIT);
    if (!device_at(device)) return CU_INVALID_DEVICE;
    *created = current = new_context(device, false);
    current->id = ++last_id;
    return CU_SUCCESS;
}

cu_result cuCtxDestroy_v2(cu_context context) {
    ENTER(NEEDS_INIT);
    if (!context || !context->id || context->primary) return CU_INVALID_CONTEXT;
    destroy(context);
    if (current == context) current = NULL;
    return CU_SUCCESS;
}

cu_result cuCtxGetCurrent(cu_context *context) {
    ENTER(NEEDS_INIT);
    *context = current;
    return CU_SUCCESS;
}

cu_result cuCtxSetCurrent(cu_context context) {
    ENTER(NEEDS_INIT);
    current = context;
    return CU_SUCCESS;
}

cu_result cuCtxGetDevice(cu_device *device) {
    ENTER(NEEDS_INIT);
    if (!current) return CU_INVALID_CONTEXT;
    *device = current->device;
    return current->id ? CU_SUCCESS : CU_CONTEXT_IS_DESTROYED;
}

cu_result cuCtxGetId(cu_context context, unsigned long long *id) {
    ENTER(NEEDS_INIT);
    if (!context) context = current;
    if (!context) return CU_INVALID_CONTEXT;
    if (!context->id) return CU_CONTEXT_IS_DESTROYED;
    *id = context->id;
    return CU_SUCCESS;
}
