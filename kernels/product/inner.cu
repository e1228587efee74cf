// Products with a long k and a small C: A^H B for tall, skinny A and B, and rank-k updates.
// Every block streams its own part of k through a ring of stages, with all of A's rows and B's
// columns side by side, so each operand is read once; when B mirrors A, only A is read and only
// half of C is summed. Memory bounds it up to about 32 rows, and arithmetic beyond.
#include "kernel.cuh"
#include "product/inner.h"
#include "product/output.cuh"

template <class T> constexpr int VECTOR = INNER_VECTOR_BYTES / sizeof(T);
template <class T> using vector = bundle<T, VECTOR<T>>;

// One operand's part of k. A "line" is a row of A or a column of B.
template <class T> struct source {
    const T *first;
    int64_t line_stride, k_stride;
    int lines;

    DEVICE bool moves_in_vectors() const {
        return k_stride == 1 && (lines == 1 || line_stride % VECTOR<T> == 0) &&
               reinterpret_cast<uintptr_t>(first) % INNER_VECTOR_BYTES == 0;
    }
};

// Spreads a near x far rectangle over the block, with neighbouring threads along `near`.
template <class Visit> DEVICE void for_each_of(int near, int far, Visit visit) {
    int span = min(near, int(blockDim.x)), spans = blockDim.x / span;
    if (int(threadIdx.x) >= span * spans) return;
    for (int f = threadIdx.x / span; f < far; f += spans)
#pragma unroll 2
        for (int n = threadIdx.x % span; n < near; n += span) visit(n, f);
}

// Starts copying the stage that begins at `first_k`, with zeros past `depth`.
template <int PATCH, class T>
DEVICE void fill_stage(vector<T> *strips, const source<T> &from, const inner_params &p, int first_k,
                       int depth) {
    constexpr int V = VECTOR<T>;
    const T *origin = from.first + first_k * from.k_stride;
    int left = depth - first_k;
    auto slot = [&](unsigned line, unsigned record) {
        return strips + line / PATCH * p.strip_pitch + record * INNER_RECORD(PATCH) + line % PATCH;
    };
    auto copy_element = [&](unsigned k, unsigned line) {
        bool present = int(k) < left;
        const T *element = origin + line * from.line_stride + (present ? k : 0) * from.k_stride;
        copy_async(&slot(line, k / V)->at[k % V], element, present);
    };
    if (left >= p.records * V && from.moves_in_vectors())
        for_each_of(p.records, from.lines, [&](int record, int line) {
            auto *run = reinterpret_cast<const vector<T> *>(origin + line * from.line_stride);
            copy_async(slot(line, record), run + record, true);
        });
    else if (from.lines == 1 || llabs(from.k_stride) <= llabs(from.line_stride))
        for_each_of(p.records * V, from.lines, copy_element);
    else
        for_each_of(from.lines, p.records * V, [&](int line, int k) { copy_element(k, line); });
}

// The lines past an operand's last are never filled. What they yield is never written.
template <int PATCH, bool CONJUGATE_A, class T>
DEVICE void sum_stage(T (&sums)[PATCH][PATCH], const vector<T> *a, const vector<T> *b, int lane,
                      const inner_params &p) {
#pragma unroll 1
    for (int record = lane; record < p.records; record += p.lanes) {
        vector<T> rows[PATCH];
#pragma unroll
        for (int r = 0; r < PATCH; r++) rows[r] = a[record * INNER_RECORD(PATCH) + r];
#pragma unroll
        for (int s = 0; s < PATCH; s++) {
            vector<T> col = b[record * INNER_RECORD(PATCH) + s];
#pragma unroll
            for (int k = 0; k < VECTOR<T>; k++)
#pragma unroll
                for (int r = 0; r < PATCH; r++)
                    sums[r][s] = multiply_add(conjugate_if(CONJUGATE_A, rows[r].at[k]), col.at[k],
                                              sums[r][s]);
        }
    }
}

struct patch_place {
    int strip_a, strip_b;
};

// Patches are numbered by rows; those of a symmetric product, over its lower half.
DEVICE patch_place place_of_patch(const inner_params &p, int patch) {
    if (p.strips_b > 0) return {patch / p.strips_b, patch % p.strips_b};
    int row = (sqrtf(8.0f * patch + 2) - 1) / 2;
    return {row, patch - row * (row + 1) / 2};
}

