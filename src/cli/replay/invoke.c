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

static bool lacks_group_sizes(const logged_call *call, const argument *layout) {
    for (const argument *a = call->arguments; a < call->arguments + call->count; a++)
        if (a->owner == layout && a->is.kind == INTEGERS) return false;
    return stated(call, layout, "BATCH_MODE") == LT_GROUPED && !call->logged_status;
}

/* Frees the host's. */
static void *moved_to_device(void *list, int64_t bytes) {
    void *on_device = take_memory(bytes + 1);
    copy_memory(on_device, list, bytes);
    wait_for_work();
    free(list);
    return on_device;
}

/* For a call that was captured, whose sizes could not be read. */
static void *layout_of_empty_groups(const invocation *v, int64_t type, int64_t count) {
    int64_t bytes = count * (int64_t)sizeof(int64_t);
    void *zeros = moved_to_device(zeroed((size_t)bytes), bytes), *made = NULL;
    IN(lt, cublasLtGroupedMatrixLayoutCreate, (void *)&made, type, (int)count, zeros, zeros, zeros);
    return made;
}

static void *make_descriptor(const invocation *v, const argument *a) {
    void *made = NULL;
#define GIVEN(name) stated(v->call, a, #name)
    if (descriptor_kind(a) == LT_MATMUL)
        IN(lt, cublasLtMatmulDescCreate, (void *)&made, GIVEN(COMPUTE_TYPE), GIVEN(SCALE_TYPE));
    else if (descriptor_kind(a) == LT_TRANSFORM)
        IN(lt, cublasLtMatrixTransformDescCreate, (void *)&made, GIVEN(SCALE_TYPE));
    else if (lacks_group_sizes(v->call, a))
        made = layout_of_empty_groups(v, GIVEN(TYPE), larger(1, GIVEN(BATCH_COUNT)));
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
    const void *value = a->is.kind == INTEGER ? (const void *)&a->integer : &v->address[index];
    require_success(v, set(v->address[a->owner - v->call->arguments], a->attribute->id, value,
                           (size_t)a->is.bytes));
}

static void *make_list(const argument *a, int bytes) {
    if (!a->text) return NULL;
    char *list = zeroed(strlen(a->text) * (size_t)bytes), *to = list;
    int64_t value;
    for (const char *rest = a->text; *rest && next_integer(&rest, &a->is, &value); to += bytes)
        write_integer(to, bytes, value);
    return list;
}

/* A grouped layout's sizes go to the device. */
static void *make_size_array(const logged_call *call, const argument *a) {
    bool is_leading = strcmp(a->is.name, "LD_ARRAY") == 0;
    const char *width = is_leading ? "LD_ARRAY_INTEGER_WIDTH" : "ROWS_COLS_ARRAY_INTEGER_WIDTH";
    int bytes = stated(call, a->owner, width) ? 8 : 4;
    return moved_to_device(make_list(a, bytes), (int64_t)strlen(a->text) * bytes);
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
        if (a->is.kind == INTEGERS)
            v->address[i] = a->owner ? make_size_array(call, a) : make_list(a, a->is.bytes);
        if (a->is.kind == DESCRIPTOR) v->address[i] = make_descriptor(v, a);
    }
}

void end_invocation(const invocation *v) {
    for (int i = 0; i < v->call->count; i++) {
        const argument *a = &v->call->arguments[i];
        if (a->is.kind == INTEGERS && !a->owner) free(v->address[i]);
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
