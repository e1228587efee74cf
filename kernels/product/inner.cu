// Products with a long k and a small C: A^H B for tall, skinny A and B, and rank-k updates.
// Every block streams its own part of k through a ring of stages, with all of A's rows and B's
// columns side by side, so each operand is read once; when B mirrors A, only A is read and only
// half of C is summed. Memory bounds it up to about 32 rows, and arithmetic beyond.
#include "kernel.cuh"
#include "product/inner.h"
#include "product/lines.cuh"
#include "product/output.cuh"

template <class T> constexpr int VECTOR = INNER_VECTOR_BYTES / sizeof(T);
template <class T> using vector = bundle<T, VECTOR<T>>;
template <class T> constexpr int PATCH = INNER_PATCH(sizeof(T));

DEVICE int strips_of_b(const inner_params &p) { return p.strips_b ? p.strips_b : p.strips_a; }

// One direction of a rectangle that is being copied. Steps count the units that are copied.
struct copy_axis {
    int count, shared_step;
    int64_t global_step;
};

// Neighbouring threads follow `near`, and each walks along `far`, where a copy then costs little
// more than two additions. Units at and past (near_end, far_end) arrive as zeros.
template <bool WHOLE, class Unit>
DEVICE void copy_rectangle(Unit *shared, const Unit *global, copy_axis near, copy_axis far,
                           int near_end = 0, int far_end = 0) {
    int span = min(near.count, int(INNER_THREADS)), spans = INNER_THREADS / span;
    int first_far = threadIdx.x / span;
    if (first_far >= spans) return;
#pragma unroll 1
    for (int n = threadIdx.x - first_far * span; n < near.count; n += span) {
        int to = n * near.shared_step + first_far * far.shared_step;
        const Unit *from = global + n * near.global_step + first_far * far.global_step;
#pragma unroll 2
        for (int f = first_far; f < far.count; f += spans) {
            bool present = WHOLE || (n < near_end && f < far_end);
            copy_async(shared + to, present ? from : global, present);
            to += spans * far.shared_step, from += spans * far.global_step;
        }
    }
}

// Starts copying the stage that begins at `first_k`, with zeros past `depth`. Lines stay
// contiguous, since copies that scatter in shared memory are several times slower.
template <class T>
DEVICE void fill_stage(vector<T> *stage, const lines_of<T> &from, const inner_params &p,
                       int first_k, int depth) {
    constexpr int V = VECTOR<T>;
    const T *origin = from.first + first_k * from.k_stride;
    copy_axis along{p.vectors * V, 1, from.k_stride};
    copy_axis across{from.count, p.pitch * V, from.line_stride};
    int left = depth - first_k;
    bool whole_lines = from.k_stride == 1 && left >= along.count;
    bool by_lines = llabs(from.k_stride) <= llabs(from.line_stride);
    T *elements = reinterpret_cast<T *>(stage);
    if (whole_lines && from.line_stride % V == 0 && uintptr_t(origin) % INNER_VECTOR_BYTES == 0)
        copy_rectangle<true>(stage, reinterpret_cast<const vector<T> *>(origin), {p.vectors, 1, 1},
                             {from.count, p.pitch, from.line_stride / V});
    else if (whole_lines)
        copy_rectangle<true>(elements, origin, {along.count, 1, 1}, across);
    else
        copy_rectangle<false>(elements, origin, by_lines ? along : across,
                              by_lines ? across : along, by_lines ? left : from.count,
                              by_lines ? from.count : left);
}

