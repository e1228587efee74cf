// Products with a long k and a small C: A^H B for tall, skinny A and B, and rank-k updates.
// Every block streams its own split of k through a ring of stages, with all of A's rows and B's
// columns side by side, so each operand is read once; when B mirrors A, only A is read and only
// half of C is summed. Memory bounds it up to about 32 rows, and arithmetic beyond.
#include "gemm/common/output.cuh"
#include "gemm/long_k/lines.cuh"
#include "gemm/long_k/long_k.h"
#include "kernel.cuh"

template <class T> constexpr int VECTOR = LONG_K_VECTOR_BYTES / sizeof(T);
template <class T> using vector = bundle<T, VECTOR<T>>;
template <class T> constexpr int SUBTILE = LONG_K_SUBTILE(sizeof(T));

DEVICE int strips_of_b(const long_k_params &p) { return p.strips_b ? p.strips_b : p.strips_a; }

DEVICE int own_copier(const long_k_params &p) {
    return int(threadIdx.x) - (LONG_K_THREADS - p.copiers);
}

// A thread's share in copying one operand's stages, worked out once. A stage is a rectangle of
// units, which are vectors where alignment allows. Neighbouring threads follow its `near` side, the
// one that is closer together in memory, and each walks along the other. Lines stay contiguous in
// shared memory, since copies that scatter there are several times slower.
template <class T> struct stage_copier {
    const T *from;
    int64_t from_far, from_near; // steps, in elements
    int to, to_far, to_near;
    int far_copies, near_copies;
    bool in_vectors;

    DEVICE stage_copier(const lines_of<T> &lines, const long_k_params &p) {
        constexpr int V = VECTOR<T>;
        in_vectors = lines.k_stride == 1 && lines.line_stride % V == 0 &&
                     uintptr_t(lines.first) % LONG_K_VECTOR_BYTES == 0;
        struct side {
            int count, to_step;
            int64_t from_step;
        };
        int unit = in_vectors ? V : 1;
        side near{p.vectors * V / unit, unit, lines.k_stride * unit};
        side far{lines.count, p.pitch * V, lines.line_stride};
        if (!in_vectors && llabs(lines.k_stride) > llabs(lines.line_stride)) {
            side k_major = near;
            near = far;
            far = k_major;
        }
        int span = min(near.count, p.copiers), spans = p.copiers / span;
        int n = own_copier(p) % span, f = own_copier(p) / span;
        from = lines.first + n * near.from_step + f * far.from_step;
        to = n * near.to_step + f * far.to_step;
        from_near = span * near.from_step;
        to_near = span * near.to_step;
        from_far = spans * far.from_step;
        to_far = spans * far.to_step;
        far_copies = (far.count - f + spans - 1) / spans;
        near_copies = f < spans ? (near.count - n + span - 1) / span : 0;
    }

    template <class Unit> DEVICE void copy_units(T *shared, const T *global) const {
#pragma unroll 1
        for (int n = 0; n < near_copies; n++, shared += to_near, global += from_near) {
            T *target = shared;
            const T *source = global;
            // Vectors come in too few turns to gain from it, and floats have no registers to spare.
            constexpr int UNROLL = sizeof(Unit) == 8 ? 4 : 1;
#pragma unroll UNROLL
            for (int f = far_copies; f > 0; f--, target += to_far, source += from_far)
                copy_async(reinterpret_cast<Unit *>(target), reinterpret_cast<const Unit *>(source),
                           true);
        }
    }

    // Starts copying the stage that begins at `first_k`, with zeros past `k_size`. The lines are
    // worked out again for the last one, since the sums need the registers that would keep them.
    template <class Lines>
    DEVICE void fill(vector<T> *stage, Lines lines, int64_t k_stride, const long_k_params &p,
                     int first_k, int k_size) const {
        T *shared = reinterpret_cast<T *>(stage);
        if (first_k + p.vectors * VECTOR<T> > k_size)
            fill_last(shared, lines, p, first_k, k_size);
        else if (in_vectors)
            copy_units<vector<T>>(shared + to, from + first_k);
        else
            copy_units<T>(shared + to, from + first_k * k_stride);
    }

    template <class Lines>
    static DEVICE void fill_last(T *shared, Lines lines_now, const long_k_params &p, int first_k,
                                 int k_size) {
        lines_of<T> lines = lines_now();
        int pitch = p.pitch * VECTOR<T>, stage_k = p.vectors * VECTOR<T>;
#pragma unroll 1
        for (int e = own_copier(p); e < lines.count * stage_k; e += p.copiers) {
            int line = e / stage_k, k = first_k + e % stage_k;
            copy_async(shared + line * pitch + k - first_k,
                       lines.first + line * lines.line_stride + min(k, k_size - 1) * lines.k_stride,
                       k < k_size);
        }
    }
};

// The lines past an operand's last are never filled. What they yield is never written.
template <bool CONJUGATE_A, class T>
DEVICE void sum_stage(T (&acc)[SUBTILE<T>][SUBTILE<T>], const vector<T> *a, const vector<T> *b,
                      int lane, const long_k_params &p) {
    int next_a = p.strips_a * p.pitch, next_b = strips_of_b(p) * p.pitch;
#pragma unroll 1
    for (int v = lane; v < p.vectors; v += p.lanes) {
        vector<T> rows[SUBTILE<T>];
#pragma unroll
        for (int r = 0; r < SUBTILE<T>; r++) rows[r] = a[v + r * next_a];
        vector<T> next = b[v];
#pragma unroll
        for (int s = 0; s < SUBTILE<T>; s++) {
            vector<T> col = next;
            if (s + 1 < SUBTILE<T>) next = b[v + (s + 1) * next_b];
#pragma unroll
            for (int k = 0; k < VECTOR<T>; k++)
#pragma unroll
                for (int r = 0; r < SUBTILE<T>; r++)
                    acc[r][s] = multiply_add(conjugate_if(CONJUGATE_A, rows[r].at[k]), col.at[k],
                                             acc[r][s]);
        }
    }
}

