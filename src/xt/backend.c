#include "xt/xt.h"

typedef struct {
    int count;
    void *starts[3];
} pinned_arrays;

/* Memory that cannot be pinned, or overlaps what has been, goes through the lanes' buffers. */
static void pin(pinned_arrays *pinned, call *asking, const matrix *m) {
    enum { FOR_EVERY_CONTEXT = 1 };
    if (is_empty(m)) return;
    place where = cuda_backend.locate(asking, m->address);
    int64_t elements = stored_index(m, m->rows - 1, m->cols - 1) + 1;
    if (where.host_can_reach && !where.bytes &&
        driver.cuMemHostRegister_v2(m->address, (size_t)(elements * element_size(m->type)),
                                    FOR_EVERY_CONTEXT) == CU_SUCCESS)
        pinned->starts[pinned->count++] = m->address;
}

static bool run_pinned(call *call, const product_op *op, bool solves) {
    const xt_handle *xt = xt_of(call);
    struct call asking = {.from.handle = xt->gpus[0].handle};
    const device *device = asking.from.handle->device;
    pinned_arrays pinned = {0};
    cu_context outer = NULL;
    bool pins = xt->pins && !call->rehearsing && device_enter(call, device, &outer);
    if (pins) {
        pin(&pinned, &asking, &op->a);
        pin(&pinned, &asking, &op->b);
        pin(&pinned, &asking, &op->c);
    }
    run_in_tiles(call, *op, solves);
    while (pinned.count > 0) driver.cuMemHostUnregister(pinned.starts[--pinned.count]);
    if (pins) device_leave(device, outer);
    return true;
}

static bool tiled_product(call *call, const product_op *op) { return run_pinned(call, op, false); }

static bool tiled_solve(call *call, const solve_op *op) {
    return run_pinned(call,
                      &(product_op){constant(-1), op->alpha, op->a, op->b, op->b, 1, op->b.type,
                                    FULL_PRECISION, false},
                      true);
}

/* The only map that level 3 has is the zeros of a solve with alpha = 0. */
static bool tiled_map(call *call, const map_op *op) {
    return tiled_product(call, &(product_op){.a = col_block(op->z, 0, 0),
                                             .b = row_block(op->z, 0, 0),
                                             .c = op->z,
                                             .batch = 1,
                                             .compute = op->compute});
}

/* The rehearsal takes the memory. */
static void tiled_run(call *call, call_work *work, const void *arguments) {
    xt_handle *xt = xt_of(call);
    os_acquire(&xt->busy);
    if (xt->gpu_count == 0) select_gpus(call, xt, 1, &(int){0});
    xt->side = 0;
    call_rehearse(call, work, arguments, 0);
    if (call->status == SUCCESS) call_perform(call, work, arguments, NULL);
    for (int i = 0; i < xt->gpu_count; i++) release_arena(call, &xt->gpus[i]);
    os_release(&xt->busy);
}

/* Any address will do for a matrix, and a call is complete when it returns. */
static place tiled_locate(call *call, const void *address) {
    return cpu_backend.locate(call, address);
}
static bool tiled_settle(call *call) { return cpu_backend.settle(call); }

/* See add_term(). */
static gram_method tiled_gram_method(call *call, const product_op *op) {
    (void)call;
    (void)op;
    return GRAM_AS_IT_IS;
}

const backend tiled_backend = {.name = "cuda in tiles",
                               .cuts_triangles = true,
                               .multiplies_in_place = true,
                               .locate = tiled_locate,
                               .settle = tiled_settle,
                               .run = tiled_run,
                               .map = tiled_map,
                               .product = tiled_product,
                               .gram_method = tiled_gram_method,
                               .solve = tiled_solve};
