#pragma once

#include "gemm/common/tile_scheduler.h"
#include "kernel.cuh"

struct work_tile {
    int row, col, split, entry;
};

DEVICE work_tile tile_of(const tile_schedule &s, uint32_t item) {
    uint32_t group = divmod(item, s.tiles), col = divmod(group, s.group_tiles);
    int row = group * s.group_rows.value +
              divmod(col, group == s.last_group ? s.last_group_rows : s.group_rows);
    row = abs(s.first_row - row);
    // A group starts where the last one ended, whose columns L2 still holds.
    if (group % 2) col = s.cols - 1 - col;
    if (s.order) {
        int spare_row = 1 - s.order % 2;
        bool is_folded = row - spare_row < int(col);
        col = is_folded ? s.order - spare_row - col : col;
        row = is_folded ? s.order - 1 - row : row - spare_row;
    }
    int split = divmod(item, s.splits);
    if (s.is_transposed) return {int(col), row, split, int(item)};
    return {row, int(col), split, int(item)};
}
