// Reductions of a vector, at memory speed. A thread sums a few entries at a time in their own type,
// and everything after that in FP64 and in a fixed order.
#define AWAITS_BY_ITSELF
#include "arrivals.cuh"
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/reduce.h"

template <class T> constexpr int OWN = REDUCE_BYTES_PER_THREAD / sizeof(T);

// The thread's entries from `i`, REDUCE_THREADS apart; zeros after the first `count`.
template <class E, int COUNT>
DEVICE void fetch(E (&own)[COUNT], reduced_vector v, int64_t i, int count) {
    // Pinned, or the compiler would hold every multiple of the step in registers.
    int64_t step = REDUCE_THREADS * v.stride;
    const E *next = static_cast<const E *>(v.first) + i * v.stride;
#pragma unroll
    for (int e = 0; e < COUNT; e++, next = pinned(next + step))
        own[e] = e < count ? load(next) : E{};
}

// The same for 16-bit numbers.
template <class T>
DEVICE void fetch_widened(T (&own)[OWN<T>], reduced_vector v, int64_t i, int count,
                          bool is_bfloat) {
    struct parts {
        uint16_t at[1 + traits<T>::complex];
    } narrow[OWN<T>];
    auto widened = [&](uint16_t x) { return is_bfloat ? bf16_to_float(x) : f16_to_float(x); };
    fetch(narrow, v, i, count);
    for_each<OWN<T>>([&](int e) {
        own[e] = from_parts<T>(widened(narrow[e].at[0]), widened(narrow[e].at[traits<T>::complex]));
    });
}

// The tallies of one kind, of which only the first FIELDS are in use.
template <reduce_kind KIND, int FIELDS> struct tallies {
    static constexpr int WARPS = REDUCE_THREADS / WARP;
    static constexpr reduce_kind kind = KIND;

    static DEVICE tally over_lanes(tally own, int lanes) {
#pragma unroll
        for (int mask = lanes / 2; mask > 0; mask /= 2) {
            tally other = {};
            for_each<FIELDS>([&](int f) { other.at[f] = from_lane_xor(own.at[f], mask); });
            own = joined(KIND, own, other);
        }
        return own;
    }

    // Thread 0 gets the block's.
    static DEVICE tally over_block(tally own) {
        tally *of_warp = shared_memory<tally>();
        own = over_lanes(own, WARP);
        if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = own;
        __syncthreads();
        return threadIdx.x < WARP ? over_lanes(of_warp[threadIdx.x % WARPS], WARPS) : own;
    }

    static DEVICE tally over_parts(const tally *parts, int count) {
        constexpr int AHEAD = 4;
        tally total = empty_tally(KIND);
#pragma unroll 1
        for (int part = threadIdx.x; part < count; part += AHEAD * REDUCE_THREADS) {
            tally own[AHEAD];
            for_each<AHEAD>([&](int e) {
                own[e] = empty_tally(KIND);
                if (part + e * REDUCE_THREADS < count)
                    own[e] = load(parts + part + e * REDUCE_THREADS);
            });
            for_each<AHEAD>([&](int e) { total = joined(KIND, total, own[e]); });
        }
        return over_block(total);
    }
};

template <class T> DEVICE void write_result(const reduce_params &p, reduce_kind kind, tally total) {
    using R = real_of<T>;
    number result = result_of_tally(kind, traits<R>::type, total);
    element_type type = element_type(p.result_type);
    if (type == I32) return store(static_cast<int32_t *>(p.result), int32_t(result.re));
    if (type == traits<R>::type) return store(static_cast<R *>(p.result), R(result.re));
    if (type == traits<T>::type)
        return store(static_cast<T *>(p.result), from_parts<T>(result.re, result.im));
    store_converted(type, p.result, 0, c64{result.re, result.im});
}

