/* Allocating, and copying between the host and the device. `k` is the size of an element. */
#include "routines/checks.h"

static int64_t positive(call *call, value_argument v) {
    if (v.value > 0) return size_of(call, v);
    call_fail(call, INVALID_VALUE, "%s is %s, but must be 1 or more", v.name, shown(v).text);
    return 1;
}

void ballast_alloc(call *call, const arguments *args) {
    int64_t count = positive(call, args->n), size = positive(call, args->k);
    if (call->status != SUCCESS || !call_needs(call, args->result.name, args->result.address))
        return;
    void *address = call->from.handle->backend->allocate(call, count * size);
    if (address) *(void **)args->result.address = address;
}

void ballast_free(call *call, const arguments *args) {
    if (args->a.address) call->from.handle->backend->release(call, (void *)args->a.address);
}

static void copy_work(call *call, const void *op) { copy_bytes(call, op); }

static int64_t pitch_of(call *call, const array_argument *array, int64_t run, int64_t count,
                        int64_t size) {
    int64_t step = positive(call, array->step);
    if (count <= 1) step = run;
    if (step < run)
        call_fail(call, INVALID_VALUE, "%s is %lld, but must be at least rows, which is %lld",
                  array->step.name, (long long)step, (long long)run);
    if ((double)step * (double)count * (double)size > 0x1p60)
        call_fail(call, INVALID_VALUE, "by its sizes, %s has over 2^60 bytes", array->name);
    return call->status == SUCCESS && count > 0 ? step * size : 0;
}

static void transfer(call *call, const arguments *args, int64_t run, int64_t count) {
    const transfer_arguments *how = args->more;
    int64_t size = positive(call, args->k);
    copy_op op = {.from = args->a.address,
                  .to = (void *)args->b.address,
                  .count = count,
                  .to_host = how->to_host,
                  .wait = !how->asynchronous};
    op.from_pitch = pitch_of(call, &args->a, run, count, size);
    op.to_pitch = pitch_of(call, &args->b, run, count, size);
    if (call->status != SUCCESS || run == 0 || count == 0) return;
    op.run_bytes = run * size;
    call->modes.stream = how->stream;
    if (call->seen) {
        const array_argument *on_device = how->to_host ? &args->a : &args->b;
        int64_t pitch = how->to_host ? op.from_pitch : op.to_pitch;
        note_array(call, on_device->name,
                   column_major(U8, on_device->address, op.run_bytes, count, pitch),
                   (count - 1) * pitch + op.run_bytes, 1);
    }
    if (call_needs(call, args->a.name, op.from) && call_needs(call, args->b.name, op.to))
        call_run(call, copy_work, &op);
}

void ballast_transfer_vector(call *call, const arguments *args) {
    transfer(call, args, 1, size_of(call, args->n));
}

void ballast_transfer_matrix(call *call, const arguments *args) {
    int64_t rows = size_of(call, args->m);
    transfer(call, args, rows, size_of(call, args->n));
}
