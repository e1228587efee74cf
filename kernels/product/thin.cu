// A large A times a few columns. A goes straight from memory to registers, at any alignment, while
// B waits in shared memory. Memory bounds it. A conjugated A is applied to B and to the total.
#include "kernel.cuh"
#include "product/output.cuh"
#include "product/thin.h"

constexpr int IN_FLIGHT_BYTES = 128; // for each thread

// How A and B are stored. A 16-bit value is held in a whole register, which needs no packing.
template <class T> struct as_computed {
    using stored = T;
    using held = T;
    static DEVICE T widened(T x) { return x; }
};
template <element_type TYPE> struct as_half {
    using stored = uint16_t;
    using held = uint32_t;
    static DEVICE f32 widened(uint32_t x) {
        return TYPE == BF16 ? __uint_as_float(x << 16) : f16_to_float(x);
    }
};

template <class T, class Form> struct thin_block {
    using E = typename Form::held;
    static constexpr int RUN = 16 / sizeof(T);
    using run = bundle<T, RUN>;
    const shared_sum &sum;
    int64_t entry, part, i, j, k;
    int depth;

    DEVICE thin_block(const thin_params &p, slice work, int rows)
        : sum(p.sum), entry(block_item(work)) {
        j = take_digit(entry, p.col_blocks) * THIN_COLS, i = take_digit(entry, p.row_blocks) * rows;
        part = take_digit(entry, sum.parts), k = part * sum.depth;
        depth = depth_from<T>(sum.op, k, sum.depth);
    }

    // Neighbouring values of k are a run apart, so a warp reads them without bank conflicts.
    DEVICE void stage_b(int done) const {
        constexpr int AHEAD = 4;
        const matrix &b = sum.op.b;
        const auto *first =
            corner<typename Form::stored>(b, entry) + (k + done) * b.row_stride + j * b.col_stride;
        int cols = smaller(b.cols - j, THIN_COLS);
        __syncthreads();
        for (int start = threadIdx.x; start < THIN_CHUNK * THIN_COLS; start += AHEAD * blockDim.x) {
            E values[AHEAD];
            int places[AHEAD];
#pragma unroll
            for (int e = 0; e < AHEAD; e++) {
                unsigned index = start + e * blockDim.x;
                int row = b.row_stride == 1 ? index % THIN_CHUNK : index / THIN_COLS;
                int col = b.row_stride == 1 ? index / THIN_CHUNK : index % THIN_COLS;
                values[e] = col < cols && row < depth - done
                                ? load(first + row * b.row_stride + col * b.col_stride)
                                : E{};
                places[e] = (col / RUN * THIN_CHUNK + row) * RUN + col % RUN;
            }
#pragma unroll
            for (int e = 0; e < AHEAD; e++)
                shared_memory<T>()[places[e]] =
                    conjugate_if(b.conjugated != sum.op.a.conjugated, Form::widened(values[e]));
        }
        __syncthreads();
    }

    template <int ROWS>
    DEVICE void add(T (&sums)[ROWS * THIN_COLS], const E (&a)[ROWS], int row_of_b) const {
#pragma unroll
        for (int first = 0; first < THIN_COLS; first += RUN) {
            run b = shared_memory<run>()[first / RUN * THIN_CHUNK + row_of_b];
#pragma unroll
            for (int e = 0; e < ROWS * RUN; e++) {
                T &total = sums[first * ROWS + e];
                total = multiply_add(Form::widened(a[e % ROWS]), b.at[e / ROWS], total);
            }
        }
    }
};

