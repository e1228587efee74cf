// Turns a family's list into entry points, and hands a block its work items.
#pragma once

#include "numbers.cuh"
#include "params.h"
#include "ptx/entry.cuh"

// Defines <name>_<ELEMENT>, which runs the template `name`. The build sets ELEMENT for each module.
#define DEFINE_KERNEL(family, name, params, threads, blocks) \
    DEFINE_KERNEL_FOR(ELEMENT, name, params, threads, blocks)
#define DEFINE_KERNEL_FOR(type, name, params, threads, blocks) \
    DEFINE_KERNEL_NAMED(type, name, params, threads, blocks)
#define DEFINE_KERNEL_NAMED(type, name, params, threads, blocks) \
    ENTRY_POINT(name##_##type, params, threads, blocks, name<type>)

DEVICE void overlap_launches() {
    if (gridDim.x <= MOST_DEPENDENT_BLOCKS) {
        await_prior_grids();
        launch_dependents();
    }
}

// The block's only item; or, in a step with `most_blocks`, its first, with others gridDim.x apart.
DEVICE int64_t block_item(slice work) { return work.first + blockIdx.x; }

// Takes the lowest digit, in base `radix`, off a work item's number.
DEVICE int64_t divmod(int64_t &item, int64_t radix) {
    // The hardware has no division, and the 64-bit routine is five times as long.
    int64_t rest = (item | radix) >> 32 ? item / radix : uint32_t(item) / uint32_t(radix);
    int64_t digit = item - rest * radix;
    item = rest;
    return digit;
}

DEVICE int divmod(uint32_t &number, fast_divisor d) {
    uint32_t rest = __umulhi(2 * number, d.reciprocal) >> d.shift, digit = number - rest * d.value;
    number = rest;
    return digit;
}
