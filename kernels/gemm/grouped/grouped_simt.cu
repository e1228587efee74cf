// Grouped products in plain arithmetic, for any GPU, type and scales. Reads of shared memory bound
// it, or for narrow types their conversion.
#include "gemm/grouped/tile_update.cuh"

constexpr int SIDE = GROUPED_SIMT_SIDE, STAGE_K = GROUPED_SIMT_K, PITCH = GROUPED_SIMT_PITCH;
constexpr int OWN = 4, LANES = SIDE / OWN, THREADS = LANES * LANES;

DEVICE_OUTLINED float narrow_entry(const group_input &x, bool is_fp4, int64_t index, int line,
                                   int k, int k_size) {
    count_conversion();
    auto *bytes = reinterpret_cast<const uint8_t *>(x.address);
    float value = is_fp4 ? fp4_in(load(bytes + (index >> 1)), index)
                         : byte_to_float(x.format, load(bytes + index));
    if (!x.scheme.format) return value;
    index = scale_index(x.scheme, x.lines, k_size, line, k);
    return value * (x.scheme.format == FLOAT_SCALES
                        ? load(static_cast<const float *>(x.scales) + index)
                        : scale_in(x.scheme, load(static_cast<const uint8_t *>(x.scales) + index)));
}

// Brings an operand's part of a stage through registers, with lanes along its runs.
template <class T> struct input_reader {
    const grouped_op &op;
    const group_input &x;
    int first_line, lines, k_size;
    T held[OWN];

    DEVICE int line_of(int e) const {
        return x.k_major ? threadIdx.x / STAGE_K + e * THREADS / STAGE_K : threadIdx.x % SIDE;
    }
    DEVICE int k_of(int e) const {
        return x.k_major ? threadIdx.x % STAGE_K : threadIdx.x / SIDE + e * THREADS / SIDE;
    }

    template <class Read> DEVICE void fetch_with(uint32_t first_k, Read read) {
        for_each<OWN>([&](int e) {
            int64_t line = first_line + line_of(e), k = first_k + k_of(e);
            int64_t index = x.k_major ? line * x.leading + k : k * x.leading + line;
            held[e] = line_of(e) < lines && k < k_size ? read(index, line, k) : T{};
        });
    }

    DEVICE void fetch(uint32_t first_k) {
        element_type type = element_type(op.input_type);
        if (sizeof(T) == 8 || type == F32)
            fetch_with(first_k, [&](int64_t index, int, int) {
                return load(reinterpret_cast<const T *>(x.address) + index);
            });
        else if (type == U8)
            fetch_with(first_k, [&](int64_t index, int line, int k) {
                return narrow_entry(x, op.is_fp4, index, line, k, k_size);
            });
        else
            fetch_with(first_k, [&](int64_t index, int, int) {
                uint16_t bits = load(reinterpret_cast<const uint16_t *>(x.address) + index);
                return type == F16 ? f16_to_float(bits) : bf16_to_float(bits);
            });
    }

    DEVICE void deposit(T *stage) const {
        for_each<OWN>([&](int e) { stage[k_of(e) * PITCH + line_of(e)] = held[e]; });
    }
};

template <class T> DEVICE void multiply_tile(const grouped_op &op, const group_tile &tile) {
    constexpr int CHAIN = 4096; // terms that are added in a row, which bounds the error
    using run = bundle<T, OWN>;
    input_reader<T> a = {op, tile.in[0], tile.row, tile.rows, tile.k};
    input_reader<T> b = {op, tile.in[1], tile.col, tile.cols, tile.k};
    T *of_a = shared_memory<T>(), *of_b = of_a + STAGE_K * PITCH;
    int row = threadIdx.x % LANES * OWN, col = threadIdx.x / LANES * OWN;
    T total[OWN * OWN] = {}, acc[OWN * OWN] = {};
    a.fetch(0);
    b.fetch(0);
#pragma unroll 1
    for (uint32_t done = STAGE_K; done - STAGE_K < uint32_t(tile.k); done += STAGE_K) {
        a.deposit(of_a);
        b.deposit(of_b);
        __syncthreads();
        a.fetch(done);
        b.fetch(done);
#pragma unroll 4
        for (int k = 0; k < (col < tile.cols ? STAGE_K : 0); k++) {
            run x = *reinterpret_cast<const run *>(of_a + k * PITCH + row);
            run y = *reinterpret_cast<const run *>(of_b + k * PITCH + col);
            for_each<OWN * OWN>(
                [&](int e) { acc[e] = multiply_add(x.at[e % OWN], y.at[e / OWN], acc[e]); });
        }
        __syncthreads();
        if (done % CHAIN) continue;
        for_each<OWN * OWN>([&](int e) {
            total[e] += acc[e];
            acc[e] = 0;
        });
    }
    for_each<OWN * OWN>([&](int e) { total[e] += acc[e]; });
    update_entries(
        tile, element_type(op.output_type), total, row, col, [](int e) { return e % OWN; },
        [](int e) { return e / OWN; });
}

template <class T> DEVICE void grouped_simt(const grouped_params &p, slice work) {
    for_each_tile<T>(p, work, shared_start() + 2 * STAGE_K * PITCH * sizeof(T),
                     [&](const group_tile &tile) { multiply_tile<T>(p.op, tile); });
}

GROUPED_SIMT_KERNELS(DEFINE_KERNEL)
