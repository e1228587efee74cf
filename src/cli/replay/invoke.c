#include "cli/replay/invoke.h"

#include "cli/measure/machine.h"
#include "core/os/os.h"

#include <cublasLt.h>
#include <cublasXt.h>
#include <stdlib.h>
#include <string.h>

void require_success(const invocation *v, int status) {
    if (!status) return;
    const char *(*explain)(void);
    bool explains = os_find_function(v->cublas, "ballast_last_error", (void *)&explain);
    give_up("%s (status %d)", explains ? explain() : "the call fails", status);
}

#define IN(library, name, ...) \
    require_success(v, ((__typeof__(name) *)function_in(v->library, #name))(__VA_ARGS__))

static int64_t stated(const logged_call *call, const argument *owner, const char *name) {
    for (const argument *a = call->arguments; a < call->arguments + call->count; a++)
        if (a->owner == owner && strcmp(a->is.name, name) == 0) return a->integer;
    return 0;
}

static void *make_descriptor(const invocation *v, const argument *a) {
    void *made = NULL;
#define GIVEN(name) stated(v->call, a, #name)
    if (descriptor_kind(a) == LT_MATMUL)
        IN(lt, cublasLtMatmulDescCreate, (void *)&made, GIVEN(COMPUTE_TYPE), GIVEN(SCALE_TYPE));
    else if (descriptor_kind(a) == LT_TRANSFORM)
        IN(lt, cublasLtMatrixTransformDescCreate, (void *)&made, GIVEN(SCALE_TYPE));
    else if (a->text)
        IN(lt, cublasLtMatrixLayoutCreate, (void *)&made, GIVEN(TYPE), (uint64_t)GIVEN(ROWS),
           (uint64_t)GIVEN(COLS), GIVEN(LD));
#undef GIVEN
    return made;
}

static void *descriptor_function(const invocation *v, const argument *a, const char *verb) {
    static const char *const nouns[] = {[LT_LAYOUT] = "MatrixLayout",
                                        [LT_MATMUL] = "MatmulDesc",
                                        [LT_TRANSFORM] = "MatrixTransformDesc"};
    char name[64];
    snprintf(name, sizeof name, "cublasLt%s%s", nouns[descriptor_kind(a)], verb);
    return function_in(v->lt, name);
}

static void pass_attribute(const invocation *v, int index) {
    const argument *a = &v->call->arguments[index];
    /* The log does not hold what this one points to. */
    if (strcmp(a->is.name, "EMULATION_DESCRIPTOR") == 0) return;
    int (*set)(void *, int, const void *, size_t) =
        descriptor_function(v, a->owner, "SetAttribute");
    const void *value = a->is.kind == ARRAY ? (const void *)&v->address[index] : &a->integer;
    require_success(v, set(v->address[a->owner - v->call->arguments], a->attribute->id, value,
                           (size_t)a->is.bytes));
}

static void *make_list(const argument *a) {
    if (!a->text) return NULL;
    char *list = zeroed(strlen(a->text) * (size_t)a->is.bytes), *to = list;
    int64_t value;
    for (const char *rest = a->text; *rest && next_integer(&rest, &a->is, &value);
         to += a->is.bytes)
        write_integer(to, a->is.bytes, value);
    return list;
}

void pass_attributes(const invocation *v) {
    for (int i = 0; i < v->call->count; i++)
        if (v->call->arguments[i].owner) pass_attribute(v, i);
}

static void prepare_call(invocation *v) {
    const logged_call *call = v->call;
    unsigned count = 0;
    for (int i = 0; i < call->count; i++) {
        const argument *a = &call->arguments[i];
        if (a->owner) continue;
        bool is_integer = a->is.kind == INTEGER || a->is.kind == WORKSPACE_SIZE;
        v->types[count] = !is_integer        ? &ffi_type_pointer
                          : a->is.bytes == 8 ? &ffi_type_sint64
                                             : &ffi_type_sint32;
        const void **value = &v->values[count++];
        switch (a->is.kind) {
        case HANDLE: *value = (const void *)&v->handle; break;
        case STREAM: *value = (const void *)&work_stream; break;
        case WORKSPACE: *value = (const void *)&v->workspace; break;
        case WORKSPACE_SIZE: *value = &call->workspace_bytes; break;
        case INTEGER: *value = &a->integer; break;
        default: *value = (const void *)&v->address[i];
        }
    }
    const char *name = call->function->name;
    v->function = function_in(strstr(name, "cublasLt") ? v->lt : v->cublas, name);
    ffi_prep_cif(&v->interface, FFI_DEFAULT_ABI, count, &ffi_type_sint, v->types);
}

void begin_invocation(invocation *v) {
    const logged_call *call = v->call;
    prepare_call(v);
    if (is_xt(v)) {
        IN(cublas, cublasXtCreate, (void *)&v->handle);
        IN(cublas, cublasXtDeviceSelect, v->handle, 1, (int[]){0});
        return;
    }
    /* As in a program, one handle serves every call. Setting its stream drops the last workspace.
     */
    static void *handle;
    if (!handle) IN(cublas, cublasCreate_v2, (void *)&handle);
    v->handle = handle;
    IN(cublas, cublasSetStream_v2, v->handle, work_stream);
    IN(cublas, cublasSetPointerMode_v2, v->handle, call->pointer_mode);
    IN(cublas, cublasSetMathMode, v->handle, call->math_mode);
    if (call->workspace_bytes > 0) {
        v->workspace = take_memory(call->workspace_bytes);
        IN(cublas, cublasSetWorkspace_v2, v->handle, v->workspace, (size_t)call->workspace_bytes);
    }
    for (int i = 0; i < call->count; i++) {
        const argument *a = &call->arguments[i];
        if (a->is.kind == INTEGERS) v->address[i] = make_list(a);
        if (a->is.kind == DESCRIPTOR) v->address[i] = make_descriptor(v, a);
    }
}

void end_invocation(const invocation *v) {
    for (int i = 0; i < v->call->count; i++) {
        const argument *a = &v->call->arguments[i];
        if (a->is.kind == INTEGERS) free(v->address[i]);
        if (a->is.kind == DESCRIPTOR && v->address[i])
            ((int (*)(void *))descriptor_function(v, a, "Destroy"))(v->address[i]);
    }
    if (is_xt(v)) IN(cublas, cublasXtDestroy, v->handle);
}

int invoke(invocation *v) {
    /* libffi may write to the list. */
    void *values[MOST_ARGUMENTS];
    memcpy((void *)values, (const void *)v->values, v->interface.nargs * sizeof *values);
    ffi_arg status;
    ffi_call(&v->interface, FFI_FN(v->function), &status, values);
    return (int)status;
}