// Adds up the lanes of each patch through shared memory, a column of the patches at a time.
template <int PATCH, class T>
DEVICE void write_patches(const T (&sums)[PATCH][PATCH], output<T> out, const inner_params &p,
                          int first_patch, int patches) {
    T *columns = shared_memory<T>();
    int team = 1;
    while (team < WARP && 4 * team < p.lanes) team *= 2;
    T held[PATCH][PATCH]; // in local memory, so that the loop below need not be unrolled
    memcpy(held, sums, sizeof held);
#pragma unroll 1
    for (int s = 0; s < PATCH; s++) {
        __syncthreads();
#pragma unroll
        for (int r = 0; r < PATCH; r++) columns[threadIdx.x * PATCH + r] = held[r][s];
        __syncthreads();
        for (int first = 0; first < patches * PATCH; first += blockDim.x / team) {
            int entry = first + threadIdx.x / team;
            bool present = entry < patches * PATCH;
            wide_of<T> sum{};
            for (int lane = threadIdx.x % team; present && lane < p.lanes; lane += team)
                sum =
                    sum + convert<wide_of<T>>(columns[lane * p.patches_per_group * PATCH + entry]);
            T total = conjugate_if(p.sum.op.b.conjugated, convert<T>(warp_sum(sum, team)));
            patch_place at = place_of_patch(p, first_patch + entry / PATCH);
            if (present && threadIdx.x % team == 0)
                write_entry(out, at.strip_a * PATCH + entry % PATCH, at.strip_b * PATCH + s, total);
        }
    }
}

template <int PATCH, class T> DEVICE void inner(const inner_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    int group = take_digit(entry, p.groups);
    int64_t part = take_digit(entry, p.sum.parts), first_k = part * p.sum.depth;
    int depth = depth_from<T>(op, first_k, p.sum.depth);

    int all_patches = p.strips_b ? p.strips_a * p.strips_b : p.strips_a * (p.strips_a + 1) / 2;
    int first_patch = group * p.patches_per_group;
    int patches = min(p.patches_per_group, all_patches - first_patch);
    int patch = threadIdx.x % p.patches_per_group, lane = threadIdx.x / p.patches_per_group;
    bool sums_a_patch = patch < patches && lane < p.lanes;
    patch_place at = place_of_patch(p, first_patch + patch);

    T sums[PATCH][PATCH] = {};
    if (depth > 0) {
        source<T> a{corner<T>(op.a, entry) + first_k * op.a.col_stride, op.a.row_stride,
                    op.a.col_stride, int(op.a.rows)};
        source<T> b{corner<T>(op.b, entry) + first_k * op.b.row_stride, op.b.col_stride,
                    op.b.row_stride, int(op.b.cols)};
        int stage_depth = p.records * VECTOR<T>, stages = (depth + stage_depth - 1) / stage_depth;
        int b_offset = p.strips_b ? p.strips_a * p.strip_pitch : 0;
        auto strips_of = [&](unsigned stage) {
            return shared_memory<vector<T>>() +
                   stage % INNER_STAGES * (p.strips_a + p.strips_b) * p.strip_pitch;
        };
        for (int stage = 1 - INNER_STAGES; stage < stages; stage++) {
            if (stage >= 0) {
                wait_for_copies<INNER_STAGES - 2>();
                __syncthreads();
            }
            int ahead = stage + INNER_STAGES - 1;
            if (ahead < stages) {
                fill_stage<PATCH>(strips_of(ahead), a, p, ahead * stage_depth, depth);
                if (p.strips_b)
                    fill_stage<PATCH>(strips_of(ahead) + b_offset, b, p, ahead * stage_depth,
                                      depth);
            }
            commit_copies();
            if (stage < 0 || !sums_a_patch) continue;
            const vector<T> *rows = strips_of(stage) + at.strip_a * p.strip_pitch;
            const vector<T> *cols = strips_of(stage) + b_offset + at.strip_b * p.strip_pitch;
            // A conjugated B is applied to the total: A conj(B) = conj(conj(A) B).
            if (traits<T>::complex && op.a.conjugated != op.b.conjugated)
                sum_stage<PATCH, true>(sums, rows, cols, lane, p);
            else
                sum_stage<PATCH, false>(sums, rows, cols, lane, p);
        }
    }
    write_patches(sums, output_of<T>(p.sum, entry, part), p, first_patch, patches);
}

template <class T> DEVICE void inner_patches(const inner_params &p, slice work) {
    inner<INNER_PATCH(sizeof(T)), T>(p, work);
}

// For the smallest C, where a patch would be mostly padding.
template <class T> DEVICE void inner_entries(const inner_params &p, slice work) {
    inner<1, T>(p, work);
}

INNER_KERNELS(DEFINE_KERNEL)
