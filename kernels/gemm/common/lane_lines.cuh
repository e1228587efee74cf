#pragma once

#include "ptx/entry.cuh"

// Where a lane finds COUNT lines of an operand, 8 apart, in shared memory. Lines past the last
// repeat it, and what they yield is never written. A Layout has the two pitches, and `global`.
template <class E, int COUNT, class Layout> struct lane_lines {
    const Layout &layout;
    int places[COUNT], next; // `next` leads to the lane's first k of a step

    DEVICE lane_lines(const Layout &s, int line, int lines) : layout(s) {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            places[e] = opaque(min(line + 8 * e, lines - 1) * s.row_pitch);
    }

    DEVICE bool is_conjugated() const { return layout.global.conjugated; }
    DEVICE void start(int corner, int k) { next = corner + k * layout.col_pitch; }
    DEVICE void skip(int k) { next = opaque(next + k * layout.col_pitch); }
    // Whether neighbouring 16-bit values of k make aligned words, which take far fewer loads.
    DEVICE bool has_words() const {
        return layout.col_pitch == 2 && (next | layout.row_pitch) % 4 == 0;
    }
    DEVICE E at(int line, int k, bool present) const {
        return present ? shared_at<E>(opaque(next + k * layout.col_pitch) + places[line]) : E{};
    }
};
