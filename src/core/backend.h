/* What a back end provides. */
#pragma once

#include "core/call.h"
#include "core/ops/copy.h"
#include "core/ops/epilogue.h"
#include "core/ops/grouped.h"
#include "core/ops/map.h"
#include "core/ops/one_pass.h"
#include "core/ops/product.h"
#include "core/ops/quantised.h"
#include "core/ops/recode.h"
#include "core/ops/reduce.h"
#include "core/ops/rotation.h"
#include "core/ops/solvers.h"
#include "core/settings.h"

/* Where an address lies. `bytes` is 0 if the extent of its allocation is not known. */
typedef struct {
    bool device_can_reach, host_can_reach;
    const char *start;
    int64_t bytes;
} place;

typedef struct backend {
    const char *name;
    bool cuts_triangles;      /* `product` does little work on a triangular A's zeros */
    bool multiplies_in_place; /* and it lets that product's C be B */

    /* A handle's `device`; NULL with the call failed. */
    void *(*open)(call *call);
    void (*close)(void *device);
    /* Waits for the work of every stream. NULL if calls are complete when they return. */
    void (*drain)(call *call);

    void *(*allocate)(call *call, int64_t bytes);
    void (*release)(call *call, void *address);
    place (*locate)(call *call, const void *address);

    /* Waits for the call's stream. False if that fails the call, or a capture forbids it. */
    bool (*settle)(call *call);

    /* How often the graph that the call was captured in has been launched; NULL if it was not
     * captured. The count lasts as long as the process. May itself be NULL. */
    const _Atomic int64_t *(*count_launches)(call *call);

    /* Implements call_run(). */
    void (*run)(call *call, call_work *work, const void *arguments);

    /* Operations, valid inside run(). Each returns false to decline, having done nothing; the
     * routines layer then offers it in parts. A rehearsal gets the same answer as the real run. */
    bool (*copy)(call *call, const copy_op *op);
    bool (*map)(call *call, const map_op *op);
    bool (*reduce)(call *call, const reduce_op *op);
    bool (*make_rotation)(call *call, const rotation_op *op);
    bool (*product)(call *call, const product_op *op);
    gram_method (*gram_method)(call *call, const product_op *op); /* NULL for the lower half */
    bool (*epilogue)(call *call, const epilogue_op *op);
    bool (*fused_product)(call *call, const fused_op *op); /* may be NULL */
    bool (*recode)(call *call, const recode_op *op);
    /* Both may be NULL. The second tells whether a listed group is better off in the list. */
    bool (*grouped)(call *call, const grouped_op *op);
    bool (*gains_from_grouping)(call *call, const grouped_op *op, int group);
    bool (*one_pass_product)(call *call, const one_pass_op *op);   /* may be NULL */
    bool (*quantised_product)(call *call, const quantised_op *op); /* may be NULL */
    bool (*solve)(call *call, const solve_op *op);
    bool (*solve_system)(call *call, const system_op *op); /* may be NULL */
    bool (*factor)(call *call, const factor_op *op);
    /* Reflects `rhs` by QR columns that are already factored, one at a time. May be NULL. */
    bool (*reflect)(call *call, const factor_op *op);
    bool (*invert)(call *call, const invert_op *op);
    bool (*interchange)(call *call, const interchange_op *op);
} backend;

extern const backend cuda_backend, cpu_backend;

/* Why there is no GPU at all; NULL if there is one, usable or not. */
const char *cuda_absence(void);

/* Offers an operation, such as `solve`, to the call's back end. True if nothing is left to do. */
#define OFFER(call, operation, op) \
    ((call)->status != SUCCESS || (call)->from.handle->backend->operation(call, op))

/* The one that the settings choose, or else `usual`. NULL with the call failed. */
const backend *chosen_backend(call *call, backend_choice usual);

/* A handle on the back end that the settings choose; NULL with the call failed. */
handle *handle_open(call *call);
handle *handle_open_on(call *call, const backend *backend);
void handle_close(handle *handle);
