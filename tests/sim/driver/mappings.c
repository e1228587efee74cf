/* Ranges of addresses that are mapped bit by bit. Only a range's start may be mapped, in order. */
#include "internal.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 2 << 20 };

static allocation *range_at(const void *address) {
    for (allocation *a = allocations; a; a = a->next)
        if ((uintptr_t)address - (uintptr_t)a->start < a->reserved) return a;
    return NULL;
}

static cu_result check_pages(size_t bytes) {
    if (bytes > 0 && bytes % PAGE_BYTES == 0) return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE, "%zu bytes are not whole pages", bytes);
}

cu_result cuMemAddressReserve(void **start, size_t bytes, size_t alignment, void *wanted,
                              unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    TRY(alignment || wanted || flags ? CU_INVALID_VALUE : check_pages(bytes));
    *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                  -1, 0);
    if (*start == MAP_FAILED) return CU_OUT_OF_MEMORY;
    allocation *a = zeroed(sizeof *a);
    *a = (allocation){allocations, *start, .reserved = bytes, .device = current->device};
    allocations = a;
    return CU_SUCCESS;
}

cu_result cuMemAddressFree(void *start, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    allocation *a = range_at(start);
    if (!a || a->start != start || a->reserved != bytes || a->bytes > 0)
        return refuse(CU_INVALID_VALUE, "%p is not a whole, unmapped range", start);
    release(a);
    return CU_SUCCESS;
}

/* The memory is known by its size, and counts from when it is mapped. */
cu_result cuMemCreate(unsigned long long *memory, size_t bytes,
                      const cu_memory_properties *properties, unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    TRY(flags ? CU_INVALID_VALUE : check_pages(bytes));
    TRY(unsafe_under_capture("creating memory"));
    *memory = bytes;
    return bytes <= free_bytes(properties->location_id) ? CU_SUCCESS : CU_OUT_OF_MEMORY;
}

cu_result cuMemRelease(unsigned long long memory) {
    ENTER(NEEDS_CONTEXT);
    return check_pages(memory);
}

static cu_result check_next_pages(const char *start, size_t bytes) {
    const allocation *a = range_at(start);
    if (a && start == a->start + a->bytes && a->bytes + bytes <= a->reserved) return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE, "%p is not the next part of a range", (const void *)start);
}

cu_result cuMemMap(void *start, size_t bytes, size_t offset, unsigned long long memory,
                   unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    return offset || flags || memory != bytes ? CU_INVALID_VALUE : check_next_pages(start, bytes);
}

cu_result cuMemSetAccess(void *start, size_t bytes, const cu_memory_access *access, size_t count) {
    ENTER(NEEDS_CONTEXT);
    TRY(check_next_pages(start, bytes));
    if (count != 1 || access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) return CU_INVALID_VALUE;
    memset(start, NAN_BYTE, bytes);
    range_at(start)->bytes += bytes;
    return CU_SUCCESS;
}

cu_result cuMemUnmap(void *start, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    allocation *a = range_at(start);
    if (!a || (char *)start + bytes < a->start + a->bytes) return CU_INVALID_VALUE;
    TRY(unsafe_under_capture("unmapping"));
    a->bytes = (size_t)((char *)start - a->start);
    return CU_SUCCESS;
}
