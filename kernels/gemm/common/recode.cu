// Between encoded matrices and plain ones. A thread takes an entry at a time, so the instructions
// that find it bound these.
#include "gemm/common/recode.h"
#include "kernel.cuh"
#include "operands.cuh"

// Calls `use(entry, i, j, plain, exists)` in whole warps. `plain` is where the entry's first part
// is.
template <class Use> DEVICE void for_each_entry(const recode_params &p, slice work, Use use) {
    const matrix &m = p.op.plain;
    int64_t entry = block_item(work);
    int64_t along = divmod(entry, p.tiles_along) * RECODE_RUN + threadIdx.x % RECODE_RUN;
    int64_t first = divmod(entry, p.tiles_across) * RECODE_RUNS;
    int64_t end = smaller(first + RECODE_RUNS, p.runs_are_rows ? m.rows : m.cols);
    char *base = batch_address(&m, entry);
#pragma unroll 1
    for (int64_t run = first + threadIdx.x / RECODE_RUN; run < end;
         run += RECODE_THREADS / RECODE_RUN) {
        int64_t i = p.runs_are_rows ? run : along, j = p.runs_are_rows ? along : run;
        int64_t index = stored_index(&m, m.first_row + i, m.first_col + j);
        use(entry, i, j, base + index * element_size(m.type), i < m.rows && j < m.cols);
    }
}

template <class T> DEVICE void decode(const recode_params &p, slice work) {
    const recode_op &op = p.op;
    element_type from = real_type(op.stored.type), to = real_type(op.plain.type);
    for_each_entry(p, work, [&](int64_t entry, int64_t i, int64_t j, char *plain, bool exists) {
        if (!exists) return;
        stored_place at = place_in_storage(&op, entry, i, j);
        auto *bytes = reinterpret_cast<const uint8_t *>(at.base);
        scale_scheme scheme = op.encoding.scheme;
        uint8_t scale = scheme.format ? load(scale_address(&op, entry, i, j)) : 0;
        T value = op.encoding.is_fp4     ? fp4_in(load(bytes + (at.index >> 1)), at.index)
                  : is_float8(op.format) ? byte_to_float(op.format, load(bytes + at.index))
                                         : load_part<T>(from, bytes, at.index);
        store_part(to, plain, 0, scheme.format ? value * scale_in(scheme, scale) : value);
        if (is_complex(op.stored.type))
            store_part(to, plain, 1,
                       load_part<T>(from, bytes + bytes_between_parts(&op), at.index));
    });
}

// A block's entries are in neighbouring lanes. Magnitudes order like their bits, with NaN on top.
DEVICE uint8_t scale_of_block(const recode_op &op, float value) {
    uint32_t most = __float_as_uint(value) & 0x7FFFFFFF;
    for (int mask = 1; mask < 1 << op.encoding.scheme.block_shift; mask *= 2)
        most = max(most, from_lane_xor(most, mask));
    return scale_for(&op, __uint_as_float(most));
}

// The last byte of a column of odd length keeps its other half.
DEVICE void store_fp4(stored_place at, float value, bool exists, bool is_last) {
    uint32_t own = float_to_fp4(value), next = from_lane_xor(own, 1);
    if (!exists || at.index & 1) return;
    uint8_t *byte = reinterpret_cast<uint8_t *>(at.base) + (at.index >> 1);
    store(byte, uint8_t(own | (is_last ? load(byte) & 0xF0 : next << 4)));
}

template <class T> DEVICE void encode(const recode_params &p, slice work) {
    const recode_op &op = p.op;
    element_type from = real_type(op.plain.type), to = real_type(op.stored.type);
    for_each_entry(p, work, [&](int64_t entry, int64_t i, int64_t j, char *plain, bool exists) {
        T value = exists ? load_part<T>(from, plain, 0) : 0;
        if (op.encoding.scheme.format) {
            uint8_t scale = scale_of_block(op, value);
            if (exists && (i & ((1 << op.encoding.scheme.block_shift) - 1)) == 0)
                store(scale_address(&op, entry, i, j), scale);
            value = unscaled(&op, value, scale);
        }
        stored_place at = place_in_storage(&op, entry, i, j);
        if (op.encoding.is_fp4) return store_fp4(at, value, exists, i + 1 == op.plain.rows);
        if (!exists) return;
        if (is_float8(op.format))
            return store(reinterpret_cast<uint8_t *>(at.base) + at.index,
                         float_to_byte(op.format, value));
        store_part(to, at.base, at.index, value);
        if (is_complex(op.stored.type))
            store_part(to, at.base + bytes_between_parts(&op), at.index,
                       load_part<T>(from, plain, 1));
    });
}

RECODE_KERNELS(DEFINE_KERNEL)
