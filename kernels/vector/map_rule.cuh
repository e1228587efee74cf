// What an operation that goes entry by entry makes of each.
#pragma once

#include "core/ops/map.h"
#include "core/ops/rotation.h"
#include "operands.cuh"

// z = a x + b y, and for the kinds that update x too, x = c x + d y.
template <class T> struct rule {
    map_kind kind;
    T a, b, c, d;
    bool reads_x, reads_y, changes;

    DEVICE rule(map_kind kind, const scalar &alpha, const scalar &beta)
        : kind(kind), a(value_of<T>(alpha)), b(value_of<T>(beta)), c(a), d(b),
          reads_x(uses_x(kind)), reads_y(uses_y(kind)), changes(true) {
        if (kind == MAP_COMBINE) {
            reads_x = !is_zero(a);
            reads_y = !is_zero(b);
        }
        if (kind == MAP_ROTATE) {
            a = -conjugate_if(true, d);
            b = c;
        }
    }

    DEVICE rule(map_kind kind, const scalar &alpha, const scalar &beta,
                const scalar (&param)[ROTATION_PARAMS])
        : rule(kind, alpha, beta) {
        if (kind == MAP_ROTATE_MODIFIED) {
            double h[4];
            for (int i = 0; i < 4; i++) h[i] = real_part(value_of<T>(param[i + 1]));
            changes = complete_modified_rotation(real_part(value_of<T>(param[0])), h);
            c = convert<T>(h[0]);
            a = convert<T>(h[1]);
            d = convert<T>(h[2]);
            b = convert<T>(h[3]);
        }
    }

    DEVICE T new_z(T x, T y) const {
        if (kind == MAP_COPY || kind == MAP_SWAP) return x;
        if (kind == MAP_MULTIPLY) return x * y;
        if (kind == MAP_AFFINE) return scaled(a, x) + b;
        if (kind == MAP_FILL) return b;
        return !reads_y ? scaled(a, x) : !reads_x ? scaled(b, y) : combined(b, y, a, x);
    }
    DEVICE T new_x(T x, T y) const { return kind == MAP_SWAP ? y : combined(c, x, d, y); }
};