// The lines past an operand's last are never filled. What they yield is never written.
template <bool CONJUGATE_A, class T>
DEVICE void sum_stage(T (&sums)[PATCH<T>][PATCH<T>], const vector<T> *a, const vector<T> *b,
                      int lane, const inner_params &p) {
    int next_a = p.strips_a * p.pitch, next_b = strips_of_b(p) * p.pitch;
#pragma unroll 1
    for (int v = lane; v < p.vectors; v += p.lanes) {
        vector<T> rows[PATCH<T>];
#pragma unroll
        for (int r = 0; r < PATCH<T>; r++) rows[r] = a[v + r * next_a];
#pragma unroll
        for (int s = 0; s < PATCH<T>; s++) {
            vector<T> col = b[v + s * next_b];
#pragma unroll
            for (int k = 0; k < VECTOR<T>; k++)
#pragma unroll
                for (int r = 0; r < PATCH<T>; r++)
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
template <class T>
DEVICE void write_patches(const T (&sums)[PATCH<T>][PATCH<T>], output<T> out, const inner_params &p,
                          int first_patch, int patches) {
    T *columns = shared_memory<T>();
    int team = 1;
    while (team < WARP && 4 * team < p.lanes) team *= 2;
    T held[PATCH<T>][PATCH<T>]; // in local memory, so that the loop below need not be unrolled
    memcpy(held, sums, sizeof held);
#pragma unroll 1
    for (int s = 0; s < PATCH<T>; s++) {
        __syncthreads();
#pragma unroll
        for (int r = 0; r < PATCH<T>; r++) columns[threadIdx.x * PATCH<T> + r] = held[r][s];
        __syncthreads();
        for (int first = 0; first < patches * PATCH<T>; first += blockDim.x / team) {
            int entry = first + threadIdx.x / team;
            bool present = entry < patches * PATCH<T>;
            wide_of<T> sum{};
            for (int lane = threadIdx.x % team; present && lane < p.lanes; lane += team)
                sum = sum +
                      convert<wide_of<T>>(columns[lane * p.patches_per_group * PATCH<T> + entry]);
            T total = conjugate_if(p.sum.op.b.conjugated, convert<T>(warp_sum(sum, team)));
            patch_place at = place_of_patch(p, first_patch + entry / PATCH<T>);
            if (!present || threadIdx.x % team != 0) continue;
            int i = at.strip_a + entry % PATCH<T> * p.strips_a, j = at.strip_b + s * strips_of_b(p);
            // Of a symmetric product, an entry above the diagonal stands in for its mirror image.
            if (!p.strips_b && i < j && at.strip_a != at.strip_b)
                write_entry(out, j, i, conjugate_if(out.c->structure == HERMITIAN, total));
            else
                write_entry(out, i, j, total);
        }
    }
}

template <class T> DEVICE void inner(const inner_params &p, slice work) {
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

    T sums[PATCH<T>][PATCH<T>] = {};
    if (depth > 0) {
        lines_of<T> a = rows_from<T>(op.a, entry, first_k), b = cols_from<T>(op.b, entry, first_k);
        int stage_depth = p.vectors * VECTOR<T>, stages = (depth + stage_depth - 1) / stage_depth;
        int b_offset = p.strips_b ? p.strips_a * PATCH<T> * p.pitch : 0;
        auto lines_in = [&](unsigned stage) {
            return shared_memory<vector<T>>() +
                   stage % INNER_STAGES * (p.strips_a + p.strips_b) * PATCH<T> * p.pitch;
        };
        for (int stage = 1 - INNER_STAGES; stage < stages; stage++) {
            if (stage >= 0) {
                wait_for_copies<INNER_STAGES - 2>();
                __syncthreads();
            }
            int ahead = stage + INNER_STAGES - 1;
            if (ahead < stages) {
                fill_stage(lines_in(ahead), a, p, ahead * stage_depth, depth);
                if (p.strips_b)
                    fill_stage(lines_in(ahead) + b_offset, b, p, ahead * stage_depth, depth);
            }
            commit_copies();
            if (stage < 0 || !sums_a_patch) continue;
            const vector<T> *rows = lines_in(stage) + at.strip_a * p.pitch;
            const vector<T> *cols = lines_in(stage) + b_offset + at.strip_b * p.pitch;
            // A conjugated B is applied to the total: A conj(B) = conj(conj(A) B).
            if (traits<T>::complex && op.a.conjugated != op.b.conjugated)
                sum_stage<true>(sums, rows, cols, lane, p);
            else
                sum_stage<false>(sums, rows, cols, lane, p);
        }
    }
    write_patches(sums, output_of<T>(p.sum, entry, part), p, first_patch, patches);
}

INNER_KERNELS(DEFINE_KERNEL)