// A's columns are contiguous. Each thread keeps its own rows.
template <class T, class Form> DEVICE void sum_down(const thin_params &p, slice work) {
    using E = typename Form::held;
    constexpr int ROWS = THIN_DOWN_ROWS(sizeof(T)), AHEAD = IN_FLIGHT_BYTES / sizeof(E) / ROWS;
    const matrix &a = p.sum.op.a;
    thin_block<T, Form> at(p, work, blockDim.x * ROWS);
    int64_t i = at.i + threadIdx.x / WARP * WARP * ROWS + threadIdx.x % WARP;
    int rows = clamp(a.rows - i, 0, WARP * ROWS);
    T sums[ROWS * THIN_COLS] = {};
    const auto *next =
        at.depth ? corner<typename Form::stored>(a, at.entry) + i + at.k * a.col_stride : nullptr;
#pragma unroll 1
    for (int done = 0; done < at.depth; done += AHEAD) {
        if (done % THIN_CHUNK == 0) at.stage_b(done);
        E values[AHEAD][ROWS];
#pragma unroll
        for (int e = 0; e < AHEAD; e++, next += a.col_stride)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                values[e][r] =
                    r * WARP < (done + e < at.depth ? rows : 0) ? load(next + r * WARP) : E{};
#pragma unroll
        for (int e = 0; e < AHEAD; e++) at.add(sums, values[e], done % THIN_CHUNK + e);
    }
    if (rows == 0) return;
    write_block<ROWS, THIN_COLS, 2>(
        output_of<T>(p.sum, at.entry, at.part), i, at.j, [](int r) { return r * WARP; },
        [](int s) { return s; },
        [&](int r, int s) { return conjugate_if(a.conjugated, sums[s * ROWS + r]); });
}

// A's rows are contiguous. A warp's lanes take turns along them.
template <class T, class Form> DEVICE void sum_across(const thin_params &p, slice work) {
    using E = typename Form::held;
    constexpr int ROWS = THIN_ACROSS_ROWS(sizeof(T)), AHEAD = THIN_CHUNK / WARP,
                  COUNT = ROWS * THIN_COLS;
    const matrix &a = p.sum.op.a;
    thin_block<T, Form> at(p, work, THIN_THREADS / WARP * ROWS);
    int64_t i = at.i + threadIdx.x / WARP * ROWS;
    int lane = threadIdx.x % WARP, rows = clamp(a.rows - i, 0, ROWS);
    T sums[COUNT] = {};
    const auto *first =
        at.depth ? corner<typename Form::stored>(a, at.entry) + i * a.row_stride + at.k + lane
                 : nullptr;
#pragma unroll 1
    for (int done = 0; done < at.depth; done += THIN_CHUNK) {
        if (done == 0) at.stage_b(done);
        E values[AHEAD][ROWS];
        const auto *next = first + done;
#pragma unroll
        for (int r = 0; r < ROWS; r++, next += a.row_stride)
#pragma unroll
            for (int e = 0; e < AHEAD; e++)
                values[e][r] = e * WARP < (r < rows ? at.depth - done - lane : 0)
                                   ? load(next + e * WARP)
                                   : E{};
#pragma unroll
        for (int e = 0; e < AHEAD; e++) at.add(sums, values[e], e * WARP + lane);
        if (done + THIN_CHUNK < at.depth) at.stage_b(done + THIN_CHUNK);
    }
    sum_by_lanes<COUNT, WARP>(sums);
    output<T> out = output_of<T>(p.sum, at.entry, at.part);
#pragma unroll
    for (int e = 0; e < COUNT; e += WARP)
        if (e + lane < COUNT)
            write_rare(out, i + lane % ROWS, at.j + (e + lane) / ROWS,
                       conjugate_if(a.conjugated, sums[e]));
}

template <class T> DEVICE void thin_down(const thin_params &p, slice work) {
    if constexpr (traits<T>::type == F32) {
        if (p.sum.op.a.type == F16) return sum_down<T, as_half<F16>>(p, work);
        if (p.sum.op.a.type == BF16) return sum_down<T, as_half<BF16>>(p, work);
    }
    sum_down<T, as_computed<T>>(p, work);
}

template <class T> DEVICE void thin_across(const thin_params &p, slice work) {
    if constexpr (traits<T>::type == F32) {
        if (p.sum.op.a.type == F16) return sum_across<T, as_half<F16>>(p, work);
        if (p.sum.op.a.type == BF16) return sum_across<T, as_half<BF16>>(p, work);
    }
    sum_across<T, as_computed<T>>(p, work);
}

THIN_KERNELS(DEFINE_KERNEL)
