/* Copies between host and device memory. */
#include "internal.h"

#include <limits.h>
#include <string.h>

typedef struct {
    task task;
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, width, height;
} copy;

static void run_copy(const task *task) {
    const copy *c = (const copy *)task;
    for (size_t row = 0; row < c->height; row++)
        memmove(c->to + row * c->to_pitch, c->from + row * c->from_pitch, c->width);
}

/* An address outside every allocation is taken for pageable host memory. */
static cu_result check_side(const char *start, size_t bytes) {
    const allocation *a = allocation_at(start);
    if (!start) return CU_INVALID_VALUE;
    if (!a || bytes <= a->bytes - (size_t)(start - a->start)) return CU_SUCCESS;
    return refuse(CU_INVALID_VALUE, "a copy of %zu bytes runs past its allocation", bytes);
}

static cu_result submit_copy(copy c, cu_stream stream) {
    if (c.width == 0 || c.height == 0) return CU_SUCCESS;
    TRY(check_side(c.to, (c.height - 1) * c.to_pitch + c.width));
    TRY(check_side(c.from, (c.height - 1) * c.from_pitch + c.width));
    sim_seen.bytes_copied += (int64_t)(c.width * c.height);
    c.task = (task){.run = run_copy, .size = sizeof c};
    return submit(stream, &c.task);
}

static cu_result copy_bytes(void *to, const void *from, size_t bytes, cu_stream stream) {
    return submit_copy((copy){.to = to, .from = from, .width = bytes, .height = 1}, stream);
}

static cu_result copy_and_wait(void *to, const void *from, size_t bytes) {
    host_waits_for(next_position(CU_STREAM_LEGACY));
    return copy_bytes(to, from, bytes, CU_STREAM_LEGACY);
}

cu_result cuMemcpyAsync(void *to, const void *from, size_t bytes, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(to, from, bytes, stream);
}

static char *first_byte(const cu_copy_side *side) {
    const char *base = side->memory_type == CU_MEMORY_HOST ? side->host : side->device;
    return base ? (char *)base + side->y * side->pitch + side->x : NULL;
}

cu_result cuMemcpy2DAsync_v2(const cu_copy_2d *c, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    size_t to = c->to.pitch, from = c->from.pitch;
    if (to < c->width || from < c->width || to > INT_MAX || from > INT_MAX)
        return refuse(CU_INVALID_VALUE, "pitches of %zu and %zu bytes cannot carry rows of %zu", to,
                      from, c->width);
    return submit_copy(
        (copy){{0}, first_byte(&c->to), first_byte(&c->from), to, from, c->width, c->height},
        stream);
}

cu_result cuMemcpy(void *to, const void *from, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return copy_and_wait(to, from, bytes);
}

cu_result cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return bytes && !allocation_at(to) ? CU_INVALID_VALUE : copy_and_wait(to, from, bytes);
}

cu_result cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    return bytes && !allocation_at(from) ? CU_INVALID_VALUE : copy_and_wait(to, from, bytes);
}

cu_result cuMemsetD8_v2(void *to, unsigned char value, size_t bytes) {
    ENTER(NEEDS_CONTEXT);
    cu_graph capture;
    TRY(open_stream(CU_STREAM_LEGACY, &capture));
    if (!allocation_at(to)) return CU_INVALID_VALUE;
    TRY(check_side(to, bytes));
    memset(to, value, bytes);
    return CU_SUCCESS;
}
