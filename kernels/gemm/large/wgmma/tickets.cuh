// How persistent clusters share out items when some may start late, because another kernel holds
// their SMs. Each has a list, of every `lists`th item, so neighbours work on neighbouring tiles.
// When that is done, it steals from the list that is furthest behind.
#pragma once

#include "kernel.cuh"
#include "ptx/memory.cuh"

struct ticket_lists {
    uint64_t *counters;
    uint32_t lists, items;

    // Returns `lists` if none has an item left. Ties fall differently for each thief.
    DEVICE uint32_t furthest_behind(uint32_t thief) const {
        constexpr uint32_t LIST_BITS = 10, MOST_DRAWN = (1 << 32 - LIST_BITS) - 2;
        uint32_t least = UINT32_MAX;
#pragma unroll 1
        for (uint32_t list = threadIdx.x % WARP; list < lists; list += WARP) {
            uint32_t drawn = load_fresh(counters + list);
            if (list + drawn * lists < items)
                least = min(least, min(drawn, MOST_DRAWN) << LIST_BITS | list ^ thief);
        }
        least = ~warp_max(~least);
        return least == UINT32_MAX ? lists : least % (1 << LIST_BITS) ^ thief;
    }

    DEVICE uint32_t count_up(uint32_t counter, uint32_t last) const {
        uint32_t before = 0;
        if (threadIdx.x % WARP == 0)
            before = draw_ticket(reinterpret_cast<uint32_t *>(counters + counter), last);
        return from_lane(before, 0);
    }

    // A whole warp calls this, until it returns `items`. The last to get that zeroes the counters
    // for the next launch.
    DEVICE uint32_t draw(uint32_t &list, uint32_t thief) const {
#pragma unroll 1
        for (; list < lists; list = furthest_behind(thief))
            if (uint32_t item = list + count_up(list, UINT32_MAX) * lists; item < items)
                return item;
        if (count_up(lists, lists - 1) == lists - 1)
            for (uint32_t own = threadIdx.x % WARP; own < lists; own += WARP)
                store_fresh(counters + own, 0);
        return items;
    }
};