// `tally_of(x, y, i, count)` reduces what fetch() brought.
template <class T, class Tallies, class Tally>
DEVICE void reduce_part(const reduce_params &p, slice work, Tally tally_of) {
    constexpr reduce_kind KIND = Tallies::kind;
    int64_t part = block_item(work), first = p.first + part * p.length;
    int64_t end = pinned(smaller(first + p.length, p.end));
    overlap_launches();
    tally total = empty_tally(KIND);
    for (int64_t i = first + threadIdx.x; i < end; i += OWN<T> * REDUCE_THREADS) {
        int count = min((int(end - i) + REDUCE_THREADS - 1) / REDUCE_THREADS, OWN<T>);
        T x[OWN<T>], y[OWN<T>];
        if (sizeof(real_of<T>) == 8 || p.type == traits<T>::type) {
            fetch(x, p.x, i, count);
            if (KIND == DOT) fetch(y, p.y, i, count);
        } else {
            bool is_bfloat = p.type == BF16 || p.type == CBF16;
            fetch_widened(x, p.x, i, count, is_bfloat);
            if (KIND == DOT) fetch_widened(y, p.y, i, count, is_bfloat);
        }
        total = joined(KIND, total, tally_of(x, y, i, count));
    }
    total = Tallies::over_block(total);
    if (p.tallies) {
        if (threadIdx.x == 0)
            store(p.tallies + part,
                  p.first > 0 ? joined(KIND, load(p.tallies + part), total) : total);
        if (!is_last_block(p.counted, 0)) return;
        total = Tallies::over_parts(p.tallies, p.counted.blocks);
    }
    if (threadIdx.x == 0) write_result<T>(p, KIND, total);
}

template <class T> DEVICE void reduce_dot(const reduce_params &p, slice work) {
    reduce_part<T, tallies<DOT, 1 + traits<T>::complex>>(
        p, work, [&](T(&x)[OWN<T>], T(&y)[OWN<T>], int64_t, int) {
            T sum{};
#pragma unroll
            for (int e = 0; e < OWN<T>; e++)
                sum = multiply_add(conjugate_if(p.conjugates_x, x[e]), y[e], sum);
            return tally{{real_part(sum), imaginary_part(sum), 0}};
        });
}

template <class T> DEVICE void reduce_sum(const reduce_params &p, slice work) {
    reduce_part<T, tallies<ABSOLUTE_SUM, 1>>(p, work, [&](T(&x)[OWN<T>], T *, int64_t, int) {
        real_of<T> sum = 0;
#pragma unroll
        for (T value : x) sum += magnitude(value);
        return tally{{sum, 0, 0}};
    });
}

template <class T> DEVICE void reduce_norm(const reduce_params &p, slice work) {
    using R = real_of<T>;
    const R limit = norm_limit(traits<R>::type), scale = norm_scale(traits<R>::type);
    reduce_part<T, tallies<NORM, 3>>(p, work, [&](T(&x)[OWN<T>], T *, int64_t, int) {
        R ordinary = 0, tiny = 0, huge = 0;
        auto add = [&](R part) {
            bool is_tiny = fabs(part)<1 / limit, is_huge = fabs(part)> limit;
            part *= is_tiny ? scale : is_huge ? 1 / scale : 1;
            if (is_tiny) tiny = multiply_add(part, part, tiny);
            if (is_huge) huge = multiply_add(part, part, huge);
            if (!is_tiny && !is_huge) ordinary = multiply_add(part, part, ordinary);
        };
#pragma unroll
        for (T value : x) {
            add(real_part(value));
            if (traits<T>::complex) add(imaginary_part(value));
        }
        return tally{{ordinary, tiny, huge}};
    });
}

template <class T> DEVICE void reduce_index(const reduce_params &p, slice work) {
    using R = real_of<T>;
    const R sign = p.kind == INDEX_OF_MAX ? 1 : -1;
    reduce_part<T, tallies<INDEX_OF_MAX, 2>>(
        p, work, [&](T(&x)[OWN<T>], T *, int64_t i, int count) {
            R best = -INFINITY;
            int place = -1;
#pragma unroll
            for (int e = OWN<T> - 1; e >= 0; e--) {
                R key = sign * magnitude(x[e]);
                if (e < count && key >= best) {
                    best = key;
                    place = e;
                }
            }
            return tally{{best, place < 0 ? NO_PLACE : double(i + place * REDUCE_THREADS), 0}};
        });
}

REDUCE_KERNELS(DEFINE_KERNEL)
