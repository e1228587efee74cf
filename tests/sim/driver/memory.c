/* Allocations. Device memory is host memory that the simulator keeps a list of. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256, SPARSE_FROM = 1 << 20, NAN_FILE_BYTES = 8 << 20 };

/* A process may have only so many mappings, so a block is zero from here on. */
static const size_t MOST_NAN_BYTES = (size_t)4 << 30;

allocation *allocations;

static int nan_file(void) {
    static int file = -1;
    if (file >= 0) return file;
    file = memfd_create("NaN", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, NAN_FILE_BYTES) != 0) abort();
    void *contents = mmap(NULL, NAN_FILE_BYTES, PROT_WRITE, MAP_SHARED, file, 0);
    munmap(memset(contents, NAN_BYTE, NAN_FILE_BYTES), NAN_FILE_BYTES);
    return file;
}

/* Large blocks are private views of one file, so gigabytes of NaN cost only the pages written. */
static char *nan_memory(size_t bytes) {
    if (bytes < SPARSE_FROM) {
        void *start;
        return posix_memalign(&start, ALIGNMENT, bytes) ? NULL : memset(start, NAN_BYTE, bytes);
    }
    const int flags = MAP_PRIVATE | MAP_NORESERVE;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    for (size_t at = 0; at < bytes && at < MOST_NAN_BYTES; at += NAN_FILE_BYTES)
        if (mmap(start + at, smaller((int64_t)(bytes - at), NAN_FILE_BYTES), PROT_READ | PROT_WRITE,
                 flags | MAP_FIXED, nan_file(), 0) == MAP_FAILED) {
            munmap(start, bytes);
            return NULL;
        }
    return start;
}

static size_t total_bytes(cu_device device) {
    return sim.memory_bytes ? sim.memory_bytes : (int64_t)device_at(device)->memory_gib << 30;
}

size_t free_bytes(cu_device device) {
    size_t used = 0, total = total_bytes(device);
    for (allocation *a = allocations; a; a = a->next)
        if (a->kind == ON_DEVICE && a->device == device) used += a->bytes;
    return used < total ? total - used : 0;
}

cu_result allocate(void **address, allocation wanted) {
    if (wanted.bytes == 0) return CU_INVALID_VALUE;
    /* A graph's node takes its memory only when it is launched. */
    if (wanted.kind == ON_DEVICE && !wanted.dormant && wanted.bytes > free_bytes(wanted.device))
        return CU_OUT_OF_MEMORY;
    wanted.start = nan_memory(wanted.bytes);
    if (!wanted.start) return CU_OUT_OF_MEMORY;
    wanted.next = allocations;
    allocations = memcpy(zeroed(sizeof wanted), &wanted, sizeof wanted);
    sim_seen.allocations++;
    *address = wanted.start;
    return CU_SUCCESS;
}

void release(allocation *gone) {
    allocation **link = &allocations;
    while (*link != gone) link = &(*link)->next;
    *link = gone->next;
    if (gone->reserved)
        munmap(gone->start, gone->reserved);
    else if (!gone->is_registered)
        gone->bytes < SPARSE_FROM ? free(gone->start) : (void)munmap(gone->start, gone->bytes);
    free(gone);
}

allocation *allocation_at(const void *address) {
    allocation *a = allocations;
    while (a && (uintptr_t)address - (uintptr_t)a->start >= a->bytes) a = a->next;
    return a;
}

void release_memory_of(cu_context context, cu_graph graph) {
    for (allocation *a = allocations, *next; a; a = next) {
        next = a->next;
        if (a->context == context && a->graph == graph) release(a);
    }
}

sim_resources sim_held(void) {
    sim_resources held = {.pools = pool_count,
                          .libraries = library_count,
                          .context_references = context_references()};
    for (allocation *a = allocations; a; a = a->next) {
        held.allocations++;
        held.bytes += (int64_t)a->bytes;
    }
    return held;
}

static cu_result allocate_now(void **address, size_t bytes, memory_kind kind) {
    TRY(unsafe_under_capture("allocating"));
    return allocate(
        address,
        (allocation){.bytes = bytes, .kind = kind, .device = current->device, .context = current});
}

cu_result find_to_free(void *address, allocation **found) {
    *found = allocation_at(address);
    if (*found && (*found)->start == address) return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE, "freeing %p, which is not an allocation", address);
}

static cu_result free_now(void *address) {
    if (!address) return CU_SUCCESS;
    allocation *found;
    TRY(unsafe_under_capture("freeing"));
    TRY(find_to_free(address, &found));
    if (found->last_use.stream_id)
        return refuse(CU_INVALID_VALUE, "%p is freed with work in flight", address);
    /* Freeing to a pool waits for nothing. */
    if (!found->pool) host_waits_for(EVERY_STREAM);
    release(found);
    return CU_SUCCESS;
}

cu_result cuMemAlloc_v2(void **address, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return allocate_now(address, bytes, ON_DEVICE);
}

cu_result cuMemAllocManaged(void **address, size_t bytes, unsigned flags) {
    (void)flags;
    ENTER(NEEDS_CONTEXT);
    return allocate_now(address, bytes, MANAGED);
}

cu_result cuMemAllocHost_v2(void **address, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return allocate_now(address, bytes, PINNED);
}

cu_result cuMemFree_v2(void *address) {
    ENTER(NEEDS_CONTEXT);
    return free_now(address);
}

cu_result cuMemFreeHost(void *address) {
    ENTER(NEEDS_CONTEXT);
    return free_now(address);
}

cu_result cuMemHostRegister_v2(void *start, size_t bytes, unsigned flags) {
    enum { ALREADY_REGISTERED = 712 };
    (void)flags;
    ENTER(NEEDS_CONTEXT);
    for (const allocation *a = allocations; a; a = a->next)
        if (a->start < (char *)start + bytes && (char *)start < a->start + a->bytes)
            return ALREADY_REGISTERED;
    allocation *a = zeroed(sizeof *a);
    *a = (allocation){allocations, start, bytes, PINNED, .context = current, .is_registered = true};
    allocations = a;
    sim_seen.registrations++;
    return CU_SUCCESS;
}

cu_result cuMemHostUnregister(void *start) {
    ENTER(NEEDS_CONTEXT);
    return free_now(start);
}

cu_result cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER(NEEDS_CONTEXT);
    *available = free_bytes(current->device);
    *total = total_bytes(current->device);
    return CU_SUCCESS;
}

cu_result cuPointerGetAttributes(unsigned count, int *attributes, void **values,
                                 const void *address) {
    ENTER(NEEDS_INIT);
    const allocation *a = allocation_at(address);
    for (unsigned i = 0; i < count; i++) {
        int *value = values[i];
        if (attributes[i] == CU_POINTER_MEMORY_TYPE)
            *value = !a ? 0 : a->kind == PINNED ? CU_MEMORY_HOST : CU_MEMORY_DEVICE;
        else if (attributes[i] == CU_POINTER_IS_MANAGED)
            *value = a && a->kind == MANAGED;
        else if (attributes[i] == CU_POINTER_RANGE_START)
            *(void **)values[i] = a ? a->start : NULL;
        else if (attributes[i] == CU_POINTER_RANGE_BYTES)
            *(size_t *)values[i] = a ? a->bytes : 0;
        else
            return refuse(CU_INVALID_VALUE, "attribute %d is not simulated", attributes[i]);
    }
    return CU_SUCCESS;
}