struct subtile_place {
    int strip_a, strip_b;
};

// Subtiles are numbered by rows; those of a symmetric product, over its lower half.
DEVICE subtile_place place_of_subtile(const long_k_params &p, int subtile) {
    if (p.strips_b > 0) return {subtile / p.strips_b, subtile % p.strips_b};
    int row = (sqrtf(8.0f * subtile + 2) - 1) / 2;
    return {row, subtile - row * (row + 1) / 2};
}

// Adds up the lanes of each subtile through shared memory, a column of the subtiles at a time.
template <class T>
DEVICE void write_subtiles(const T (&acc)[SUBTILE<T>][SUBTILE<T>], output<T> out,
                           const long_k_params &p, int first_subtile, int subtiles) {
    T *columns = shared_memory<T>();
    int team = 1;
    while (team < WARP && 4 * team < p.lanes) team *= 2;
    T held[SUBTILE<T>][SUBTILE<T>]; // in local memory, so that the loop below need not be unrolled
    memcpy(held, acc, sizeof held);
#pragma unroll 1
    for (int s = 0; s < SUBTILE<T>; s++) {
        __syncthreads();
#pragma unroll
        for (int r = 0; r < SUBTILE<T>; r++) columns[threadIdx.x * SUBTILE<T> + r] = held[r][s];
        __syncthreads();
        for (int first = 0; first < subtiles * SUBTILE<T>; first += blockDim.x / team) {
            int entry = first + threadIdx.x / team;
            bool present = entry < subtiles * SUBTILE<T>;
            wide_of<T> sum{};
            for (int lane = threadIdx.x % team; present && lane < p.lanes; lane += team)
                sum = sum + convert<wide_of<T>>(
                                columns[lane * p.subtiles_per_group * SUBTILE<T> + entry]);
            T total = conjugate_if(p.sum.op.b.conjugated, convert<T>(warp_sum(sum, team)));
            subtile_place at = place_of_subtile(p, first_subtile + entry / SUBTILE<T>);
            if (!present || threadIdx.x % team != 0) continue;
            int i = at.strip_a + entry % SUBTILE<T> * p.strips_a,
                j = at.strip_b + s * strips_of_b(p);
            // Of a symmetric product, an entry above the diagonal stands in for its mirror image.
            if (!p.strips_b && i < j && at.strip_a != at.strip_b)
                write_entry(out, j, i, conjugate_if(out.c->structure == HERMITIAN, total));
            else
                write_entry(out, i, j, total);
        }
    }
}

template <class T> DEVICE void long_k(const long_k_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    int group = divmod(entry, p.groups);
    int64_t split = divmod(entry, p.sum.splits), first_k = split * p.sum.k_size;
    int k_size = k_size_from<T>(op, first_k, p.sum.k_size);

    int all_subtiles = p.strips_b ? p.strips_a * p.strips_b : p.strips_a * (p.strips_a + 1) / 2;
    int first_subtile = group * p.subtiles_per_group;
    int subtiles = min(p.subtiles_per_group, all_subtiles - first_subtile);
    int subtile = threadIdx.x % p.subtiles_per_group, lane = threadIdx.x / p.subtiles_per_group;
    bool sums_a_subtile = subtile < subtiles && lane < p.lanes;
    subtile_place at = place_of_subtile(p, first_subtile + subtile);

    T acc[SUBTILE<T>][SUBTILE<T>] = {};
    if (k_size > 0) {
        auto a = [&] { return rows_from<T>(op.a, entry, first_k); };
        auto b = [&] { return cols_from<T>(op.b, entry, first_k); };
        stage_copier<T> copier_a(a(), p), copier_b(b(), p);
        int stage_k = p.vectors * VECTOR<T>, stages = (k_size + stage_k - 1) / stage_k;
        int b_offset = p.strips_b ? p.strips_a * SUBTILE<T> * p.pitch : 0;
        auto lines_in = [&](unsigned stage) {
            return shared_memory<vector<T>>() +
                   stage % LONG_K_STAGES * (p.strips_a + p.strips_b) * SUBTILE<T> * p.pitch;
        };
        for (int stage = 1 - LONG_K_STAGES; stage < stages; stage++) {
            if (stage >= 0) {
                wait_for_copies<LONG_K_STAGES - 2>();
                __syncthreads();
            }
            int ahead = stage + LONG_K_STAGES - 1;
            if (ahead < stages && own_copier(p) >= 0) {
                copier_a.fill(lines_in(ahead), a, op.a.col_stride, p, ahead * stage_k, k_size);
                if (p.strips_b)
                    copier_b.fill(lines_in(ahead) + b_offset, b, op.b.row_stride, p,
                                  ahead * stage_k, k_size);
            }
            commit_copies();
            if (stage < 0 || !sums_a_subtile) continue;
            const vector<T> *rows = lines_in(stage) + at.strip_a * p.pitch;
            const vector<T> *cols = lines_in(stage) + b_offset + at.strip_b * p.pitch;
            // A conjugated B is applied to the total: A conj(B) = conj(conj(A) B).
            if (traits<T>::complex && op.a.conjugated != op.b.conjugated)
                sum_stage<true>(acc, rows, cols, lane, p);
            else
                sum_stage<false>(acc, rows, cols, lane, p);
        }
    }
    write_subtiles(acc, output_of<T>(p.sum, entry, split), p, first_subtile, subtiles);
}

LONG_K_KERNELS(DEFINE_KERNEL)
